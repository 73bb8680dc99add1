"""The tools to offer in a live run: read from JSON, or taken from a log."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from studio.core.conversation import Conversation, Tool
from studio.core.errors import HoldfastError
from studio.core.language.text import well_formed
from studio.datasets.messages.tools import tools_in

MOST_TOOLS = 512
MOST_CHARACTERS = 2_000_000

_FORM = 'Give a JSON list, such as [{"name": "get_order", "parameters": {…}, "result": "Shipped"}].'
_TYPES = {str: "string", bool: "boolean"}
_DEEPEST = 8


def read(text: str) -> tuple[Tool, ...]:
    """A list of tools in any provider's spelling, each perhaps with a `result`."""
    if len(text) > MOST_CHARACTERS:
        raise HoldfastError(f"The tools take more than {MOST_CHARACTERS:,} characters.")
    try:
        given = json.loads(text.lstrip("\ufeff"))
        given = json.loads(well_formed(json.dumps(given, ensure_ascii=False, allow_nan=False)))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise HoldfastError(f"The tools are not JSON: {error.msg} at {where}. {_FORM}") from error
    except (ValueError, RecursionError) as error:
        raise HoldfastError("The tools hold NaN, or are nested too deeply.") from error
    given = given.get("tools", given) if isinstance(given, dict) else given
    tools: dict[str, Tool] = {}
    for number, entry in enumerate(given if isinstance(given, list) else [given], 1):
        for tool in _entry(entry, number):
            if tool.name in tools:
                raise HoldfastError(f"The tool “{tool.name}” is defined twice.")
            tools[tool.name] = tool
    if not 0 < len(tools) <= MOST_TOOLS:
        raise HoldfastError(f"There must be 1 to {MOST_TOOLS} tools, not {len(tools):,}. {_FORM}")
    return tuple(tools.values())


def _entry(entry: Any, number: int) -> Sequence[Tool]:
    found = tools_in({"tools": [entry]}) if isinstance(entry, dict) else ()
    if not found:
        raise HoldfastError(f"Tool {number} has no name. {_FORM}")
    given = entry | entry["function"] if isinstance(entry.get("function"), dict) else entry
    if not isinstance(given.get("parameters") or {}, dict):
        raise HoldfastError(f"The parameters of “{found[0].name}” must be a JSON Schema object.")
    if "result" not in given:
        return found
    result = given["result"]
    result = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    return [replace(tool, result=result) for tool in found]


def as_json(tools: Iterable[Tool]) -> str:
    """As `read` takes them."""
    listed = [
        {"name": each.name, "description": each.description, "parameters": each.parameters}
        | ({} if each.result is None else {"result": each.result})
        for each in tools
    ]
    return json.dumps(listed, indent=2, ensure_ascii=False)


def logged(conversations: Iterable[Conversation]) -> tuple[Tool, ...]:
    """Those that the log defines. One that it only calls is described by its calls' arguments."""
    defined: dict[str, Tool] = {}
    called: dict[str, list[Any]] = {}
    for chat in conversations:
        defined |= {tool.name: tool for tool in chat.tools}
        for step in (step for turn in chat.turns for step in turn.steps):
            # A retrieved document has no arguments, and is no tool.
            with suppress(ValueError, RecursionError):
                if isinstance(arguments := json.loads(step.arguments), dict):
                    called.setdefault(step.tool, []).append(arguments)
    seen = {name: Tool(name, "", _schema(calls)) for name, calls in called.items()}
    return tuple((seen | defined).values())


def _schema(values: Sequence[Any], depth: int = 0) -> dict[str, Any]:
    kinds = {type(each) for each in values} - {type(None)}
    given = [each for each in values if each is not None]
    if kinds == {dict} and depth < _DEEPEST:
        keys = dict.fromkeys(key for each in given for key in each)
        inner = {k: _schema([each[k] for each in given if k in each], depth + 1) for k in keys}
        required = [key for key in keys if all(key in each for each in given)]
        return {"type": "object", "properties": inner, "required": required}
    if kinds == {list} and depth < _DEEPEST:
        return {"type": "array", "items": _schema([x for each in given for x in each], depth + 1)}
    if kinds and kinds <= {int, float}:
        return {"type": "number"}
    return {"type": _TYPES[kinds.pop()]} if len(kinds) == 1 and kinds <= _TYPES.keys() else {}
