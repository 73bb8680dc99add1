"""An exponential fit to each series, and its half-life."""

import math
from collections.abc import Iterator

import numpy as np

from studio.analysis.charts.chart import Chart, Curve
from studio.analysis.charts.grid import lay_out
from studio.analysis.statistics import trend
from studio.analysis.statistics.intervals import ALPHA
from studio.analysis.tables.selection import select
from studio.core.results.table import Floats, ScoreTable

_NAME = "Exponential fit"
_UNITS = {
    "turn": "turns",
    "since": "turns",
    "rules": "rules",
    "context": "tokens",
    "round": "rounds",
}


def suits(chart: Chart) -> bool:
    return chart.kind == "line" and chart.numeric and chart.unit == "share" and not chart.log_x


def fit(x: Floats, y: Floats, weight: Floats) -> tuple[float, float]:
    """Weighted least squares for y = start * exp(-rate * (x - x[0])). Returns (start, rate)."""
    from scipy.optimize import minimize_scalar

    reach = float(x[-1] - x[0])

    def solved(fall: float) -> tuple[float, float]:
        shape = np.exp(-fall * (x - x[0]) / reach)
        start = float((weight * y * shape).sum() / (weight * shape**2).sum())
        return start, float((weight * (y - start * shape) ** 2).sum())

    # The start follows from the rate, so a scan of one number cannot miss the best valley.
    falls = np.sinh(np.linspace(-4, 6, 101))
    near = int(np.argmin([solved(fall)[1] for fall in falls]))
    bounds = falls[max(near - 1, 0)], falls[min(near + 1, len(falls) - 1)]
    best = minimize_scalar(lambda fall: solved(fall)[1], bounds=bounds, options={"xatol": 1e-10})
    return solved(best.x)[0], float(best.x) / reach


def _steady(table: ScoreTable, chart: Chart) -> set[str]:
    """The series whose rules show no clear decline, however their curve by turn may slope."""
    view = chart.view
    if view.x != "turn" or view.measure not in ("kept", "all_kept"):
        return set()
    grid = lay_out(select(table, view), view.x, view.series)
    cells = grid.cells.take(grid.cells.rows.scored)
    found = trend.slopes(cells.rows, cells.cell // cells.width, len(grid.strands))
    falls = (found.p < ALPHA) & (found.mean < 0)
    return {strand.name for strand, down in zip(grid.strands, falls, strict=True) if not down}


def curves(table: ScoreTable, chart: Chart) -> Iterator[Curve]:
    steady = _steady(table, chart)
    for series in chart.series:
        known = [(p.position, p.mean, p.n) for p in series.points if p.mean is not None and p.n]
        if len(known) < 3 or sum(mean > 0 for _, mean, _ in known) < 2:
            yield Curve(
                _NAME,
                series.name,
                series.colour,
                note="nothing to fit" if len(known) > 2 else "too few points to fit",
            )
            continue
        x, y, n = np.array(known, dtype=np.float64).T
        start, rate = fit(x, y, n)
        xs = np.linspace(x[0], x[-1], 60)
        ys = start * np.exp(-rate * (xs - x[0]))
        figures = {"start": start, "rate": rate}
        note = "no decay"
        falls = rate * (x[-1] - x[0]) > 1e-3
        if falls and series.name in steady:
            note = "no clear decay"
        elif falls:
            life = figures["half_life"] = math.log(2) / rate
            amount = f"{life:.1f}" if life < 10 else f"{float(f'{life:.2g}'):,.0f}"
            note = f"half-life {amount} {_UNITS.get(chart.view.x, '')}".rstrip()
            if life > x[-1] - x[0]:
                note += " (extrapolated)"
        yield Curve(
            _NAME, series.name, series.colour, tuple(xs.tolist()), tuple(ys.tolist()), note, figures
        )
