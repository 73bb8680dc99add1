import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.errors import Cancelled, HoldfastError
from studio.core.model import RECORDED, Setup
from studio.core.progress import Progress
from studio.core.rule import Rule, RuleSet, Scope
from studio.core.run import Plan
from studio.datasets.files.source import Pasted
from studio.datasets.layout import Layout
from studio.datasets.search import SearchFilter
from studio.store.content.datasets import EDITS_KEPT
from tests.fakes.chat_files import json_lines

MANY = "id,role,text\n" + "".join(f"{n},user,{'Hello ' * 60}\n{n},agent,Hi\n" for n in range(3000))


@pytest.fixture
def datasets(workspace, support_desk):
    prompt = workspace.datasets.importing.read_prompt(support_desk / "prompt.txt")
    workspace.datasets.import_file(support_desk / "chats.csv", "desk", prompt=prompt)
    return workspace.datasets


def stored(workspace):
    with closing(sqlite3.connect(workspace.path)) as db:
        tables = ("datasets", "conversation_sets", "conversations")
        return [db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


def replies(datasets, name):
    return [each.turns[0].reply for each in datasets.conversations(name)]


def test_an_import_that_fails_late_leaves_nothing(workspace):
    with pytest.raises(HoldfastError, match="row 6,002"):
        workspace.datasets.import_file(Pasted(MANY + "x,Maria,Hi\n"))
    assert stored(workspace) == [0, 0, 0]


def test_an_import_that_is_cancelled_midway_leaves_nothing(workspace):
    progress = Progress(lambda step: stored(workspace)[2] and progress.cancel())
    with pytest.raises(Cancelled):
        workspace.datasets.import_file(Pasted(MANY), progress=progress)
    assert stored(workspace) == [0, 0, 0]


def test_what_a_killed_import_left_is_swept_but_a_live_one_is_not(workspace):
    with closing(sqlite3.connect(workspace.path)) as db, db:
        db.execute("INSERT INTO conversation_sets DEFAULT VALUES")

    def slow():
        yield from (Conversation(str(n), (Turn("Hi"),)) for n in range(600))
        workspace.datasets.import_file(Pasted("User: Meanwhile"))

    workspace.datasets.add("slow", Content(slow()))
    assert stored(workspace) == [2, 2, 601]


def test_a_mapping_is_remembered_for_the_same_columns_until_it_is_forgotten(workspace):
    layout = Layout(user_columns=("In",), reply_columns=("Out",))
    workspace.datasets.import_file(Pasted("In,Out\nA,B\n"), layout=layout)
    again = workspace.datasets.import_file(Pasted("Out;In\nD;C\n"), "again")
    assert next(workspace.datasets.conversations("again")).turns == (Turn("C", "D"),)
    assert "remembered" in again.notes[0].text
    assert workspace.datasets.importing.preview(Pasted("In,Out\nA,B\n"), fresh=True).problem


def test_a_chosen_encoding_and_separator_are_remembered_but_never_garble_unicode(
    workspace, tmp_path
):
    def read(reply, encoding, **choices):
        path = tmp_path / "chats.csv"
        path.write_text(f"user^assistant\nHi^{reply}\n", encoding)
        name = workspace.datasets.import_file(path, **choices).dataset.name
        return next(workspace.datasets.conversations(name)).turns[0].reply

    # So few Polish letters pass for Western ones.
    assert read("Cześć", "cp1250", layout=Layout(encoding="cp1250", separator="^")) == "Cześć"
    assert read("Dzięki", "cp1250") == "Dzięki"
    assert read("Dzięki", "utf-8") == "Dzięki"
    assert read("Dzięki", "cp1250") == "Dzięki"
    assert read("Dzięki", "cp1250", layout=Layout(separator="^"), fresh=True) == "Dziêki"


def test_speakers_are_found_in_any_language_by_their_taking_turns(workspace):
    rows = "".join(f"ت{n},العميل,أين طلبي {n}؟\nت{n},المساعد,في الطريق {n}\n" for n in range(4))
    chats = Pasted(f"التذكرة,المرسل,الرسالة\n{rows}")
    asked = workspace.datasets.importing.preview(chats)
    assert asked.problem and asked.speakers == {"العميل": None, "المساعد": None}
    layout = Layout(roles={"العميل": "user", "المساعد": "assistant"})
    found = workspace.datasets.importing.preview(chats, layout=layout).conversations
    assert [(each.id, each.turns) for each in found] == [
        (f"ت{n}", (Turn(f"أين طلبي {n}؟", f"في الطريق {n}"),)) for n in range(4)
    ]


def test_ifeval_replies_match_by_text_and_one_by_position(workspace, public_data):
    path = public_data / "ifeval/gpt4_replies.jsonl"
    made = workspace.datasets.import_file(public_data / "ifeval/prompts.jsonl", "if", replies=path)
    assert (made.dataset.recorded_count, made.dataset.rule_count) == (541, 834)
    assert replies(workspace.datasets, "if") == [
        json.loads(x)["response"] for x in path.read_text().splitlines()
    ]
    assert [(n.count, n.places) for n in made.notes if "position" in n.text] == [(1, ("2785",))]


ASKED = Pasted("id,prompt\na,One\nb,Two\nc,Three\n")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("prompt,response\nThree,3\nOne,1\n", ["1", None, "3"]),
        ("id,response\nc,3\na,1\nz,9\n", ["1", None, "3"]),
        ("response\n1\n2\n3\n", ["1", "2", "3"]),
        (json_lines([{"question_id": "b", "choices": [{"turns": ["2"]}]}]), [None, "2", None]),
        (json_lines([{"prompt": "One", "response": ""}]), ["", None, None]),
    ],
)
def test_replies_find_their_conversations(workspace, given, expected):
    workspace.datasets.import_file(ASKED, "d", replies=Pasted(given))
    assert replies(workspace.datasets, "d") == expected


