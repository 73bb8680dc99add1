"""Painting a person's own text on a line or two of a list."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from studio.gui.widgets.direction import painted


def two_lines(metrics: QFontMetrics, text: str, width: int) -> list[str]:
    """The words that fit on a first line, and then any others."""
    words = " ".join(text[:400].split())
    fitting = metrics.elidedText(words, Qt.TextElideMode.ElideRight, width)
    if fitting == words:
        return [words]
    at = space if (space := words.rfind(" ", 0, len(fitting))) > 0 else len(fitting) - 1
    return [words[:at], words[at:].lstrip()]


def draw_line(painter: QPainter, box: QRect, text: str) -> None:
    """Cut to fit."""
    words = " ".join(text[:400].split())
    line = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, painted(line))
