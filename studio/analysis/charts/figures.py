"""The figures for each cell of a grid: the estimate, what was left out, the best and worst case."""

from dataclasses import dataclass, replace

import numpy as np

from studio.analysis.charts import like_for_like
from studio.analysis.charts.grid import Grid
from studio.analysis.comparing.matching import match
from studio.analysis.measures.checks import KEPT
from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics import paired, sequential
from studio.analysis.statistics.intervals import Estimates, jackknife
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.results.table import NOT_APPLICABLE, SCORED, STATUSES, Floats, Ints, Mask

TOLERATED = 0.05
"""Past this share of missing checks, a figure also shows its best and worst case."""


@dataclass(frozen=True, eq=False)
class Figures:
    estimates: Estimates
    statuses: Ints
    """Cells by statuses: how many checks."""
    worst: Floats
    best: Floats
    shown: Mask


def count_statuses(cells: Cells) -> Ints:
    kinds = len(STATUSES)
    counts = np.bincount(cells.cell * kinds + cells.rows.status, minlength=cells.size * kinds)
    return counts.reshape(cells.size, kinds)


def missing_share(statuses: Ints) -> Floats:
    """Of the checks whose rule applied. A rule that does not apply hides no verdict."""
    applied = statuses.sum(axis=1) - statuses[:, NOT_APPLICABLE]
    return np.asarray((applied - statuses[:, SCORED]) / np.maximum(applied, 1), dtype=np.float64)


def assuming(cells: Cells, value: float) -> Cells:
    return replace(cells, rows=cells.rows.assuming(value))


def plain(grid: Grid, measure: Measure, *, alike: bool = False) -> Figures:
    estimate = like_for_like.estimates if alike else measure.estimates
    cells = grid.cells.thinned() if measure.by_reply else grid.cells
    estimates, statuses = estimate(cells), count_statuses(grid.cells)
    worst = best = np.full(cells.size, np.nan)
    # For a plain mean, the extremes lie just as far apart as the share that is missing.
    least = TOLERATED if measure is KEPT else 0
    if measure.monotone and (missing_share(statuses) > least).any():
        worst, best = (estimate(assuming(cells, value)).mean for value in (0, 1))
        # One missing check in a hundred can leave most long conversations in doubt.
        wide = (best - worst > TOLERATED + 1e-9) & (measure.unit == "share")
        matters = wide | (missing_share(statuses) > TOLERATED)
        worst, best = np.fmin(worst, estimates.low), np.fmax(best, estimates.high)
        worst, best = (np.where(matters, each, np.nan) for each in (worst, best))
    return Figures(estimates, statuses, worst, best, statuses.any(axis=1) | (estimates.n > 0))


def against(grid: Grid, measure: Measure, baseline: str, *, same_checks: bool) -> Figures:
    """Each other series as a paired difference from the baseline."""
    cells, width = grid.cells, grid.cells.width
    statuses = count_statuses(cells)
    mean, low, high, worst, best = np.full((5, cells.size), np.nan)
    n, groups = np.zeros(cells.size), np.zeros(cells.size, dtype=np.intp)
    shown = statuses.sum(axis=1) > 0
    base = _baseline(grid, baseline) if grid.strands else 0
    theirs = slice(base * width, (base + 1) * width)
    shown[theirs] = False
    doubtful = missing_share(statuses) > TOLERATED
    for other in range(len(grid.strands)):
        if other == base:
            continue
        mine = slice(other * width, (other + 1) * width)
        matched = match(cells, base, other, same_checks=same_checks)
        alpha = sequential.allowing(cells.rows.table)
        found = paired.difference(*matched.observed(measure), width, alpha)
        mean[mine], low[mine], high[mine] = found.mean, found.low, found.high
        n[mine], groups[mine] = found.n, found.groups
        matters = doubtful[mine] | doubtful[theirs]
        if measure.monotone and matters.any():
            least, most = extreme_differences(cells, measure, base, other, same_checks)
            worst[mine] = np.where(matters, np.fmin(least, found.low), np.nan)
            best[mine] = np.where(matters, np.fmax(most, found.high), np.nan)
        statuses[mine] += statuses[theirs]
    return Figures(Estimates(mean, low, high, n, groups), statuses, worst, best, shown)


def extreme_differences(
    cells: Cells, measure: Measure, before: int, after: int, same_checks: bool
) -> tuple[Floats, Floats]:
    """The least and the most that `after` could lead by, whatever the missing verdicts were.

    A rule that neither has any verdict for is no part of the figure, so it cannot move it.
    """
    series = cells.cell // cells.width
    cells = cells.take((series == before) | (series == after))
    cells = cells.take((np.bincount(cells.rows.rule, cells.rows.scored) > 0)[cells.rows.rule])
    opposite = cells.rows.missing & (cells.cell // cells.width == before)

    def lead(value: float) -> Floats:
        rows = cells.rows.assuming(value)
        rows = replace(rows, value=np.where(opposite, 1 - value, rows.value))
        matched = match(replace(cells, rows=rows), before, after, same_checks=same_checks)
        a, b = (jackknife(each, cells.width)[0] for each in paired.pair(*matched.observed(measure)))
        return b - a

    return lead(0), lead(1)


def _baseline(grid: Grid, baseline: str) -> int:
    known = [strand.name for strand in grid.strands]
    if baseline in known:
        return known.index(baseline)
    if any(strand.value == baseline for strand in grid.strands):
        raise HoldfastError(
            f"“{baseline}” was run on both live and recorded history, which are never pooled. "
            "Filter to one of them first."
        )
    raise names.unknown(baseline, "series", known)
