"""Three predictions of how often every rule is kept, from the number of rules."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from studio.analysis.charts.chart import Chart, Curve, Series
from studio.analysis.charts.grid import lay_out
from studio.analysis.tables.selection import select
from studio.core.results.table import Floats, ScoreTable, combine

MEASURED = "pⁿ, with p at that n"
SINGLE = "pⁿ, with p on single rules"
LOGISTIC = "Logistic fit"
_FEWEST_POINTS = 4
_RIDGE = 1e-6
"""Keeps the fit finite where the rate drops straight from all to none."""


def suits(chart: Chart) -> bool:
    view = chart.view
    by_rules = view.x in ("rules", "tag:rules") and view.measure == "all_kept"
    return by_rules and chart.kind == "line" and chart.numeric and not view.baseline


@dataclass(frozen=True, eq=False)
class _Sweep:
    """The scored points of one series."""

    series: Series
    n: Floats
    all_kept: Floats
    replies: Floats
    rate: Floats
    """Of single checks."""
    checks: list[Floats]
    """At each point, how many checks each reply had: under n where a rule did not apply."""

    def independent(self, rates: Floats) -> Floats:
        return np.array([np.mean(p**k) for p, k in zip(rates, self.checks, strict=True)])

    def curve(self, name: str, ys: Floats, guesses: Floats, **figures: float) -> Curve:
        misses = np.abs(guesses - self.all_kept)
        figures |= {"error": float(misses.mean()), "last_error": float(misses[-1])}
        note = f"error {misses.mean():.2f} ({misses[-1]:.2f} at {self.n[-1]:g})"
        points = tuple(self.n.tolist()), tuple(ys.tolist())
        return Curve(name, self.series.name, self.series.colour, *points, note, figures)

    def no_curve(self, name: str, why: str) -> Curve:
        return Curve(name, self.series.name, self.series.colour, note=why)


def _sweeps(table: ScoreTable, chart: Chart) -> Iterator[_Sweep]:
    grid = lay_out(select(table, chart.view), chart.view.x, chart.view.series)
    cells = grid.cells.take(grid.cells.rows.scored)
    reply, some = combine(cells.cell, cells.rows.step)
    checks, broke, cell = (
        np.bincount(reply),
        np.bincount(reply, cells.rows.broken),
        cells.cell[some],
    )
    strands = [strand.name for strand in grid.strands]
    ticks = [tick.label for tick in grid.ticks]
    for series in chart.series:
        points = [point for point in series.points if point.mean is not None]
        start = strands.index(series.name) * cells.width
        at = [cell == start + ticks.index(point.label) for point in points]
        if points:
            n, all_kept, replies = np.array([(p.position, p.mean, p.n) for p in points], float).T
            rate = np.array([1 - broke[each].sum() / checks[each].sum() for each in at])
            yield _Sweep(series, n, all_kept, replies, rate, [checks[each] * 1.0 for each in at])


def measured(table: ScoreTable, chart: Chart) -> Iterator[Curve]:
    for sweep in _sweeps(table, chart):
        ys = sweep.independent(sweep.rate)
        yield sweep.curve(MEASURED, ys, ys)


def single(table: ScoreTable, chart: Chart) -> Iterator[Curve]:
    for sweep in _sweeps(table, chart):
        if sweep.n[0] != 1:
            yield sweep.no_curve(SINGLE, "no reply had just one rule")
            continue
        ys = sweep.independent(np.full(len(sweep.n), sweep.rate[0]))
        yield sweep.curve(SINGLE, ys, ys, p=float(sweep.rate[0]))


def fit(n: Floats, share: Floats, weight: Floats) -> Floats:
    """The intercept and slope of logit(share) on n that make the data most likely."""
    from scipy.optimize import minimize

    design = np.column_stack([np.ones(len(n)), n])
    weight = weight / weight.sum()

    def loss(line: Floats) -> tuple[float, Floats]:
        logit = design @ line
        value = weight @ (np.logaddexp(0, logit) - share * logit) + _RIDGE * line @ line / 2
        return float(value), design.T @ (weight * (_expit(logit) - share)) + _RIDGE * line

    found = minimize(loss, np.zeros(2), jac=True, method="BFGS", options={"gtol": 1e-8})
    return np.asarray(found.x, dtype=np.float64)


def _expit(logit: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logit)), dtype=np.float64)


def logistic(table: ScoreTable, chart: Chart) -> Iterator[Curve]:
    for sweep in _sweeps(table, chart):
        n, share, weight = sweep.n, sweep.all_kept, sweep.replies
        if len(n) < _FEWEST_POINTS or not 0 < share.mean() < 1:
            yield sweep.no_curve(LOGISTIC, "too little to fit")
            continue
        # Its error is at each n when fitted to the others: a fit is flattered by its own points.
        others = ~np.eye(len(n), dtype=np.bool_)
        lines = np.array([fit(n[rest], share[rest], weight[rest]) for rest in others])
        intercept, slope = fit(n, share, weight).tolist()
        unseen = _expit(lines[:, 0] + lines[:, 1] * n)
        ys = _expit(intercept + slope * n)
        yield sweep.curve(LOGISTIC, ys, unseen, intercept=intercept, slope=slope)
