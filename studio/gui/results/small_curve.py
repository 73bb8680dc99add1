"""A rule's small curve by turn, with a line for each setup under which it broke."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from studio.analysis import wording
from studio.analysis.summary import RuleCount
from studio.gui.theme import Type, colors, font, series_color
from studio.gui.widgets.text import tip

_LABELS = 15
_Align = Qt.AlignmentFlag


class SmallCurve(QWidget):
    """From 0 to 100% kept, so that one rule's can be set beside another's."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[RuleCount] = []
        self.setFixedSize(124, 50)

    def show_lines(self, counts: Sequence[RuleCount], *, named: bool) -> None:
        self.lines = [each for each in counts if each.curve]
        said = "\n".join(f"{each.setup}: " * named + _ends(each) for each in self.lines)
        self.setToolTip(tip(f"How often it is kept, turn by turn.\n{said}"))
        self.setAccessibleName("Kept, turn by turn")
        self.setAccessibleDescription(said)
        self.setVisible(bool(self.lines))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.lines:
            return
        first = min(each.curve[0][0] for each in self.lines)
        last = max(each.curve[-1][0] for each in self.lines)
        area = QRectF(self.rect()).adjusted(3, 3, -3, -_LABELS - 2)
        with QPainter(self) as painter:
            painter.setPen(QColor(colors().border))
            painter.drawLine(area.topLeft(), area.topRight())
            painter.drawLine(area.bottomLeft(), area.bottomRight())
            painter.setFont(font(Type.CAPTION))
            painter.setPen(QColor(colors().muted))
            under = QRectF(area.left(), self.height() - _LABELS, area.width(), _LABELS)
            painter.drawText(under, _Align.AlignLeft, f"turn {first}")
            painter.drawText(under, _Align.AlignRight, f"turn {last}")
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for each in self.lines:
                points = [
                    QPointF(
                        area.left() + area.width() * (turn - first) / (last - first),
                        area.bottom() - area.height() * kept,
                    )
                    for turn, kept in each.curve
                ]
                color, hollow = QColor(series_color(each.colour)), colors().hollow(each.colour)
                style = Qt.PenStyle.DashLine if hollow else Qt.PenStyle.SolidLine
                painter.setPen(QPen(color, 1.8, style))
                painter.drawPolyline(points)
                painter.setBrush(color)
                painter.drawEllipse(points[-1], 1.4, 1.4)


def _ends(count: RuleCount) -> str:
    ends = count.curve[0], count.curve[-1]
    return " and ".join(f"{wording.percent(kept)} at turn {turn}" for turn, kept in ends)
