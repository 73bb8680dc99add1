"""The share of conversations still unbroken at each turn, by Kaplan and Meier's method."""

import numpy as np

from studio.analysis.measures.checks import unbroken
from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics.intervals import Estimates, interval
from studio.analysis.statistics.sequential import allowing
from studio.core.results.table import Floats, Ints, Mask, combine


def _curves(cells: Cells) -> Estimates:
    rows, width = cells.rows, cells.width
    series, x = np.divmod(cells.cell, width)
    course, some = combine(series, rows.thread)
    step = combine(course, x)[0]
    # A turn without a single verdict may have broken, so we stop following the conversation there.
    blind = rows.missing & (np.bincount(step, rows.scored) == 0)[step]
    first_break, first_blind = np.full((2, len(some)), width)
    np.minimum.at(first_break, course[rows.broken], x[rows.broken])
    np.minimum.at(first_blind, course[blind], x[blind])
    last = np.zeros(len(some), dtype=np.intp)
    np.maximum.at(last, course, x)
    last = np.minimum(np.minimum(last, first_break), first_blind - 1)
    followed = (np.bincount(course, rows.scored) > 0) & (last >= 0)
    parts = []
    for each in range(cells.size // width):
        mine = followed & (series[some] == each)
        columns = rows.group[some][mine], last[mine], (last == first_break)[mine]
        parts.append(_curve(*columns, width, allowing(rows.table)))
    mean, low, high, n, groups = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Estimates(mean, low, high, n, groups.astype(np.intp))


def _curve(group: Ints, last: Ints, broke: Mask, width: int, alpha: float) -> tuple[Floats, ...]:
    group, some = combine(group)
    count = len(some)
    ends = group * width + last
    left = np.bincount(ends, minlength=count * width).reshape(count, width)
    breaks = np.bincount(ends[broke], minlength=count * width).reshape(count, width)
    at_risk = left[:, ::-1].cumsum(axis=1)[:, ::-1]
    n, groups = at_risk.sum(axis=0), (at_risk > 0).sum(axis=0)
    hazard = breaks.sum(axis=0) / np.maximum(n, 1)
    share = np.cumprod(1 - hazard)
    # Each group's pull on the curve: Greenwood's formula, with groups as the units.
    pull = ((breaks - hazard * at_risk) / np.maximum(n * (1 - hazard), 1)).cumsum(axis=1)
    variance = share**2 * (pull**2).sum(axis=0) * count / max(count - 1, 1)
    # Peto's effective size: those still followed, scaled up by those who had already broken.
    before = np.concatenate([[1.0], share[:-1]])
    with np.errstate(divide="ignore", invalid="ignore"):
        size = np.minimum(n / before, len(group))
        fewest = size / len(group) * len(group) ** 2 / (left.sum(axis=1) ** 2).sum()
    low, high = interval(share, variance, size, np.full(width, count), fewest, alpha)
    # Once all have broken the curve stays at 0; once all have merely ended it is unknown.
    known = np.minimum(np.arange(width), max(int((n > 0).sum()) - 1, 0))
    unknown = (n == 0) & (share > 0)
    share, low, high = (np.where(unknown, np.nan, each[known]) for each in (share, low, high))
    return share, low, high, n.astype(np.float64), groups.astype(np.float64)


UNBROKEN = Measure(
    "unbroken",
    "Conversations still unbroken",
    "The share with no break so far; one that simply ends counts for as long as it lasted "
    "(Kaplan-Meier).",
    "conversation",
    lambda cells: unbroken(cells, cells.rows.thread),
    by_turn=_curves,
    by_reply=True,
)
