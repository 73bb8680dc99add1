"""Choosing each task's rules, so that no kind comes earlier in the sets than another."""

from collections.abc import Iterator
from random import Random

from studio.core.rule import Rule
from studio.studies.balance import balanced_orders
from studio.studies.floors import with_floors
from studio.studies.many_rules.kinds import CASE_KINDS, OTHER_KINDS, REPEATABLE_KINDS, Draw
from studio.studies.many_rules.tasks import WritingTask

_CASE = ("", 0)
_FURTHER = tuple((kind, copy) for copy in (1, 2) for kind in REPEATABLE_KINDS)


def rule_lists(
    tasks: list[WritingTask], most: int, random: Random
) -> Iterator[tuple[WritingTask, list[Rule]]]:
    """Each task with its `most` rules. The first n of them are its set of n."""
    slots = [*((kind, 0) for kind in OTHER_KINDS), _CASE]
    # Second rules of a kind are spread over all positions, or the mix would change past 13.
    slots += _FURTHER[: max(0, most - len(slots))]
    orders = balanced_orders(slots, random)
    for index, task in enumerate(tasks):
        order, draw = next(orders), Draw(task, Random(random.random()))
        # Over three squares, each position has each of the three case kinds once.
        case = CASE_KINDS[(index // len(slots) + order.index(_CASE)) % len(CASE_KINDS)]
        yield task, [with_floors(draw.rule(kind or case, copy)) for kind, copy in order[:most]]
