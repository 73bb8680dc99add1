import base64
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.analysis.charts import query
from studio.analysis.charts.chart import Curve
from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.model import RECORDED, Setup
from studio.core.results.table import RuleInfo
from studio.core.results.view import View
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.sharing.outgoing import Terms
from studio.sharing.report import figures, page, transcripts
from tests.fakes import results
from tests.fakes.chat_server import completion
from tests.fakes.exports import Browser, pdf_text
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


def test_a_reader_goes_from_a_figure_to_the_offending_word_and_can_search(browser, report):
    browser.open(report)
    assert browser.texts(".tile strong") == ["83%"]
    assert browser.texts("#rules td") == ["100", "67"]
    browser.value("document.querySelector('#rules td a').click()")
    assert browser.texts("#talks mark") == ["Sorry"] * 10
    assert browser.value("document.querySelector('#talks mark').checkVisibility()")
    browser.open(report, width=360, height=300)
    browser.value("document.querySelector('#rules td a').click()")
    assert (
        0 < browser.value("document.querySelector('#talks mark').getBoundingClientRect().y") < 300
    )

    browser.value(
        "document.getElementById('clear').click(); document.getElementById('words').focus()"
    )
    browser.send("Input.insertText", text="TICKET29x")
    assert browser.texts(".talk > summary b") == ["c29"]


