"""Reading a bot's answer, whole or streamed: its reply, session id and steps."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import jmespath

from studio.core.conversation import Step
from studio.core.language.text import well_formed
from studio.engines.api.faults import Fault, FaultKind, decoded
from studio.engines.bot.definition import HEADER

WHOLE = "@"
"""The path to an answer that is plain text."""

_MOST_FIELDS = 200
_DEEPEST = 12


@dataclass(frozen=True, slots=True)
class AnswerField:
    """One thing in an answer that a person can point at."""

    path: str
    text: str
    is_list: bool = False


@dataclass(frozen=True, slots=True)
class BotAnswer:
    events: tuple[Any, ...]
    """Just one, unless it was streamed."""
    headers: Mapping[str, str]

    def reply(self, path: str) -> str:
        """Raises Fault where there is none, as when an error comes with a 200."""
        found = [texts for each in self.events if (texts := list(_texts(_search(path, each))))]
        errors = [each for each in self.events if isinstance(each, dict) and _reports_error(each)]
        if errors and (len(self.events) > 1 or not any(map(any, found))):
            raise Fault(
                FaultKind.SERVER, f"It answered: {json.dumps(errors[0], ensure_ascii=False)}"
            )
        if not found:
            paths = ", ".join(each.path for each in islice(self.fields(), 8)) or "nothing"
            raise Fault(
                FaultKind.MALFORMED, f"The answer has no text at “{path}”. It has: {paths}."
            )
        return well_formed(_joined(["\n\n".join(texts) for texts in found]))

    def session(self, path: str) -> str | int | None:
        if path.startswith(HEADER):
            return self.headers.get(path.removeprefix(HEADER).strip().lower()) or None
        found = (_search(path, each) for each in reversed(self.events))
        return next((each for each in found if each and type(each) in (str, int)), None)

    def steps(self, path: str) -> tuple[Step, ...]:
        found = (_search(path, each) for each in self.events) if path else ()
        return tuple(_step(each) for each in _flat(list(found)) if each)

    def fields(self) -> Iterator[AnswerField]:
        paths = dict(pair for each in self.events for pair in islice(_paths(each), _MOST_FIELDS))
        for path, is_list in islice(paths.items(), _MOST_FIELDS):
            values = [_search(path, each) for each in self.events]
            pieces = ["\n\n".join(map(str, _flat([each]))) for each in values if each is not None]
            same = len(set(pieces)) == 1
            text = "" if is_list else pieces[0] if same else _joined(pieces)
            yield AnswerField(path, well_formed(text), is_list)
        for name, value in self.headers.items():
            if re.search("session|conversation|thread", name):
                yield AnswerField(HEADER + name, value)


def read_answer(text: str, headers: Mapping[str, str]) -> BotAnswer:
    data, kind = text.encode(errors="replace"), headers.get("content-type", "")
    if "event-stream" in kind or text.startswith(("data:", "event:")):
        return BotAnswer(tuple(_server_sent(text)), headers)
    if isinstance(whole := decoded(data), dict | list) or ("json" in kind and whole is not None):
        return BotAnswer((whole,), headers)
    lines = [decoded(line) for line in data.splitlines() if line.strip()]
    if lines and all(isinstance(each, dict) for each in lines):
        return BotAnswer(tuple(lines), headers)
    if "json" in kind or ("html" in kind and re.match(r"\s*<(!doctype|html)", text, re.I)):
        raise Fault(FaultKind.MALFORMED, f"The answer is a web page, or broken JSON: {text[:200]}")
    return BotAnswer((text,), headers)


def _server_sent(text: str) -> Iterator[Any]:
    for block in re.sub(r"\r\n?", "\n", text).split("\n\n"):
        lines = [line.partition(":") for line in block.split("\n")]
        parts = [value.removeprefix(" ") for name, _, value in lines if name == "data"]
        data = "\n".join(parts)
        if any(name == "event" and value.strip() == "error" for name, _, value in lines):
            yield {"error": data or "error"}
        elif data and data != "[DONE]":
            whole, each = decoded(data.encode()), [decoded(part.encode()) for part in parts]
            if isinstance(whole, dict | list | str):
                yield whole
            elif all(isinstance(part, dict) for part in each):
                yield from each
            elif data.startswith('{"'):
                raise Fault(FaultKind.DROPPED, "The reply broke off.")
            else:
                yield data


def _reports_error(event: dict[str, Any]) -> bool:
    return bool(event.get("error")) or "error" in (event.get("event"), event.get("type"))


def _joined(pieces: list[str]) -> str:
    """Most streams send what is new. Some send all so far, or end with the whole."""
    pieces = [piece for piece in pieces if piece]
    if len(pieces) > 2 and "".join(pieces[:-1]).strip() == pieces[-1].strip():
        return pieces[-1]
    growing = all(later.startswith(earlier) for earlier, later in pairwise(pieces))
    if pieces and growing and (len(pieces[0]) < len(pieces[-1]) or " " in pieces[0].strip()):
        return pieces[-1]
    return "".join(pieces)


def _search(path: str, event: Any) -> Any:
    try:
        return jmespath.search(path, event)
    except (ValueError, TypeError):
        # A function was given null, in an event that is about something else.
        return None


def _flat(value: list[Any]) -> Iterator[Any]:
    for each in value:
        if isinstance(each, list):
            yield from _flat(each)
        elif each is not None:
            yield each


def _texts(value: Any) -> Iterator[str]:
    return (each for each in _flat([value]) if isinstance(each, str))


def _paths(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, bool]]:
    if depth > _DEEPEST:
        return
    if isinstance(value, dict):
        for name, part in value.items():
            step = name if name.isascii() and name.isidentifier() else json.dumps(name)
            yield from _paths(part, f"{path}.{step}" if path else step, depth + 1)
    elif isinstance(value, list):
        yield path or WHOLE, True
        for part in value[:5]:
            yield from _paths(part, f"{path}[*]", depth + 1)
        if len(value) > 1:
            yield from _paths(value[-1], f"{path}[-1]", depth + 1)
    elif type(value) in (str, int):
        yield path or WHOLE, False


def _step(item: Any) -> Step:
    """Whatever does not name a tool is a retrieved document."""
    parts = item if isinstance(item, dict) else {}
    if isinstance(parts.get("function"), dict):
        parts = parts | parts["function"]
    arguments = _first(parts, "arguments", "args", "input", "tool_input", "parameters")
    result = _first(parts, "result", "output", "observation", "response")
    called = arguments is not None or result is not None
    if tool := _first(parts, "tool", "tool_name", *(["name"] if called else [])):
        return Step(tool, arguments or "", result)
    return Step("document", result=_as_text(item))


def _first(parts: dict[str, Any], *names: str) -> str | None:
    return next((_as_text(parts[name]) for name in names if parts.get(name) is not None), None)


def _as_text(value: Any) -> str:
    return well_formed(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
