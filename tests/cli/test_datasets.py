import io
import json

import pytest

from studio.cli.app import main
from tests.fakes.dataset_hub import dataset_hub


@pytest.fixture
def holdfast(capsys):
    def run(*arguments, fails=False):
        code = main([str(each) for each in arguments])
        said = capsys.readouterr()
        assert bool(code) == fails, said.err
        return said

    return run


@pytest.fixture
def shown(holdfast):
    return lambda *given: [
        json.loads(x) for x in holdfast("show", *given, "--json").out.splitlines()
    ]


@pytest.fixture
def desk(holdfast, support_desk):
    return holdfast(
        "import",
        support_desk / "chats.csv",
        "--prompt",
        support_desk / "prompt.txt",
        "--name",
        "desk",
    )


def test_import_reports_on_stdout_and_notes_on_stderr(desk):
    assert desk.out == "Imported “desk”: 3 conversations, 10 turns, 7 rules.\n"
    assert "Empty messages, kept as empty: 1 (row 22)" in desk.err


def test_show_gives_the_promised_fields(desk, shown, support_desk):
    first = shown("desk")[0]
    assert list(first) == ["id", "group", "system", "tags", "turns"]
    assert (first["id"], first["group"], first["tags"]) == ("007", "007", {})
    assert first["system"] == (support_desk / "prompt.txt").read_text().strip()
    assert first["turns"][2] == {
        "user": "12",
        "reply": "Unfortunately, that number is too short. Please check your receipt.",
    }
    assert [each["id"] for each in shown("desk", "--search", "crag", "--max-turns", 3)] == ["008"]


def test_a_question_names_the_flag_that_answers_it(holdfast, shown, tmp_path):
    (path := tmp_path / "a.csv").write_text("id\tspeaker\ttext\n1\tuser\tHi\n1\tMaria\tHello\n")
    assert (
        "row 3: is “Maria” the user or the assistant? Add --role"
        in holdfast("import", path, fails=True).err
    )
    assert "separator: tab" in holdfast("import", path, "--dry-run", "--role", "*=assistant").out
    holdfast("import", path, "--role", "Maria=assistant", "--separator", "tab")
    assert shown("a")[0]["turns"] == [{"user": "Hi", "reply": "Hello"}]


def test_replies_without_their_questions_say_that_they_cannot_be_replayed(holdfast, monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(b"Question,Response_1,Response_2\nWhy?,So.,Still so.\n"))
    monkeypatch.setattr("sys.stdin", piped)
    assert "can be scored, but they cannot be replayed live" in holdfast("import", "-").err


def test_a_missing_file_is_one_plain_message(holdfast):
    assert (
        holdfast("import", "nowhere.csv", fails=True).err
        == "There is no file or folder named nowhere.csv.\n"
    )


def test_a_dataset_is_edited_through_its_export_and_the_edit_undone(
    desk, holdfast, shown, tmp_path
):
    holdfast("datasets", "export", "desk", path := tmp_path / "desk.json")
    path.write_text(path.read_text("utf-8").replace('"NA"', '"Yes"'), "utf-8")
    holdfast("datasets", "update", "desk", path)
    assert shown("desk")[1]["turns"][1]["user"] == "Yes"
    holdfast("datasets", "undo", "desk")
    assert shown("desk")[1]["turns"][1]["user"] == "NA"


def test_tagging_sampling_merging_and_deleting(desk, holdfast, shown):
    holdfast("datasets", "tag", "desk", "topic=stove", "--search", "windshield")
    holdfast("datasets", "sample", "desk", 1, "--tag", "topic=stove", "--name", "one")
    holdfast("datasets", "remove-conversations", "desk", "--conversation", "009")
    holdfast("datasets", "merge", "one", "desk", "--name", "both")
    holdfast("datasets", "delete", "desk")
    assert [each["id"] for each in shown("both")] == ["009", "007", "008"]
    assert "Tag topic: stove (1)" in holdfast("datasets", "summary", "both").out
    assert [json.loads(x)["name"] for x in holdfast("datasets", "--json").out.splitlines()] == [
        "both",
        "one",
    ]


def test_drafts_are_reviewed_one_by_one(holdfast, shown, tmp_path, monkeypatch):
    (prompt := tmp_path / "p.txt").write_text("Never use emoji.")
    tactics = ("--tactic", "late-request", "--tactic", "pushback")
    monkeypatch.setattr("sys.stdin", io.StringIO("a\nr\ne\nMy opening\n\nr\n"))
    holdfast("draft", "--prompt", prompt, "--turns", 2, "--review", *tactics)
    kept = shown("Drafts")
    assert [(c["tags"]["tactic"], c["tags"]["review"]) for c in kept] == [
        ("late-request", "accepted"),
        ("late-request", "edited"),
    ]
    assert kept[1]["turns"][0]["user"] == "My opening"


@pytest.mark.parametrize(
    ("which", "title", "licence"),
    [("ifeval", "IFEval", "Apache-2.0"), ("multi-turn-instruct", "MultiTurnInstruct", "MIT")],
)
def test_a_published_set_is_fetched_with_its_credit(holdfast, monkeypatch, which, title, licence):
    with dataset_hub(monkeypatch):
        said = holdfast("datasets", "fetch", which)
    assert said.out == f"Imported “{title}”: 1 conversation, 1 turn, 1 rule.\n"
    assert licence in said.err
    assert "import the file" in holdfast("datasets", "fetch", which, fails=True).err