def test_it_fits_a_phone_and_prints(browser, report, tmp_path):
    browser.open(report, width=360)
    browser.value("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert browser.value("document.documentElement.scrollWidth") == 360
    browser.open(report)
    (tmp_path / "printed.pdf").write_bytes(
        base64.b64decode(browser.send("Page.printToPDF")["data"])
    )
    printed = pdf_text(tmp_path / "printed.pdf")
    assert "83%" in printed and "60 of 60 checks were scored" in printed
    assert "Search the conversations" not in printed


def test_the_pdf_has_the_figures_and_methods_but_no_conversation(workspace, report):
    [run] = workspace.runs.all()
    text = pdf_text(workspace.sharing.export(run.name, report.with_suffix(".pdf")).path)
    for words in ("83%", "100 67", "</script><script>", "on the 30 conversations of “desk”"):
        assert words in text
    assert "ticket" not in text


def test_page_one_of_a_pdf_has_the_answer_and_needs_no_display(workspace, tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    old, new = np.ones((20, 3, 2)), np.ones((20, 3, 2))
    new[:14, 2, 1], new[0, 0, 0] = 0, 0
    made = results.table({"Old": old, "New": new}, rules=["Be brief", "No advice"])
    results.store(workspace, "r", made, system="You are a bank's assistant.")
    for _ in "first", "over it":
        path = workspace.sharing.export("r", tmp_path / "r.pdf", Terms(note="For Monday.")).path
    assert "You are a bank's assistant." in pdf_text(path)
    first = subprocess.check_output(["pdftotext", "-l", "1", path, "-"], encoding="utf-8")
    first = " ".join(first.split())
    assert "“No advice”, broke 14 of the 60 times that it came up with New" in first
    for words in ("For Monday.", "broke 1 of 60", "conversation c0, turn 3", "by turn", "changed"):
        assert words in first
    assert "top-p" not in first and "Methods" not in first


def test_a_pdf_sets_other_scripts_and_owns_up_to_letters_that_no_font_has(workspace, tmp_path):
    rules = ["Отвечай кратко", "שלום", "\U00010600\U00010601 " + "long " * 3000]
    results.store(workspace, "r", results.table(np.ones((3, 2, 3)), rules=rules))
    done = workspace.sharing.export("r", tmp_path / "r.pdf")
    text = pdf_text(done.path)
    assert rules[0] in text and rules[1] in text
    if not done.notes:
        pytest.skip("this computer has a font even for Linear A")
    assert "2 characters" in done.notes[0] and "a box for 2 characters" in text


def test_a_large_report_keeps_the_most_broken_and_names_the_rest(workspace, tmp_path, monkeypatch):
    outcomes = np.ones((60, 2))
    outcomes[57], outcomes[41, 1] = 0, 0
    results.store(workspace, "r", results.table(outcomes), system="x" * 10_000)
    monkeypatch.setattr(page, "CONVERSATION_BYTES", 25_000)
    done = workspace.sharing.export("r", tmp_path / "r.html")
    text = done.path.read_text()
    assert "holds the 2 conversations" in done.notes[0] and "leaves out 58" in text
    assert text.count("Question c57?") == text.count("Question c41?") == 2
    assert f"<p>{', '.join(f'c{n}' for n in range(60) if n not in (41, 57))}</p>" in text


def test_every_chart_that_a_run_offers_can_be_saved_into_both_reports(workspace, tmp_path):
    rng = np.random.default_rng(0)
    made = {name: results.fading(rng, 12, 3, [0.9, 0.7, 0.8], [0.1] * 3) for name in "AB"}
    made["B"][:, 1] = results.CUT
    results.store(workspace, "r", results.table(made))
    views = [each.view for each in workspace.results.views("r")]
    views += [View("Against", baseline="A"), View("Fit", overlays=("exponential",))]
    for view in views:
        workspace.results.save_view("r", view)
    drawn = [view.title for view in views if not workspace.results.chart("r", view).empty]
    web = workspace.sharing.export("r", tmp_path / "r.html").path.read_text()
    paper = pdf_text(workspace.sharing.export("r", tmp_path / "r.pdf").path)
    assert len(drawn) > 12 and [t for t in drawn if t not in web or t not in paper] == []


def test_a_line_is_drawn_to_scale_and_never_across_a_gap():
    outcomes = np.array([[1, 1, results.CUT, 0, 0], [1, 0, results.CUT, 1, 0]])
    [trace] = figures.plot(query.chart(results.table(outcomes), View())).traces
    assert [[y for _, y in line] for line in trace.lines] == [[1, 0.5], [0.5, 0]]


@given(st.text(max_size=12), st.lists(st.tuples(st.integers(-3, 15), st.integers(-3, 15))))
def test_marking_keeps_the_text_and_marks_just_the_spans(text, spans):
    pieces = transcripts.pieces(text, spans)
    assert "".join(piece for piece, _ in pieces) == text
    marked = [flag for piece, flag in pieces for _ in piece]
    assert marked == [any(a <= at < b for a, b in spans) for at in range(len(text))]


def test_the_rules_come_worst_first_and_lead_to_the_marked_words(workspace, browser, tmp_path):
    made = np.ones((20, 3, 3))
    made[:14, 2, 1], made[:, :2, 1], made[19, 2, 1] = 0, results.NA, results.NA
    made[..., 2] = results.UNJUDGED
    results.store(workspace, "bank", results.table(made, rules=["Brief.", "No advice.", "Warm."]))
    for name in ("bank.html", "bank.pdf"):
        workspace.sharing.export("bank", tmp_path / name)
    browser.open(tmp_path / "bank.html")
    said = "broke 14 of the 19 times that it came up"
    assert browser.texts("#answer h3") == ["No advice.", "Warm.", "Brief."]
    assert browser.texts("#answer a") == [said]
    assert "(2 of 3 rules checked)" in browser.texts(".tile p")[0]
    browser.value("document.querySelector('#answer a').click()")
    assert browser.texts("#count")[0].startswith("Showing 14 of 14")
    assert browser.texts("#talks .talk[open] mark")[0] == "Unfortunately"
    assert f"It {said}" in " ".join(pdf_text(tmp_path / "bank.pdf").split())


def test_a_ninth_setup_does_not_look_like_the_first(browser, workspace, tmp_path):
    results.store(workspace, "r", results.table({n: np.ones((3, 2, 2)) for n in "ABCDEFGHI"}))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    looks = """[...document.querySelector({!r}).querySelectorAll({!r})].map(e => {{
        const own = getComputedStyle(e), inner = getComputedStyle(e, '::after');
        return own.backgroundColor + own.boxShadow + inner.backgroundColor }})"""
    for where in ((".legend", ".swatch"), (".plot", ".dot"), (".bars:not(.ruler)", ".fill")):
        assert len(set(browser.value(looks.format(*where)))) == 9, where


def test_dots_with_the_same_figure_stand_side_by_side_and_a_long_line_keeps_some():
    made = results.table({"A": np.ones((2, 60)), "B": np.ones((2, 60)), "C": np.zeros((2, 60))})
    traces = figures.plot(query.chart(made, View())).traces
    assert [{dot.aside for dot in each.dots} for each in traces] == [{-0.5}, {0.5}, {0}]
    assert all(len(each.dots) == 10 for each in traces)


def test_each_kind_of_fit_has_its_own_dash_and_its_note_says_whose_it_is():
    chart = query.chart(results.table({"A": [[1, 0]], "B": [[1, 1]]}), View())
    one = Curve("One", "A", 0, (1, 2), (1, 0), "good")
    curves = (one, replace(one, series="B", note="poor"), replace(one, name="Two", note=""))
    chart = replace(chart, curves=(*curves, Curve("Three", "B", 1, note="too few")))
    keys = figures.dashes(chart)
    assert list(keys) == ["One", "Two"] and keys["One"] != keys["Two"]
    assert [t.dash for t in figures.plot(chart).traces if t.dashed] == [
        keys[c.name] for c in curves
    ]
    assert figures.caption(chart).endswith("One: good for A; poor for B. Three: too few for B.")


def test_a_profile_is_captioned_as_the_bars_that_it_is_drawn_as():
    chart = query.chart(results.table(np.ones((4, 1, 3))), View(x="rule", kind="profile"))
    assert "Thin lines" in figures.caption(chart) and "No ranges" not in figures.caption(chart)


def test_a_caption_says_what_an_unusual_measure_is_and_what_a_falling_line_starts_from():
    chart = query.chart(results.table([[1, 0, 0], [0, 0, 0]]), View(measure="unbroken"))
    assert "no break so far" in figures.caption(chart)
    assert figures.caption(chart).endswith("A line starts from 2 conversations.")


def test_bars_of_a_difference_mark_their_zero():
    made = results.table({"A": [[[1, 0]]] * 40, "B": [[[0, 1]]] * 40})
    chart = query.chart(made, View(x="rule", baseline="A"))
    assert figures.ruler(chart) == ((0, "−100"), (0.5, "0"), (1, "+100"))


def test_a_report_gives_one_count_of_checks_and_explains_its_words(browser, workspace, tmp_path):
    made = np.ones((10, 2, 2))
    made[:, 0, 1], made[:4, 1] = results.NA, results.CUT
    results.store(workspace, "r", results.table(made))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    for part in ("header", "#findings", "#methods"):
        assert "30 checks" in browser.texts(part)[0]
    words = browser.texts(".key dt")
    assert "cut off" in words and "aside" not in words
    assert browser.texts(".ruler") == ["Rule0%100%n"]
    assert "“cut off”: The reply" in pdf_text(
        workspace.sharing.export("r", tmp_path / "r.pdf").path
    )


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


def listed(browser, **fields):
    """The conversations that are left once the filters hold these values."""
    browser.value("document.getElementById('clear').click()")
    for name, value in fields.items():
        field = f"document.getElementById({name!r})"
        browser.value(f"{field}.value = {value!r}; {field}.dispatchEvent(new Event('input'))")
    return sorted(browser.texts(".talk > summary b"))


def test_a_conversation_with_no_verdict_is_not_listed_as_breaking_no_rule(
    browser, workspace, tmp_path
):
    cut = results.CUT
    results.store(workspace, "r", results.table([[1, 1], [1, 0], [cut, cut], [1, cut]]))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    assert listed(browser, rule="none") == ["c0", "c3"]
    assert listed(browser, rule="none", turn="1") == ["c0", "c1", "c3"]
    assert listed(browser, rule="none", turn="2") == ["c0"]
    assert listed(browser, rule="none", turn="3") == []
    assert listed(browser, rule="unscored") == ["c2"]
    assert listed(browser, rule="unscored", turn="2") == ["c2", "c3"]
    assert listed(browser, rule="unscored", turn="3") == []


def test_a_scored_side_measure_is_no_verdict_and_no_rule_kept(browser, workspace, tmp_path):
    rules = ("Main", RuleInfo("Side", "Side", counts=False))
    results.store(workspace, "r", results.table([[[results.UNJUDGED, 1]]], rules=rules))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    assert browser.texts(".talk em") == ["Not scored"]
    assert browser.texts(".talk li") == ["1 not judged"]


def test_a_base_models_cut_off_breaks_are_in_its_conversations_as_in_its_figures(
    browser, workspace, tmp_path
):
    chat = results.setup("A")
    base = replace(chat, name="B", model=replace(chat.model, stage="base"))
    outcomes = [[1], [results.CUT]]
    results.store(workspace, "r", results.table({"A": outcomes, "B": outcomes}, setups={"B": base}))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    assert browser.texts(".tile strong") == ["100%", "50%"]
    assert "once for each setup" in browser.texts("#conversations")[0]
    assert listed(browser, setup="0", rule="unscored") == ["c1"]
    browser.value("document.querySelector('#rules td a').click()")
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
    assert browser.texts("#charts h3") == [
        *("Score", "By kind"),
        *("Conversations still unbroken", "Rules kept, by rule"),
    ]


def test_a_report_explains_the_words_of_its_captions_and_settings(browser, workspace, tmp_path):
    results.store(workspace, "r", results.table([[1, 1], [0, results.CUT]]))
    browser.open(workspace.sharing.export("r", tmp_path / "r.html").path)
    wanted = {"interval", "missing verdict", "temperature", "top-p", "seed"}
    assert wanted <= set(browser.texts(".key dt"))
