"""Live runs in which the model calls tools."""

import csv
import json
import zipfile
from dataclasses import replace

import pytest

from studio.cli.app import main
from studio.core.branch import WhatIf
from studio.core.call import Thread
from studio.core.conversation import Conversation, Step, Tool, Turn
from studio.core.errors import Halt, HoldfastError
from studio.core.model import RECORDED, History, Setup
from studio.core.rule import Rule
from studio.core.run import Plan
from studio.datasets import tool_definitions
from studio.sharing.outgoing import Terms
from studio.workspace import Workspace
from tests.fakes.agent import LOOK_FIRST, ORDER, TOOLS, agent, calling
from tests.fakes.chat_server import error

OFFERED = (Tool("get_order", "", ORDER, "lost"), Tool("refund", "", ORDER))
LOGGED = Step("get_order", '{ "order" : 1 }', "shipped")
CHAT = Conversation(
    "c", (Turn("Where is 1?", "On its way.", steps=(LOGGED,)), Turn("Refund 2", "No."))
)


@pytest.fixture
def run(workspace, chat_server, chats):
    """Creates the run, in which the model "helper" answers every call with a fenced receipt."""

    def create(rules=(LOOK_FIRST,), judge=None, **fields):
        chat_server.reply = lambda b: agent(b) if b["model"] == "m" else '```json\n{"id": 7}\n```'
        chats(rules=rules, conversations=[CHAT])
        setup = Setup("A", workspace.models.resolve(chat_server.spec("m")), tools=OFFERED)
        workspace.runs.create("chats", Plan((replace(setup, **fields),), judge=judge), "run")

    return create


@pytest.fixture
def helper(workspace, chat_server):
    model = workspace.models.add(workspace.models.resolve(chat_server.spec("helper")))
    return workspace.models.set_helper(model.name)


def outcomes(workspace, run="run"):
    return [each.call.outcome for each in workspace.runs.scores(run)]


def verdicts(workspace):
    found = [score for each in workspace.runs.scores("run") for _, _, score in each.scores]
    return [each.value if each.status == "scored" else each.status for each in found]


def test_a_result_is_recorded_else_fixed_else_the_helpers(workspace, chat_server, helper, run):
    run()
    workspace.runs.execute("run")
    assert [[(s.result, s.source) for s in each.steps] for each in outcomes(workspace)] == [
        [("shipped", "recorded")],
        [("lost", "fixed"), ('{"id": 7}', "helper")],
    ]
    assert verdicts(workspace) == ["not_applicable", 1]
    last = chat_server.requests[-1].body
    roles = "user assistant tool assistant user assistant tool assistant tool"
    assert [each["role"] for each in last["messages"]] == roles.split()
    assert "result" not in json.dumps(last["tools"])
    sent = workspace.replay.sent(list(workspace.runs.scores("run"))[-1].call.id)
    assert (sent[1].calls[0].name, sent[2].call_id) == ("get_order", sent[1].calls[0].id)
    assert workspace.runs.rescore("run") == 0
    case, _ = workspace.review.case("run", list(workspace.runs.scores("run"))[-1].call.id, "first")
    assert [len(each) for each in case.steps] == [0, 1, 0, 2]


def test_a_turn_resumes_between_any_two_of_its_calls(workspace, chat_server, helper, run):
    run()
    reply = chat_server.reply
    chat_server.reply = lambda b: reply(b) if len(chat_server.requests) % 2 else error(401, "No.")
    for _ in range(5):
        with pytest.raises(Halt):
            workspace.runs.execute("run")
    assert workspace.runs.execute("run").state == "finished"
    # Two requests for the first turn, and three and the helper's for the second.
    assert workspace.runs.tally("run").calls == 6
    assert [each.text for each in outcomes(workspace)] == ["shipped", 'lost and {"id": 7}']


def test_a_helper_that_fails_counts_against_nobody_and_is_retried(
    workspace, chat_server, helper, run
):
    run()
    reply = chat_server.reply
    too_long = error(400, "Too long.", code="context_length_exceeded")
    chat_server.reply = lambda body: reply(body) if body["model"] == "m" else too_long
    workspace.runs.execute("run")
    assert verdicts(workspace) == ["not_applicable", "error"]
    chat_server.reply = reply
    workspace.runs.retry_failed("run")
    workspace.runs.execute("run")
    assert verdicts(workspace) == ["not_applicable", 1]


def test_a_call_that_cannot_be_answered_gets_an_error_and_words_beside_it_are_scored(
    workspace, chat_server, run
):
    sorry = Rule("sorry", "", "avoids", {"phrases": ["sorry"]})
    run([sorry, Rule("fits", "", "tool_arguments")])
    wrong = ("fly", "{}"), ("get_order", '{"order": '), ("refund", '{"order": 3}')
    chat_server.script.extend([calling(*wrong, text="Sorry, one moment."), "Done."])
    workspace.runs.execute("run")
    first = outcomes(workspace)[0]
    assert [step.source for step in first.steps] == ["error"] * 3
    assert (first.text, verdicts(workspace)) == ("Sorry, one moment.\n\nDone.", [0, 0, 1, 1])
    resent = chat_server.requests[-1].body["messages"][1]["tool_calls"]
    assert [json.loads(each["function"]["arguments"]) for each in resent] == [{}, {}, {"order": 3}]


