"""A doubtful reading stops and asks, and each answer settles it."""

import json

import pytest

from studio.cli.app import main
from studio.datasets.files.source import Pasted
from studio.datasets.formats.chosen_fields import fields_like
from studio.datasets.layout import Layout, Misread, Unclear, UnmatchedReplies
from tests.fakes.chat_files import delimited, json_lines, messages, read

ASK, ANSWER = "Is the blue kettle in stock?", "Yes, we have four of them."
LONG = "We have four on the shelf, and two more are due from the maker on Friday morning."


@pytest.mark.parametrize(
    ("value", "says"),
    [
        ([{"prompt": ASK, "zzz": ANSWER}], f"no replies were found.*“zzz”.*{ANSWER}"),
        ([{"prompt": ASK, "metadata": {"said": ANSWER}}], "no replies were found.*metadata.said"),
        ([{"prompt": ASK, "response": "ok", "zzz": LONG}], "much of its text.*We have four on"),
        ([{"messages": messages([("", "")])}], "2 of the 2 messages read are empty"),
        ([{"prompt": ASK, "response": json.dumps({"z": ANSWER})}], "1 of the 1 replies .* JSON"),
        ([{"messages": [{"role": r, "zzz": ANSWER} for r in ("user", "bot")]}], None),
    ],
)
def test_a_reading_unlike_the_file_is_asked_about(value, says):
    with pytest.raises(Misread if says else Unclear, match=says):
        read(value)
    if says:
        assert len(read(value, as_is=True).conversations) == 1


@pytest.mark.parametrize(
    "record",
    [
        {"prompt": ASK},
        {"prompt": ASK, "expected_output": LONG, "Notes": LONG, "category": "stock and prices"},
        {"prompt": ASK, "response": '{"intent": "stock"}'},
        {"prompt": "Answer in JSON.", "response": json.dumps({"z": ANSWER})},
        {"prompt": ASK, "response": LONG, "zzz": LONG.lower()},
    ],
)
def test_prompts_alone_annotations_copies_and_wanted_json_are_not_asked_about(record):
    assert read([record]).chats == {"1": [(record["prompt"], record.get("response"))]}


def test_public_chats_with_long_guidelines_beside_them_are_not_asked_about(public_data):
    folder = public_data / "complibench"
    assert len(read(folder).conversations) == len(list(folder.glob("*.json")))


def test_a_topic_is_neither_the_message_nor_the_conversation():
    said = [("Billing", "user"), ("Billing", "bot"), ("Stock", "user"), ("Stock", "bot")]
    with pytest.raises(Unclear, match="which columns hold"):
        read(delimited([["chat id", "Topic", "role"], *([1, *row] for row in said)]))
    with pytest.raises(Unclear, match="several may share one “Topic”"):
        read(delimited([["Topic", "role", "text"], *([*row, "Hi"] for row in said)]))


def test_yes_and_no_are_not_asked_about_as_speakers():
    with pytest.raises(Unclear, match="which columns hold"):
        read(delimited([["ok", "zzz"], *([n % 2 == 0, f"Text {n}"] for n in range(8))]))


TURNS = [("Q1", "A1"), ("Q2", "A2")]
KINDS = [{"k": kind, "d": {"t": t}} for turn in TURNS for kind, t in zip("xy", turn, strict=True)]


@pytest.mark.parametrize(
    ("records", "user", "reply"),
    [
        ([{"l": [{"x": {"t": u}, "y": r} for u, r in TURNS]}], "0 l 0 x t", "0 l 0 y"),
        ([{"l": json.dumps(KINDS)}], "0 l 0 d t", "0 l 3 d t"),
        ([{"l": ["Q1", "A1", "Q2", "A2"]}], "0 l 2", "0 l 1"),
        ([{"x": ["Q1", "Q2"], "y": ["A1", "A2"]}], "0 x 0", "0 y 0"),
        ([{"session_id": 1, "x": {"t": u}, "y": [r]} for u, r in TURNS], "0 x t", "1 y 0"),
        (KINDS, "0 d t", "1 d t"),
    ],
)
def test_one_example_of_each_side_finds_all_the_turns(records, user, reply):
    routes = (tuple(int(s) if s.isdigit() else s for s in each.split()) for each in (user, reply))
    user_field, reply_field = fields_like(records, *routes)
    assert read(records, user_field=user_field, reply_field=reply_field).chats == {"1": TURNS}


def test_fields_named_on_the_command_line_are_remembered(workspace, tmp_path, capsys):
    (path := tmp_path / "a.jsonl").write_text(json_lines([{"prompt": ASK, "z": {"y": ANSWER}}] * 2))
    assert main(["import", str(path)]) != 0
    assert "--reply-field" in capsys.readouterr().err
    assert workspace.datasets.all() == []
    assert main(["import", str(path), "--user-field", "prompt", "--reply-field", "z.y"]) == 0
    assert main(["import", str(path), "--name", "again"]) == 0
    assert [c.turns[0].reply for c in workspace.datasets.conversations("again")] == [ANSWER] * 2


def test_accepting_a_doubtful_reading_is_not_remembered(workspace):
    empty = Pasted(json.dumps([{"messages": messages([("", "")])}]))
    workspace.datasets.import_file(empty, layout=Layout(as_is=True))
    assert isinstance(workspace.datasets.importing.preview(empty).question, Misread)


@pytest.mark.parametrize("greets", [False, True])
def test_remembered_speakers_who_have_changed_sides_are_asked_about(workspace, greets):
    def chat(user, assistant):
        said = [[1, assistant, "Welcome"]] * greets + [[1, user, ASK], [1, assistant, ANSWER]]
        return Pasted(delimited([["id", "speaker", "text"], *said]))

    datasets = workspace.datasets
    datasets.import_file(chat("Ann", "Bo"), layout=Layout(roles={"Ann": "user", "Bo": "assistant"}))
    assert datasets.importing.preview(chat("Ann", "Bo")).problem == ""
    with pytest.raises(Unclear, match="remembered from an earlier file do not fit"):
        datasets.import_file(chat("Bo", "Ann"), "b")
    seen = datasets.importing.preview(chat("Bo", "Ann"))
    assert (seen.speakers, seen.chosen.roles) == ({"Ann": None, "Bo": None}, {})
    swapped = Layout(roles={"Bo": "user", "Ann": "assistant"})
    datasets.import_file(chat("Bo", "Ann"), "b", layout=swapped)
    assert next(iter(datasets.conversations("b"))).turns[-1].reply == ANSWER


@pytest.mark.parametrize("ids", [False, True])
def test_a_leftover_reply_that_names_another_prompt_is_asked_about(workspace, ids):
    def file(*rows):
        keys = ("prompt", "response")
        listed = [dict(zip(keys, row, strict=False)) for row in rows]
        return Pasted(json.dumps([r | ({"id": n} if ids else {}) for n, r in enumerate(listed)]))

    def replies(**choices):
        made = workspace.datasets.import_file(prompts, replies=answers, layout=Layout(**choices))
        return [c.turns[0].reply for c in workspace.datasets.conversations(made.dataset.name)]

    prompts = file(["Hi"], ["What is the capital of France?"])
    answers = file(["Hi", "Hello"], ["What is the capital of Spain?", "Madrid"])
    with pytest.raises(UnmatchedReplies, match=r"Spain.*France"):
        replies()
    assert replies(unmatched="skip") == ["Hello", None]
    assert replies(unmatched="position") == ["Hello", "Madrid"]
