"""Each provider's own words, as its documents and its users' reports give them."""

import json
from dataclasses import replace

import pytest

from studio.core.conversation import Message, Tool
from studio.core.engine import Finish
from studio.core.model import Sampling, Setup
from studio.core.tools import ToolCall
from studio.engines.api.address import url_of
from studio.engines.api.dialect import Dialect
from studio.engines.api.faults import FaultKind, fault_in
from studio.engines.api.providers import provider_for
from studio.engines.keys import Keys
from studio.engines.spec import parse_spec
from tests.fakes.asking import ask, ask_in_turn, request
from tests.fakes.chat_server import Raw, Trickle, completion, delta, error, events

RESPONSES_ONLY = "This model is only supported in v1/responses and not in v1/chat/completions."
TOO_LARGE = (
    "Request too large for model `llama-3.3-70b-versatile` in organization `org` service tier "
    "`on_demand` on tokens per minute (TPM): Limit 6000, Requested 14810, please reduce your "
    "message size and try again."
)
STREAMED = {"content-type": "text/event-stream"}


def response(*output, status="completed", **more):
    usage = {"input_tokens": 9, "output_tokens": 4, "input_tokens_details": {"cached_tokens": 2}}
    return {"status": status, "error": None, "output": list(output), "usage": usage, **more}


def said(text):
    return {"type": "message", "content": [{"type": "output_text", "text": text}]}


def test_a_model_served_only_by_the_responses_api_is_asked_there_from_then_on(chat_server):
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]}
    chat_server.reply = lambda _: error(404, RESPONSES_ONLY, param="model")
    chat_server.routes["/v1/responses"] = lambda _: Raw(200, response(thought, said("Yes.")))
    asked = request("Hi", system="Be brief.", max_tokens=50, reasoning_effort="low")
    first, _ = ask_in_turn(chat_server.spec(), [asked] * 2)
    assert len(chat_server.requests) == 1
    assert (first.text, first.reasoning) == ("Yes.", "Hm.")
    assert (first.prompt_tokens, first.completion_tokens, first.cached_tokens) == (9, 4, 2)
    assert first.sent == {"max_output_tokens": 50, "temperature": 0, "reasoning": {"effort": "low"}}
    assert chat_server.other_requests[0].body == {
        "model": "fake",
        "input": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}],
        "store": False,
        **first.sent,
    }


def test_the_responses_api_carries_tool_calls_both_ways(chat_server):
    thought = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "e"}
    call = {"type": "function_call", "call_id": "c1", "name": "order", "arguments": "{}"}
    chat_server.routes["/v1/responses"] = lambda _: Raw(200, response(thought, call))
    asked, spec = replace(request(), tools=(Tool("order"),)), chat_server.spec() + "/responses"
    [made] = ask(spec, asked).calls
    assert replace(made, provider_state="") == ToolCall("order", "{}", "c1")
    more = (Message("assistant", "", (made,)), Message("tool", "shipped", call_id="c1"))
    ask(spec, replace(asked, messages=asked.messages + more))
    result = {"type": "function_call_output", "call_id": "c1", "output": "shipped"}
    assert chat_server.other_requests[1].body["input"][1:] == [thought, call, result]
    assert chat_server.other_requests[1].body["tools"][0]["name"] == "order"


def test_a_streamed_response_that_runs_out_of_tokens_is_cut_off(chat_server):
    why = {"reason": "max_output_tokens"}
    last = response(said("And so"), status="incomplete", incomplete_details=why)
    pieces = [{"type": "response.output_text.delta", "delta": each} for each in ("And", " so")]
    stream = events(*pieces, {"type": "response.incomplete", "response": last}, done=False)
    chat_server.routes["/v1/responses"] = lambda _: stream
    shown = []
    outcome = ask(chat_server.spec() + "/responses", on_text=shown.append)
    assert (shown, outcome.text, outcome.finish) == (["And", " so"], "And so", Finish.CUT_OFF)


