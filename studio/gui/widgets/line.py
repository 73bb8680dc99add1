"""Painting a person's own text on one line of a list."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter

from studio.gui.widgets.direction import in_order


def draw_line(painter: QPainter, box: QRect, text: str) -> None:
    """Cut to fit, and isolated so that Arabic runs from the right."""
    words = " ".join(text[:400].split())
    line = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, f"\u2068{in_order(line)}\u2069")
