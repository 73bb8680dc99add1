"""Lines with interval bands, and scatter plots with whiskers."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsPathItem

from studio.analysis.charts import framing
from studio.analysis.charts.chart import Chart, Point, Series
from studio.gui.charts import decorations
from studio.gui.charts.sheet import DASHES, LINE, Sheet

Place = Callable[[float], float]
_ROOM_FOR_MARKERS = 11
_MARKER_STEP = 7


def draw(sheet: Sheet, chart: Chart) -> None:
    decorations.legend(sheet, chart)
    place: Place = math.log10 if chart.log_x else float
    first, last = place(chart.ticks[0].position), place(chart.ticks[-1].position)
    if chart.kind == "scatter" and chart.view.x in ("cost", "latency"):
        # From zero, so that a tenth more does not look like ten times as much.
        first = 0
    pad = (last - first) * (0.035 if chart.numeric and chart.kind == "line" else 0.08) or 1
    overhang = sheet.width_of(chart.ticks[-1].label) / 2 / max(sheet.free.width() - 160, 100)
    pad = max(pad, (last - first) * overhang)
    x, scale = (first - pad, last + pad), framing.value_scale(chart)
    below = LINE + decorations.room_below(sheet, chart)
    sheet.frame(decorations.plot_area(sheet, chart, 0, below), x, (scale.low, scale.high))
    decorations.value_axis(sheet, chart, scale, x)
    _x_axis(sheet, chart, place)
    if chart.kind == "line":
        for series in chart.series:
            _bands(sheet, chart, series, place)
    for series, aside in zip(chart.series, _dodges(sheet, chart, pad), strict=True):
        _series(sheet, chart, series, partial(_moved, place, aside))
    if any((floors := framing.floors(chart)).values()):
        at, least = [place(each) for each in floors], [*floors.values()]
        level = ([*x], least * 2) if len(at) == 1 else (at, least)
        floor = _curve(chart, level[0], [*level[1]])
        sheet.plot(pg.PlotCurveItem(*floor, pen=decorations.floor_pen(sheet), antialias=True))
    kinds = framing.drawn_curves(chart)
    # Many fits must not bury the lines that were measured.
    alpha, width = (1.0, 1.5) if len(chart.curves) <= len(DASHES) else (0.75, 1.1)
    for curve in chart.curves:
        ys = np.array(curve.ys, dtype=float)
        ys[(ys < scale.low - 1e-9) | (ys > scale.high + 1e-9)] = np.nan
        if np.isfinite(ys).sum() > 1:
            pen = sheet.pen(
                sheet.ink(curve.colour, alpha), width, DASHES[kinds.index(curve.name) % 3]
            )
            xs = np.array([place(each) for each in curve.xs])
            sheet.plot(pg.PlotCurveItem(xs, ys, pen=pen, connect="finite", antialias=True))
    # Last, so that no line runs over them.
    crowded = framing.side_by_side(chart) if chart.kind == "line" else {}
    for series, aside in zip(chart.series, _dodges(sheet, chart, pad), strict=True):
        _markers(sheet, chart, series, partial(_moved, place, aside), crowded)


def _moved(place: Place, aside: float, position: float) -> float:
    return place(position) + aside


def _dodges(sheet: Sheet, chart: Chart, pad: float) -> list[float]:
    """How far each series steps aside, so that whiskers at one x do not hide each other."""
    count = len(chart.series)
    if chart.kind != "scatter" or not chart.overlapping:
        return [0] * count
    pixels = min(12, sheet.area.width() / len(chart.ticks) / count / 2)
    step = min(pixels / (sheet.at(1, 0).x() - sheet.at(0, 0).x()), 2 * pad / count)
    return [(at - (count - 1) / 2) * step for at in range(count)]


def _x_axis(sheet: Sheet, chart: Chart, place: Place) -> None:
    pixels = {tick.position: sheet.at(place(tick.position), 0).x() for tick in chart.ticks}
    room = sheet.area.width() / len(chart.ticks)
    labels = [(pixels[tick.position], tick.label) for tick in chart.ticks]
    if len(chart.ticks) > 24 and all(isinstance(tick.x, int) for tick in chart.ticks):
        step = framing.round_step(max(48 / room, 1))
        rounded = [
            each for each, t in zip(labels, chart.ticks, strict=True) if t.position % step == 0
        ]
        labels = rounded if len(rounded) > 2 else labels
    labels = decorations.spaced(sheet, labels)
    decorations.label_row(sheet, labels, sheet.area.bottom() + 6, sheet.colors.text)
    shown = {pixel for pixel, _ in labels}
    under = {position: pixel for position, pixel in pixels.items() if pixel in shown}
    decorations.write_below(sheet, chart, under, sheet.area.bottom() + 6 + LINE)


def _stretches(series: Series) -> list[list[Point]]:
    """A line breaks where a rule applied but nothing was scored; it is not drawn across."""
    applied = [p for p in series.points if p.mean is not None or _hides_verdicts(p)]
    return [list(run) for known, run in groupby(applied, lambda p: p.mean is not None) if known]


def _hides_verdicts(point: Point) -> bool:
    return any(status != "not_applicable" for status in point.left_out)


def _curve(chart: Chart, xs: list[float], ys: list[float | None]) -> tuple[np.ndarray, np.ndarray]:
    x, y = np.array(xs, dtype=float), np.array(ys, dtype=float)
    return (np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]) if chart.steps else (x, y)


def _bands(sheet: Sheet, chart: Chart, series: Series, place: Place) -> None:
    alpha = framing.band_opacity(chart)
    for points in _stretches(series):
        if len(points) > 1:
            xs = [place(point.position) for point in points]
            low = np.column_stack(_curve(chart, xs, [point.low for point in points]))
            high = np.column_stack(_curve(chart, xs, [point.high for point in points]))
            band = QGraphicsPathItem(pg.arrayToQPath(*np.concatenate([low, high[::-1]]).T))
            band.setBrush(sheet.ink(series.colour, alpha))
            band.setPen(Qt.PenStyle.NoPen)
            sheet.plot(band)


def _series(sheet: Sheet, chart: Chart, series: Series, place: Place) -> None:
    ink = sheet.ink(series.colour)
    for points in _stretches(series):
        if chart.kind == "line" and len(points) > 1:
            curve = _curve(chart, [place(p.position) for p in points], [p.mean for p in points])
            sheet.plot(pg.PlotCurveItem(*curve, pen=sheet.pen(ink, 2), antialias=True))
    known = [(p, place(p.position)) for p in series.points if p.mean is not None]
    spans = [(place(p.position), p.low, p.high) for p in _unbanded(chart, series)]
    sheet.segments(
        [(x, a, x, b) for x, a, b in spans if a is not None and b is not None], sheet.pen(ink, 1.5)
    )
    cases = [
        (x, p.worst, x, p.best) for p, x in known if p.worst is not None and p.best is not None
    ]
    sheet.segments(cases, sheet.pen(ink, 1.2, Qt.PenStyle.DotLine))


def _unbanded(chart: Chart, series: Series) -> list[Point]:
    alone: list[Point] = []
    for points in _stretches(series):
        # The last step has no width for a band.
        alone += points[-1:] * chart.steps if chart.kind == "line" and len(points) > 1 else points
    return alone


def _markers(
    sheet: Sheet,
    chart: Chart,
    series: Series,
    place: Place,
    crowded: Mapping[tuple[str, float], float],
) -> None:
    room = sheet.area.width() / len(chart.ticks)
    step = min(_MARKER_STEP, room / 4) / (sheet.at(1, 0).x() - sheet.at(0, 0).x())
    known = [
        (p, place(p.position) + step * crowded.get((series.name, p.position), 0), p.mean)
        for p in series.points
        if p.mean is not None
    ]
    alone = _unbanded(chart, series)
    every = 1 if room >= _ROOM_FOR_MARKERS or chart.kind != "line" else len(known) // 12 + 1
    marked = [each for at, each in enumerate(known) if at % every == 0 or each[0] in alone]
    size = 7.5 if chart.kind == "line" else 11
    if marked:
        _, xs, ys = zip(*marked, strict=True)
        sheet.plot(sheet.markers(xs, ys, series.colour, size))
    for point, x, y in known:
        sheet.dot(series, point, x, y)
