"""A conversation as chat bubbles. Only those in view are laid out, so length costs nothing."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QMenu, QWidget

from studio.core.conversation import Conversation
from studio.gui.theme import Space, appearance
from studio.gui.widgets.bubble import Bubble, bubbles_of, compose, folds_of
from studio.gui.widgets.bubble_painting import (
    CAPTION,
    PAD_X,
    PAD_Y,
    origin,
    paint_frame,
    paint_text,
)

_CHROME = CAPTION + 2 * PAD_Y + Space.S
_WIDEST = 720


@dataclass(slots=True)
class _Row:
    bubble: Bubble
    height: int
    """A guess until the document has been laid out."""
    document: QTextDocument | None = None
    fitted: int = 0
    """The width that the document was laid out for."""
    width: float = 0
    opened: set[int] = field(default_factory=set)


class TranscriptView(QAbstractScrollArea):
    turn_clicked = Signal(int)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Conversation")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Were the bar to come and go, so would the width that decides whether it is needed.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(24)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setMouseTracking(True)
        self._rows: list[_Row] = []
        self._tops = [0]
        self._raw = False
        self._turn = 0
        self._selection: tuple[_Row, QTextCursor] | None = None
        self._pinned: int | None = None
        self._fitting = False
        appearance().changed.connect(self._recompose)

    @property
    def bubbles(self) -> list[Bubble]:
        return [row.bubble for row in self._rows]

    def show_conversation(self, conversation: Conversation | None) -> None:
        self.set_bubbles(bubbles_of(conversation) if conversation else ())

    def set_bubbles(self, bubbles: Sequence[Bubble], *, keep_place: bool = False) -> None:
        """With `keep_place`, the same conversation has grown or changed, and stays where it is."""
        old = self._rows if keep_place else []
        self._rows = old[: len(bubbles)]
        for row, bubble in zip(self._rows, bubbles, strict=False):
            if row.bubble != bubble:
                row.bubble, row.document = bubble, None
        for bubble in bubbles[len(self._rows) :]:
            lines = 1 + min(len(bubble.text), 6000) // 70 + len(bubble.notes)
            self._rows.append(_Row(bubble, _CHROME + 17 * lines))
        if not keep_place or (self._pinned or 0) >= len(bubbles):
            self._selection, self._pinned = None, None
        if not keep_place:
            self.verticalScrollBar().setValue(0)
        self._measure()
        self._fit()

    def set_raw(self, raw: bool) -> None:
        self._raw = raw
        self._recompose()

    def set_current_turn(self, turn: int) -> None:
        self._turn = turn
        # The bubbles are painted, so this is all that a screen reader has to go on.
        said = (row.bubble for row in self._rows if row.bubble.turn == turn)
        self.setAccessibleDescription("\n".join(f"{each.heading}: {each.text}" for each in said))
        self.viewport().update()

    def scroll_to_turn(self, turn: int) -> None:
        """Bring the turn to the top, and hold it there through resizing until scrolled away."""
        at = (i for i, row in enumerate(self._rows) if row.bubble.turn >= turn)
        self._pinned = next(at, len(self._rows) - 1) if self._rows else None
        self._fit()
        # A long question must not push its answer out of sight.
        if self._pinned is not None and self._pinned + 1 < len(self._rows):
            question, answer = self._rows[self._pinned : self._pinned + 2]
            if answer.bubble.turn == turn and question.height > self.viewport().height() * 0.6:
                self._pinned += 1
                self._fit()

    def scroll_to_end(self) -> None:
        self._pinned = None
        for _ in range(2):
            self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())

    def in_view(self) -> list[tuple[Bubble, QTextDocument]]:
        return [(row.bubble, document) for row, document, _ in self._visible()]

    def copy(self) -> None:
        if self._selection and self._selection[1].hasSelection():
            QApplication.clipboard().setText(self._selection[1].selection().toPlainText())

    def _recompose(self) -> None:
        self._selection = None
        for row in self._rows:
            row.document = None
        self._fit()

    def _measure(self) -> None:
        self._tops = [0, *accumulate(row.height for row in self._rows)]
        bar, page = self.verticalScrollBar(), self.viewport().height()
        bar.setPageStep(page)
        bar.setEnabled(self._tops[-1] > page)
        bar.setRange(0, max(0, self._tops[-1] - page))

    def _first(self) -> int:
        return bisect_right(self._tops, self.verticalScrollBar().value()) - 1

    def _fit(self) -> None:
        """Lay out what is in view, without moving what the person was already looking at."""
        if self._fitting:
            return
        self._fitting = True
        bar, room = self.verticalScrollBar(), self.viewport().width()
        while True:
            if self._pinned is not None:
                bar.setValue(self._tops[self._pinned])
            end = bisect_right(self._tops, bar.value() + self.viewport().height())
            shown = range(self._first(), min(end, len(self._rows)))
            rows = self._rows
            stale = [i for i in shown if rows[i].document is None or rows[i].fitted != room]
            if not stale:
                break
            anchor = next((i for i in shown if rows[i].fitted), shown[0])
            offset = bar.value() - self._tops[anchor]
            for index in stale:
                self._lay_out(rows[index], room)
            self._measure()
            bar.setValue(self._tops[anchor] + offset)
        self._fitting = False
        self.viewport().update()

    def _lay_out(self, row: _Row, room: int) -> None:
        if row.document is None:
            row.document = compose(row.bubble, row.opened, raw=self._raw)
        system = row.bubble.role == "system"
        widest = max(40.0, (room - 2 if system else min(room * 0.88, _WIDEST)) - 2 * PAD_X)
        row.document.setTextWidth(widest)
        if not system:
            row.document.setTextWidth(min(widest, math.ceil(row.document.idealWidth()) + 1))
        row.width = row.document.textWidth() + 2 * PAD_X
        row.height, row.fitted = math.ceil(row.document.size().height()) + _CHROME, room

    def _visible(self) -> Iterator[tuple[_Row, QTextDocument, QRectF]]:
        for index in range(self._first(), len(self._rows)):
            row, top = self._rows[index], self._tops[index] - self.verticalScrollBar().value()
            if top > self.viewport().height() or row.document is None:
                return
            left = self.viewport().width() - row.width - 1 if row.bubble.role == "user" else 1
            height = row.height - CAPTION - Space.S
            yield row, row.document, QRectF(left, top + CAPTION, row.width, height)

    def _hit(self, point: QPointF) -> tuple[_Row, QTextDocument, QPointF] | None:
        for row, document, box in self._visible():
            if box.contains(point):
                return row, document, point - origin(box)
        return None

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if not self._fitting:
            self._pinned = None
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fitting = True
        self._measure()
        self._fitting = False
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, document, box in self._visible():
                current = bool(self._turn) and row.bubble.turn == self._turn
                paint_frame(painter, row.bubble, box, self.viewport().width(), current=current)
                chosen = (
                    self._selection[1] if self._selection and self._selection[0] is row else None
                )
                paint_text(painter, document, box, chosen, self.viewport().height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space opens every fold in view, or closes them again."""
        if event.key() != Qt.Key.Key_Space:
            super().keyPressEvent(event)
            return
        rows = [row for row, _, _ in self._visible()]
        closing = any(row.opened for row in rows)
        for row in self._rows if closing else rows:
            row.opened, row.document = set() if closing else folds_of(row.bubble), None
        self._fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
            return
        self._selection = None
        if hit := self._hit(event.position()):
            row, document, point = hit
            if fold := document.documentLayout().anchorAt(point):
                row.opened ^= {int(fold)}
                row.document = None
            else:
                cursor = QTextCursor(document)
                cursor.setPosition(_position(document, point))
                self._selection = (row, cursor)
                if row.bubble.turn:
                    self.turn_clicked.emit(row.bubble.turn)
        self._fit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shape = Qt.CursorShape.ArrowCursor
        if hit := self._hit(event.position()):
            on_fold = hit[1].documentLayout().anchorAt(hit[2])
            shape = Qt.CursorShape.PointingHandCursor if on_fold else Qt.CursorShape.IBeamCursor
        self.viewport().setCursor(shape)
        if self._selection and event.buttons() & Qt.MouseButton.LeftButton:
            for row, document, box in self._visible():
                if row is self._selection[0]:
                    position = _position(document, event.position() - origin(box))
                    self._selection[1].setPosition(position, QTextCursor.MoveMode.KeepAnchor)
            self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if hit := self._hit(QPointF(event.pos())):
            text = hit[0].bubble.text
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            if self._selection and self._selection[1].hasSelection():
                menu.addAction("Copy", self.copy)
            menu.addAction("Copy message", lambda: QApplication.clipboard().setText(text))
            menu.popup(event.globalPos())


def _position(document: QTextDocument, point: QPointF) -> int:
    return max(0, document.documentLayout().hitTest(point, Qt.HitTestAccuracy.FuzzyHit))
