"""The prompt, with each passage marked by the rules that it gave or as left out."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from studio.gui.theme import Type, appearance, colors, font
from studio.gui.widgets.controls import TextBox
from studio.gui.widgets.text import tip
from studio.prompts.citations import Mark

_GAP = "\N{NO-BREAK SPACE}"


class MarkedPrompt(TextBox):
    chosen = Signal(Mark)
    """A passage was clicked, or Enter was pressed in it."""
    stepped = Signal(bool)
    """Undo (True) or redo was asked for, which here can only mean the rules."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Your prompt, with its rules marked")
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.viewport().setMouseTracking(True)
        self.marks: tuple[Mark, ...] = ()
        self.spans: list[tuple[int, int]] = []
        """Where each mark stands in the document, with its badge."""
        self._prompt, self._badges = "", [""]
        self._selected: Collection[str] = ()
        appearance().changed.connect(self._write)

    def show_marks(self, prompt: str, marks: Sequence[Mark], numbers: Mapping[str, int]) -> None:
        """`numbers` are the rules' places in the list, by id."""
        badges = [", ".join(str(numbers[key]) for key in mark.rules) for mark in marks]
        self.marks = tuple(marks)
        if (prompt, badges) != (self._prompt, self._badges):
            self._prompt, self._badges = prompt, badges
            self._write()

    def point_to(self, ids: Collection[str], *, scroll: bool) -> None:
        self._selected = ids
        style = QTextCharFormat()
        style.setBackground(QColor(colors().accent))
        style.setForeground(QColor(colors().on_accent))
        found = []
        for mark, (start, end) in zip(self.marks, self.spans, strict=True):
            if any(key in ids for key in mark.rules):
                cursor = QTextCursor(self.document())
                cursor.setPosition(end)
                cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
                selection = QTextEdit.ExtraSelection()
                selection.cursor, selection.format = cursor, style
                found.append(selection)
        self.setExtraSelections(found)
        if scroll and found and not self.hasFocus():
            cursor = QTextCursor(found[0].cursor)
            cursor.clearSelection()
            self.setTextCursor(cursor)
            if not self.viewport().rect().adjusted(0, 0, 0, -40).contains(self.cursorRect()):
                self.centerCursor()

    def undo(self) -> None:
        self.stepped.emit(True)

    def redo(self) -> None:
        self.stepped.emit(False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        mark, shapes = self._under(event.position().toPoint()), Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if mark else shapes.IBeamCursor)
        left_out = mark is not None and not mark.rules
        self.setToolTip(tip("This was left out. Click to make it a rule." * left_out))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        mark = self._under(event.position().toPoint())
        clicked = event.button() == Qt.MouseButton.LeftButton
        if mark and clicked and not self.textCursor().hasSelection():
            self.chosen.emit(mark)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat() and (mark := self._at(self.textCursor().position())):
            self.chosen.emit(mark)

    def _under(self, point: QPoint) -> Mark | None:
        """Qt gives the nearest character even for the empty space beside a line."""
        cursor = self.cursorForPosition(point)
        near = self.cursorRect(cursor).adjusted(-12, 0, 12, 0).contains(point)
        return self._at(cursor.position()) if near else None

    def _at(self, position: int) -> Mark | None:
        at = bisect_right(self.spans, position, key=lambda span: span[0]) - 1
        return self.marks[at] if at >= 0 and position <= self.spans[at][1] else None

    def _write(self) -> None:
        theme = colors()
        plain, ruled = _style(theme.muted), _style(theme.text, theme.accent_soft)
        number = _style(theme.accent_text, theme.accent_soft, badge=True)
        plus, left_out = _style(theme.muted, theme.sunken, badge=True), _style(theme.muted)
        left_out.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
        scrolled, caret = self.verticalScrollBar().value(), self.textCursor().position()
        cursor, done, self.spans = QTextCursor(self.document()), 0, []
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        for mark, badge in zip(self.marks, self._badges, strict=False):
            cursor.insertText(self._prompt[done : mark.start], plain)
            start, done = cursor.position(), mark.end
            # Bare, it would read as a second number on each line of a numbered list.
            name = f"Rule{'s' * (',' in badge)}{_GAP}{badge}" if badge else "+"
            cursor.insertText(f"{_GAP}{name}{_GAP}", number if badge else plus)
            cursor.insertText(_GAP + self._prompt[mark.start : done], ruled if badge else left_out)
            self.spans.append((start, cursor.position()))
        cursor.insertText(self._prompt[done:], plain)
        cursor.endEditBlock()
        cursor.setPosition(min(caret, cursor.position()))
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)
        self.point_to(self._selected, scroll=False)


def _style(ink: str, behind: str = "", *, badge: bool = False) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(QColor(ink))
    if behind:
        style.setBackground(QColor(behind))
    if badge:
        bold = font(Type.BODY)
        bold.setBold(True)
        style.setFont(bold)
    return style
