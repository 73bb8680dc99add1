"""The one query behind every chart: a table and a View in, a Chart out."""

import math
from dataclasses import replace

import numpy as np

from studio.analysis import budget, floors, measures, overlays
from studio.analysis.charts import axes, figures, like_for_like, notes
from studio.analysis.charts.axes import Axis
from studio.analysis.charts.chart import Chart, Point, Series, Unit
from studio.analysis.charts.figures import Figures
from studio.analysis.charts.grid import Grid, lay_out
from studio.analysis.measures.contract import Measure
from studio.analysis.statistics import correlation
from studio.analysis.tables.selection import select
from studio.core.errors import HoldfastError
from studio.core.results.table import SCORED, STATUSES, Floats, ScoreTable
from studio.core.results.view import ChartKind, Filter, View

MOST_POINTS = 100_000
_UNLIKE = "Not comparable with the other turns"


def chart(table: ScoreTable, view: View) -> Chart:
    measure = measures.find(view.measure)
    budget.checked(view.reliability)
    x, series = axes.find(table, view.x), axes.find(table, view.series)
    if reason := misfit(measure, x, series, baseline=bool(view.baseline)):
        raise HoldfastError(reason)
    rows = select(table, view)
    grid = lay_out(rows, view.x, view.series)
    alike = view.like_for_like and like_for_like.suits(view) and x.level == "turn"
    alike = alike and len(grid.strands) <= like_for_like.MOST_SERIES
    in_points = measure.signed or (view.baseline and measure.unit == "share")
    unit: Unit = "points" if in_points else measure.unit
    y_title = f"{measure.title}, against {view.baseline}" if view.baseline else measure.title
    frame = Chart(
        view=view,
        kind=_kind(view, x, grid),
        title=view.title or (f"{y_title}, by {_lower(x.title)}" if x.title else y_title),
        x_title=f"{x.title} (log scale)" if x.log else x.title,
        y_title=y_title,
        series_title=series.title,
        unit=unit,
        noun=measure.noun,
        group_noun=table.group_noun,
        help=measure.help,
        ticks=grid.ticks,
        numeric=grid.numeric,
        series=(),
        notes=notes.of_chart(view, rows, grid, measure),
        steps=measure.by_turn is not None,
        log_x=x.log,
    )
    if view.kind == "correlation":
        return correlation.between_series(frame, grid, measure)
    if view.baseline:
        found = figures.against(grid, measure, view.baseline, same_checks=series.level == "setup")
    else:
        found = figures.plain(grid, measure, alike=alike)
    if alike:
        said = notes.of_like_for_like(grid, found.estimates)
        frame = replace(frame, notes=(*frame.notes, *said))
    floor = np.full(grid.cells.size, np.nan)
    if not view.baseline:
        floor = floors.of_cells(grid.cells, measure)
    plain = np.full(grid.cells.size, np.nan)
    if alike:
        plain = like_for_like.unadjusted(grid.cells, found.estimates)
        frame = replace(frame, notes=(*notes.of_adjustment(plain, found.estimates), *frame.notes))
    drawn = replace(frame, series=_series(view, grid, found, measure, floor, plain))
    return replace(drawn, curves=overlays.draw(table, drawn))


def whole(view: View) -> View:
    """One figure for each setup, of the same measure on the same scores."""
    return replace(view, x="", series="setup", kind="auto", baseline="", overlays=())


def misfit(measure: Measure, x: Axis, series: Axis, *, baseline: bool = False) -> str:
    """Why the measure cannot be drawn against these axes, or "" if it can."""
    title = f"“{measure.title}”"
    if measure.by_turn and (x is not axes.AXES["turn"] or series.level in ("turn", "score")):
        return f"{title} is a curve from turn to turn, so it needs the turn as its x axis."
    if measure.by_turn and baseline:
        return f"{title} has no paired form. Compare “Conversations that keep every rule”."
    if baseline and measure.name == "mix":
        return f"{title} has no paired form."
    for axis in (x, series):
        if measure.whole and axis.level in ("turn", "score") and axis.name != "round":
            return (
                f"{title} describes whole conversations, so it cannot be split by "
                f"{_lower(axis.title)}. Draw it by model, by rule or by a tag."
            )
    return ""


def _lower(title: str) -> str:
    return title if title[1:2].isupper() else title[:1].lower() + title[1:]


def _kind(view: View, x: Axis, grid: Grid) -> ChartKind:
    if view.kind != "auto" and (view.kind != "profile" or len(grid.ticks) > 2):
        return view.kind
    if not grid.numeric or (len(grid.ticks) < 2 and x.level != "setup"):
        return "bars"
    return "scatter" if x.level == "setup" else "line"


def _optional(values: Floats) -> list[float | None]:
    return [None if math.isnan(each) else each for each in values.tolist()]


def _series(
    view: View, grid: Grid, found: Figures, measure: Measure, floor: Floats, plain: Floats
) -> tuple[Series, ...]:
    width, estimates = grid.cells.width, found.estimates
    shown = np.flatnonzero(found.shown)
    if len(shown) > MOST_POINTS:
        raise HoldfastError(
            f"This chart has {len(shown):,} points, and the limit is {MOST_POINTS:,}. "
            "Filter the results, or choose a coarser axis."
        )
    labels = tuple(tick.label for tick in grid.ticks)
    at_x = [
        (Filter(view.x, labels[: at + 1] if measure.by_turn else (label,)),) if view.x else ()
        for at, label in enumerate(labels)
    ]
    columns = (estimates.mean, estimates.low, estimates.high, found.worst, found.best, floor, plain)
    points: dict[int, list[Point]] = {}
    breaks = None
    if measure.name == "kept" and not view.baseline:
        breaks = np.bincount(grid.cells.cell[grid.cells.rows.broken], minlength=grid.cells.size)
    for cell, n, groups, counts, mean, low, high, worst, best, least, counted in zip(
        shown.tolist(),
        np.rint(estimates.n[shown]).astype(int).tolist(),
        estimates.groups[shown].tolist(),
        found.statuses[shown].tolist(),
        *(_optional(column[shown]) for column in columns),
        strict=True,
    ):
        strand, at = divmod(cell, width)
        tick = grid.ticks[at]
        left_out = {STATUSES[s]: count for s, count in enumerate(counts) if count and s != SCORED}
        filters = grid.strands[strand].filters + at_x[at]
        points.setdefault(strand, []).append(
            Point(
                tick.x,
                tick.label,
                tick.position,
                mean,
                low,
                high,
                n,
                groups,
                left_out,
                worst,
                best,
                filters,
                _UNLIKE if breaks is not None and mean is None and counts[SCORED] else "",
                None if breaks is None or mean is None else int(breaks[cell]),
                None if mean is None else least,
                counted,
            )
        )
    return tuple(
        Series(grid.strands[strand].name, grid.strands[strand].colour, tuple(mine))
        for strand, mine in points.items()
    )
