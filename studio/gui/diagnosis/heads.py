"""A heat map of one share of attention, with a row for each layer and a column for each head."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from studio.core.results.table import Floats
from studio.gui.diagnosis.shading import shade
from studio.gui.theme import Type, appearance, colors, font
from studio.gui.widgets.text import tip

_LEFT, _TOP = 58, 18
_MOVES: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}


class HeadMap(QWidget):
    read = Signal(str)
    """The chosen cell in words. It starts on the strongest, and a click or an arrow moves it."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Layers and heads")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(260, 200)
        self.shares: Floats = np.zeros((1, 1))
        self._chosen = self._strongest = (0, 0)
        appearance().changed.connect(self.update)

    def show_shares(self, shares: Floats) -> None:
        self.shares = shares
        self._strongest = divmod(int(shares.argmax()), shares.shape[1])
        self._choose(*self._strongest)

    def paintEvent(self, event: QPaintEvent) -> None:
        (layers, heads), top = self.shares.shape, float(self.shares.max()) or 1.0
        with QPainter(self) as painter:
            for (layer, head), share in np.ndenumerate(self.shares):
                cell = self._cell(layer, head).adjusted(0, 0, -1, -1)
                painter.fillRect(cell, shade(share / top, colors().sunken))
            painter.setPen(QPen(QColor(colors().text), 3 if self.hasFocus() else 1))
            painter.drawRect(self._cell(*self._chosen).adjusted(0, 0, -1, -1))
            painter.setFont(font(Type.CAPTION))
            painter.setPen(QColor(colors().muted))
            middle = Qt.AlignmentFlag.AlignVCenter
            painter.drawText(
                QRectF(0, 0, _LEFT - 6, _TOP), middle | Qt.AlignmentFlag.AlignRight, "Head"
            )
            for layer in range(0, layers, 1 + layers // 8):
                y = self._cell(layer, 0).center().y()
                box = QRectF(0, y - 8, _LEFT - 6, 16)
                painter.drawText(box, middle | Qt.AlignmentFlag.AlignRight, f"Layer {layer + 1}")
            for head in range(0, heads, 1 + heads // 13):
                box = QRectF(self._cell(0, head).center().x() - 12, 0, 24, _TOP)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(head + 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if move := _MOVES.get(event.key()):
            self._choose(self._chosen[0] + move[0], self._chosen[1] + move[1])
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(*self._under(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self._under(event)
        text = tip(self._reading(*at)) if self._holds(*at) else ""
        QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def _choose(self, layer: int, head: int) -> None:
        if self._holds(layer, head):
            self._chosen = (layer, head)
            words = self._reading(layer, head) + ", the strongest" * (
                self._chosen == self._strongest
            )
            self.setAccessibleDescription(words)
            self.read.emit(words)
            self.update()

    def _under(self, event: QMouseEvent) -> tuple[int, int]:
        size, at = self._cell(0, 0).size(), event.position() - QPointF(_LEFT, _TOP)
        return int(at.y() // size.height()), int(at.x() // size.width())

    def _holds(self, layer: int, head: int) -> bool:
        return bool(0 <= layer < self.shares.shape[0] and 0 <= head < self.shares.shape[1])

    def _reading(self, layer: int, head: int) -> str:
        return f"Layer {layer + 1}, head {head + 1}: {self.shares[layer, head]:.1%}"

    def _cell(self, layer: int, head: int) -> QRectF:
        height = (self.height() - _TOP) / self.shares.shape[0]
        width = (self.width() - _LEFT) / self.shares.shape[1]
        return QRectF(_LEFT + head * width, _TOP + layer * height, width, height)
