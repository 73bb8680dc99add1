"""Limits on how many of something a reply has, and the verdict on a count."""

from collections.abc import Sequence
from typing import Self

from pydantic import model_validator

from studio.core.language.text import counted
from studio.core.scorer import Field, Span, Verdict

from ._reading import Readable


class Limits(Readable):
    at_least: int | None = Field(None, ge=0, title="At least")
    at_most: int | None = Field(None, ge=0, title="At most")

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("Fill in “At least”, “At most” or both")
        if self.at_most is not None and (self.at_least or 0) > self.at_most:
            raise ValueError("“At least” is more than “At most”, so no reply could pass")
        return self

    def in_words(self, noun: str, plural: str = "") -> str:
        """For example "at most 30 words"."""
        if self.at_most is None:
            return f"at least {counted(self.at_least or 0, noun, plural)}"
        most = counted(self.at_most, noun, plural)
        if self.at_least == self.at_most or self.at_most == 0:
            return f"exactly {most}"
        return f"{self.at_least:,} to {most}" if self.at_least else f"at most {most}"

    def exceeded_by(self, count: int) -> bool:
        return self.at_most is not None and count > self.at_most

    def on_count(self, count: int, found: str, excess: Sequence[Span] = ()) -> Verdict:
        """`found` is the count in words."""
        if self.exceeded_by(count):
            return Verdict(False, f"{found}; the limit is {self.at_most:,}", excess)
        if self.at_least is not None and count < self.at_least:
            return Verdict(False, f"{found}; it needs {self.at_least:,}")
        return Verdict(True, found)

    def on_spans(self, spans: Sequence[Span], noun: str, plural: str = "") -> Verdict:
        """Marks those that are over the limit."""
        return self.on_count(len(spans), counted(len(spans), noun, plural), spans[self.at_most :])


def limit_passed(reply: str, params: Limits, verdict: Verdict) -> bool:
    """For a cut-off reply. Only a count over the limit marks anything, and "at most 0" is a ban."""
    return params.at_most == 0 or bool(verdict.spans)
