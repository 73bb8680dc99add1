"""Tools and their calls in the chat API's two forms: `tool_calls`, and the old `function_call`."""

import json
from collections.abc import Sequence
from typing import Any

from studio.core.conversation import Message, Tool
from studio.core.language.text import well_formed
from studio.core.tools import ToolCall
from studio.engines.api.faults import decoded

_WANTED_BACK = ("reasoning_content", "reasoning_details", "reasoning_items")
"""DeepSeek, OpenRouter and the Responses API want the reasoning that led to a call."""


def offered(tools: Sequence[Tool], *, old_style: bool = False) -> dict[str, Any]:
    if not tools:
        return {}
    if old_style:
        return {"functions": [each.function for each in tools]}
    return {"tools": [{"type": "function", "function": each.function} for each in tools]}


def chat_messages(messages: Sequence[Message], *, old_style: bool = False) -> list[dict[str, Any]]:
    if old_style:
        return _old_style(messages)
    return [
        _with_calls(each)
        if each.calls
        else {"role": each.role, "content": each.text, "tool_call_id": each.call_id}
        if each.role == "tool"
        else {"role": each.role, "content": each.text}
        for each in messages
    ]


def calls_in(message: dict[str, Any]) -> tuple[ToolCall, ...]:
    listed = message.get("tool_calls") or [{"function": message.get("function_call")}]
    calls: list[ToolCall] = []
    for each in listed if isinstance(listed, list) else ():
        function = each.get("function") if isinstance(each, dict) else None
        if not (isinstance(function, dict) and isinstance(name := function.get("name"), str)):
            continue
        given = function.get("arguments") or {}
        arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        state = {} if calls else {key: message[key] for key in _WANTED_BACK if message.get(key)}
        if each.get("extra_content"):
            state["extra_content"] = each["extra_content"]
        name, arguments, id = map(well_formed, (name, arguments, str(each.get("id") or "")))
        calls.append(ToolCall(name, arguments, id, json.dumps(state) if state else ""))
    return tuple(calls)


def add_streamed(message: dict[str, Any], delta: dict[str, Any]) -> bool:
    """Adds a chunk's pieces of calls to the message. True where it had any."""
    calls, pieces = message.setdefault("tool_calls", []), delta.get("tool_calls")
    if isinstance(delta.get("function_call"), dict):
        pieces = [{"index": 0, "function": delta["function_call"]}]
    if isinstance(details := delta.get("reasoning_details"), list):
        message.setdefault("reasoning_details", []).extend(details)
    for piece in pieces if isinstance(pieces, list) else ():
        if not isinstance(piece, dict):
            continue
        # Gemini gives no index, or the same to every call, so a new id also begins a call.
        same = (each for each in reversed(calls) if piece.get("index") in (None, each["index"]))
        call = next(same, None)
        if call is None or (piece.get("id") and call.get("id", piece["id"]) != piece["id"]):
            call = {"index": piece.get("index"), "function": {"name": "", "arguments": ""}}
            calls.append(call)
        call |= {key: piece[key] for key in ("id", "extra_content") if piece.get(key)}
        if isinstance(function := piece.get("function"), dict):
            call["function"]["name"] = str(function.get("name") or call["function"]["name"])
            more = function.get("arguments") or ""
            call["function"]["arguments"] += more if isinstance(more, str) else json.dumps(more)
    return bool(pieces)


def state_of(call: ToolCall) -> dict[str, Any]:
    state = decoded(call.provider_state.encode())
    return state if isinstance(state, dict) else {}


def _with_calls(message: Message) -> dict[str, Any]:
    calls = []
    for each in message.calls:
        call: dict[str, Any] = {"id": each.id, "type": "function", "function": _function(each)}
        if extra := state_of(each).get("extra_content"):
            call["extra_content"] = extra
        calls.append(call)
    state = state_of(message.calls[0])
    reasoning = {key: state[key] for key in _WANTED_BACK[:2] if key in state}
    return {"role": "assistant", "content": message.text or None, "tool_calls": calls, **reasoning}


def _old_style(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """One call to a message, each followed by its result."""
    sent: list[dict[str, Any]] = []
    waiting: dict[str, tuple[ToolCall, str]] = {}
    for each in messages:
        if each.calls:
            waiting = {c.id: (c, each.text * (c is each.calls[0])) for c in each.calls}
        elif each.role == "tool" and each.call_id in waiting:
            call, text = waiting[each.call_id]
            sent.append(
                {"role": "assistant", "content": text or None, "function_call": _function(call)}
            )
            sent.append({"role": "function", "name": call.name, "content": each.text})
        else:
            sent.append({"role": each.role, "content": each.text})
    return sent


def _function(call: ToolCall) -> dict[str, str]:
    return {"name": call.name, "arguments": call.arguments.strip() or "{}"}
