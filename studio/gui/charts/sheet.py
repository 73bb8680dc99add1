"""The surface that one chart is drawn on: its pyqtgraph items, its text and its targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
import shiboken6
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPen, QTransform
from PySide6.QtWidgets import (
    QGraphicsItem,
    QGraphicsLineItem,
    QGraphicsPathItem,
    QGraphicsScene,
)

from studio.analysis.charts.chart import Point, Series
from studio.gui.charts.lettering import LEFT, Align, Lettering, Text, wrapped
from studio.gui.theme import Colors, Type, font

LINE = 16
"""The height of a line of small text."""
SYMBOLS = ("o", "s", "t1", "d", "t", "p", "h", "star")
"""So that series are not told apart by colour alone."""
DASHES = (Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)


@dataclass(frozen=True, slots=True)
class Target:
    """Where a point can be hovered and clicked."""

    series: Series
    point: Point
    box: QRectF
    round: bool = False


def _marker(colour: int, size: float) -> tuple[str, float]:
    """Pointed shapes are drawn larger, so that all look about the same size."""
    symbol = SYMBOLS[colour % len(SYMBOLS)]
    return symbol, size * {"o": 1, "s": 0.9, "star": 1.5, "d": 1.3}.get(symbol, 1.2)


class _Markers(pg.ScatterPlotItem):  # type: ignore[misc]
    def viewRect(self) -> QRectF:
        # pyqtgraph drops markers outside its view, and an export's view has no true size.
        return QRectF(-1e18, -1e18, 2e18, 2e18)


class Sheet:
    def __init__(
        self, scene: QGraphicsScene, size: QSizeF, colors: Colors, zoom: float = 1.0
    ) -> None:
        """`zoom` is how much larger it will be rendered, which pyqtgraph's pens do not follow."""
        self.colors = colors
        self.size = size
        self.free = QRectF(QPointF(0, 0), size)
        """What is left once the title, legend and caption have their room."""
        self.targets: list[Target] = []
        self.font = font(Type.CAPTION)
        self.metrics = QFontMetricsF(self.font)
        self.lettering = Lettering(QRectF(self.free))
        self._scene, self._zoom = scene, zoom
        # The index keeps pointers to items whose size depends on the view, even once they are gone.
        scene.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self._items: list[QGraphicsItem] = []
        self.plotted: list[Any] = []
        self.put(self.lettering)

    def put(self, item: QGraphicsItem) -> None:
        """Add an item that is placed in pixels."""
        self._scene.addItem(item)
        self._items.append(item)

    def erase(self) -> None:
        for item in self._items:
            self._scene.removeItem(item)
            # Left to the garbage collector, it could be destroyed on another thread.
            shiboken6.delete(item)
        self._items.clear()
        self.plotted.clear()

    def frame(self, area: QRectF, x: tuple[float, float], y: tuple[float, float]) -> None:
        """Set where the data go. With `y` falling, it grows downwards."""
        self.area, self._x, self._y = area, x, y
        origin, unit = self.at(0, 0), self.at(1, 1) - self.at(0, 0)
        self._data = pg.ItemGroup()
        self._data.setTransform(QTransform(unit.x(), 0, 0, unit.y(), origin.x(), origin.y()))
        self.put(self._data)

    def plot(self, item: Any) -> None:
        """Add a pyqtgraph item that is placed in the data's units."""
        item.setParentItem(self._data)
        self.plotted.append(item)

    def at(self, x: float, y: float) -> QPointF:
        across = (x - self._x[0]) / (self._x[1] - self._x[0])
        up = (y - self._y[0]) / (self._y[1] - self._y[0])
        area = self.area
        return QPointF(area.left() + across * area.width(), area.bottom() - up * area.height())

    def segments(self, pairs: Sequence[tuple[float, float, float, float]], pen: QPen) -> None:
        """Straight lines, each from (x0, y0) to (x1, y1)."""
        if pairs:
            xs = [value for x0, _, x1, _ in pairs for value in (x0, x1)]
            ys = [value for _, y0, _, y1 in pairs for value in (y0, y1)]
            self.plot(pg.PlotCurveItem(xs, ys, connect="pairs", pen=pen, antialias=True))

    def markers(self, xs: Sequence[float], ys: Sequence[float], colour: int, size: float) -> Any:
        symbol, size = _marker(colour, size)
        brush, pen = self.fill(colour, self.pen(self.colors.surface, 0.8))
        return _Markers(
            list(xs),
            list(ys),
            symbol=symbol,
            size=size,
            brush=brush,
            pen=pen,
            antialias=True,
            useCache=False,
        )

    def key(self, x: float, y: float, colour: int, size: float, *, square: bool = False) -> None:
        """A sample of a series' marker, or of its bars, placed in pixels."""
        symbol, size = ("s", size) if square else _marker(colour, size)
        mark = QGraphicsPathItem(QTransform(size, 0, 0, size, x, y).map(Symbols[symbol]))
        brush, pen = self.fill(colour)
        mark.setBrush(brush)
        mark.setPen(pen)
        self.put(mark)

    def dash(self, x: float, y: float, length: float, style: int | None) -> None:
        """A sample of an overlay's line, or of a solid one, placed in pixels."""
        dash = Qt.PenStyle.SolidLine if style is None else DASHES[style % len(DASHES)]
        line = QGraphicsLineItem(x, y, x + length, y)
        line.setPen(self.pen(self.colors.muted, 1.5, dash))
        self.put(line)

    def dot(self, series: Series, point: Point, x: float, y: float) -> None:
        centre = self.at(x, y)
        self.targets.append(
            Target(series, point, QRectF(centre.x() - 7, centre.y() - 7, 14, 14), True)
        )

    def write(
        self,
        box: QRectF,
        text: str,
        align: Align = LEFT,
        color: str | QColor = "",
        *,
        lines: int = 1,
        upright: bool = False,
    ) -> None:
        room = box.height() if upright else box.width()
        text = "\n".join(wrapped(text, self.metrics, room, lines))
        ink = QColor(color or self.colors.muted)
        self.lettering.texts.append(Text(box, text, ink, self.font, align, upright))

    def width_of(self, text: str) -> float:
        return self.metrics.horizontalAdvance(" ".join(text[:300].split()))

    def ink(self, colour: int, alpha: float = 1.0) -> QColor:
        made = QColor(self.colors.of_series(colour))
        made.setAlphaF(alpha)
        return made

    def fill(self, colour: int, edge: QPen | None = None, alpha: float = 1) -> tuple[QColor, QPen]:
        """Of a marker or a bar."""
        if self.colors.hollow(colour):
            return QColor(self.colors.surface), self.pen(self.ink(colour), 1.4)
        return self.ink(colour, alpha), edge or QPen(Qt.PenStyle.NoPen)

    def pen(
        self, color: str | QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine
    ) -> QPen:
        made = QPen(QColor(color), width * self._zoom, style)
        made.setCosmetic(True)
        made.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        made.setCapStyle(Qt.PenCapStyle.FlatCap)
        return made
