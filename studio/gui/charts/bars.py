"""Bars with whiskers: standing, or lying down where their labels are long."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, qGray

from studio.analysis import wording
from studio.analysis.charts import framing
from studio.analysis.charts.chart import Chart, Point, Series
from studio.gui.charts import decorations
from studio.gui.charts.lettering import LEFT, RIGHT, UNDER
from studio.gui.charts.sheet import LINE, Sheet, Target

_FIGURE = 48
_THICKEST = {True: 22, False: 64}


@dataclass(frozen=True, slots=True)
class _Bar:
    series: Series
    point: Point
    middle: float
    thickness: float


def _abreast(chart: Chart) -> int:
    """One where no two series share a tick, as when setups are drawn by setup."""
    return len(chart.series) if chart.overlapping else 1


def _lying(chart: Chart) -> bool:
    longest = max(len(tick.label) for tick in chart.ticks)
    if chart.numeric or (longest * len(chart.ticks) <= 90 and longest <= 14):
        return False
    return _abreast(chart) <= 2 or len(chart.ticks) > 8


def least_height(chart: Chart) -> int:
    return 80 + len(chart.ticks) * (max(20, 16 * _abreast(chart)) + 2) if _lying(chart) else 0


def draw(sheet: Sheet, chart: Chart) -> None:
    if [series.name for series in chart.series] != [tick.label for tick in chart.ticks]:
        decorations.legend(sheet, chart)
    else:
        sheet.free.adjust(0, 8, 0, 0)
    lying = _lying(chart)
    (_lying_frame if lying else _standing_frame)(sheet, chart)
    slot = (sheet.area.height() if lying else sheet.area.width()) / len(chart.ticks)
    abreast = _abreast(chart)
    thickness = min(0.76 / abreast, _THICKEST[lying] / slot)
    spell = _spelling(sheet, chart, math.inf if lying else thickness * slot)
    index = {tick.position: at for at, tick in enumerate(chart.ticks)}
    for at, series in enumerate(chart.series):
        shift = (at - (abreast - 1) / 2) * thickness if abreast > 1 else 0
        bars = [_Bar(series, p, index[p.position] + shift, thickness) for p in series.points]
        # A sliver and a whisker in each empty bin of a histogram would pass for data.
        binned = chart.view.x == "score"
        _bars(sheet, [bar for bar in bars if bar.point.mean or not binned], lying)
        for bar in bars:
            figure = spell(bar.point.mean) if bar.point.mean or not binned else ""
            _label(sheet, chart, figure, bar, lying, thickness * slot)
    reach = min(thickness * abreast / 2 + 8 / slot, 0.48)
    marks = [
        (index[at] - reach, index[at] + reach, floor)
        for at, floor in framing.floors(chart).items()
        if floor
    ]
    ends = [(floor, a, floor, b) if lying else (a, floor, b, floor) for a, b, floor in marks]
    sheet.segments(ends, sheet.pen(sheet.colors.surface, 3.5))
    sheet.segments(ends, decorations.floor_pen(sheet))


def _standing_frame(sheet: Sheet, chart: Chart) -> None:
    scale, count = framing.value_scale(chart), len(chart.ticks)
    room = (sheet.free.width() - decorations.GUTTER) / count - 8
    lines = 1 if all(sheet.width_of(tick.label) <= room for tick in chart.ticks) else 2
    below = LINE * lines + decorations.room_below(sheet, chart)
    x = (-0.5, count - 0.5)
    sheet.frame(decorations.plot_area(sheet, chart, 6, below), x, (scale.low, scale.high))
    decorations.value_axis(sheet, chart, scale, x)
    pixels = {tick.position: sheet.at(at, 0).x() for at, tick in enumerate(chart.ticks)}
    top = sheet.area.bottom() + 6
    if chart.numeric:
        labels = decorations.spaced(sheet, [(pixels[t.position], t.label) for t in chart.ticks])
        decorations.label_row(sheet, labels, top, sheet.colors.text)
    else:
        for tick in chart.ticks:
            box = QRectF(pixels[tick.position] - room / 2, top, room, LINE * lines)
            sheet.write(box, tick.label, UNDER, sheet.colors.text, lines=lines)
    decorations.write_below(sheet, chart, pixels, top + LINE * lines)


def _lying_frame(sheet: Sheet, chart: Chart) -> None:
    scale, count, free = framing.value_scale(chart), len(chart.ticks), sheet.free
    points = [point for series in chart.series for point in series.points]
    left = min(max(sheet.width_of(tick.label) for tick in chart.ticks) + 16, free.width() * 0.38)
    right = (
        _FIGURE + 14 + max(sheet.width_of(_beside(p, framing.counted_noun(chart))) for p in points)
    )
    area = free.adjusted(left, 0, -right, -2 * LINE - 6)
    y = (count - 0.5, -0.5)
    sheet.frame(area, (scale.low, scale.high), y)
    sheet.segments([(v, y[0], v, y[1]) for v, _ in scale.marks], sheet.pen(sheet.colors.border))
    sheet.segments([(0, y[0], 0, y[1])], sheet.pen(sheet.colors.faint))
    marks = [(sheet.at(value, 0).x(), label) for value, label in scale.marks]
    decorations.label_row(sheet, decorations.spaced(sheet, marks), area.bottom() + 4)
    decorations.x_title(sheet, framing.value_title(chart))
    slot = area.height() / count
    for at, tick in enumerate(chart.ticks):
        box = QRectF(free.left(), sheet.at(0, at).y() - slot / 2, left - 12, slot)
        sheet.write(box, tick.label, RIGHT, sheet.colors.text, lines=2 if slot >= 2 * LINE else 1)


def _bars(sheet: Sheet, bars: list[_Bar], lying: bool) -> None:
    drawn = [bar for bar in bars if bar.point.mean is not None]
    if not drawn:
        return
    across = {"y" if lying else "x": [bar.middle for bar in drawn]}
    across["height" if lying else "width"] = [bar.thickness * 0.88 for bar in drawn]
    means = [bar.point.mean or 0 for bar in drawn]
    along = {"x0" if lying else "y0": [min(mean, 0) for mean in means]}
    # A bar of nothing keeps a sliver, so that its colour still says whose it is.
    unit = sheet.at(1, 1) - sheet.at(0, 0)
    sliver = 1.5 / abs(unit.x() if lying else unit.y())
    along["width" if lying else "height"] = [max(abs(mean), sliver) for mean in means]
    ink, edge = sheet.fill(drawn[0].series.colour, alpha=0.88)
    sheet.plot(pg.BarGraphItem(**across, **along, brush=ink, pen=edge))
    for ends, style in (
        ([(b.middle, b.point.worst, b.point.best) for b in drawn], Qt.PenStyle.DotLine),
        ([(b.middle, b.point.low, b.point.high) for b in drawn], Qt.PenStyle.SolidLine),
    ):
        nudge = drawn[0].thickness * 0.25 if style is Qt.PenStyle.DotLine else 0
        known = [(at + nudge, a, b) for at, a, b in ends if a is not None and b is not None]
        pairs = [(a, at, b, at) if lying else (at, a, at, b) for at, a, b in known]
        if style is Qt.PenStyle.SolidLine and _as_light(ink, QColor(sheet.colors.text)):
            sheet.segments(pairs, sheet.pen(sheet.colors.surface, 2.6))
        sheet.segments(pairs, sheet.pen(sheet.colors.text, 1, style))


def _as_light(bar: QColor, whisker: QColor) -> bool:
    """Such a whisker would be lost in its bar without an outline."""
    return abs(qGray(bar.rgb()) - qGray(whisker.rgb())) < 45


def _spelling(sheet: Sheet, chart: Chart, room: float) -> Callable[[float | None], str]:
    """Alike for every bar: else the widest figure, which is 100%, would be the one left off."""
    means = [point.mean for series in chart.series for point in series.points]
    for bare in (chart.unit == "points", True):
        spell = partial(wording.figure, unit=chart.unit, bare=bare)
        if all(sheet.width_of(spell(mean)) + 2 <= room for mean in means):
            return spell
    # A bar with no figure must not pass for a bar of nothing.
    return lambda mean: "–" if mean is None else ""


def _beside(point: Point, noun: str) -> str:
    if point.mean is None:
        return wording.left_out(point.left_out).split(", ")[-1].partition(" ")[2] or f"no {noun}s"
    return point.remark or wording.many(point.groups, noun)


def _label(sheet: Sheet, chart: Chart, figure: str, bar: _Bar, lying: bool, pixels: float) -> None:
    area, point = sheet.area, bar.point
    if lying:
        y = sheet.at(0, bar.middle).y() - pixels / 2
        box = QRectF(area.left(), y, area.width(), pixels)
        if pixels >= 9:
            beside = QRectF(area.right() + 2, y, _FIGURE, pixels)
            sheet.write(beside, figure, RIGHT, sheet.colors.text)
            words = _beside(point, framing.counted_noun(chart))
            sheet.write(QRectF(beside.right() + 8, y, 160, pixels), words, LEFT)
    else:
        x = sheet.at(bar.middle, 0).x()
        box = QRectF(x - pixels / 2, area.top(), pixels, area.height())
        if figure:
            tops = () if point.mean is None else (point.high, point.best, point.mean)
            top = max((0, *filter(None, tops)))
            y = sheet.at(0, top).y() - LINE
            sheet.write(QRectF(x - 40, y, 80, LINE), figure, UNDER, sheet.colors.text)
    sheet.targets.append(Target(bar.series, point, box))
