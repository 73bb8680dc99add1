"""The capability profile: a spoke for each category, and a closed line for each series."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from studio.analysis.charts import framing
from studio.analysis.charts.chart import Chart
from studio.gui.charts import decorations
from studio.gui.charts.lettering import CENTRE, LEFT, RIGHT
from studio.gui.charts.sheet import LINE, Sheet


def draw(sheet: Sheet, chart: Chart) -> None:
    decorations.legend(sheet, chart)
    free, count, scale = sheet.free, len(chart.ticks), framing.value_scale(chart)
    radius = max(min(free.height() / 2 - LINE - 2, free.width() / 4), 10)
    middle = free.center()
    sheet.frame(
        QRectF(middle.x() - radius, middle.y() - radius, 2 * radius, 2 * radius), (-1, 1), (-1, 1)
    )
    angles = {tick.position: 2 * math.pi * at / count for at, tick in enumerate(chart.ticks)}

    def spot(position: float, value: float) -> tuple[float, float]:
        reach = (value - scale.low) / (scale.high - scale.low)
        return reach * math.sin(angles[position]), reach * math.cos(angles[position])

    spokes = list(angles)
    web = [(0.0, 0.0, *spot(position, scale.high)) for position in spokes]
    for value, _ in scale.marks[1:]:
        web += [
            (*spot(a, value), *spot(b, value))
            for a, b in zip(spokes, spokes[1:] + spokes[:1], strict=True)
        ]
    sheet.segments(web, sheet.pen(sheet.colors.border))
    for value, label in scale.marks[: 0 : -1 if radius > 140 else -2]:
        # On its own ring, and between two spokes, where no marker can cover it.
        at = (sheet.at(*spot(spokes[0], value)) + sheet.at(*spot(spokes[1], value))) / 2
        sheet.write(QRectF(at.x() - 25, at.y() - LINE / 2, 50, LINE), label, CENTRE)
    doubtful = {p.position for series in chart.series for p in series.points if p.best is not None}
    for tick in chart.ticks:
        text = "* " * (tick.position in doubtful) + tick.label
        _label(sheet, text, *spot(tick.position, scale.high), 2 if radius / count > 11 else 1)
    if any((floors := framing.floors(chart)).values()):
        ring = np.array([spot(at, floors.get(at, 0)) for at in [*spokes, spokes[0]]])
        sheet.plot(pg.PlotCurveItem(*ring.T, pen=decorations.floor_pen(sheet), antialias=True))
    for series in chart.series:
        known = {
            p.position: (p, spot(p.position, p.mean)) for p in series.points if p.mean is not None
        }
        if not known:
            continue
        ring = np.array(
            [known[at][1] if at in known else (np.nan, np.nan) for at in [*spokes, spokes[0]]]
        )
        curve = pg.PlotCurveItem(
            *ring.T, pen=sheet.pen(sheet.ink(series.colour), 2), connect="finite", antialias=True
        )
        sheet.plot(curve)
        xs, ys = zip(*(at for _, at in known.values()), strict=True)
        sheet.plot(sheet.markers(xs, ys, series.colour, 7.5))
        for point, (x, y) in known.values():
            sheet.dot(series, point, x, y)


def _label(sheet: Sheet, text: str, x: float, y: float, lines: int) -> None:
    at, free, ink = sheet.at(x, y), sheet.free, sheet.colors.text
    if abs(x) < 0.05:
        top = at.y() - LINE - 4 if y > 0 else at.y() + 4
        sheet.write(QRectF(at.x() - 170, top, 340, LINE), text, CENTRE, ink)
    elif x > 0:
        box = QRectF(at.x() + 10, at.y() - LINE - 6 * y, free.right() - at.x() - 10, 2 * LINE)
        sheet.write(box, text, LEFT, ink, lines=lines)
    else:
        box = QRectF(free.left(), at.y() - LINE - 6 * y, at.x() - 10 - free.left(), 2 * LINE)
        sheet.write(box, text, RIGHT, ink, lines=lines)
