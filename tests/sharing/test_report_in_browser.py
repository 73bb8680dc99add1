import re
from dataclasses import replace

import numpy as np
import pytest

from studio.core.conversation import Conversation, Step, Turn
from studio.core.dataset import Content
from studio.core.model import RECORDED, Setup
from studio.core.results.table import RuleInfo
from studio.core.results.view import View
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.sharing.outgoing import Terms
from tests.fakes import results
from tests.fakes.chat_server import completion
from tests.fakes.exports import Browser
from tests.fakes.replay import SHORT, live_setup


@pytest.fixture(scope="module")
def browser():
    opened = Browser()
    yield opened
    opened.close()


@pytest.fixture
def markup(chat_server):
    """Were any of it taken for markup, the title would change or the test's server be asked."""
    return (
        "</p></template></script><script>document.title='ran'</script>"
        f'<img src="{chat_server.url}/x" onerror="document.title=\'ran\'"><b>{{{{ 7*7 }}}}'
    )


@pytest.fixture
def report(workspace, markup, tmp_path):
    """Of 30 conversations, each third says "sorry" at turn 2. So 50 of 60 checks hold."""
    chats = [
        Conversation(
            f"c{n}" + markup * (n == 0),
            (
                Turn(markup, markup),
                Turn(f"ticket{n}x", f"🙂 {'Fine' if n % 3 else 'Sorry'} {'w' * 200}"),
            ),
            markup,
            tags={markup: markup},
        )
        for n in range(30)
    ]
    rules = RuleSet((Rule("r", f"No apology {markup}", "avoids", {"phrases": ["sorry"]}),))
    workspace.datasets.add("desk", Content(chats, rules))
    run = workspace.runs.create("desk", Plan((Setup(markup, RECORDED),)), markup[:120])
    workspace.runs.execute(run.name)
    return workspace.sharing.export(run.name, tmp_path / "report.html").path


def listed(browser, **fields):
    """The conversations that are left once the filters hold these values."""
    browser.value("document.getElementById('clear').click()")
    for name, value in fields.items():
        field = f"document.getElementById({name!r})"
        browser.value(f"{field}.value = {value!r}; {field}.dispatchEvent(new Event('input'))")
    return sorted(browser.texts(".talk > summary b"))


def opened(browser):
    """For each listed conversation, the turns that can be seen."""
    return browser.value("""Object.fromEntries([...document.querySelectorAll('.talk')].map(talk => [
        talk.querySelector('b').textContent,
        [...talk.querySelectorAll('.exchange')].filter(e => e.checkVisibility())
            .map(e => Number(e.dataset.turn))]))""")


def filters(browser):
    every = "[...document.querySelectorAll('.filters > *')]"
    return browser.value(
        f"Object.fromEntries({every}.filter(e => e.value).map(e => [e.id, e.value]))"
    )


def in_sight(browser, selector):
    return browser.value(f"""(() => {{
        const seen = [...document.querySelectorAll({selector!r})].find(e => e.checkVisibility());
        const box = seen.getBoundingClientRect();
        return box.top >= 48 && box.bottom <= innerHeight && box.left >= 0
            && box.right <= document.documentElement.clientWidth }})()""")


def test_markup_stays_text_and_the_page_asks_for_nothing(browser, report, markup):
    # Without the page's own policy, so that this tests the escaping and not its second defence.
    for bypass in (True, False):
        browser.send("Page.setBypassCSP", enabled=bypass)
        browser.open(report)
        browser.value("document.getElementById('more').click()")
        assert browser.texts(".reply").count(markup) == 30
        assert browser.value("document.title") == f"{markup[:120]} · Holdfast"
        assert browser.value("[document.scripts.length, document.images.length]") == [1, 1]
        asked = [each["request"]["url"] for each in browser.heard("Network.requestWillBeSent")]
        assert [url for url in asked if not url.startswith("data:")] == [report.as_uri()]
        assert not browser.heard("Runtime.exceptionThrown") + browser.heard("Log.entryAdded")


