"""Heat maps: a row for each series, shaded by its figure at each x."""

from collections.abc import Callable
from functools import cache

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QGraphicsRectItem

from studio.analysis import wording
from studio.analysis.charts import framing
from studio.analysis.charts.chart import Chart
from studio.core.colors import COLD, HOT
from studio.gui.charts import decorations
from studio.gui.charts.lettering import CENTRE, LEFT, RIGHT, UNDER
from studio.gui.charts.sheet import LINE, Sheet, Target
from studio.gui.theme import DARK, LIGHT

_SWATCHES = 24
_SHADES = 100
_NUMBER = 20
_MANY_ROWS = 6
"""Past this the map may scroll, so its columns are labelled at the top."""
Shade = Callable[[float], QColor]


def least_height(chart: Chart) -> int:
    return 90 + 20 * len(chart.series)


def draw(sheet: Sheet, chart: Chart) -> None:
    shade, low, high = _shading(sheet, chart)
    _key(sheet, chart, shade, low, high)
    free, rows, columns = sheet.free, len(chart.series), len(chart.ticks)
    left = min(max(sheet.width_of(s.name) for s in chart.series) + 16, free.width() * 0.34)
    room = (free.width() - left) / columns - 6
    names = [tick.label for tick in chart.ticks]
    words = (word for name in names for word in name.split())
    # Its columns are its rows again, so a number can stand for a name that would be cut to a stub.
    numbered = chart.kind == "correlation" and any(sheet.width_of(word) > room for word in words)
    if numbered:
        names, left = [str(at + 1) for at in range(columns)], left + _NUMBER
    lines = 1 if chart.numeric or all(sheet.width_of(name) <= room for name in names) else 2
    headings = LINE * lines + 4
    above, below = (headings, 0) if rows > _MANY_ROWS else (0, headings)
    area = free.adjusted(left, above, -4, -below - LINE)
    area.setHeight(min(area.height(), rows * 72))
    sheet.free.setBottom(area.bottom() + below + LINE)
    sheet.frame(area, (0, columns), (rows, 0))
    wide, tall = area.width() / columns, area.height() / rows
    index = {tick.position: at for at, tick in enumerate(chart.ticks)}
    xs, ys, brushes = [], [], []
    brush_at = cache(lambda step: QBrush(shade(low + (high - low) * step / _SHADES)))
    for row, series in enumerate(chart.series):
        box = QRectF(free.left(), area.top() + row * tall, left - 10, tall)
        if numbered:
            sheet.write(box, names[row], RIGHT)
            box = box.adjusted(0, 0, -_NUMBER, 0)
        sheet.write(box, series.name, RIGHT, sheet.colors.text, lines=2 if tall >= 2 * LINE else 1)
        for point in series.points:
            column = index[point.position]
            box = QRectF(area.left() + column * wide, area.top() + row * tall, wide, tall)
            sheet.targets.append(Target(series, point, box))
            if point.mean is not None:
                xs.append(column)
                ys.append(row)
                brushes.append(brush_at(round((point.mean - low) / (high - low) * _SHADES)))
            if wide >= 26:
                ink = sheet.colors.muted
                if point.mean is not None:
                    ink = (LIGHT if _is_pale(brushes[-1].color()) else DARK).text
                text = wording.figure(
                    point.mean, chart.unit, bare=wide < 44 or chart.unit == "points"
                )
                sheet.write(box, text + "*" * (None not in (point.mean, point.best)), CENTRE, ink)
    if xs:
        gap_x, gap_y = (2 / wide if wide > 8 else 0), 2 / tall
        sheet.plot(
            pg.BarGraphItem(
                x0=[x + gap_x / 2 for x in xs],
                y0=[y + gap_y / 2 for y in ys],
                width=1 - gap_x,
                height=1 - gap_y,
                brushes=brushes,
                pen=pg.mkPen(None),
            )
        )
    labels = [(area.left() + (at + 0.5) * wide, name) for at, name in enumerate(names)]
    y = area.top() - above if above else area.bottom() + 4
    if chart.numeric or room < 16:
        decorations.label_row(sheet, decorations.spaced(sheet, labels), y, sheet.colors.text)
    else:
        for pixel, label in labels:
            box = QRectF(pixel - room / 2, y, room, LINE * lines)
            sheet.write(box, label, UNDER, sheet.colors.text, lines=lines)
    decorations.x_title(sheet, chart.x_title)


def _is_pale(color: QColor) -> bool:
    return 0.299 * color.redF() + 0.587 * color.greenF() + 0.114 * color.blueF() > 0.56


def _shading(sheet: Sheet, chart: Chart) -> tuple[Shade, float, float]:
    """Trouble is what stands out: a kept rule is as quiet as the page."""
    quiet = QColor(sheet.colors.sunken)

    def towards(color: str, amount: float) -> QColor:
        ends = zip(quiet.getRgb()[:3], QColor(color).getRgb()[:3], strict=True)  # type: ignore[index]
        return QColor(*(round(a + (b - a) * min(amount, 1)) for a, b in ends))

    means = [p.mean for series in chart.series for p in series.points if p.mean is not None]
    if chart.shades_shortfall:
        return (lambda value: towards(HOT, max(1 - value, 0) ** 0.8)), 0, 1
    largest = max(map(abs, means), default=1)
    top = 1 if chart.unit == "correlation" else framing.scale(0, largest).high
    signed = chart.unit == "correlation" or bool(chart.view.baseline) or min(means, default=0) < 0
    return (lambda v: towards(COLD if v > 0 else HOT, abs(v) / top)), -top * signed, top


def _key(sheet: Sheet, chart: Chart, shade: Shade, low: float, high: float) -> None:
    x, y = sheet.free.left() + 4, sheet.free.top()
    for text, swatches in (
        (f"{chart.y_title}:", 0),
        (wording.figure(low, chart.unit), _SWATCHES),
        (wording.figure(high, chart.unit), 0),
    ):
        width = sheet.width_of(text) + 2
        sheet.write(QRectF(x, y, width, LINE), text, LEFT)
        x += width + 6
        for step in range(swatches):
            swatch = QGraphicsRectItem(x + step * 4, y + 4, 4.5, 8)
            swatch.setBrush(shade(low + (high - low) * step / (swatches - 1)))
            swatch.setPen(Qt.PenStyle.NoPen)
            sheet.put(swatch)
        x += swatches * 4 + 6 * bool(swatches)
    sheet.free.setTop(y + LINE + 8)
