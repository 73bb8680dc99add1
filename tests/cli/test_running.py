import pytest

from studio.cli.app import main
from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.rule import Rule, RuleSet
from tests.fakes.chat_server import error


@pytest.fixture(autouse=True)
def desk(workspace):
    rules = RuleSet((Rule("r", "No x", "avoids", {"phrases": ["x"]}),))
    workspace.datasets.add("desk", Content([Conversation("c", (Turn("a", "b"),))], rules))


def test_a_mistyped_model_does_not_use_up_the_name_but_an_answer_does(chat_server, capsys):
    chat_server.models = ["good"]

    def run(model):
        return main(["run", "desk", "--model", chat_server.spec(model), "--name", "first"])

    assert run("godo") == 1
    assert not run("good")
    assert "replaces the earlier “first”" in capsys.readouterr().err
    assert run("good") == 1
    assert "already a run named “first”" in capsys.readouterr().err


def test_an_added_model_is_named_for_each_way_in_which_it_answers(workspace, chat_server):
    ways = ["--strategy", "reminder", "--strategy", "plain", "--max-tokens", "7"]
    assert not main(["run", "desk", "--model", chat_server.spec("a"), "--name", "first", *ways])
    assert not main(["resume", "first", "--model", chat_server.spec("b"), "--model", "recorded"])
    setups = workspace.runs.get("first").plan.setups
    assert [(s.name, s.strategy, s.sampling.max_tokens) for s in setups[2:4]] == [
        ("b · reminder", "reminder", 7),
        ("b", "plain", 7),
    ]
    assert [(s.name, s.strategy) for s in setups[4:]] == [("Recorded replies", "plain")]


def test_results_under_old_rules_say_so_on_stderr(workspace, capsys):
    main(["run", "desk", "--model", "recorded", "--name", "first"])
    workspace.datasets.set_rules(
        "desk", RuleSet((Rule("r", "No b", "avoids", {"phrases": ["b"]}),))
    )
    main(["results", "first", "--json"])
    assert "holdfast rescore first" in capsys.readouterr().err
    main(["rescore", "first"])
    main(["results", "first", "--json"])
    assert "holdfast rescore first" not in capsys.readouterr().err


def test_a_run_resumes_without_a_model_whose_key_was_refused(workspace, chat_server):
    chat_server.script.append(error(401, "No key"))
    models = ["--model", chat_server.spec("a"), "--model", "recorded"]
    assert main(["run", "desk", *models, "--name", "first"]) == 1
    assert not main(["resume", "first", "--without", "a"])
    assert [setup.model.kind for setup in workspace.runs.get("first").plan.setups] == ["recorded"]
