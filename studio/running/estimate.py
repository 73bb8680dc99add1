"""What a run will take, before it starts: calls, tokens, time and cost."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from studio.core.language.text import counted, duration, rough_dollars
from studio.core.model import Model
from studio.scoring.judge.cost import BYTES_PER_TOKEN
from studio.scoring.judge.screening import ROOM

CUSTOMERS = "Customers"
"""The name of their Share."""
_NARROW_RANGE = 1.15
"""Ends that are closer than this are given as one figure, since tokens are only guessed."""
_CAP_MARGIN = 1.25


@dataclass(frozen=True, slots=True)
class Share:
    """The part of an estimate that falls to one setup, or to the judge."""

    name: str
    model: Model
    calls: int
    prompt_tokens: int
    completion_tokens: int
    longest_context: int
    """Tokens in the longest request and its reply."""
    seconds: float | None
    """None for a local model until it has finished a run here, such as a pilot."""
    fewest_calls: int
    least_cost: float | None
    """With only the calls that are sure to be made. The other figures count all that may be."""
    time_is_guessed: bool
    """For a model behind an API, until it has finished a run here."""
    token_limit: int = ROOM[0]

    @property
    def cost(self) -> float | None:
        price = self.model.price
        return price.of(self.prompt_tokens, self.completion_tokens) if price else None


@dataclass(frozen=True, slots=True)
class Estimate:
    replies: int
    shares: tuple[Share, ...]
    has_rules: bool
    unjudged_rules: int
    """Rules that need a judge, where the plan has none."""
    mostly_unjudged: bool
    """Whether those are more than half of the rules that count."""
    prompts_differ: bool
    """Whether the conversations have system prompts of their own."""
    assumptions: tuple[str, ...]
    """What the figures rest on, in sentences."""
    cautions: tuple[str, ...] = ()
    """What a person should know before starting."""

    @property
    def calls(self) -> int:
        return sum(share.calls for share in self.shares)

    @property
    def cost(self) -> float | None:
        """If every call that may be made is made, and the judge's second looks are as likely."""
        return _total(share.cost for share in self.shares)

    @property
    def least_cost(self) -> float | None:
        return _total(share.least_cost for share in self.shares)

    @property
    def seconds(self) -> float | None:
        return _total(share.seconds for share in self.shares)

    @property
    def suggested_cap(self) -> float | None:
        """A little over the cost, in whole cents. None for a run that is free or unpriced."""
        if not self.cost:
            return None
        # The last call starts only if its worst case still fits.
        room = max(
            each.model.price.of(each.longest_context * BYTES_PER_TOKEN, each.token_limit)
            for each in self.shares
            if each.model.price and each.calls
        )
        wanted = self.cost * _CAP_MARGIN + room
        step = max(0.01, 10.0 ** (math.floor(math.log10(wanted)) - 1))
        return round(math.ceil(wanted / step) * step, 2)

    def __str__(self) -> str:
        time = "time unknown" if self.seconds is None else f"about {duration(self.seconds)}"
        cost = "cost unknown" if self.cost is None else price_range(self.least_cost, self.cost)
        if not self.calls:
            return f"{counted(self.replies, 'recorded reply', 'recorded replies')}, free"
        return f"{counted(self.replies, 'reply', 'replies')}, {time}, {cost}"


def price_range(least: float | None, most: float) -> str:
    """For example "free", "about $0.80" or "$2.10 to $4.00"."""
    if not most:
        return "free"
    low, high = rough_dollars(least or 0), rough_dollars(most)
    if not least:
        return f"up to {high}"
    return f"about {high}" if low == high or most < least * _NARROW_RANGE else f"{low} to {high}"


def _total(parts: Iterable[float | None]) -> float | None:
    found = list(parts)
    return None if None in found else sum(each or 0.0 for each in found)
