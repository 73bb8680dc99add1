"""A Score: what became of one Rule on one Call."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from studio.core.call import Call
from studio.core.rule import Rule

Span = tuple[int, int]
"""Start and end in the reply, in code points, as for a Python slice."""


class Status(StrEnum):
    """Only SCORED counts for or against a model. The store keeps the order: add at the end."""

    SCORED = "scored"
    NOT_APPLICABLE = "not_applicable"
    CUT_OFF = "cut_off"
    OVERFLOW = "overflow"
    ERROR = "error"
    NO_REPLY = "no_reply"
    UNJUDGED = "unjudged"


@dataclass(frozen=True, slots=True)
class Author:
    kind: Literal["scorer", "judge", "person"]
    name: str
    version: str = ""


@dataclass(frozen=True, slots=True)
class Score:
    status: Status
    author: Author
    value: float | None = None
    """In 0..1. Set when SCORED, and when CUT_OFF for the reply as far as it got."""
    lenient: float | None = None
    label: str = ""
    reason: str = ""
    spans: tuple[Span, ...] = ()

    @property
    def broken(self) -> bool:
        return self.status is Status.SCORED and self.value is not None and self.value < 1

    @property
    def as_it_stands(self) -> "Score":
        """With a cut-off reply counted as far as it got."""
        cut = self.status is Status.CUT_OFF and self.value is not None
        return replace(self, status=Status.SCORED) if cut else self


@dataclass(frozen=True, slots=True)
class Scored:
    """A Call with the effective Score of each of its rules, as (position from 1, rule, score)."""

    call: Call
    scores: tuple[tuple[int, Rule, Score], ...]
