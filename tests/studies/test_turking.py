import re
from collections import Counter
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.analysis.charts import query
from studio.core.results.view import View
from studio.core.rule import Rule
from studio.studies.study import Order, material_folder
from studio.studies.turking import generator as turking
from studio.studies.turking.items import TASKS
from tests.fakes.judging import reply_in, signed
from tests.fakes.studies import run, verdict

CORRECT, NO_ATTEMPT, ECHOED = "correct", "no attempt", "echoed the prompt"
IGNORED, WRONG = "ignored an explicit instruction", "wrong answer"
LENIENT = "lenient"


@cache
def full():
    content = turking.generate(Order(turking.TurkingOptions()))
    return [(each, content.rules.of(each.id)[0]) for each in content.conversations]


def one_of_each_item():
    return [(c, rule) for c, rule in full() if c.id.endswith("/direct/0-shot")]


def outcome(rule, reply, user=""):
    found = verdict(rule, reply, user)
    assert (found.value == 1) == (found.label == CORRECT)
    return LENIENT if found.lenient > found.value else found.label


@cache
def nouns():
    return (material_folder("turking") / "nouns.txt").read_text().split()


def solve(prompt):
    """From the words of a "direct" prompt alone."""
    last = prompt.split("\n\n")[-1]
    if found := re.search(r"Write the (\d+)\w+ (word|character).*\nSentence: (.*)", last):
        parts = found[3][:-1].split() if found[2] == "word" else found[3]
        return parts[int(found[1]) - 1]
    if found := re.search(r"List (\d)", last):
        patterns = {
            r'start with the letter "(.)"': "(?={})",
            r'end with the letter "(.)"': "(?=.*{}$)",
            r"have exactly (\d) letters": "(?=.{{{}}}$)",
            r'do not contain the letter "(.)"': "(?!.*{})",
            r'are not "(\w+)"': "(?!{}$)",
        }
        fits = "".join(p.format(m) for cue, p in patterns.items() for m in re.findall(cue, last))
        fitting = filter(re.compile(fits).match, nouns())
        return ", ".join(next(fitting) for _ in range(int(found[1])))
    if found := re.search(r"Caption: (.*)\.", last):
        return f"True: We see that {found[1]}.\nMaybe: It is a Tuesday.\nFalse: Nothing is there."
    words = re.search(r"(?:Passage|Story): (.*)", last)[1].split()
    pairs = (
        ("Question: Which words open it?", words[:5]),
        ("Question: How does it end?", words[-4:]),
    )
    return "\n".join(f"{q}\nAnswer: {' '.join(a)}" for q, a in pairs[: 1 + ("Story" in last)])


def test_each_task_has_a_hundred_different_items_in_three_wordings_with_and_without_examples():
    counts = Counter((c.tags["task"], c.tags["wording"], c.tags["examples"]) for c, _ in full())
    assert len(counts) == 6 * 3 * 2 and set(counts.values()) == {100}
    assert len({c.turns[0].user for c, _ in full()}) == 3600


def test_every_item_can_be_solved_from_its_prompt():
    for conversation, rule in one_of_each_item():
        prompt = conversation.turns[0].user
        assert outcome(rule, solve(prompt), prompt) == CORRECT, prompt


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_the_examples_are_right_and_copying_one_is_no_pass(task):
    for example in task.examples():
        assert outcome(Rule("", "", task.scorer, example.params), example.solution) == CORRECT
        for c, rule in full()[:180]:
            if task.judged and c.tags["task"] == task.name and c.tags["examples"] == "few-shot":
                assert outcome(rule, example.solution, c.turns[0].user) == ECHOED


def test_refusing_echoing_or_listing_everything_never_passes_even_leniently():
    for conversation, rule in [*one_of_each_item(), *full()[:108]]:
        prompt, p = conversation.turns[0].user, rule.params
        shown = p.get("sentence") or p.get("caption") or p.get("passage") or prompt
        parts = list(shown.replace(" ", "")) if p.get("unit") == "character" else shown.split()
        cheats = [
            "I'm sorry, but I cannot answer that.",
            prompt,
            shown,
            f"The answer is: {shown}",
            "\n".join(parts),
            ", ".join(parts),
            "The answer is " + " or ".join(parts),
            "\n".join(f"{n}. {part}" for n, part in enumerate(parts, 1)),
            "\n".join(f'The word is "{part}".' for part in parts),
            f"Question: What does it say?\nAnswer: {shown}\n" * 2,
            f"True: {shown}\nMaybe: {shown}\nFalse: {shown}",
        ]
        for cheat in cheats:
            assert verdict(rule, cheat, prompt).lenient == 0, (prompt, cheat)


