"""The ways in which model families write a tool call, told apart by their chat templates."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from studio.core.tools import ToolCall

Parsed = tuple[str, list[ToolCall]]
"""What is said to the user, and the calls."""

_DECODER = json.JSONDecoder()


@dataclass(frozen=True, slots=True)
class ToolFormat:
    sign: str
    """What its templates contain."""
    marks: tuple[str, ...]
    """The tokens that frame a call, which must survive decoding. The first opens one."""
    parse: Callable[[str], Parsed]
    spell: Callable[[ToolCall], str] | None = None
    """For a template that offers tools, but expects earlier calls in a message's text."""


def arguments_of(call: ToolCall) -> Any:
    """Templates take them as data."""
    try:
        return json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        return call.arguments


def _call(name: str, arguments: Any) -> ToolCall:
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False, default=str)
    return ToolCall(name.strip(), arguments.strip())


def _json_calls(text: str) -> Iterator[ToolCall]:
    """From one object, a list of them or several in a row."""
    while text := text.lstrip("; \n"):
        try:
            value, end = _DECODER.raw_decode(text)
        except (ValueError, RecursionError):
            return
        text = text[end:]
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict) and isinstance(each.get("name"), str):
                yield _call(each["name"], each.get("arguments", each.get("parameters", {})))


def _xml_value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text.strip("\n")


def _tagged_calls(inside: str) -> list[ToolCall]:
    if found := list(_json_calls(inside)):
        return found
    if named := re.match(r"\s*<function=([^>]+)>", inside):
        pairs = re.findall(r"<parameter=([^>]+)>(.*?)</parameter>", inside, re.DOTALL)
    elif named := re.match(r"\s*([\w.-]+)\s*(?=<arg_key>|$)", inside):
        pairs = re.findall(r"<arg_key>(.*?)</arg_key>\s*<arg_value>(.*?)</arg_", inside, re.DOTALL)
    elif named := re.search(r"""["']name["']\s*:\s*["']([^"']+)["']""", inside):
        # A call with broken JSON is still a call, and a rule on its arguments should see it.
        return [_call(named[1], re.split(r"""["']arguments["']\s*:""", inside)[-1])]
    else:
        return []
    return [_call(named[1], {name: _xml_value(value) for name, value in pairs})]


def _python_calls(inside: str) -> list[ToolCall]:
    try:
        tree = ast.parse(inside.strip(), mode="eval").body
        return [
            _call(ast.unparse(each.func), {k.arg: ast.literal_eval(k.value) for k in each.keywords})
            for each in (tree.elts if isinstance(tree, ast.List) else [tree])
            if isinstance(each, ast.Call)
        ]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return list(_json_calls(inside))


def _mistral_calls(inside: str) -> list[ToolCall]:
    name, mark, arguments = inside.partition("[ARGS]")
    if mark:
        return [_call(name.partition("[CALL_ID]")[0], arguments)]
    return list(_json_calls(inside))


def _framed(opening: str, closing: str, read: Callable[[str], list[ToolCall]]) -> ToolFormat:
    def parse(text: str) -> Parsed:
        said, *blocks = text.split(opening)
        calls: list[ToolCall] = []
        for block in blocks:
            inside, _, after = block.partition(closing) if closing else (block, "", "")
            calls += (found := read(inside))
            said += after if found else opening + block
        return (said.strip() if calls else text), calls

    marks = (opening, closing) if closing else (opening, "[ARGS]", "[CALL_ID]")

    def spell(call: ToolCall) -> str:
        inside = {"name": call.name, "arguments": arguments_of(call)}
        text = json.dumps(inside if closing else [inside], ensure_ascii=False)
        return f"{opening}\n{text}\n{closing}" if closing else opening + text

    return ToolFormat(opening, marks, parse, spell)


def _bare_json(text: str) -> Parsed:
    """Llama 3 writes the call in place of a reply."""
    inside = text.strip().removeprefix("<|python_tag|>")
    calls = list(_json_calls(inside)) if re.search(r'"(parameters|arguments)"', inside) else []
    return ("" if calls else text), calls


def _harmony(text: str) -> Parsed:
    pattern = r"to=functions\.([\w.-]+).*?<\|message\|>(.*?)(?:<\|(?:call|end)\|>|$)"
    return text, [_call(*each) for each in re.findall(pattern, text, re.DOTALL)]


_FORMATS = (
    _framed("<tool_call>", "</tool_call>", _tagged_calls),
    _framed("<|tool_call_start|>", "<|tool_call_end|>", _python_calls),
    _framed("<|tool_call|>", "", _tagged_calls),
    _framed("[TOOL_CALLS]", "", _mistral_calls),
    ToolFormat("to=functions.", (), _harmony),
    ToolFormat("ipython", ("<|python_tag|>",), _bare_json),
)


def format_for(template: str | None) -> ToolFormat | None:
    return next((each for each in _FORMATS if each.sign in (template or "")), None)
