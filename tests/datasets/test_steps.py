"""Tool calls become steps, and reasoning is kept apart, in each provider's spelling."""

import json

import pytest

from studio.cli.app import main
from studio.core.conversation import Step, Tool, Turn
from studio.core.model import RECORDED, Setup
from studio.core.run import Plan
from studio.datasets.files.source import Pasted
from studio.workspace import Workspace
from tests.fakes.chat_files import read

ASK = {"role": "user", "content": "Stock?"}
ANSWER = {"role": "assistant", "content": "Four."}
GIVEN = {"item": "kettle"}


def by(role, *parts, key="content"):
    return {"role": role, key: list(parts)}


def openai_call(own, name, arguments=GIVEN):
    return {"id": own, "function": {"name": name, "arguments": json.dumps(arguments)}}


TRAFFIC = {
    "openai": [
        {
            "role": "assistant",
            "reasoning_content": "Look.",
            "tool_calls": [openai_call("c", "stock")],
        },
        {"role": "tool", "tool_call_id": "c", "content": '{"n": 4}'},
    ],
    "openai responses": [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Look."}]},
        {"type": "function_call", "call_id": "c", "name": "stock", "arguments": json.dumps(GIVEN)},
        {"type": "function_call_output", "call_id": "c", "output": '{"n": 4}'},
    ],
    "anthropic": [
        by(
            "assistant",
            {"type": "thinking", "thinking": "Look.", "signature": "x"},
            {"type": "tool_use", "id": "c", "name": "stock", "input": GIVEN},
        ),
        by(
            "user",
            {
                "type": "tool_result",
                "tool_use_id": "c",
                "content": [{"type": "text", "text": '{"n": 4}'}],
            },
        ),
    ],
    "gemini": [
        by(
            "model",
            {"text": "Look.", "thought": True},
            {"functionCall": {"name": "stock", "args": GIVEN}},
            key="parts",
        ),
        by("user", {"functionResponse": {"name": "stock", "response": {"n": 4}}}, key="parts"),
    ],
    "bedrock": [
        by(
            "assistant",
            {"reasoningContent": {"reasoningText": {"text": "Look.", "signature": "x"}}},
            {"toolUse": {"toolUseId": "c", "name": "stock", "input": GIVEN}},
        ),
        by("user", {"toolResult": {"toolUseId": "c", "content": [{"json": {"n": 4}}]}}),
    ],
    "opentelemetry": [
        by(
            "assistant",
            {"type": "reasoning", "content": "Look."},
            {"type": "tool_call", "id": "c", "name": "stock", "arguments": GIVEN},
            key="parts",
        ),
        by("tool", {"type": "tool_call_response", "id": "c", "response": {"n": 4}}, key="parts"),
    ],
}


@pytest.mark.parametrize("traffic", TRAFFIC.values(), ids=TRAFFIC)
def test_a_call_and_its_result_are_one_step_of_one_turn(traffic):
    [chat] = read({"messages": [ASK, *traffic, ANSWER]}).conversations
    step = Step("stock", '{"item": "kettle"}', '{"n": 4}')
    assert chat.turns == (Turn("Stock?", "Four.", steps=(step,), reasoning="Look."),)


def test_results_find_their_calls_by_id_whatever_their_order():
    calls = [openai_call(own, "stock", {"item": own}) for own in "abc"]
    results = [{"role": "tool", "tool_call_id": own, "content": own.upper()} for own in "ca"]
    said = [ASK, {"role": "assistant", "content": "Wait.", "tool_calls": calls}, *results, ANSWER]
    [turn] = read({"messages": said}).conversations[0].turns
    assert [step.result for step in turn.steps] == ["A", None, "C"]
    assert turn.reply == "Wait.\n\nFour."


