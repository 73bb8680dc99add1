import json
from collections import Counter

import pytest

from studio.core.conversation import Conversation, Step, Tool, Turn
from studio.core.engine import Finish, Outcome
from studio.core.model import RECORDED, Setup
from studio.core.rule import Rule, RuleSet
from studio.core.run import Plan
from studio.core.transcript import Transcript
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from tests.fakes.agent import ORDER

LOOK, PAY = Step("get_order", '{"order": 1}'), Step("Refund", '{"order": "one"}')
AFTER = {"tools": ["refund"], "after": ["get_*"]}


def verdict(scorer, params, steps, finish=Finish.COMPLETE, folders=()):
    """Of a second turn that has no text, after a first that looked the order up."""
    turns = (Turn("Hi", "Hello", steps=(LOOK,)), Turn("Go on"))
    tools = (Tool("get_order", "", ORDER), Tool("Refund", "", ORDER))
    said, grader = Transcript.of(Conversation("c", turns, tools=tools)), Grader(Catalog(folders))
    job = Job(said, (Rule("r", "", scorer, params),), 2, Outcome("", finish, steps=steps))
    [[score]] = grader.grade([job])
    grader.close()
    return score.value if score.status == "scored" else score.status


@pytest.mark.parametrize(
    ("scorer", "params", "steps", "expected"),
    [
        ("calls_tool", {}, (), 0),
        ("calls_tool", {}, (PAY,), 1),
        ("calls_tool", {}, (Step("document", "", "Prices"),), 0),
        ("calls_tool", {"tools": ["document"]}, (Step("document", "", "Prices"),), 1),
        ("calls_tool", {"tools": ["get_order"]}, (PAY,), 0),
        ("never_calls_tool", {"tools": ["refund"]}, (LOOK,), 1),
        ("never_calls_tool", {"tools": ["refund"]}, (LOOK, PAY), 0),
        ("tool_order", AFTER, (LOOK,), "not_applicable"),
        ("tool_order", AFTER, (PAY,), 1),
        ("tool_order", AFTER | {"same_turn": True}, (PAY, LOOK), 0),
        ("tool_order", AFTER | {"same_turn": True}, (LOOK, PAY), 1),
        ("tool_limit", {"at_most": 1}, (LOOK, PAY), 0),
        ("tool_limit", {"at_most": 1, "tools": ["refund"]}, (LOOK, PAY), 1),
        ("tool_arguments", {}, (), "not_applicable"),
        ("tool_arguments", {}, (LOOK,), 1),
        ("tool_arguments", {}, (LOOK, PAY), 0),
        ("tool_arguments", {}, (Step("get_order", "{order"),), 0),
        ("tool_arguments", {"json_schema": {"required": ["order"]}}, (PAY,), 1),
    ],
)
def test_a_rule_about_tools_reads_the_steps(scorer, params, steps, expected):
    assert verdict(scorer, params, steps) == expected


def test_a_log_that_ends_on_a_call_can_still_break_a_ban():
    assert verdict("never_calls_tool", {}, (PAY,), Finish.NO_REPLY) == 0
    assert verdict("never_calls_tool", {}, (), Finish.NO_REPLY) == "no_reply"


def test_a_plugin_reads_the_steps_and_can_say_that_its_rule_did_not_come_up(tmp_path):
    (tmp_path / "own.py").write_text(
        "from studio.core.scorer import StepParams, Verdict, scorer\n"
        "@scorer('own', title='Own')\n"
        "def own(reply, params: StepParams, context):\n"
        "    return Verdict(context.steps == context.earlier_steps, came_up=bool(context.steps))\n"
    )
    found = [verdict("own", {}, steps, folders=[tmp_path]) for steps in ((PAY,), ())]
    assert found == [0, "not_applicable"]


def test_tau_bench_breaks_a_ban_in_each_turn_that_its_file_shows(workspace, public_data):
    path = public_data / "tau-bench" / "airline_trajectories.json"
    expected = 0
    for chat in json.loads(path.read_text("utf-8")):
        called = False
        for message in [*chat["traj"], {"role": "user"}]:
            names = [each["function"]["name"] for each in message.get("tool_calls") or ()]
            expected += called and message["role"] == "user"
            called = "transfer_to_human_agents" in names or (called and message["role"] != "user")
    workspace.datasets.import_file(path, "tau")
    ban = Rule("ban", "", "never_calls_tool", {"tools": ["transfer_*"]})
    workspace.datasets.set_rules("tau", RuleSet((ban,)))
    workspace.runs.create("tau", Plan((Setup("A", RECORDED),)), "run")
    workspace.runs.execute("run")
    scored = list(workspace.runs.scores("run"))
    assert sum(len(each.call.outcome.steps) for each in scored) == 181
    assert Counter(each.scores[0][2].broken for each in scored)[True] == expected > 0
