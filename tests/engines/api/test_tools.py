"""The shapes are those of OpenAI's API reference, and of Gemini's and DeepSeek's guides."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.core.codec import to_json
from studio.core.conversation import Message, Tool
from studio.core.engine import Finish, Request
from studio.core.errors import Halt
from studio.core.tools import ToolCall
from studio.engines.api.replies import Stream, outcome_of
from tests.fakes.asking import ask, request, with_engine
from tests.fakes.chat_server import completion, delta, error, events

SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}}
ORDER = Tool("order", "Finds an order.", SCHEMA)
ASKED = replace(request("Where is A1?"), tools=(ORDER,))
FUNCTION = {"name": "order", "arguments": '{"id": "A1"}'}


def called(*calls, **message):
    return completion(None, "tool_calls", tool_calls=list(calls), **message)


def one_step(spec):
    """The call, and the reply once it has been answered."""

    async def work(engine):
        first = await engine.complete(ASKED)
        results = [Message("tool", "shipped", call_id=each.id) for each in first.calls]
        history = (*ASKED.messages, Message("assistant", first.text, first.calls), *results)
        return first, await engine.complete(replace(ASKED, messages=history))

    return with_engine(spec, work)


def test_a_request_without_tools_keeps_the_json_by_which_it_is_stored():
    assert (
        to_json(Request((Message("user", "Hi"),))) == '{"messages":[{"role":"user","text":"Hi"}]}'
    )


def test_a_call_and_its_result_go_back_with_what_the_provider_signed(chat_server):
    signature = {"google": {"thought_signature": "c2ln"}}
    call = {"id": "c1", "type": "function", "function": FUNCTION, "extra_content": signature}
    chat_server.script += [called(call, reasoning_content="Look."), completion("It shipped.")]
    first, second = one_step(chat_server.spec())
    assert (first.finish, first.calls[0].name, second.text) == ("complete", "order", "It shipped.")
    body = chat_server.requests[1].body
    function = {"name": "order", "description": "Finds an order.", "parameters": SCHEMA}
    assert body["tools"] == [{"type": "function", "function": function}]
    assert body["messages"][1:] == [
        {"role": "assistant", "content": None, "tool_calls": [call], "reasoning_content": "Look."},
        {"role": "tool", "content": "shipped", "tool_call_id": "c1"},
    ]


def test_a_server_that_knows_only_functions_is_spoken_to_in_them(chat_server):
    chat_server.script += [
        error(400, "Unrecognized request argument supplied: tools"),
        completion(None, "function_call", function_call=FUNCTION),
        completion("It shipped."),
    ]
    first, _ = one_step(chat_server.spec())
    assert [(each.name, each.arguments) for each in first.calls] == [("order", '{"id": "A1"}')]
    body = chat_server.requests[2].body
    assert "tools" not in body and body["functions"][0]["name"] == "order"
    assert body["messages"][1:] == [
        {"role": "assistant", "content": None, "function_call": FUNCTION},
        {"role": "function", "name": "order", "content": "shipped"},
    ]


def test_calls_that_share_an_id_or_lack_one_each_get_their_own(chat_server):
    same = {"id": "0", "function": FUNCTION}
    chat_server.script.append(called(same, same, {"function": {"name": "f", "arguments": {}}}))
    calls = ask(chat_server.spec(), ASKED).calls
    assert len({each.id for each in calls}) == 3 and calls[2].arguments == "{}"


def test_results_are_not_joined_for_a_server_that_wants_speakers_to_alternate(chat_server):
    calls = (ToolCall("order", id="a"), ToolCall("order", id="b"))
    results = [Message("tool", "", call_id=each.id) for each in calls]
    history = (*ASKED.messages * 2, Message("assistant", "", calls), *results)
    chat_server.script += [error(400, "roles must alternate"), completion("Done.")]
    ask(chat_server.spec(), replace(ASKED, messages=history))
    roles = [each["role"] for each in chat_server.requests[1].body["messages"]]
    assert roles == ["user", "assistant", "tool", "tool"]


def test_half_a_call_is_cut_off_and_no_call():
    half = {"function": {"name": "order", "arguments": '{"id'}}
    outcome = outcome_of(completion(None, "length", tool_calls=[half]).body, 9, tools=True)
    assert (outcome.finish, outcome.calls) == (Finish.CUT_OFF, ())


def test_an_old_style_call_that_nobody_offered_is_no_empty_reply():
    outcome = outcome_of(completion(None, "function_call", function_call=FUNCTION).body, 9)
    assert (outcome.finish, outcome.cause) == (Finish.ERROR, "Called a tool")


def test_a_model_that_takes_no_tools_halts_instead_of_being_tested_without_them(chat_server):
    chat_server.script.append(error(400, "library/smol:latest does not support tools"))
    with pytest.raises(Halt, match="cannot call tools"):
        ask(chat_server.spec(), ASKED)


@given(st.text(max_size=12), st.integers(1, 5), st.sampled_from([(0, 1), (0, 0), (None, None)]))
def test_streamed_calls_are_put_together_however_they_are_split(value, size, indexes):
    arguments, chunks = json.dumps({"id": value}), []
    for name, index in zip("ab", indexes, strict=True):
        at = {} if index is None else {"index": index}
        chunks.append(delta(tool_calls=[at | {"id": name, "function": {"name": name}}]))
        for start in range(0, len(arguments), size):
            piece = {"function": {"arguments": arguments[start : start + size]}}
            chunks.append(delta(tool_calls=[at | piece]))
    stream = Stream(lambda _: None)
    stream.feed(events(*chunks, delta("tool_calls")).body)
    calls = outcome_of(stream.body(), 99, tools=True).calls
    assert calls == (ToolCall("a", arguments, "a"), ToolCall("b", arguments, "b"))