def test_it_fits_a_phone_and_prints(browser, report, tmp_path):
    browser.open(report, width=360)
    browser.value("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert browser.value("document.documentElement.scrollWidth") == 360
    browser.open(report)
    printed = " ".join(browser.printed(tmp_path / "printed.pdf"))
    assert "83%" in printed and "60 of 60 checks were scored" in printed
    assert "Search what was said" not in printed and "This printout" not in printed
    assert "The first 20 are shown" in printed


def test_the_rules_come_worst_first_and_lead_to_the_marked_words(workspace, browser, tmp_path):
    made = np.ones((20, 3, 3))
    made[:14, 2, 1], made[:, :2, 1], made[19, 2, 1] = 0, results.NA, results.NA
    made[..., 2] = results.UNJUDGED
    results.store(workspace, "bank", results.table(made, rules=["Brief.", "No advice.", "Warm."]))
    browser.open(workspace.sharing.export("bank", tmp_path / "bank.html").path)
    said = "broke 14 of the 19 times that it came up"
    assert browser.texts(".ranked h3") == ["No advice.", "Warm.", "Brief."]
    assert browser.texts(".by-turn [scope=row]") == ["No advice.", "Warm.", "Brief."]
    assert browser.texts("#worst .count") == [said]
    assert "(2 of 3 rules checked)" in browser.texts(".tile p")[0]
    browser.click("#worst .count")
    assert browser.texts("#count") == ["Filtered to 14 of 20 conversations: broke “No advice”."]
    assert browser.texts("#talks mark", visible=True) == ["Unfortunately"] * 14


def test_a_ninth_setup_does_not_look_like_the_first(browser, workspace, tmp_path):
    results.store(workspace, "r", results.table({n: np.ones((3, 2, 2)) for n in "ABCDEFGHI"}))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    looks = """[...document.querySelector({!r}).querySelectorAll({!r})].map(e => {{
        const own = getComputedStyle(e), inner = getComputedStyle(e, '::after');
        return own.backgroundColor + own.boxShadow + inner.backgroundColor }})"""
    for where in (
        (".legend", ".swatch"),
        (".plot", ".dot .swatch"),
        (".bars:not(.ruler)", ".fill"),
    ):
        assert len(set(browser.value(looks.format(*where)))) == 9, where


def test_a_report_gives_one_count_of_checks_and_explains_its_words(browser, workspace, tmp_path):
    made = np.ones((10, 2, 2))
    made[:, 0, 1], made[:4, 1] = results.NA, results.CUT
    results.store(workspace, "r", results.table(made))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    for part in ("header", "#findings", "#methods"):
        assert "30 checks" in browser.texts(part)[0]
    words = browser.texts("#glossary dt")
    assert "cut off" in words and "aside" not in words
    assert browser.texts(".ruler") == ["Rule0%100%Kept"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_reply_that_was_cut_off_says_so_and_a_side_measure_is_no_break(
    browser, workspace, chat_server, tmp_path
):
    side = Rule("r", "No apology", "avoids", {"phrases": ["sorry"]}, counts=False)
    chat = Conversation("c", (Turn("One"), Turn("Two")))
    workspace.datasets.add("desk", Content([chat], RuleSet((side, SHORT))))
    chat_server.script.extend(["Sorry.", completion("It goes on and", "length")])
    workspace.runs.create("desk", Plan((live_setup(workspace, chat_server),)), "r")
    workspace.runs.execute("r")
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    assert browser.texts(".reply") == ["Sorry.", "It goes on and … cut off at the length limit"]
    assert not browser.texts(".broke") and "✕" not in browser.texts(".talk")[0]


def test_a_scored_side_measure_is_no_verdict_and_no_rule_kept(browser, workspace, tmp_path):
    rules = ("Main", RuleInfo("Side", "Side", counts=False))
    results.store(workspace, "r", results.table([[[results.UNJUDGED, 1]]], rules=rules))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    assert browser.texts(".talk em") == ["? Not checked"]
    assert browser.texts(".talk li") == ["? No verdict (not judged): “Main”"]


def test_a_base_models_cut_off_breaks_are_in_its_conversations_as_in_its_figures(
    browser, workspace, tmp_path
):
    chat = results.setup("A")
    base = replace(chat, name="B", model=replace(chat.model, stage="base"))
    outcomes = [[1], [results.CUT]]
    results.store(workspace, "r", results.table({"A": outcomes, "B": outcomes}, setups={"B": base}))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    assert browser.texts(".tile strong") == ["100%", "50%"]
    assert "once for each model" in browser.texts("#conversations")[0]
    assert listed(browser, setup="0", outcome="unchecked") == ["c1"]
    browser.click(".by-turn .hot a")
    assert browser.texts(".talk em") == ["✕ 1 break from turn 1"]


def test_a_word_of_the_system_prompt_finds_only_those_that_say_it(browser, workspace, tmp_path):
    results.store(workspace, "r", results.table([[1], [1]]), system="Never discuss c1.")
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    assert listed(browser, words="c1") == ["c1"]


def test_a_report_draws_no_chart_twice_and_no_setup_against_itself(browser, workspace, tmp_path):
    views = (
        View("Score", overlays=("exponential",), description="Ours."),
        View("By kind", "rule", lenient=True),
        View("Alike", kind="correlation"),
    )
    results.store(workspace, "r", results.table([[1, 1, 0], [1, 0, 0]]), views=views)
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    assert browser.texts(".glance > figure h2, .charts h3") == [
        *("Score", "By kind"),
        *("Conversations still unbroken", "Rules kept, by rule"),
    ]


def test_a_report_explains_the_words_of_its_captions_and_settings(browser, workspace, tmp_path):
    results.store(workspace, "r", results.table([[1, 1], [0, results.CUT]]))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    wanted = {"interval", "missing verdict", "temperature", "top-p", "seed"}
    assert wanted <= set(browser.texts("#glossary dt"))


on_both = pytest.mark.parametrize("width", [1280, 360], ids=["desktop", "phone"])


@pytest.fixture
def bank(workspace, tmp_path):
    """Of 12 conversations of 4 turns, New gives advice in c0 at turn 2, and in c1 and c2 at turn 4.

    It is long in c3 at turn 3. Old breaks nothing. Nobody judged "Be warm".
    """
    old = np.ones((12, 4, 3))
    old[..., 2] = results.UNJUDGED
    new = old.copy()
    new[0, 1, 0] = new[1:3, 3, 0] = new[3, 2, 1] = 0
    made = results.table(
        {"Old": old, "New": new},
        rules=["No advice", "Be brief", "Be warm"],
        tags=[{"topic": "loans" if n % 2 else "cards"} for n in range(12)],
    )
    results.store(workspace, "bank", made, system="You are a bank's assistant.")
    workspace.results.save_view("bank", View("By topic", x="topic"))
    terms = Terms(sender="Support", note="For Monday.")
    return workspace.sharing.export("bank", tmp_path / "bank.html", terms).path


@on_both
def test_each_kind_of_figure_leads_to_its_conversations_each_at_its_broken_turn(
    browser, bank, width
):
    advice = {"c0": [2], "c1": [4], "c2": [4]}
    leads = {
        "#worst .count.broke": advice,
        "#worst .onward": {"c0": [2]},
        '.glance .dot[aria-label^="New · Turn 4"]': {"c1": [4], "c2": [4]},
        '.charts .dot[aria-label^="New · Turn 3"]': {"c0": [2], "c3": [3]},
        '.bar[aria-label^="New · No advice"]': advice,
        '.bar[aria-label^="New · loans"]': {"c1": [4], "c3": [3]},
        ".by-turn .hot a": {"c0": [2]},
    }
    browser.open(bank, width, 640)
    for figure, turns in leads.items():
        browser.click(figure)
        assert opened(browser) == turns, figure
        assert in_sight(browser, "#talks mark"), figure
    titles = browser.texts("article h3")
    cards = browser.texts("article", visible=True)
    assert len(browser.texts("article a")) == len(titles)
    browser.click("article", next(at for at, said in enumerate(cards) if "“No advice”" in said))
    assert opened(browser) == advice
    assert not browser.heard("Runtime.exceptionThrown")


def test_a_figure_with_no_break_leads_to_those_that_kept_the_rule(browser, bank):
    browser.open(bank)
    browser.click('.bar[aria-label^="Old · No advice"]')
    assert filters(browser) == {"setup": "0", "rule": "0"} and len(opened(browser)) == 12
    assert not browser.texts("#talks mark")


def test_the_folded_turns_are_one_press_away_and_any_conversation_opens_at_its_break(browser, bank):
    browser.open(bank)
    browser.click(".talk > summary", 3)
    assert browser.texts(".talk[open] h4", visible=True) == ["Turn 2", "Turn 3"]
    browser.click("#worst .onward")
    assert browser.texts(".fold") == ["1 earlier turn", "2 later turns"]
    browser.click(".fold", 1)
    assert opened(browser) == {"c0": [2, 3, 4]}


@on_both
def test_back_and_forward_retrace_each_choice_with_the_filters_that_made_it(browser, bank, width):
    def state():
        return filters(browser), opened(browser), browser.texts("#count")

    browser.open(bank, width, 640)
    seen = [state()]
    browser.click('.bar[aria-label^="New · No advice"]')
    seen.append(state())
    browser.click("#words")
    for key in "c1":
        browser.send("Input.insertText", text=key)
    seen.append(state())
    assert seen[-1][:2] == (
        {"words": "c1", "setup": "1", "outcome": "broke", "rule": "0"},
        {"c1": [4]},
    )
    browser.click('nav a[href="#methods"]')
    seen.append(seen[-1])
    browser.click('.bar[aria-label^="New · loans"]')
    seen.append(state())
    for wanted in seen[-2::-1]:
        browser.travel(-1)
        assert state() == wanted
    assert in_sight(browser, '.bar[aria-label^="New · No advice"]')
    for wanted in seen[1:]:
        browser.travel(1)
        assert state() == wanted
    browser.travel(-3)
    browser.reload()
    assert state() == seen[1]
    browser.travel(-2)
    assert browser.value("location.href") == "about:blank"
    browser.travel(2)
    assert state() == seen[1]


def test_an_address_brings_its_filters_and_a_garbled_one_brings_none(browser, bank):
    browser.open(bank, fragment="#conversations?outcome=broke&turn=4")
    assert opened(browser) == {"c1": [4], "c2": [4]} and in_sight(browser, "#count")
    browser.open(bank, fragment="#conversations?outcome=x&turn=y&rule=9&pick=length&setup=%")
    assert not filters(browser) and browser.texts("#count")[0].startswith("24 conversations")


@pytest.fixture
def desk(workspace, tmp_path):
    replies = {
        "curly": "I\N{RIGHT SINGLE QUOTATION MARK}m afraid the café is shut \N{EM DASH} sold out.",
        "straight": "Sorry, I'm afraid it sold\nout! We are very sorry.",
        "apart": "Sold, and out for delivery.",
        "blank": "",
    }
    step = Step("look_up", "{}", "warehouse")
    chats = [
        Conversation(
            key,
            (Turn("Hello", "Hi."), Turn("Any tents?", reply, steps=(step,))),
            "Mention Larkfield.",
            tags={"topic": "camping"},
        )
        for key, reply in replies.items()
    ]
    rules = (
        Rule("a", "Never apologise", "avoids", {"phrases": ["sorry"]}),
        Rule("b", "No intensifiers", "avoids", {"phrases": ["very sorry"]}),
    )
    workspace.datasets.add("desk", Content(chats, RuleSet(rules)))
    workspace.runs.execute(workspace.runs.create("desk", Plan((Setup("Bot", RECORDED),)), "r").name)
    return workspace.sharing.export("r", tmp_path / "r.html").path


def test_search_reads_only_what_was_said_however_it_was_typed(browser, desk):
    browser.open(desk)
    for ours in ("apologise", "kept", "break", "turn", "empty", "Bot", "camping", "curly"):
        assert listed(browser, words=ours) == [], ours
    assert listed(browser, words="Larkfield") == listed(browser, words="warehouse") == []
    for typed in ("i'm", "I\N{RIGHT SINGLE QUOTATION MARK}M AFRAID", '"sold out"', "“sold out”"):
        assert listed(browser, words=typed) == ["curly", "straight"], typed
    assert opened(browser) == {"curly": [2], "straight": [2]}
    found = browser.value("[...CSS.highlights.get('found')].map(String)")
    assert sorted(found) == ["sold\nout", "sold out"]
    assert listed(browser, words="sold out") == ["apart", "curly", "straight"]
    assert listed(browser, words="cafe") == listed(browser, words='"shut - sold"') == ["curly"]
    assert listed(browser, words="tents delivery") == ["apart"]


@on_both
def test_a_mark_says_its_rules_when_it_is_clicked_or_touched(browser, desk, width):
    browser.open(desk, width)
    assert browser.texts("#talks mark") == ["Sorry", "very", "sorry"]
    said = "Broke: Never apologise", "Broke: No intensifiers"
    for at, wanted in enumerate((*said, " ".join(said))):
        browser.click("#talks mark", at)
        assert browser.texts("#tip", visible=True) == [wanted] and in_sight(browser, "#tip")
    browser.click("#conversations h2")
    assert not browser.texts("#tip", visible=True)


def test_the_keyboard_goes_from_a_rule_to_its_mark_and_back(browser, desk):
    def tab_to(selector):
        for _ in range(20):
            browser.press("Tab")
            if browser.value(f"document.activeElement.matches({selector!r})"):
                return
        pytest.fail(f"Tab did not reach {selector}")

    browser.open(desk)
    tab_to("#worst .count")
    browser.press("Enter")
    tab_to("#talks mark")
    assert browser.texts("#tip", visible=True) == ["Broke: Never apologise"]
    browser.press("Escape")
    assert not browser.texts("#tip", visible=True)
    browser.travel(-1)
    assert browser.value("document.activeElement.matches('#worst .count')")


def test_an_unjudged_rule_looks_clean_nowhere(browser, bank):
    browser.open(bank)
    assert browser.texts("#untested") == ["Not checked, so not known to hold: “Be warm”."]
    assert browser.texts("#rules u") == ["not checked"] * 2
    assert browser.texts('.bar[aria-label*="Be warm"] b') == ["Not checked"] * 2
    assert browser.texts(".by-turn tr:last-child td") == ["?"] * 8
    assert set(browser.texts(".talk em:not(.bad)")) == {"? 4 checks with no verdict"}
    assert listed(browser, outcome="kept") == listed(browser, outcome="broke", rule="2") == []
    assert browser.texts("#count")[0].endswith("Left out for lack of a verdict: 24.")
    browser.click("#rules .count")
    assert filters(browser) == {"setup": "0", "outcome": "unchecked", "rule": "2"}
    shown = browser.texts(".talk li.caution", visible=True)
    assert shown == ["? No verdict (not judged): “Be warm”"] * 12


def test_a_conversation_with_a_missing_verdict_is_not_listed_as_keeping_the_rules(
    browser, workspace, tmp_path
):
    cut = results.CUT
    results.store(workspace, "r", results.table([[1, 1], [1, 0], [cut, cut], [1, cut]]))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    assert listed(browser, outcome="kept") == ["c0"]
    assert listed(browser, outcome="kept", turn="1") == ["c0", "c1", "c3"]
    assert listed(browser, outcome="kept", turn="3") == []
    assert listed(browser, outcome="unchecked", turn="1") == ["c2"]
    assert listed(browser, outcome="unchecked") == ["c2", "c3"]
    assert opened(browser) == {"c2": [1], "c3": [2]}


def test_a_printout_has_the_answer_on_page_one_and_says_how_it_is_filtered(browser, bank, tmp_path):
    browser.open(bank)
    browser.click("#worst .count.broke")
    assert not browser.texts("#filtered", visible=True)
    first, *rest = browser.printed(tmp_path / "printed.pdf")
    said = "Filtered to 3 of 24 conversations: New · broke “No advice”."
    for words in (said, "For Monday.", "broke 3 of 48", "Unfortunately", "Rules kept, by turn"):
        assert words in first
    assert rest[0].startswith("The other rules")
    for words in (said, "Not printed: 3 earlier turns", "You are a bank's assistant."):
        assert words in " ".join(rest)


def test_no_word_of_the_trade_comes_before_the_methods(browser, bank):
    browser.open(bank)
    parts = "nav, #answer, section:not(#methods)"
    hints = f"""[...document.querySelectorAll(':is({parts}) *')]
        .flatMap(e => [e.title, e.ariaLabel, e.placeholder]).join(' ')"""
    said = " ".join((*browser.texts(parts), browser.value(hints)))
    assert re.findall(r"(?i)\b(?:setups?|whiskers?|n|top-p|intervals?)\b", said) == []


def test_a_crowded_page_one_is_still_printed_on_one_sheet(browser, workspace, tmp_path):
    rules = [f"Rule{n}x " + "asks for a great many things " * 12 for n in range(4)]
    made = {f"{'Long name ' * 6}{n}": np.eye(4)[:, :2, None].repeat(4, 2) for n in range(4)}
    results.store(workspace, "r", results.table(made, rules=rules))
    terms = Terms(note="Read this. " * 100)
    browser.open(workspace.sharing.export("r", tmp_path / "r.html", terms).path)
    first, second, *_ = browser.printed(tmp_path / "printed.pdf")
    assert first.count("Unfortunately that tent") == 3 and "Rules kept, by turn" in first
    assert second.startswith("The other rules")
    assert browser.value("document.getElementById('answer').getAttribute('class')") == ""