def test_every_call_in_tau_bench_arrives_with_its_result_and_the_system_prompt(public_data):
    path = public_data / "tau-bench/airline_trajectories.json"
    given = [each["traj"] for each in json.loads(path.read_text())]
    found = read(path).conversations
    steps = [step for each in found for turn in each.turns for step in turn.steps]
    calls = [c["function"] for traj in given for m in traj for c in m.get("tool_calls") or ()]
    results = [m["content"] for traj in given for m in traj if m["role"] == "tool"]
    assert len(steps) == 181
    assert steps == [
        Step(c["name"], c["arguments"], r) for c, r in zip(calls, results, strict=True)
    ]
    assert [each.system for each in found] == [traj[0]["content"] for traj in given]


def test_steps_are_shown_and_survive_export_and_a_bundle(workspace, tmp_path, capsys):
    said = json.dumps({"messages": [ASK, *TRAFFIC["openai"], ANSWER]})
    workspace.datasets.import_file(Pasted(said), "shop", prompt="Use at most 5 words.")
    written = list(workspace.datasets.conversations("shop"))
    assert main(["show", "shop", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["turns"][0]["steps"] == [
        {"tool": "stock", "arguments": '{"item": "kettle"}', "result": '{"n": 4}'}
    ]
    workspace.datasets.export("shop", tmp_path / "shop.json")
    assert read(tmp_path / "shop.json").conversations == written

    workspace.runs.create("shop", Plan((Setup("A", RECORDED),)), "first")
    workspace.runs.execute("first")
    workspace.sharing.export("first", bundle := tmp_path / "first.holdfast")
    with Workspace(tmp_path / "other.db") as other:
        other.sharing.open_bundle(bundle)
        assert list(other.datasets.conversations("shop")) == written


SCHEMA = {"type": "object", "properties": {"item": {"type": "string"}}}
NAMED = {"name": "stock", "description": "Counts."}


@pytest.mark.parametrize(
    "offered",
    [
        {"tools": [{"type": "function", "function": NAMED | {"parameters": SCHEMA}}]},
        {"tools": json.dumps([NAMED | {"input_schema": SCHEMA}])},
        {"tools": [{"functionDeclarations": [NAMED | {"parameters": SCHEMA}]}]},
        {"toolConfig": {"tools": [{"toolSpec": NAMED | {"inputSchema": {"json": SCHEMA}}}]}},
    ],
    ids=["openai", "anthropic", "gemini", "bedrock"],
)
def test_the_definitions_of_tools_are_kept(offered, workspace, tmp_path):
    whole = offered | {"messages": [ASK, ANSWER]}
    call = {"request": offered | {"messages": [ASK]}, "response": ANSWER}
    for name, record in (("whole", whole), ("call", call)):
        workspace.datasets.import_file(Pasted(json.dumps(record)), name, prompt="Be kind.")
        workspace.datasets.export(name, path := tmp_path / f"{name}.json")
        [chat] = read(path).conversations
        assert (chat.tools, chat.tags) == ((Tool("stock", "Counts.", SCHEMA),), {})


@pytest.mark.parametrize(
    "record",
    [
        {"input": "Stock?", "actual_output": "Four.", "retrieval_context": ["4 left."]},
        {"user_input": "Stock?", "response": "Four.", "retrieved_contexts": "['4 left.']"},
        {"messages": [ASK, ANSWER], "documents": [{"page_content": "4 left."}]},
        {"messages": [ASK, ANSWER | {"context": {"citations": [{"content": "4 left."}]}}]},
    ],
)
def test_a_retrieved_document_is_a_step(record):
    [chat] = read([record]).conversations
    assert chat.turns == (Turn("Stock?", "Four.", steps=(Step("document", "", "4 left."),)),)


def test_rows_of_messages_keep_their_tool_calls():
    said = [each | {"chat_id": 1} for each in (ASK, *TRAFFIC["openai"], ANSWER)]
    [turn] = read(said).conversations[0].turns
    step = Step("stock", '{"item": "kettle"}', '{"n": 4}')
    assert turn == Turn("Stock?", "Four.", steps=(step,), reasoning="Look.")
