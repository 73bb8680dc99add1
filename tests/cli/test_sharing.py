import json

import pytest

from studio.cli.app import main
from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.rule import Rule, RuleSet
from tests.fakes import results


@pytest.fixture
def holdfast(workspace, capsys, tmp_path, monkeypatch):
    """In the dataset "d", 8 of the 10 recorded replies keep the one rule."""
    chats = [
        Conversation(f"c{n}", (Turn("Hi", "Sorry" if n < 2 else "Yes, Ada"),)) for n in range(10)
    ]
    rule = Rule("r", "No apology", "avoids", {"phrases": ["sorry"]})
    workspace.datasets.add("d", Content(chats, RuleSet((rule,))))
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        assert main(command.split()) == status
        return "".join(capsys.readouterr())

    run("run d --model recorded --name first")
    return run


def test_a_bundle_gives_the_same_output_in_an_empty_workspace(holdfast, tmp_path, monkeypatch):
    def output():
        holdfast("export first out.jsonl")
        return holdfast("results first --by turn --json"), (tmp_path / "out.jsonl").read_text()

    before = output()
    holdfast("export first out.holdfast")
    monkeypatch.setenv("HOLDFAST_WORKSPACE", str(tmp_path / "empty.db"))
    assert "Added “first”" in holdfast("import out.holdfast")
    assert output() == before and json.loads(before[0])["mean"] == 0.8


def test_a_dry_run_writes_nothing_and_the_flags_reach_the_file(holdfast, tmp_path):
    assert "Yes, •••" in holdfast("export first out.html --mask Ada --dry-run")
    assert "must end in one of" in holdfast("export first out.docx", 1)
    assert not list(tmp_path.iterdir())
    holdfast("run d --model recorded --name second")
    holdfast("export first out.jsonl --with second --text omitted")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(r["run"], r["reply"]) for r in rows] == [("first", None)] * 10 + [
        ("second", None)
    ] * 10


def test_a_report_compares_the_pair_that_is_named(holdfast, workspace, tmp_path):
    results.store(workspace, "r", results.table({"A": [[1]] * 9, "B": [[1]] * 9, "C": [[0]] * 9}))
    holdfast("export r out.html")
    assert "Before:" not in (tmp_path / "out.html").read_text()
    holdfast("export r out.html --compare C B")
    assert "From C to B, 1 rule got better" in (tmp_path / "out.html").read_text()
    assert "no model or version named “D”" in holdfast("export r out.html --compare C D", 1)
    assert "different before and after" in holdfast("export r out.html --compare C C", 1)


def test_a_pipeline_fails_with_its_own_status(holdfast, workspace, chat_server):
    assert "PASS" in holdfast("run d --model recorded --fail-under 0.8 --fail-on-drop first")
    assert "FAIL" in holdfast("check first --fail-under 0.81", 3)
    chat_server.reply = lambda body: "Sorry"
    live = f"run d --model {chat_server.spec()}"
    assert "no run named" in holdfast(f"{live} --fail-on-drop frist", 1)
    assert not chat_server.requests and len(workspace.runs.all()) == 2
    assert "A real drop" in holdfast(f"{live} --fail-on-drop first", 3)


def test_a_run_is_repeated_on_its_own_chats_after_its_dataset_has_gone(
    holdfast, workspace, chat_server
):
    holdfast(f"run d --model {chat_server.spec('a')} --name a --limit 3 --max-tokens 7 --seed 5")
    workspace.datasets.delete("d")
    holdfast(f"rerun a --model {chat_server.spec('b')} --name b")
    a, b = workspace.runs.get("a"), workspace.runs.get("b")
    assert [request.body["model"] for request in chat_server.requests] == ["a"] * 3 + ["b"] * 3
    assert b.plan.setups[0].sampling == a.plan.setups[0].sampling
    assert (b.rules_version, b.plan.setups[0].name) == (a.rules_version, "b")


def test_a_backup_brings_back_a_deleted_run(holdfast, workspace):
    holdfast("backup copy.db")
    workspace.runs.delete("first")
    assert "before-restore" in holdfast("restore copy.db")
    assert [run.name for run in workspace.runs.all()] == ["first"]
