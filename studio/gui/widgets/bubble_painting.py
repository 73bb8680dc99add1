"""Drawing one bubble of a transcript."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QPainter,
    QPalette,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)

from studio.gui.theme import Space, Type, colors, font
from studio.gui.widgets.bubble import Bubble
from studio.gui.widgets.direction import painted

CAPTION = 20
"""The height of the line above a bubble."""
PAD_X, PAD_Y = 12, 9


def origin(box: QRectF) -> QPointF:
    return box.topLeft() + QPointF(PAD_X, PAD_Y)


def paint_frame(
    painter: QPainter, bubble: Bubble, box: QRectF, room: int, *, current: bool
) -> None:
    theme = colors()
    fill = {"user": theme.accent_soft, "assistant": theme.surface}.get(bubble.role, theme.sunken)
    edge = theme.border if bubble.role == "assistant" else fill
    if bubble.tone != "neutral":
        edge = getattr(theme, bubble.tone)
    elif current:
        edge = theme.accent
    painter.setBrush(QColor(fill))
    painter.setPen(QColor(edge))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)

    painter.setFont(font(Type.CAPTION, bold=current))
    painter.setPen(QColor(theme.accent_text if current else theme.muted))
    side = Qt.AlignmentFlag.AlignRight if bubble.role == "user" else Qt.AlignmentFlag.AlignLeft
    line = QRectF(Space.XS, box.top() - CAPTION, room - 2 * Space.XS, CAPTION)
    heading = painter.fontMetrics().elidedText(
        bubble.heading, Qt.TextElideMode.ElideMiddle, room - 8
    )
    painter.drawText(line, side | Qt.AlignmentFlag.AlignVCenter, painted(heading))


def paint_text(
    painter: QPainter, document: QTextDocument, box: QRectF, chosen: QTextCursor | None, page: int
) -> None:
    corner = origin(box)
    paint = QAbstractTextDocumentLayout.PaintContext()
    paint.palette.setColor(QPalette.ColorRole.Text, QColor(colors().text))
    paint.clip = QRectF(0, -corner.y(), box.width(), page)
    if chosen is not None and chosen.hasSelection() and chosen.document() is document:
        style = QTextCharFormat()
        style.setBackground(QColor(colors().accent))
        style.setForeground(QColor(colors().on_accent))
        selection = QAbstractTextDocumentLayout.Selection()
        selection.cursor, selection.format = chosen, style
        paint.selections = [selection]
    painter.save()
    painter.translate(corner)
    document.documentLayout().draw(painter, paint)
    painter.restore()
