"""Measures of single checks and single replies."""

import numpy as np

from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics.intervals import Observed
from studio.core.results.table import Ints, combine


def _kept(cells: Cells) -> Observed:
    return Observed(cells.cell, cells.rows.group, cells.rows.value)


def unbroken(cells: Cells, unit: Ints) -> Observed:
    """For each unit in each cell, 1 if none of its checks broke."""
    number, first = combine(cells.cell, unit)
    clean = np.bincount(number, cells.rows.broken) == 0
    return Observed(cells.cell[first], cells.rows.group[first], clean.astype(np.float64))


def _agreement(cells: Cells) -> Observed:
    rows, calls = cells.rows, cells.rows.table.calls
    asked = combine(calls.line, calls.case, calls.turn)[0][rows.call]
    number, first = combine(asked, rows.table.scores.position[rows.index], cells.cell)
    repeats, broke = np.bincount(number), np.bincount(number, rows.broken)
    several = repeats > 1
    first, repeats, broke = first[several], repeats[several], broke[several]
    disagree = 2 * broke * (repeats - broke) / (repeats * (repeats - 1))
    return Observed(cells.cell[first], rows.group[first], 1.0 - disagree)


def _portion(cells: Cells, whole: Ints, part: Ints, parts: int, stride: int) -> Observed:
    """For each group, the share of its checks in a whole that fall in each of the parts."""
    number, first = combine(whole, cells.rows.group)
    counts = np.bincount(number * parts + part, minlength=len(first) * parts).reshape(-1, parts)
    totals = counts.sum(axis=1).astype(np.float64)
    cell = whole[first][:, None] + np.arange(parts) * stride
    group = np.repeat(cells.rows.group[first], parts)
    shares = counts / totals[:, None]
    return Observed(cell.ravel(), group, shares.ravel(), np.repeat(totals, parts))


def _spread(cells: Cells) -> Observed:
    x = cells.cell % cells.width
    return _portion(cells, cells.cell - x, x, cells.width, 1)


def _mix(cells: Cells) -> Observed:
    series, x = np.divmod(cells.cell, cells.width)
    return _portion(cells, x, series, cells.size // cells.width, cells.width)


KEPT = Measure(
    "kept",
    "Rules kept",
    "Each rule is checked on each reply; this is the mean of those checks, with partial credit.",
    "check",
    _kept,
)
ALL_KEPT = Measure(
    "all_kept",
    "Replies that keep every rule",
    "The share of replies in which no scored rule broke. A cut-off reply counts only if one did.",
    "reply",
    lambda cells: unbroken(cells, cells.rows.step),
    by_reply=True,
    every_rule=True,
)
AGREEMENT = Measure(
    "agreement",
    "Agreement between repeats",
    "How often two repeats of the same turn get the same verdict under the same rule.",
    "repeated check",
    _agreement,
    monotone=False,
)
SPREAD = Measure(
    "spread",
    "Share of checks",
    "How each series' scored checks are spread along the x axis; its values add up to 100%.",
    "check",
    _spread,
    monotone=False,
    better="neither",
)
MIX = Measure(
    "mix",
    "Mix of checks",
    "How the scored checks at each x are divided among the series, which add up to 100%.",
    "check",
    _mix,
    monotone=False,
    better="neither",
)
