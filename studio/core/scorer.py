"""The plugin contract: a Scorer takes a reply and its context, and gives a Verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, Field

from studio.core.conversation import Message, Step, Tool
from studio.core.score import Span

__all__ = [
    "Context",
    "Field",
    "Params",
    "Scorer",
    "Span",
    "Step",
    "StepParams",
    "Verdict",
    "scorer",
]


class Params(BaseModel):
    """Subclass this for a scorer's parameters. The window draws its form from the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def describe(self) -> str:
        """The check in plain words, such as "at most 30 words". Empty lists the fields instead."""
        return ""


class StepParams(Params):
    """For a scorer that reads the steps, and so is also asked about a turn that has no text."""

    model_config = ConfigDict(json_schema_extra={"reads_steps": True})


@dataclass(frozen=True, slots=True)
class Context:
    turn: int = 1
    user: str = ""
    """The message, or the aside, that the reply answers."""
    history: tuple[Message, ...] = ()
    """What came before that, the system prompt first."""
    reference: str | None = None
    """The dataset's own reply to this turn."""
    probabilities: Mapping[str, float] = field(default_factory=dict)
    """Of each of an aside's choices, where the engine could tell."""
    before_stray_tag: str = ""
    """What was taken for reasoning on the word of a closing tag alone. A user may have seen it."""
    steps: tuple[Step, ...] = ()
    """The tool calls and retrieved documents on the way to the reply, in order."""
    earlier_steps: tuple[Step, ...] = ()
    tools: tuple[Tool, ...] = ()
    """The definitions of the tools, where they are known."""


@dataclass(frozen=True, slots=True)
class Verdict:
    value: float
    """True or 1 is kept, False or 0 is broken; partial credit lies between."""
    reason: str = ""
    spans: Sequence[Span] = ()
    """The offending parts of the reply."""
    lenient: float | None = None
    """The value under a more forgiving reading. None is the same as `value`."""
    label: str = ""
    came_up: bool = True
    """False where the rule asked nothing of this turn, which then counts neither way."""


P = TypeVar("P", bound=Params)
OnCutOff = Literal["counts", "counts_if_broken", "waits"]


@dataclass(frozen=True, slots=True)
class Scorer:
    name: str
    title: str
    description: str
    version: str
    params: type[Params]
    check: Callable[[str, Any, Context], Verdict]
    cut_off: OnCutOff | Callable[[str, Any, Verdict], bool] = "waits"


@dataclass(frozen=True, slots=True)
class ScorerInfo:
    """What is known of a Scorer without running it."""

    name: str
    title: str
    description: str
    version: str
    schema: Mapping[str, Any]
    """The JSON schema of its Params."""
    path: Path
    built_in: bool


@dataclass(frozen=True, slots=True)
class LoadFailure:
    path: Path
    message: str
    details: str = ""


def scorer(
    name: str,
    *,
    title: str,
    version: str = "1",
    cut_off: OnCutOff | Callable[[str, Any, Verdict], bool] = "waits",
) -> Callable[[Callable[[str, P, Context], Verdict]], Scorer]:
    """Make a Scorer of `check(reply, params, context)`.

    The annotation on `params` gives the form, and the docstring the description. Raise the
    version whenever a verdict could change.

    `cut_off` says whether the verdict on a reply that the token limit stopped is in the figures.
    It "counts" for a ban, "counts_if_broken" for an upper limit, and "waits" for a check that
    needs the end. Where that depends on the rule, give a function of (reply, params, verdict).
    """
    if not (callable(cut_off) or cut_off in get_args(OnCutOff)):
        raise ValueError(f"cut_off is one of {', '.join(get_args(OnCutOff))}, or a function")

    def declare(check: Callable[[str, P, Context], Verdict]) -> Scorer:
        hints = get_type_hints(check).values()
        params = next((h for h in hints if isinstance(h, type) and issubclass(h, Params)), Params)
        description = " ".join((check.__doc__ or "").split())
        return Scorer(name, title, description, str(version), params, check, cut_off)

    return declare
