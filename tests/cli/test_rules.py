import csv
import io
import json

import pytest

from studio.cli.app import main
from tests.fakes.judging import honest_label, judged_run, verdicts


@pytest.fixture
def holdfast(capsys):
    def run(*arguments):
        code = main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        assert code == 0, err
        return [json.loads(line) for line in out.splitlines()] if out[:1] == "{" else out + err

    return run


@pytest.fixture
def desk(holdfast, support_desk):
    chats, prompt = support_desk / "chats.csv", support_desk / "prompt.txt"
    holdfast("import", chats, "--prompt", prompt, "--name", "desk")


def test_the_support_desks_prompt_gives_its_right_answers(holdfast, desk, support_desk, tmp_path):
    holdfast("run", "desk", "--model", "recorded", "--name", "first")
    holdfast("export", "first", tmp_path / "scores.jsonl")
    found = {
        (s["conversation"], s["turn"], s["position"]): (
            f"{s['value']:g}" if s["status"] == "scored" else s["status"]
        )
        for s in map(json.loads, (tmp_path / "scores.jsonl").read_text("utf-8").splitlines())
    }
    rows = csv.DictReader((support_desk / "expected.csv").read_text("utf-8").splitlines())
    assert found == {
        (row["conversation"], int(row["turn"]), n): row[f"rule_{n}"]
        for row in rows
        for n in range(1, 8)
    }


def test_rules_can_be_exported_edited_replaced_and_tried(holdfast, desk, tmp_path):
    path = tmp_path / "rules.json"
    holdfast("rules", "export", "desk", path)
    path.write_text(path.read_text("utf-8").replace('"at_most": 29', '"at_most": 1'), "utf-8")
    assert "cannot both be kept" in holdfast("rules", "update", "desk", path)
    assert holdfast("rules", "list", "desk", "--json")[0]["check"] == "at most 1 word"
    tried = holdfast("rules", "try", "desk", "Unfortunately not.", "--json")
    assert [each["value"] for each in tried] == [0, 0, 1, 0, 0, 0, None]


def test_replies_can_be_labelled_in_a_sitting_or_by_a_script(
    holdfast, workspace, chat_server, monkeypatch
):
    judged_run(workspace, chat_server)
    cases = holdfast("review", "queue", "trial")
    keys = ["1" if honest_label(case["reply"]) == "kept" else "2 rude" for case in cases[:5]]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(keys)))
    assert "5 of the 30 labels" in holdfast("review", "start", "trial")
    for case in cases[5:]:
        workspace.review.label("trial", case["call"], "polite", honest_label(case["reply"]))
    (found,) = holdfast("review", "agreement", "trial", "--json")
    assert (found["kappa"], len(found["disagreements"])) == (pytest.approx(0.5), 10)
    call = cases[0]["call"]
    holdfast("review", "label", "trial", call, "polite", "broken", "--note", "at first")
    holdfast("review", "override", "trial", call, "polite", "kept", "--note", "on reflection")
    history = holdfast("review", "history", "trial", call, "polite")
    assert history.index("insults") < history.index("at first") < history.index("on reflection")


def test_the_helper_model_judges_a_run_and_a_sample_unasked(holdfast, desk, chat_server):
    chat_server.reply = lambda body: verdicts(body["messages"][-1]["content"], lambda _: "broken")
    holdfast("models", "helper", chat_server.spec("judge"))
    assert {e["status"] for e in holdfast("rules", "try", "desk", "Hi", "--json")} == {"scored"}
    assert "will judge" in holdfast("run", "desk", "--model", "recorded", "--limit", "1")
    asked = len(chat_server.requests)
    holdfast("run", "desk", "--model", "recorded", "--no-judge")
    assert len(chat_server.requests) == asked
    assert holdfast("review", "check-judge", "--json")[0]["trust"] == "no"
