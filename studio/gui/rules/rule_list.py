"""The list of rules: each with its check and scope in words, and its verdict on the sample."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from studio.core.rule import Importance
from studio.gui.theme import Space, Tone, Type, colors, font, icon
from studio.gui.widgets.line import draw_line, two_lines
from studio.gui.widgets.text import tip

_LINE, _PADDING, _NUMBER, _VERDICT, _STAR = 19, 6, 26, 84, 32
_SAID = {"must_never_break": "Must never break. ", "off": "Switched off. "}
_SIGNS = {
    "must_never_break": ("star-fill", "warning"),
    "ordinary": ("star", "faint"),
    "off": ("prohibit", "muted"),
}
_Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True, slots=True)
class RuleRow:
    text: str
    caption: str = ""
    faulty: bool = False
    """The caption says what is wrong."""
    verdict: str = ""
    tone: Tone = "neutral"
    importance: Importance = "ordinary"


class RuleList(QListWidget):
    starred = Signal(int)
    """The star of this row was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[RuleRow] = []
        self.setAccessibleName("Rules")
        self._sought: list[str] = []
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_Painter(self))

    def show_lines(self, lines: Sequence[RuleRow]) -> None:
        """Keeps the selection and the scroll position, and emits nothing."""
        self.blockSignals(True)
        while self.count() > len(lines):
            self.takeItem(self.count() - 1)
        self.lines = list(lines)
        for index, line in enumerate(lines):
            item = self.item(index) or QListWidgetItem(self)
            spoken = f"{line.text} {_SAID.get(line.importance, '')}{line.caption}. {line.verdict}"
            item.setData(Qt.ItemDataRole.AccessibleTextRole, spoken)
            item.setToolTip(tip(f"{line.text}\n{line.caption}"))
        self.blockSignals(False)
        self.scheduleDelayedItemsLayout()
        self._hide_rows()

    def selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectedIndexes())

    def select_rows(self, rows: Sequence[int]) -> None:
        """Emits nothing."""
        self.blockSignals(True)
        self.clearSelection()
        for at in reversed(rows):
            self.setCurrentRow(at, QItemSelectionModel.SelectionFlag.Select)
        self.blockSignals(False)

    def search(self, words: str) -> None:
        """Show only the rules with all these words, and select the first."""
        self._sought = words.casefold().split()
        found = [at for at, line in enumerate(self.lines) if self._matches(line)]
        self.select_rows([at for at in self.selected_rows() if at in found] or found[:1])
        self._hide_rows()
        self.itemSelectionChanged.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._pressed_star(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._pressed_star(event):
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.modifiers() and self.currentRow() >= 0:
            self.starred.emit(self.currentRow())
        else:
            super().keyPressEvent(event)

    def _pressed_star(self, event: QMouseEvent) -> bool:
        point = event.position().toPoint()
        at = self.indexAt(point).row()
        hit = at >= 0 and point.x() > self.viewport().width() - _STAR - Space.XS
        if hit and event.button() == Qt.MouseButton.LeftButton:
            self.starred.emit(at)
        return hit

    def _matches(self, line: RuleRow) -> bool:
        words = f"{line.text} {line.caption} {_SAID.get(line.importance, '')}".casefold()
        return all(each in words for each in self._sought)

    def _hide_rows(self) -> None:
        """A rule that is being edited stays, though its words may have stopped matching."""
        for at, line in enumerate(self.lines):
            self.setRowHidden(at, not (self._matches(line) or self.item(at).isSelected()))


class _Painter(QStyledItemDelegate):
    def __init__(self, view: RuleList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(200, _LINE * (len(self._wording(index)) + 1) + 2 * _PADDING)

    def _wording(self, index: _Index) -> list[str]:
        if index.row() >= len(self._view.lines):
            return [""]
        line = self._view.lines[index.row()]
        beside = Space.S + _NUMBER + _STAR + _VERDICT * bool(line.verdict)
        width = self._view.viewport().width() - beside
        return two_lines(QFontMetrics(font(Type.BODY)), line.text or "New rule", width)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        line, theme = self._view.lines[index.row()], colors()
        self._view.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, self._view
        )
        area = option.rect.adjusted(Space.S, _PADDING, -_STAR, -_PADDING)
        width = area.width() - _NUMBER - (_VERDICT if line.verdict else 0)

        def write(text: str, box: QRect, color: str, size: int = Type.BODY) -> None:
            painter.setFont(font(size))
            painter.setPen(QColor(color))
            draw_line(painter, box, text)

        painter.save()
        left, top = area.left() + _NUMBER, area.top()
        write(str(index.row() + 1), QRect(area.left(), top, _NUMBER, _LINE), theme.muted)
        ink = theme.text if line.text and line.importance != "off" else theme.muted
        wording = self._wording(index)
        for at, words in enumerate(wording):
            write(words, QRect(left, top + at * _LINE, width, _LINE), ink)
        ink = theme.warning if line.faulty else theme.muted
        write(
            line.caption, QRect(left, top + len(wording) * _LINE, width, _LINE), ink, Type.CAPTION
        )
        sign, ink = _SIGNS[line.importance]
        icon(sign, ink).paint(painter, QRect(area.right() + 6, area.center().y() - 8, 18, 18))
        if line.verdict:
            color = "muted" if line.tone == "neutral" else line.tone
            sign = {"good": "check-circle", "bad": "x-circle"}.get(line.tone, "minus-circle")
            start = area.right() - _VERDICT + Space.S
            icon(sign, color).paint(painter, QRect(start, area.center().y() - 7, 16, 16))
            box = QRect(start + 20, top, _VERDICT - 20, area.height())
            write(line.verdict, box, getattr(theme, color), Type.CAPTION)
        painter.restore()
