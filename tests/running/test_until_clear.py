import random
from dataclasses import replace

import pytest

from studio.cli.app import main
from studio.core.conversation import Conversation, Turn
from studio.core.dataset import Content
from studio.core.errors import HoldfastError
from studio.core.model import Setup
from studio.core.progress import Progress
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan, State

RATES = {"old": 0.55, "new": 0.95}


@pytest.fixture
def setups(workspace, chat_server):
    def answer(body):
        luck = random.Random(body["model"] + body["messages"][-1]["content"]).random()
        return f"{'Here' if luck < RATES[body['model']] else 'Sorry, here'} is order {luck}."

    chat_server.reply = answer
    chats = (Conversation(f"c{n}", (Turn(f"Order {n}?"),)) for n in range(1000))
    rules = RuleSet((Rule("r", "No apology", "avoids", {"phrases": ["sorry"]}),))
    workspace.datasets.add("many", Content(chats, rules))
    return tuple(Setup(name, workspace.models.resolve(chat_server.spec(name))) for name in RATES)


def test_a_wide_gap_is_settled_with_a_tenth_of_the_calls(workspace, chat_server, setups, capsys):
    models = [word for name in RATES for word in ("--model", chat_server.spec(name))]
    assert not main(["run", "many", *models, "--until-clear", "--name", "run"])
    run = workspace.runs.get("run")
    assert run.plan.stopped_early and len(chat_server.requests) == 2 * run.plan.limit <= 200
    assert f"clear after {run.plan.limit} of 1,000" in capsys.readouterr().out
    gap = workspace.results.compare("run", *(each.name for each in run.plan.setups)).gap
    assert gap.clear and 0 < gap.low < 0.4 < gap.high
    assert not workspace.runs.outdated("run")


def test_a_pause_does_not_change_where_it_stops(workspace, chat_server, setups):
    for name in ("whole", "paused"):
        workspace.runs.create("many", Plan(setups, until_clear=True), name)
    whole, answer, progress = workspace.runs.execute("whole"), chat_server.reply, Progress()
    chat_server.requests.clear()

    def pausing(body):
        if len(chat_server.requests) > 12:
            progress.cancel()
        return answer(body)

    chat_server.reply, chat_server.latency = pausing, 0.05
    assert workspace.runs.execute("paused", progress).state is State.PAUSED
    assert workspace.runs.execute("paused").plan.limit == whole.plan.limit


def test_a_trial_is_a_spread_that_a_longer_run_reuses(workspace, chat_server, setups):
    trial = workspace.runs.create("many", Plan(setups[:1], limit=5, shuffled=True), "trial")
    workspace.runs.execute("trial")
    taken = [int(each.call.key.thread.conversation[1:]) for each in workspace.runs.scores("trial")]
    assert len(taken) == 5 and max(taken) - min(taken) > 300
    workspace.runs.extend("trial", replace(trial.plan, limit=8, shuffled=False))
    assert workspace.runs.execute("trial").part_taken == "a random 8 of "
    assert len(chat_server.requests) == 8


def test_one_setup_has_nothing_to_be_clear_about(workspace, setups):
    with pytest.raises(HoldfastError, match="two models or prompts"):
        workspace.runs.create("many", Plan(setups[:1], until_clear=True))
