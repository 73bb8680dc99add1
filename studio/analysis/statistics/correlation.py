"""Which series rise and fall together along the x axis."""

from dataclasses import replace

import numpy as np

from studio.analysis import wording
from studio.analysis.charts.chart import Chart, Point, Series, Tick
from studio.analysis.charts.grid import Grid
from studio.analysis.measures.contract import Measure
from studio.analysis.statistics.intervals import ALPHA, normal_quantile
from studio.core.errors import HoldfastError
from studio.core.results.table import Floats
from studio.core.results.view import Filter

MOST_SERIES = 60
_FEW = 10
"""With fewer points, unrelated series reach 0.6 more often than once in twenty times."""


def between_series(frame: Chart, grid: Grid, measure: Measure) -> Chart:
    strands, view = grid.strands, frame.view
    if len(strands) > MOST_SERIES:
        raise HoldfastError(
            f"A correlation map holds at most {MOST_SERIES} series, and this one has "
            f"{len(strands):,}. Filter the results first."
        )
    means = measure.estimates(grid.cells).mean.reshape(-1, grid.cells.width)
    # Fisher's interval takes the points to be independent, as turns and variants are not.
    independent = not grid.numeric and (view.x, frame.group_noun) != ("conversation", "scenario")
    series = []
    for row, strand in enumerate(strands):
        points = []
        for column, other in enumerate(strands):
            r, low, high, n = pearson(means[row], means[column])
            if not independent or row == column:
                low = high = None
            filters = (Filter(view.series, (strand.value, other.value)),) if view.series else ()
            points.append(
                Point(other.name, other.name, column, r, low, high, n, 0, filters=filters)
            )
        series.append(Series(strand.name, strand.colour, tuple(points)))
    across, notes = frame.x_title.lower(), frame.notes
    if any(point.mean is None for each in series for point in each.points):
        need = f"A correlation needs figures that vary over three or more values of “{across}”."
        notes = (need, *notes)
    if counts := [p.n for each in series for p in each.points if p.mean is not None]:
        over = f"Each is taken over {wording.extent(counts)} values of “{across}”"
        notes = (
            over + f"; under {_FEW} is too few to rely on" * (min(counts) < _FEW) + ".",
            *notes,
        )
    return replace(
        frame,
        title=view.title or f"{measure.title}: correlation from {across} to {across}",
        x_title=frame.series_title,
        y_title="Correlation",
        unit="correlation",
        noun="point",
        help="Near 1, the two do well and badly in the same places; near −1, in opposite ones. "
        "It needs three points, and figures that vary.",
        ticks=tuple(Tick(each.name, each.name, at) for at, each in enumerate(strands)),
        numeric=False,
        notes=notes,
        series=tuple(series),
    )


def pearson(a: Floats, b: Floats) -> tuple[float | None, float | None, float | None, int]:
    """Over the places where both are known: r, its interval, and how many places those are."""
    both = ~(np.isnan(a) | np.isnan(b))
    a, b, n = a[both], b[both], int(both.sum())
    if n < 3 or np.ptp(a) < 1e-12 or np.ptp(b) < 1e-12:
        return None, None, None, n
    r = float(np.corrcoef(a, b)[0, 1])
    if n == 3 or abs(r) > 1 - 1e-12:
        return r, None, None, n
    half = normal_quantile(ALPHA) / np.sqrt(n - 3)
    return r, float(np.tanh(np.arctanh(r) - half)), float(np.tanh(np.arctanh(r) + half)), n