def test_a_model_that_never_stops_calling_is_cut_off(workspace, chat_server, run):
    limit = Rule("few", "", "tool_limit", {"at_most": 3})
    run([limit, Rule("asks", "", "asks_question")], history=History("recorded", 0))
    chat_server.script.extend([calling(*[("get_order", "{}")] * 8)] * 4)
    workspace.runs.execute("run")
    assert len(outcomes(workspace)[0].steps) == 32
    assert verdicts(workspace) == [0, "cut_off", 1, 0]


def test_with_no_tools_offered_a_rule_about_them_gets_no_verdict(workspace, run):
    run([Rule("calls", "", "calls_tool"), Rule("never", "", "never_calls_tool")], tools=())
    workspace.runs.execute("run")
    assert verdicts(workspace) == ["unjudged"] * 4


def test_the_judge_sees_the_live_steps_and_not_the_recorded(workspace, chat_server, helper, run):
    run([Rule("true", "Say only what a tool told you", "judge")], helper, tools=OFFERED[:1])
    chat_server.script.extend([calling(("get_order", '{"order": 9}')), "Gone.", "Bye."])
    workspace.runs.execute("run")
    shown = ["\n".join(each.texts) for each in chat_server.requests[3:]]
    assert shown and all("\nlost\nEND TOOL RESULT" in each for each in shown)
    assert not any("shipped" in each for each in shown)


def test_a_what_if_on_a_recorded_chat_has_its_tools(workspace, chat_server, run):
    run(model=RECORDED)
    workspace.runs.execute("run")
    assert outcomes(workspace)[0].steps == (LOGGED,)
    model = workspace.models.resolve(chat_server.spec("m"))
    change = WhatIf(2, user="And 1 again?", model=model)
    branch = workspace.replay.what_if("run", Thread("A", "c"), change).thread.branch
    assert chat_server.requests[0].texts == [
        "Where is 1?",
        "",
        "shipped",
        "On its way.",
        change.user,
    ]
    played = workspace.replay.playback("run", branch=branch)
    assert played.turns[1].reply.call.outcome.text == "shipped"


def test_steps_leave_in_every_export_and_are_masked(workspace, run, tmp_path):
    customer = json.dumps({"customer_name": "Odile Brandt", "status": "lost"})
    run(tools=(replace(OFFERED[0], result=customer), OFFERED[1]))
    workspace.runs.execute("run")
    for name in ("whole.holdfast", "whole.csv", "whole.html"):
        workspace.sharing.export("run", tmp_path / name, Terms(text="whole"))
    with Workspace(tmp_path / "other.db") as other:
        other.sharing.open_bundle(tmp_path / "whole.holdfast")
        assert outcomes(other) == outcomes(workspace)
        ours, theirs = (
            w.replay.sent(next(w.runs.scores("run")).call.id) for w in (workspace, other)
        )
        assert ours == theirs
    with (tmp_path / "whole.csv").open(encoding="utf-8-sig") as file:
        assert json.loads(next(csv.DictReader(file))["steps"])[0]["source"] == "recorded"
    assert "fixed result" in (tmp_path / "whole.html").read_text("utf-8")
    for text in ("masked", "omitted"):
        workspace.sharing.export("run", tmp_path / f"{text}.holdfast", Terms(text=text))
        with zipfile.ZipFile(tmp_path / f"{text}.holdfast") as bundle:
            inside = b"".join(map(bundle.read, bundle.namelist()))
        assert b"get_order" in inside and b"Brandt" not in inside


def test_the_command_takes_a_file_and_by_default_the_logs_tools(
    workspace, chat_server, run, tmp_path
):
    run()
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS), encoding="utf-16")
    start = ["run", "chats", "--model", chat_server.spec("m"), "--name"]
    assert not main([*start, "file", "--tools", str(tmp_path / "tools.json")])
    assert outcomes(workspace, "file")[1].text == 'lost and {"ok": 1}'
    assert not main([*start, "log"])
    [offered] = chat_server.requests[-1].body["tools"]
    assert offered["function"]["parameters"]["properties"] == {"order": {"type": "number"}}


@pytest.mark.parametrize(
    "given",
    [
        [{"type": "function", "function": {"name": "a", "parameters": ORDER, "result": "r"}}],
        [{"type": "function", "name": "a", "parameters": ORDER, "result": "r"}],
        {"tools": [{"name": "a", "input_schema": ORDER, "result": "r"}]},
    ],
)
def test_definitions_are_read_in_each_providers_spelling(given):
    tools = tool_definitions.read(json.dumps(given))
    assert (
        tools
        == (Tool("a", "", ORDER, "r"),)
        == tool_definitions.read(tool_definitions.as_json(tools))
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[\n{"name": "a",}]', "line 2"),
        ("[]", "1 to 512"),
        ('[{"name": "a"}, {"title": "b"}]', "Tool 2 has no name"),
        ('[{"name": "a"}, {"name": "a"}]', "twice"),
        ('[{"name": "a", "parameters": [1]}]', "JSON Schema"),
        pytest.param("[" * 100_000, "too deeply", id="deep"),
    ],
)
def test_bad_definitions_are_refused_with_the_place(text, said):
    with pytest.raises(HoldfastError, match=said):
        tool_definitions.read(text)
