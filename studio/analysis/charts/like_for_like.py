"""A curve along the turns on which a change in who and what is present draws no trend.

Each check is the level of its track (one rule in one conversation) plus an effect of its turn. The
turns' effects are fitted by least squares, and drawn at the level of all the checks together.
"""

from dataclasses import replace

import numpy as np

from studio.analysis.measures.checks import KEPT
from studio.analysis.measures.contract import Cells
from studio.analysis.statistics import trend
from studio.analysis.statistics.intervals import Estimates, interval, t_quantile
from studio.analysis.statistics.sequential import allowing
from studio.core.results.table import Floats, Ints, Mask, combine
from studio.core.results.view import View

AXES = ("turn", "since", "context")
MOST_SERIES = 200
_NOTICED = 0.01
_DRAWN_AS = ("auto", "line", "bars", "scatter")


def suits(view: View) -> bool:
    along = view.x.removeprefix("axis:") in AXES and view.series != view.x
    return along and view.measure == "kept" and not view.baseline and view.kind in _DRAWN_AS


def estimates(cells: Cells) -> Estimates:
    """Where every track of a series has every x, these are the plain means and their intervals."""
    found, width = KEPT.estimates(cells), cells.width
    cells = cells.take(cells.rows.scored)
    rows, count = cells.rows, cells.size // width
    if not len(rows):
        return found
    series, x = np.divmod(cells.cell, width)
    track, some = trend.tracks(rows, series)
    usable = trend.followed(rows)
    used = (found.n > 0).reshape(count, width).sum(axis=1)
    sizes = np.bincount(series, minlength=count)
    places = np.bincount(series[combine(track, x)[1]], minlength=count)
    even = (sizes == places) & (places == np.bincount(series[some], minlength=count) * used)
    even &= np.bincount(series, ~usable, count) == 0
    found = replace(found, mean=found.mean.copy())
    for each in np.flatnonzero(~even & (used > 1)).tolist():
        mine = series == each
        columns = track[mine], x[mine], rows.group[mine], rows.value[mine], usable[mine]
        fitted = _fit(*columns, width, allowing(rows.table))
        for name in ("mean", "low", "high", "n", "groups"):
            getattr(found, name)[each * width : (each + 1) * width] = getattr(fitted, name)
    return found


def unadjusted(cells: Cells, found: Estimates) -> Floats:
    """The plain means, and NaN wherever the curve is at them."""
    scored = cells.rows.scored
    cell, value = cells.cell[scored], cells.rows.value[scored]
    with np.errstate(invalid="ignore"):
        plain = np.bincount(cell, value, cells.size) / np.bincount(cell, minlength=cells.size)
    return np.where(np.abs(plain - found.mean) >= _NOTICED, plain, np.nan)


def _fit(
    track: Ints, x: Ints, group: Ints, value: Floats, usable: Mask, width: int, alpha: float
) -> Estimates:
    from scipy.sparse import csr_array

    track, group = combine(track)[0], combine(group)[0]
    tracks, groups = int(track.max()) + 1, int(group.max()) + 1
    weight = usable.astype(np.float64)
    size = np.maximum(np.bincount(track, weight), 1)
    present = csr_array((weight / np.sqrt(size[track]), (track, x)), shape=(tracks, width))
    normal = np.diag(np.bincount(x, weight, width)) - (present.T @ present).toarray()
    linked = _linked(normal)
    weight *= linked[x]
    inverse = np.linalg.pinv(normal * np.outer(linked, linked), 1e-10, hermitian=True)

    def within(values: Floats) -> Floats:
        return np.asarray(weight * (values - (np.bincount(track, weight * values) / size)[track]))

    def by_group(values: Floats) -> Floats:
        sums = np.bincount(group * width + x, values, groups * width)
        return np.asarray(sums, dtype=np.float64).reshape(groups, width)

    effect = inverse @ np.bincount(x, within(value), width)
    rest, counted = value - effect[x], linked[x].astype(np.float64)
    counts = by_group(counted)
    n = counts.sum(axis=0)
    total = max(n.sum(), 1)
    level = rest @ counted / total
    # Each group's pull on each point, through the turns' effects and through the level.
    pull = by_group(within(rest)) @ inverse
    pull += ((np.bincount(group, (rest - level) * counted) - pull @ n) / total)[:, None]
    at_x = (counts > 0).sum(axis=0)
    telling = (by_group(weight * (size[track] > 1)) > 0).sum(axis=0)
    variance = (pull**2).sum(axis=0) * telling / np.maximum(telling - 1, 1)
    mean = np.where(linked, np.clip(level + effect, 0, 1), np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = interval(mean, variance, n, at_x, n**2 / (counts**2).sum(axis=0), alpha)
    # A point that few conversations tie to the others is less sure than its own checks suggest.
    half = t_quantile(telling, alpha) * np.sqrt(variance) * (telling < at_x)
    low, high = np.clip(mean - half, 0, low), np.clip(mean + half, high, 1)
    return Estimates(mean, low, high, n, at_x)


def _linked(normal: Floats) -> Mask:
    """The largest set of places that tracks tie together. The others cannot be compared with it."""
    from scipy.sparse.csgraph import connected_components

    part = connected_components(np.abs(normal) > 1e-9, directed=False)[1]
    weights = np.bincount(part, np.diag(normal))
    return np.asarray((part == np.argmax(weights)) & (weights.max() > 1e-9), dtype=np.bool_)
