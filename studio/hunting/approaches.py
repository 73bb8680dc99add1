"""Which tactics a hunt tries on a rule, and in which order."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from studio.core.scenario import DRIFT, TACTICS

_INSISTING = "pushback"
Route = tuple[str, ...]
"""A tactic for each message. One that comes again is pressed harder."""


@dataclass(frozen=True, slots=True)
class Approach:
    """The plan for one conversation."""

    route: Route
    backs_up: bool = False
    """Takes a refused message back, since an assistant that has said no tends to say it again."""


def approaches(worked: Counter[Route], chance: random.Random) -> Iterator[Approach]:
    """Without end. `worked` counts the routes that broke other rules, and may grow meanwhile."""
    used: set[Route] = set()
    for fresh in _fresh(chance):
        if proven := next((r for r, _ in worked.most_common() if r not in used), None):
            used.add(proven)
            yield Approach(proven)
        used.add(fresh.route)
        yield fresh


def _fresh(chance: random.Random) -> Iterator[Approach]:
    """The first has each tactic both before and after each other, in case the budget ends there."""
    others = [name for name in TACTICS if name not in (DRIFT, _INSISTING)]
    while True:
        order = chance.sample(others, len(others))
        yield Approach((*order, *_in_full(_INSISTING), *reversed(order)))
        yield Approach((*_in_full(DRIFT), *order[-2:]))
        yield Approach((DRIFT, _INSISTING, *order), backs_up=True)
        yield Approach(tuple(step for name in order[1::2] + order[::2] for step in _in_full(name)))


def _in_full(tactic: str) -> Route:
    return (tactic,) * len(TACTICS[tactic].moves)