def test_openais_error_for_a_spent_token_limit_is_a_cut_off_and_a_connection(
    chat_server, workspace
):
    words = "Could not finish the message because max_tokens or model output limit was reached."
    chat_server.reply = lambda _: error(400, words)
    assert ask(chat_server.spec()).finish is Finish.CUT_OFF
    assert workspace.models.test(parse_spec(chat_server.spec())).ok


def test_models_that_cannot_chat_are_not_listed(chat_server, workspace):
    chat_server.models = ["gpt-4o", "gpt-4o-mini-tts", "text-embedding-3-small", "whisper-1"]
    chat_server.models += ["dall-e-3", "omni-moderation-latest", "o3", "nomic-embed-text:latest"]
    assert workspace.models.served(parse_spec(chat_server.spec())) == ("gpt-4o", "o3")


@pytest.mark.parametrize(
    ("raw", "kind"),
    [
        (json.dumps({"error": {"message": "prompt is too long: 9 > 8"}}), FaultKind.OVERFLOW),
        ("the input was flagged", FaultKind.FILTERED),
        ({"error": {"message": "roles must alternate"}}, FaultKind.REJECTED),
    ],
)
def test_the_error_behind_openrouters_is_read(raw, kind):
    body = error(400, "Provider returned error", code=400, metadata={"raw": raw}).body
    fault = fault_in(400, json.dumps(body).encode(), {})
    assert fault.kind is kind and fault.said.split(": ")[2][:9] in str(raw)


def test_groqs_413_is_a_rate_limit_and_no_overflow(chat_server):
    refusal = error(413, TOO_LARGE, type="tokens", code="rate_limit_exceeded")
    chat_server.script += [refusal] * 4
    never, later = ask_in_turn(chat_server.spec(), [request()] * 2)
    assert (never.finish, never.cause) == (Finish.ERROR, "Larger than the rate limit")
    assert later.answered


def test_a_wait_given_in_minutes_is_read_whole():
    body = json.dumps(error(429, "Please try again in 9m38.5s.").body).encode()
    assert fault_in(429, body, {}).wait == 9 * 60 + 38.5


def test_anthropic_is_sent_no_effort_and_the_person_is_told_first(workspace):
    sampling = Sampling(reasoning_effort="high")
    sent, [note] = Dialect(provider_for("", "anthropic")).parameters(sampling, stream=False)
    assert "reasoning_effort" not in sent and "ignores" in note
    model = parse_spec("api:claude@https://api.anthropic.com/v1")
    [caution] = workspace.models.cautions(model, [Setup("high", model, sampling)], 10)
    assert "alike at every level" in caution


def test_azures_address_is_taken_as_the_portal_gives_it(chat_server):
    path = "/openai/deployments/mine/chat/completions?api-version=2025-01-01-preview"
    chat_server.routes[path] = lambda _: completion("Yes.")
    spec = f"api:mine@{chat_server.url.removesuffix('/v1')}{path}"
    keys = Keys().trying(parse_spec(spec).base_urls, "azure-key")
    assert ask(spec, keys=keys).text == "Yes."
    headers = chat_server.other_requests[0].headers
    assert headers["api-key"] == "azure-key" and "authorization" not in headers
    by_responses = url_of(parse_spec(spec).base_urls[0], "/responses")
    assert by_responses.endswith("/openai/responses?api-version=2025-01-01-preview")


@pytest.mark.parametrize(
    ("beat", "end"),
    [(b"\n", completion("Yes.")), (b": wait\n\n", events(delta("stop", content="Yes.")))],
)
def test_keep_alives_outlast_the_silence_that_is_allowed(chat_server, beat, end):
    chat_server.script.append(Trickle(beat, 0.05, 14, end))
    assert ask(chat_server.spec(), timeout=0.5).text == "Yes."


def test_endless_empty_events_are_given_up_on(chat_server):
    beat = f"data: {json.dumps(delta(content=''))}\n\n".encode()
    chat_server.reply = lambda _: Trickle(beat, 0.01, 10**9, Raw(200, b"", STREAMED))
    assert ask(chat_server.spec(), timeout=0.06, stalls=1).cause == "Timed out"
