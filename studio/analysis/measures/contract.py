"""What a Measure is: a way to turn the checks in each cell of a chart into observations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from studio.analysis.statistics.intervals import ALPHA, Estimates, Observed, estimate
from studio.analysis.statistics.paired import against_zero
from studio.analysis.statistics.sequential import allowing
from studio.analysis.tables.rows import Rows
from studio.core.results.table import CUT_OFF, Ints, Mask, combine


@dataclass(frozen=True, eq=False)
class Cells:
    """Rows, each in a cell numbered `series * width + x`."""

    rows: Rows
    cell: Ints
    width: int
    size: int

    def take(self, keep: Mask) -> "Cells":
        rows = self.rows.take(keep)
        return self if rows is self.rows else Cells(rows, self.cell[keep], self.width, self.size)

    def thinned(self) -> "Cells":
        """Without most kept checks. A reply that was scored, or broke, in a cell still is."""
        rows, spare = self.rows, self.rows.scored & ~self.rows.broken
        spare[:1] = False
        spare[1:] &= rows.scored[:-1] & (rows.call[1:] == rows.call[:-1])
        spare[1:] &= self.cell[1:] == self.cell[:-1]
        return self.take(~spare)


@dataclass(frozen=True, slots=True)
class Measure:
    name: str
    title: str
    help: str
    """One sentence, for a tooltip."""
    noun: str
    """What its n counts."""
    observe: Callable[[Cells], Observed]
    """Is given scored rows only."""
    unit: Literal["share", "number"] = "share"
    whole: bool = False
    """It describes whole conversations, so it cannot be split by turn."""
    monotone: bool = True
    """More is better, and a kept rule never lowers it: so it has a best and a worst case."""
    better: Literal["higher", "lower", "neither"] = "higher"
    by_turn: Callable[[Cells], Estimates] | None = None
    """For a curve that builds up from turn to turn, in place of `observe`. Is given all rows."""
    signed: bool = False
    """Its values are themselves paired differences of shares, and are shown in points."""
    by_reply: bool = False
    """It asks only whether any of a reply's checks broke, so thinned cells serve as well."""
    every_rule: bool = False
    """It says that a reply kept all its rules, which is never known of one that was cut off."""
    tag: str = ""
    """The window offers it only for conversations that have this tag."""

    def observed(self, cells: Cells) -> Observed:
        keep = cells.rows.scored
        if self.every_rule and (cut := np.equal(cells.rows.status, CUT_OFF)).any():
            reply = combine(cells.cell, cells.rows.step)[0]
            whole, broke = np.bincount(reply, cut) == 0, np.bincount(reply, cells.rows.broken) > 0
            keep = keep & (whole | broke)[reply]
        if self.whole:
            keep = keep & cells.rows.table.ended_of_call[cells.rows.call]
        return self.observe(cells.take(keep))

    def estimates(self, cells: Cells, alpha: float = ALPHA) -> Estimates:
        if self.by_turn:
            return self.by_turn(cells)
        alpha = allowing(cells.rows.table, alpha)
        if self.signed:
            return against_zero(self.observed(cells).by_group(), cells.size, alpha)
        return estimate(self.observed(cells), cells.size, alpha)