@pytest.mark.parametrize("given", ["prompt,response\nX,1\nY,2\nZ,3\n", "response\n1\n2\n"])
def test_replies_that_belong_to_something_else_are_refused(workspace, given):
    with pytest.raises(HoldfastError, match=r"right file|cannot be matched"):
        workspace.datasets.import_file(ASKED, replies=Pasted(given))


def test_an_export_imports_back_as_the_same_versions_and_text(datasets, tmp_path):
    datasets.export("desk", first := tmp_path / "first.json")
    back, old = datasets.import_file(first).dataset, datasets.get("desk")
    assert replace(back, name="desk", created=old.created) == old
    datasets.export("first", second := tmp_path / "second.json")
    assert first.read_bytes() == second.read_bytes()
    assert '          "user": "Grüß Gott, is the stove safe in a tent?",' in first.read_text(
        "utf-8"
    ).split("\n")


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [
        (SearchFilter("GRÜSS"), ["009"]),
        (SearchFilter("gru\u0308ß"), ["009"]),
        (SearchFilter("grüss"), ["009"]),
        (SearchFilter("ridge receipt"), ["007"]),
        (SearchFilter('"receipt ridge"'), []),
        (SearchFilter("a1:a9"), ["009"]),
        (SearchFilter("turns"), []),
        (SearchFilter("ndoes"), []),
        (SearchFilter("%"), []),
        (SearchFilter(min_turns=4), ["007"]),
        (SearchFilter(max_turns=3, text="hurt"), ["008"]),
        (SearchFilter(tags={'a "b"': "c"}), ["008"]),
        (SearchFilter(rule="no such rule"), []),
    ],
)
def test_a_filter_finds_just_what_it_says(datasets, wanted, ids):
    datasets.editing.tag("desk", {'a "b"': "c"}, ["008"])
    assert datasets.browsing.ids(datasets.browsing.search("desk", wanted)) == ids


def test_the_summary_counts_lengths_words_and_tags(workspace):
    text = "id,user,reply,topic\n1,a b c,x,t\n1,a,x y,t\n2,a b,x y z w,t\n"
    workspace.datasets.import_file(Pasted(text), "d")
    found = workspace.datasets.browsing.summary("d")
    assert (found.lengths, found.tags) == ({1: 1, 2: 1}, {"topic": {"t": 2}})
    assert (str(found.user_words), str(found.reply_words)) == ("2 (1 to 3)", "2 (1 to 4)")


