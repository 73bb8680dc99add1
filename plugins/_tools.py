"""Naming tools in a rule, and finding their calls."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import StringConstraints

from studio.core.language.text import listed
from studio.core.scorer import Field, Step

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_WILDCARD = "A * stands for any letters, as in get_*."

Tools = Annotated[list[_Name], Field(min_length=1, title="Tools", description=_WILDCARD)]
AnyTools = Annotated[
    list[_Name], Field(title="Tools", description=f"Leave empty for any tool. {_WILDCARD}")
]


def calls_of(tools: Sequence[str], steps: Sequence[Step]) -> list[Step]:
    """A retrieved document is no call, unless the rule names it."""
    return [s for s in steps if (is_among(s, tools) if tools else s.tool != "document")]


def is_among(step: Step, tools: Sequence[str]) -> bool:
    return any(fnmatchcase(step.tool.casefold(), tool.casefold()) for tool in tools)


def named(tools: Sequence[str]) -> str:
    return listed(tools, "or") if tools else "a tool"


def called(steps: Sequence[Step]) -> str:
    names = list(dict.fromkeys(step.tool for step in steps))
    return f"Calls {listed(names)}" if names else "Calls no tool"
