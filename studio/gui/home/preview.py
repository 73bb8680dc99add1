"""A small picture of a curve. It is drawn by hand, as loading pyqtgraph would stall the launch."""

from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from studio.analysis.charts.chart import Chart, Point
from studio.analysis.charts.offers import of_dataset
from studio.core.errors import HoldfastError
from studio.core.results.view import CURVE
from studio.core.run import Run
from studio.core.run_views import about_of
from studio.gui.theme import Space, Type, colors, font, series_color
from studio.gui.widgets.direction import painted

if TYPE_CHECKING:
    from studio.workspace import Workspace

_LINE = 18
_LEFT = 42
_ACROSS = 3
"""Names in a line of the legend, and the most bands that can be told apart."""
_MOST_TICKS = 12
_MOST_BARS = 6
_Align = Qt.AlignmentFlag


def glance(workspace: "Workspace", run: Run) -> Chart:
    """The first of the dataset's own charts that fits so small a picture, or else the usual one."""
    for view in sorted(of_dataset(about_of([run]).views), key=lambda each: not each.headline)[:2]:
        with suppress(HoldfastError):
            chart = workspace.results.chart(run.name, view)
            fits = chart.kind == "line" or (chart.kind == "bars" and len(chart.ticks) <= _MOST_BARS)
            if view.headline or (fits and chart.unit == "share" and not chart.empty):
                return chart
    return workspace.results.chart(run.name, CURVE)


class CurvePreview(QWidget):
    """Of a share: lines with their interval bands, or bars with whiskers."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.setMinimumSize(260, 190)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.setAccessibleName(chart.title)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        chart = self.chart
        if chart is None or chart.empty:
            return
        top = -(-len(chart.series) // _ACROSS) * _LINE + Space.M
        area = QRectF(self.rect()).adjusted(_LEFT, top, -Space.M, -2 * _LINE - Space.XS)
        bars = not chart.numeric
        first, last = chart.ticks[0].position - bars / 2, chart.ticks[-1].position + bars / 2
        slot = area.width() / min(len(chart.ticks), _MOST_TICKS)

        def at(position: float, share: float | None) -> QPointF:
            along = (position - first) / (last - first) if last > first else 0.5
            height = (share or 0) * area.height()
            return QPointF(area.left() + along * area.width(), area.bottom() - height)

        with QPainter(self) as painter:
            painter.setFont(font(Type.CAPTION))
            for share in (0, 0.5, 1):
                y = at(first, share).y()
                painter.setPen(QColor(colors().border))
                painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
                _write(painter, QPointF(18, y), f"{share:.0%}")
            for tick in chart.ticks[:: -(-len(chart.ticks) // _MOST_TICKS)]:
                label = f"{chart.x_title}: {tick.label}" if bars and slot > 160 else tick.label
                _write(painter, at(tick.position, 0) + QPointF(0, 13), label, slot - 2)
            _write(painter, QPointF(area.center().x(), self.height() - 8), chart.title)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            thick = min(0.76 * slot / len(chart.series), 36)
            for number, series in enumerate(chart.series):
                if bars:
                    shift = QPointF((number - (len(chart.series) - 1) / 2) * thick, 0)
                    for p in (p for p in series.points if p.mean is not None):
                        ends = (at(p.position, v) + shift for v in (0, p.mean, p.low, p.high))
                        _bar(painter, series.colour, thick, *ends)
                    continue
                for known, stretch in groupby(series.points, lambda p: p.mean is not None):
                    points: list[Point] = list(stretch) if known else []
                    band = [at(p.position, p.low) for p in points if p.low is not None]
                    band += [at(p.position, p.high) for p in points[::-1] if p.high is not None]
                    band = band if len(chart.series) <= _ACROSS else []
                    _draw(painter, series.colour, [at(p.position, p.mean) for p in points], band)
            self._legend(painter, chart)

    def _legend(self, painter: QPainter, chart: Chart) -> None:
        room = (self.width() - _LEFT) // min(len(chart.series), _ACROSS)
        for number, series in enumerate(chart.series):
            left, top = _LEFT + number % _ACROSS * room, number // _ACROSS * _LINE
            dot = QPointF(left + 3, top + _LINE / 2)
            _draw(painter, series.colour, [dot], [], 3)
            metrics = painter.fontMetrics()
            name = painted(metrics.elidedText(series.name, Qt.TextElideMode.ElideMiddle, room - 20))
            painter.setPen(QColor(colors().muted))
            painter.drawText(QRectF(left + 12, top, room, _LINE), _Align.AlignVCenter, name)


def _write(painter: QPainter, centre: QPointF, text: str, room: float = 400) -> None:
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(room))
    painter.setPen(QColor(colors().muted))
    painter.drawText(
        QRectF(centre.x() - 200, centre.y() - 9, 400, 18), _Align.AlignCenter, painted(text)
    )


def _fill(painter: QPainter, colour: int) -> None:
    painter.setPen(QPen(QColor(series_color(colour)), 1.4))
    painter.setBrush(QColor(colors().surface if colors().hollow(colour) else series_color(colour)))


def _bar(painter: QPainter, colour: int, thick: float, *ends: QPointF) -> None:
    foot, top, low, high = ends
    height = max(foot.y() - top.y(), 2)
    box = QRectF(foot.x() - thick * 0.44, foot.y() - height, thick * 0.88, height)
    _fill(painter, colour)
    painter.drawRect(box.adjusted(0.7, 0.7, -0.7, -0.7))
    painter.setPen(QColor(colors().text))
    painter.drawLine(low, high)


def _draw(
    painter: QPainter, colour: int, line: list[QPointF], band: list[QPointF], radius: float = 2.4
) -> None:
    color = QColor(series_color(colour))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color.red(), color.green(), color.blue(), 36))
    painter.drawPolygon(band)
    painter.setPen(
        QPen(color, 2, Qt.PenStyle.DashLine if colors().hollow(colour) else Qt.PenStyle.SolidLine)
    )
    painter.drawPolyline(line)
    _fill(painter, colour)
    for point in line if len(line) <= 2 * _MOST_TICKS else ():
        painter.drawEllipse(point, radius, radius)
