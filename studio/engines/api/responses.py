"""OpenAI's Responses API, by which some models are served alone."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from studio.core.conversation import Message, Tool
from studio.core.language.text import well_formed
from studio.engines.api.faults import Fault, FaultKind, decoded, fault_in
from studio.engines.api.tool_calls import state_of

LIMIT = "max_output_tokens"
LEAST_TOKENS = 16

_FINISH_REASONS = {"max_output_tokens": "length", "content_filter": "content_filter"}
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def conversation_fields(messages: Sequence[Message], tools: Sequence[Tool]) -> dict[str, Any]:
    """The whole history is sent each time, and the provider is asked to keep none of it."""
    fields: dict[str, Any] = {"input": list(_items(messages)), "store": False}
    if tools:
        # Unlike the chat API, this one is strict about schemas unless it is told not to be.
        fields["tools"] = [{"type": "function", **each.function, "strict": False} for each in tools]
    return fields


def as_completion(body: Any) -> Any:
    """A response in the shape of a chat completion. Anything else is left as it is."""
    if not isinstance(body, dict) or not isinstance(body.get("output"), list):
        return body
    items = _dicts(body["output"])
    thoughts = [each for each in items if each.get("type") == "reasoning"]
    said = [part for i in items if i.get("type") == "message" for part in _dicts(i.get("content"))]
    message = {
        "content": _texts(said, "text"),
        "refusal": _texts(said, "refusal"),
        "reasoning": _texts(
            [part for i in thoughts for part in _dicts(i.get("content") or i.get("summary"))],
            "text",
        ),
        "reasoning_items": [each for each in thoughts if each.get("encrypted_content")],
        "tool_calls": [
            {"id": each.get("call_id"), "function": each}
            for each in items
            if each.get("type") == "function_call"
        ],
    }
    status, why = body.get("status"), _dict(body.get("incomplete_details")).get("reason")
    finish = "stop" if status in ("completed", None) else "error"
    if status == "incomplete":
        finish = _FINISH_REASONS.get(str(why), "length")
    usage = _dict(body.get("usage"))
    return {
        "model": body.get("model"),
        "error": body.get("error"),
        "choices": [{"message": message, "finish_reason": finish}],
        "usage": {
            **usage,
            "prompt_tokens": usage.get("input_tokens"),
            "completion_tokens": usage.get("output_tokens"),
            "prompt_tokens_details": usage.get("input_tokens_details"),
        },
    }


class ResponseStream:
    """Shows the text as it comes. The last event holds the whole response."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._pending = b""
        self._response: Any = None

    def feed(self, data: bytes) -> bool:
        """True where the reply grew."""
        *lines, self._pending = (self._pending + data).split(b"\n")
        events = [_dict(decoded(line[5:])) for line in lines if line.startswith(b"data:")]
        for event in events:
            kind = event.get("type")
            if kind == "response.output_text.delta" and isinstance(event.get("delta"), str):
                self._on_text(well_formed(event["delta"]))
            elif kind in _LAST_EVENTS:
                self._response = event.get("response")
            elif kind == "error":
                raise fault_in(200, json.dumps(event).encode(), {})
        return any(event.get("delta") for event in events)

    def body(self) -> Any:
        self.feed(b"\n")
        if self._response is None:
            raise Fault(FaultKind.DROPPED, "The reply broke off.")
        return as_completion(self._response)


def _items(messages: Sequence[Message]) -> Iterator[dict[str, Any]]:
    for each in messages:
        if each.role == "tool":
            yield {"type": "function_call_output", "call_id": each.call_id, "output": each.text}
            continue
        if each.calls:
            yield from _dicts(state_of(each.calls[0]).get("reasoning_items"))
        if each.text or not each.calls:
            yield {"role": each.role, "content": each.text}
        for call in each.calls:
            function = {"name": call.name, "arguments": call.arguments.strip() or "{}"}
            yield {"type": "function_call", "call_id": call.id, **function}


def _dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _dicts(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _texts(parts: list[dict[str, Any]], field: str) -> str:
    return "".join(each[field] for each in parts if isinstance(each.get(field), str))
