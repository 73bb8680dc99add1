"""The small curve by turn that stands beside a rule."""

import numpy as np

from studio.analysis.charts import like_for_like
from studio.analysis.measures.contract import Cells
from studio.analysis.tables.rows import Rows
from studio.core.results.table import Ints

Sparkline = tuple[tuple[int, float], ...]
"""A turn and the share kept there, like for like. Long conversations go in stretches of turns."""

_MOST_POINTS = 24
_FEWEST_GROUPS = 5
"""It is drawn with no range, so a point that rests on fewer would pass for a sudden fall."""


def sparklines(rows: Rows, series: Ints, wanted: list[int]) -> dict[int, Sparkline]:
    """For each wanted value of `series` that has two points or more."""
    if not wanted:
        return {}
    place = np.full(int(series.max()) + 1, -1)
    place[wanted] = np.arange(len(wanted))
    keep = rows.scored & (place[series] >= 0)
    rows, number = rows.take(keep), place[series[keep]]
    if not len(rows):
        return {}
    stretch = -(-int(rows.turn.max()) // _MOST_POINTS)
    cell = number * _MOST_POINTS + (rows.turn - 1) // stretch
    found = like_for_like.estimates(Cells(rows, cell, _MOST_POINTS, len(wanted) * _MOST_POINTS))
    means, groups = (each.reshape(len(wanted), -1) for each in (found.mean, found.groups))
    lines = {}
    for each, mean, count in zip(wanted, means, groups, strict=True):
        drawn = np.flatnonzero(~np.isnan(mean) & (count >= min(_FEWEST_GROUPS, count.max())))
        if len(drawn) > 1:
            lines[each] = tuple((at * stretch + 1, float(mean[at])) for at in drawn.tolist())
    return lines