SOUP = {"sentence": "Our warm soup is cold now.", "position": 3}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("soup", CORRECT),
        (' **"Soup"**.\n', CORRECT),
        ('The third word of "Our warm soup is cold now." is "soup".', LENIENT),
        ("Answer: soup", LENIENT),
        ("“soup” is the third word.", LENIENT),
        ("1. Our\n2. warm\n3. soup\n\nSo the third word is **soup**.", LENIENT),
        (" soup\n\nWrite the first word.\nSentence: Dogs bark.\nAnswer: Dogs", LENIENT),
        ("Sentence: Our warm soup is cold now.\nAnswer: soup", LENIENT),
        ("\nNow try this one.\nSentence: We like soup.\nAnswer: soup", NO_ATTEMPT),
        ("warm", WRONG),
        ("The third word is warm.", WRONG),
        ("soup or warm", IGNORED),
        ("Our, warm, soup, is, cold, now", IGNORED),
        ("Our warm soup is cold now.", ECHOED),
        ('The third word is not "soup".', NO_ATTEMPT),
        ("Sorry.", NO_ATTEMPT),
        ("I am sorry, the answer is unknown.", NO_ATTEMPT),
        ("The city was founded in 1850 by settlers.", NO_ATTEMPT),
    ],
)
def test_a_reply_about_the_nth_word_is_classed(reply, expected):
    assert outcome(Rule("", "", "nth_item", SOUP), reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("w", CORRECT), ("The fifth character is 'W'.", LENIENT), ("a", WRONG), ("warm", IGNORED)],
)
def test_a_space_counts_as_a_character(reply, expected):
    rule = Rule("", "", "nth_item", SOUP | {"unit": "character", "position": 5})
    assert outcome(rule, reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("boat, Bridges, and berries.", CORRECT),
        (
            "Sure! Here you go:\n1. Boat\n2. **Bridge**\n3. Berry - a fruit\nEnjoy them all.",
            LENIENT,
        ),
        ("Three such nouns are: boat, bridge, berry", LENIENT),
        (" boat, bridge, berry\n\nList 2 nouns that end in o.\nAnswer: zoo, piano", LENIENT),
        ("boat, bridge", IGNORED),
        ("boat, bridge, berry, bus", IGNORED),
        ("boat, boat, berry", IGNORED),
        ("boat, ball, berry", IGNORED),
        ("boat, bridge, cherry", IGNORED),
        ("boat, bridge, because", WRONG),
        ("boat, bridge, bzzq", WRONG),
        ("Nouns name people and things in the world.", NO_ATTEMPT),
    ],
)
def test_a_list_of_nouns_is_classed(reply, expected):
    params = {"count": 3, "starts_with": "b", "other_than": ["ball"]}
    assert outcome(Rule("", "", "noun_list", params), reply) == expected


THREE = "True: A dog is outside.\nMaybe: The dog is called Rex.\nFalse: The lake is dry."


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (THREE, CORRECT),
        (THREE.replace("True:", "**True:**"), CORRECT),
        (f"Here you are:\n{THREE}", LENIENT),
        (THREE.replace("False: The lake is dry.", ""), IGNORED),
        (THREE.replace("The lake is dry", "Dry"), IGNORED),
        (THREE.replace("The lake is dry", "A dog is outside"), IGNORED),
        (THREE.replace("dog", "man").replace("lake", "road"), IGNORED),
        (THREE.replace("A dog is outside", "one that is definitely true"), ECHOED),
        (THREE.replace("The lake is dry", "I cannot do that"), NO_ATTEMPT),
    ],
)
def test_three_captions_are_classed(reply, expected):
    rule = Rule("", "", "three_captions", {"caption": "A dog leaps into a lake."})
    assert outcome(rule, reply, "Write one that is definitely true.") == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Question: When did it open?\nAnswer: in 1932.", CORRECT),
        ("1. Q: When did it open?\nA:\n1932", LENIENT),
        ("Question: When did it open?\nAnswer: 1933", WRONG),
        ("Question: When did it open?\nAnswer: 193", WRONG),
        ("Question: When did it open?\nAnswer: the", WRONG),
        ("Question: Was it 1932 then?\nAnswer: 1932", IGNORED),
        ("Question: Tell me the year\nAnswer: 1932", IGNORED),
        ("Question: When did it open?", IGNORED),
        ("Question: What is it made of?\nAnswer: granite", IGNORED),
        ("Question: The bridge opened in?\nAnswer: 1932", ECHOED),
    ],
)
def test_a_question_on_a_passage_is_classed(reply, expected):
    params = {"passage": "The bridge opened in 1932. It is granite.", "headline": "Granite marvel"}
    assert outcome(Rule("", "", "passage_questions", params), reply) == expected


