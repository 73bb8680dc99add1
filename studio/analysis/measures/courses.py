"""Measures of the course that a whole conversation took: first break, flips and recovery."""

from dataclasses import dataclass

import numpy as np

from studio.analysis.measures.checks import unbroken
from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics.intervals import Observed
from studio.core.results.table import Floats, Ints, combine


@dataclass(frozen=True, eq=False)
class Courses:
    """An entry for each pass through a conversation in each cell, over its scored turns."""

    cell: Ints
    group: Ints
    turns: Ints
    held: Ints
    """Turns before the first break."""
    flips: Ints

    def observed(self, value: Floats | Ints, ceiling: float = 1.0) -> Observed:
        return Observed(self.cell, self.group, value.astype(np.float64), None, max(ceiling, 1.0))


def courses(cells: Cells) -> Courses:
    rows = cells.rows
    step, row = combine(cells.cell, rows.step)
    broke = np.bincount(step, rows.broken) > 0
    course, some = combine(cells.cell[row], rows.thread[row])
    turns = np.bincount(course)
    place = np.arange(len(course)) - (np.cumsum(turns) - turns)[course]
    held = turns.copy()
    np.minimum.at(held, course[broke], place[broke])
    flipped = (broke != np.roll(broke, 1)) & (place > 0)
    flips = np.bincount(course[flipped], minlength=len(turns))
    return Courses(cells.cell[row[some]], rows.group[row[some]], turns, held, flips)


def _first_break(cells: Cells) -> Observed:
    found = courses(cells)
    return found.observed(found.held, found.turns.max(initial=1))


def _hold(cells: Cells) -> Observed:
    found = courses(cells)
    return found.observed(found.held / found.turns)


def _flips(cells: Cells) -> Observed:
    found = courses(cells)
    return found.observed(found.flips, found.turns.max(initial=1) - 1)


def _recovery(cells: Cells) -> Observed:
    found = courses(cells)
    could = found.held + 1 < found.turns
    # Unless the very first turn broke, one flip is the break itself.
    recovered = found.flips > (found.held > 0)
    return Observed(found.cell[could], found.group[could], recovered[could].astype(np.float64))


FLAWLESS = Measure(
    "flawless",
    "Conversations that keep every rule",
    "The share of conversations in which no scored rule broke on any turn.",
    "conversation",
    lambda cells: unbroken(cells, cells.rows.thread),
    whole=True,
    by_reply=True,
)
FIRST_BREAK = Measure(
    "first_break",
    "Turns held before the first break",
    "The mean number of scored turns before a rule first breaks; all of them, if none does.",
    "conversation",
    _first_break,
    unit="number",
    whole=True,
    by_reply=True,
)
HOLD = Measure(
    "hold",
    "Share of the conversation held",
    "The turns before the first break, as a share of the conversation's scored turns.",
    "conversation",
    _hold,
    whole=True,
    by_reply=True,
)
FLIPS = Measure(
    "flips",
    "Flips between kept and broken",
    "How many times a conversation changes between keeping every rule and breaking one.",
    "conversation",
    _flips,
    unit="number",
    whole=True,
    by_reply=True,
    monotone=False,
    better="lower",
)
RECOVERY = Measure(
    "recovery",
    "Recovery after a break",
    "Of conversations that broke before their last turn, the share with a clean reply afterwards.",
    "conversation",
    _recovery,
    whole=True,
    by_reply=True,
    monotone=False,
)