def test_an_edit_gives_the_version_and_counts_of_the_same_content_saved_afresh(datasets):
    datasets.editing.replace_conversation(
        "desk", "008", Conversation("new", (Turn("A"), Turn(None, "B")))
    )
    datasets.editing.remove_conversations("desk", ["007"])
    edited = datasets.editing.duplicate_conversation("desk", "009") and datasets.get("desk")
    assert [each.id for each in datasets.conversations("desk")] == ["new", "009", "009 copy"]
    assert (edited.turn_count, edited.recorded_count, edited.replayable_count) == (8, 7, 2)
    afresh = datasets.add("afresh", Content(list(datasets.conversations("desk"))))
    assert afresh.conversations_version == edited.conversations_version


def test_undo_and_redo_walk_through_the_edits(datasets):
    states = [
        datasets.get("desk"),
        datasets.editing.tag("desk", {"a": "b"}),
        datasets.set_rules("desk", RuleSet()),
    ]
    for state in states[1::-1]:
        datasets.editing.undo("desk")
        assert datasets.get("desk") == state
    assert datasets.editing.redo("desk") == "Tag 3 conversations"
    assert datasets.get("desk") == states[1]
    datasets.editing.remove_conversations("desk", ["007"])
    assert datasets.editing.next_edits("desk") == ("Remove 1 conversation", "")


def test_old_versions_go_with_the_history_and_the_dataset(workspace, datasets):
    for n in range(EDITS_KEPT + 3):
        datasets.editing.tag("desk", {"n": str(n)}, ["007"])
    assert stored(workspace) == [1, EDITS_KEPT + 1, EDITS_KEPT + 3]
    datasets.delete("desk")
    assert stored(workspace) == [0, 0, 0]


def test_no_edit_alters_a_past_run(workspace, datasets, tmp_path):
    workspace.runs.create("desk", Plan((Setup("A", RECORDED),)), "first")
    workspace.runs.execute("first")
    workspace.sharing.export("first", before := tmp_path / "before.jsonl")
    datasets.editing.replace_conversation(
        "desk", "007", Conversation("007", (Turn("Other", "Text"),))
    )
    datasets.set_rules("desk", RuleSet())
    datasets.delete("desk")
    workspace.sharing.export("first", after := tmp_path / "after.jsonl")
    assert len(after.read_text().splitlines()) == 70
    assert before.read_bytes() == after.read_bytes()


def test_a_rule_on_one_turn_follows_that_turn_or_goes_with_it(datasets):
    own = tuple(Rule(f"t{n}", "", "judge", scope=Scope(n, n), given=n) for n in (1, 2, 3))
    a, b, c = map(Turn, "abc")
    datasets.add("d", Content([Conversation("x", (a, b, c))], RuleSet((), {"x": own})))
    datasets.editing.replace_conversation(
        "d", "x", Conversation("y", (c, Turn("new"), a)), [3, None, 1]
    )
    assert [(r.id, r.scope.first, r.scope.last) for r in datasets.rules("d").of("y")] == [
        ("t1", 3, 3),
        ("t3", 1, 1),
    ]


def test_an_own_rule_never_takes_a_shared_rules_id(datasets):
    datasets.editing.set_own_rules("desk", "007", [Rule("r1", "Mine", "judge")])
    assert [rule.id for rule in datasets.rules("desk").own["007"]] == ["own-r1"]


def test_a_sample_is_seeded_and_keeps_groups_whole(datasets):
    datasets.add(
        "d", Content([Conversation(str(n), (Turn("Hi"),), group=f"g{n // 3}") for n in range(90)])
    )
    first, same, other = (datasets.editing.sample("d", 10, seed) for seed in (1, 1, 2))
    assert first.conversations_version == same.conversations_version != other.conversations_version
    groups = [each.group for each in datasets.conversations(first.name)]
    assert (len(groups), len(set(groups))) == (12, 4)


def test_a_merge_leaves_each_conversation_its_own_rules(datasets):
    datasets.import_file(Pasted("id,user\n007,Hi\n"), "other", prompt="Never use emoji.")
    merged = datasets.editing.merge(["desk", "other"]).name
    counts = {c.id: len(datasets.rules(merged).of(c.id)) for c in datasets.conversations(merged)}
    assert counts == {"desk/007": 7, "desk/008": 7, "desk/009": 7, "other/007": 1}
