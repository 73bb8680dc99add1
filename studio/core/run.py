"""A Run: one version of a Dataset, times Setups, times repeats."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from studio.core.dataset import About
from studio.core.errors import HoldfastError
from studio.core.language.text import counted, dollars
from studio.core.model import Model, Setup

MOST_REPEATS = 1000
MOST_CONCURRENCY = 4096
MOST_TOKENS = 1_000_000
OUTDATED = "The dataset's rules have been edited since. These figures are under the old ones."
PILOT = 5
"""Conversations in a pilot. Extending the run to the rest reuses them."""


class Wording(StrEnum):
    """How much of a run's text leaves with it. Only a whole one can be scored again."""

    WHOLE = "whole"
    MASKED = "masked"
    """Secrets, e-mail addresses, phone and card numbers are blotted out."""
    OMITTED = "omitted"
    """The figures and the rules' wording, without what anyone said."""


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    CANCELLED = "cancelled"
    FINISHED = "finished"


@dataclass(frozen=True, slots=True)
class Plan:
    """What a Run is to do with its dataset."""

    setups: tuple[Setup, ...]
    repeats: int = 1
    limit: int | None = None
    """Only the first so many conversations."""
    judge: Model | None = None
    concurrency: int | None = None
    """A ceiling on calls in flight."""
    spend_cap: float | None = None
    """US dollars, with the judge, what-ifs and diagnoses."""
    helper: Model | None = None
    """Writes what the dataset lacks, such as a tool's result or a simulated user's messages."""
    shuffled: bool = False
    """Groups are taken in a seeded shuffled order, so the first so many are a fair sample."""
    until_clear: bool = False
    """Stop once the comparison of the setups is settled."""
    stopped_early: bool = False
    """It did, and `limit` is where."""
    blind: bool = False
    """The judge reads the dataset's system prompt, whichever one a setup was given."""

    @property
    def models(self) -> tuple[Model, ...]:
        return tuple(filter(None, (*(each.model for each in self.setups), self.judge, self.helper)))


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    uid: str
    """The same in every workspace that the run travels to."""
    name: str
    dataset: str
    conversations_version: str
    rules_version: str
    about: About
    plan: Plan
    state: State
    reason: str
    """Why it is paused."""
    facts: Mapping[str, Mapping[str, str]]
    """What each setup's engine said of itself, by setup name."""
    app_version: str
    created: float
    seconds: float
    """Time spent running."""
    conversation_count: int
    """In its version of the dataset, of which the plan may take only the first few."""
    foreign: bool = False
    """It came in a bundle, so its models are not to be contacted unless the user says so."""
    wording: Wording = Wording.WHOLE

    @property
    def own_models(self) -> tuple[Model, ...]:
        """Those that it calls, its judge too. None, where a bundle's sender chose them."""
        return () if self.foreign else self.plan.models

    @property
    def is_partial(self) -> bool:
        """Whether it leaves some of the dataset out, as a pilot does."""
        return self.plan.limit is not None and self.plan.limit < self.conversation_count

    @property
    def part_taken(self) -> str:
        """To go before the number of conversations, such as "the first 5 of "."""
        if not self.is_partial:
            return ""
        return f"{'a random' if self.plan.shuffled else 'the first'} {self.plan.limit:,} of "

    def check_whole(self) -> None:
        """Refuse to score or ask anything on text that its sender masked or left out."""
        if self.wording is not Wording.WHOLE:
            raise HoldfastError(
                f"The sender of “{self.name}” held back some of its text, so it can be read, but "
                "not scored or put to a model again. Ask for a bundle with the whole text."
            )


@dataclass(frozen=True, slots=True)
class Failure:
    cause: str
    count: int
    example: str
    can_retry: bool

    def __str__(self) -> str:
        return f"{counted(self.count, 'call')} failed. {self.cause}: {self.example}".rstrip(": ")


@dataclass(frozen=True, slots=True)
class Tally:
    """How far a Run has come."""

    turns_done: int
    turns_total: int
    calls: int
    completion_tokens: int
    spend: float
    unpriced_calls: int
    """Calls whose cost is unknown, and so is missing from `spend`."""
    failures: tuple[Failure, ...]
    side_spend: float = 0.0
    """On what-ifs and diagnoses, which are under the run's cap but no part of `spend`."""
    customer_spend: float = 0.0
    """The part of `spend` that went on simulated customers."""
    spoiled: int = 0
    """Conversations that were stopped because the simulated customer fell out of its part."""

    @property
    def spent(self) -> str:
        """In words that never show an unknown cost as none."""
        if self.unpriced_calls:
            own = f"more than {dollars(self.spend)} spent" if self.spend else "cost unknown"
        else:
            own = f"{dollars(self.spend)} spent" if self.spend else "free"
        if self.customer_spend:
            own += f" ({dollars(self.customer_spend)} on simulated customers)"
        side = f", and {dollars(self.side_spend)} on what-ifs and diagnoses"
        return own + side if self.side_spend else own
