"""A reply in JSON, perhaps to a schema."""

import json
import re
from typing import NoReturn

from studio.core.scorer import Context, Field, Verdict, scorer

from ._reading import Readable, forgiving
from ._schemas import Schema, misfit

_FENCE = re.compile(r"```(?:json|Json|JSON)?")


class ValidJson(Readable):
    json_schema: Schema = Field("", description="Leave empty to accept any object or array.")
    allow_fence: bool = Field(True, title="It may stand in a ``` code block")

    def describe(self) -> str:
        return "is JSON that fits the schema" if self.json_schema.strip() else "is valid JSON"


@scorer("valid_json", title="Valid JSON")
@forgiving
def valid_json(reply: str, params: ValidJson, context: Context) -> Verdict:
    """The whole reply is a JSON object or array, and fits the schema if there is one."""
    text, start = reply.strip(), len(reply) - len(reply.lstrip())
    fence = _FENCE.match(text)
    if fence and not params.allow_fence:
        return Verdict(False, "Stands in a code block", [(start, start + fence.end())])
    if fence:
        text, start = text[fence.end() :], start + fence.end()
    if fence or params.ifeval:
        text = text.removesuffix("```")
    try:
        value = json.loads(
            text, parse_int=_number, parse_constant=None if params.ifeval else _refuse
        )
    except json.JSONDecodeError as error:
        at = min(start + error.pos, len(reply.rstrip()) - 1)
        line = reply.count("\n", 0, at) + 1
        cause = error.msg.lower().removesuffix(" at").removesuffix(" starting")
        return Verdict(False, f"Not JSON: {cause} on line {line}", [(at, at + 12)])
    except ValueError as error:
        return Verdict(False, f"Not JSON: {error}")
    except RecursionError:
        return Verdict(False, "Not JSON that can be read: it is nested too deeply")
    if params.json_schema.strip():
        if fault := misfit(value, params.json_schema):
            return Verdict(False, f"Does not fit the schema{fault}")
        return Verdict(True, "Valid JSON that fits the schema")
    if params.ifeval or isinstance(value, dict | list):
        return Verdict(True, "Valid JSON")
    return Verdict(False, "A bare value, not a JSON object or array", [(0, len(reply))])


def _number(digits: str) -> float:
    # Python refuses to read an integer of thousands of digits, which is valid JSON all the same.
    return int(digits) if len(digits) < 1000 else float(digits)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is no JSON value")
