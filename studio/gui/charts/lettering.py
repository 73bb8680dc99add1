"""All of a chart's own text, in one item that never takes it for HTML."""

import re
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from studio.gui.widgets.direction import painted
from studio.gui.widgets.text import elision

_CONTROLS = re.compile(r"[\x00-\x1f]")
"""An SVG file that holds one does not open."""
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:[{_IDEOGRAPHS}][\u3001\u3002\uff01-\uff1f]*|[^ {_IDEOGRAPHS}]+) ?")
"""With its space. Chinese and Japanese have none, and may break after any character."""

Align = Qt.AlignmentFlag
LEFT = Align.AlignLeft | Align.AlignVCenter
RIGHT = Align.AlignRight | Align.AlignVCenter
CENTRE = Align.AlignCenter
UNDER = Align.AlignHCenter | Align.AlignTop
FROM_TOP = Align.AlignLeft | Align.AlignTop


@dataclass(frozen=True, slots=True)
class Text:
    box: QRectF
    text: str
    color: QColor
    font: QFont
    align: Align
    upright: bool = False
    """Turned to read from the bottom up."""


def wrapped(text: str, metrics: QFontMetricsF, width: float, most: int) -> list[str]:
    """In at most so many lines, the last ending in "…" if the text does not fit."""
    words = _WORD.findall(" ".join(_CONTROLS.sub(" ", text[:2000]).split()))
    lines: list[str] = []
    while words and len(lines) < most - 1:
        line = words.pop(0)
        while words and metrics.horizontalAdvance(line + words[0].rstrip()) <= width:
            line += words.pop(0)
        lines.append(line.rstrip())
    if words:
        lines.append("".join(words))
    # The last of several lines must not seem to run on to the end of the text.
    modes = [elision(line) for line in lines[: max(len(lines) - 1, 1)]]
    return [
        metrics.elidedText(line, mode, width + 1)
        for line, mode in zip(lines, [*modes, Qt.TextElideMode.ElideRight], strict=False)
    ]


class Lettering(QGraphicsItem):
    def __init__(self, area: QRectF) -> None:
        super().__init__()
        self._area = area
        self.texts: list[Text] = []
        self.setZValue(100)

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        for each in self.texts:
            painter.setFont(each.font)
            painter.setPen(each.color)
            flags = int(each.align) | int(Qt.TextFlag.TextDontClip)
            text = painted(each.text)
            if each.upright:
                tall, wide = each.box.height(), each.box.width()
                painter.save()
                painter.translate(each.box.center())
                painter.rotate(-90)
                painter.drawText(QRectF(-tall / 2, -wide / 2, tall, wide), flags, text)
                painter.restore()
            else:
                painter.drawText(each.box, flags, text)