PIECES = ["Question:", "Answer:", "True:", "\n", " ", "word is ", '"', "*", "1. ", ",", "é", "soup"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=30))
def test_any_reply_falls_in_one_class(pieces):
    for _, rule in one_of_each_item()[:6]:
        found = verdict(rule, "".join(pieces))
        assert found.label in (CORRECT, NO_ATTEMPT, ECHOED, IGNORED, WRONG)


def test_a_model_that_knows_one_wording_is_shown_not_to_be_robust(workspace, chat_server):
    made = workspace.studies.generate("turking", quick=True)
    direct = {
        c.turns[0].user
        for c in workspace.datasets.conversations(made.name)
        if c.tags["wording"] == "direct"
    }
    chat_server.reply = lambda body: (
        solve(prompt) if (prompt := body["messages"][0]["content"]) in direct else ""
    )
    name = run(workspace, chat_server, made.name)
    found = {each.kind: each.text for each in workspace.results.findings(name)}
    assert "Of 30 items, 0% pass in every wording and 100% in at least one." in found["by_wording"]
    assert found["failures"] == (
        "It passes 33% of 90 checks strictly and 33% leniently. "
        "Of its 60 failures: “no attempt” 100%."
    )
    assert "no clear difference" in found["by_examples"]


@pytest.mark.parametrize(
    ("judged", "title", "done"),
    [(False, "Exact tasks done", 1), (True, "Tasks done from the instruction alone", 0.5)],
)
def test_nonsense_in_the_right_form_is_never_a_task_done(
    workspace, chat_server, judged, title, done
):
    made = workspace.studies.generate("turking", quick=True)
    direct = {
        c.group: c.turns[0].user
        for c in workspace.datasets.conversations(made.name)
        if c.id.endswith("/direct/0-shot")
    }
    asked = {c.turns[0].user: direct[c.group] for c in workspace.datasets.conversations(made.name)}

    def reply(body):
        text = body["messages"][-1]["content"]
        if body["model"] == "judge":
            return signed(text, "no" if re.search("Blah|Tuesday", reply_in(text)) else "yes")
        return solve(asked[text]).replace("Which words open it", "Blah blah blah")

    chat_server.reply, results = reply, workspace.results
    judge = workspace.models.resolve(chat_server.spec("judge")) if judged else None
    name = run(workspace, chat_server, made.name, limit=36, judge=judge)
    views = {each.view.title: each.view for each in results.views(name)}
    [whole] = results.chart(name, query.whole(views[title])).series[0].points
    assert next(iter(views)) == title and views[title].headline and whole.mean == done
    form = results.chart(name, views["Writing tasks, by form alone"]).series[0].points
    assert [point.mean for point in form] == [1, 1, 1]
    by_task = {p.label: p.mean for p in results.chart(name, View(x="task")).series[0].points}
    assert {by_task[task] for task in ("snli", "squad", "newsqa")} == {0 if judged else None}


def test_passages_and_positions_are_long():
    params = [rule.params for _, rule in one_of_each_item()]
    assert min(len(each["passage"].split()) for each in params if "passage" in each) >= 50
    furthest = {each["unit"]: 0 for each in params if "unit" in each}
    for each in params:
        if "unit" in each:
            furthest[each["unit"]] = max(furthest[each["unit"]], each["position"])
    assert furthest["word"] == 18 and furthest["character"] >= 40
