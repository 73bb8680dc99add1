"""The drawn chart as a widget: hover, click and keyboard."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsView, QToolTip

from studio.analysis import wording
from studio.analysis.charts.chart import Chart
from studio.core.results.view import Filter
from studio.gui import theme
from studio.gui.charts import drawing
from studio.gui.charts.sheet import Sheet, Target
from studio.gui.widgets.text import tip

_REACH = 28
_STEPS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    picked = Signal(object, object)
    """The Series and the Point."""
    reached = Signal(QPoint)
    """Where the keyboard has moved to."""

    def __init__(self) -> None:
        # pyqtgraph's constructor already asks for a resize.
        self._chart: Chart | None = None
        super().__init__()
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setMouseTracking(True)
        self.sheet: Sheet | None = None
        # A new chart and the resizes that it causes are drawn once, in a turn of their own.
        self._due = QTimer(self, singleShot=True, interval=0)
        self._due.timeout.connect(self._draw)
        self._hovered: Target | None = None
        self._selected: tuple[Filter, ...] = ()
        theme.appearance().changed.connect(self._redraw)

    @property
    def targets(self) -> list[Target]:
        self._catch_up()
        return self.sheet.targets if self.sheet else []

    def show_chart(self, chart: Chart) -> None:
        self._chart = chart
        self.setMinimumHeight(max(drawing.least_height(chart), 140))
        self.setAccessibleName(f"Chart: {chart.title}")
        self._redraw()

    def select(self, filters: tuple[Filter, ...]) -> None:
        self._selected = filters
        self.viewport().update()

    def _redraw(self) -> None:
        if self._chart is not None:
            self._due.start()

    def _catch_up(self) -> None:
        if self._due.isActive():
            self._draw()

    def _draw(self) -> None:
        self._due.stop()
        if self._chart is None:
            return
        if self.sheet:
            self.sheet.erase()
        size = QSizeF(max(self.width(), 240), max(self.height(), 140))
        self.setBackground(theme.colors().surface)
        self.sheet = Sheet(self.sceneObj, size, theme.colors(), self.devicePixelRatio())
        self.sheet.free.adjust(0, 2, 0, 0)
        drawing.draw(self.sheet, self._chart)
        if was := self._hovered:
            same = (
                t
                for t in self.targets
                if (t.series.name, t.point.x) == (was.series.name, was.point.x)
            )
            self._hovered = next(same, None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._catch_up()
        super().paintEvent(event)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        chosen = [t for t in self.targets if self._selected and t.point.filters == self._selected]
        colors = theme.colors()
        for target, color in (
            (self._hovered, colors.faint),
            *((t, colors.text) for t in chosen[:1]),
        ):
            if target:
                painter.setPen(QPen(QColor(color), 1.5))
                corner = target.box.width() / 2 if target.round else 3
                painter.drawRoundedRect(target.box, corner, corner)

    def _target_at(self, event: QMouseEvent) -> Target | None:
        at = self.mapToScene(event.position().toPoint())

        def distance(target: Target) -> float:
            if target.round:
                return float((target.box.center() - at).manhattanLength())
            return 0 if target.box.contains(at) else _REACH

        nearest = min(reversed(self.targets), key=distance, default=None)
        return nearest if nearest and distance(nearest) < _REACH else None

    def _hover(self, target: Target | None) -> None:
        if target is self._hovered:
            return
        self._hovered = target
        self.viewport().update()
        if target is None or self._chart is None:
            self.viewport().unsetCursor()
            QToolTip.hideText()
            return
        text = wording.tooltip(self._chart, target.series, target.point)
        self.setAccessibleDescription(text)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        corner = self.viewport().mapToGlobal(self.mapFromScene(target.box.center()))
        QToolTip.showText(corner, tip(text), self, self.rect(), 60_000)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._target_at(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (target := self._target_at(event)):
            self.picked.emit(target.series, target.point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, now = Qt.Key(event.key()), self._hovered
        plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if key in _STEPS and plain and self.targets:
            self._hover(self._next(now, *_STEPS[key]) if now else self.targets[0])
            if self._hovered:
                self.reached.emit(self._hovered.box.center().toPoint())
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and now:
            self.picked.emit(now.series, now.point)
        else:
            event.ignore()

    def _next(self, now: Target, across: int, down: int) -> Target:
        """Left and right go along a series; up and down go between series."""
        if across:
            line = [t for t in self.targets if t.series is now.series]
        else:
            line = [t for t in self.targets if t.point.x == now.point.x]
        line = line if len(line) > 1 else self.targets
        return line[(line.index(now) + across + down) % len(line)]
