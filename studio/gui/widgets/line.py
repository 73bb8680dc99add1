"""Painting a person's own text on one line of a list."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter

from studio.gui.widgets.direction import painted


def draw_line(painter: QPainter, box: QRect, text: str) -> None:
    """Cut to fit."""
    words = " ".join(text[:400].split())
    line = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, painted(line))
