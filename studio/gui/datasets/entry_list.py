"""A list of two-line entries that costs the same at ten rows and at a million."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from studio.core.conversation import Conversation
from studio.core.language.text import counted
from studio.gui.theme import Space, Type, colors, font
from studio.gui.widgets.line import draw_line
from studio.gui.widgets.text import tip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


@dataclass(frozen=True, slots=True)
class ListEntry:
    title: str
    detail: str = ""
    mark: str = ""
    """A word at the end of the second line."""
    ink: str = "muted"
    """The colour token of the mark."""


def entry_of(conversation: Conversation) -> ListEntry:
    texts = (text for turn in conversation.turns for text in (turn.user, turn.reply) if text)
    detail = " · ".join([conversation.id, *list(conversation.tags.values())[:4]])
    return ListEntry(next(texts, "Empty"), detail, counted(len(conversation.turns), "turn"))


class _EntryModel(QAbstractListModel):
    def __init__(self, view: "EntryList") -> None:
        super().__init__(view)
        self.count = 0
        self.entry: Callable[[int], ListEntry] = lambda _: ListEntry("")

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if not index.isValid():
            return None
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return _line(self.entry(index.row()).title)
        if role == Qt.ItemDataRole.ToolTipRole:
            entry = self.entry(index.row())
            return tip(f"{_line(entry.title)}\n{entry.detail}")
        return None


class _EntryPainter(QStyledItemDelegate):
    def __init__(self, model: _EntryModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, theme = self._model.entry(index.row()), colors()
        box = option.rect.adjusted(Space.XS, 2, -Space.XS, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            focused = option.state & QStyle.StateFlag.State_HasFocus
            painter.setPen(QColor(theme.accent if focused else theme.accent_soft))
            painter.setBrush(QColor(theme.accent_soft))
            painter.drawRoundedRect(box, 6, 6)
        top = box.adjusted(Space.S, Space.XS + 1, -Space.S, -box.height() // 2)
        under = QRect(top.left(), top.bottom() + 1, top.width(), top.height())
        painter.setFont(font(Type.BODY))
        _write(painter, top, entry.title, theme.text)
        painter.setFont(font(Type.CAPTION))
        room = painter.fontMetrics().horizontalAdvance(entry.mark) + Space.S if entry.mark else 0
        _write(painter, under.adjusted(0, 0, -room, 0), entry.detail, theme.muted)
        painter.setPen(QColor(getattr(theme, entry.ink)))
        painter.drawText(
            under, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, entry.mark
        )
        painter.restore()


def _write(painter: QPainter, box: QRect, text: str, color: str) -> None:
    painter.setPen(QColor(color))
    draw_line(painter, box, text)


def _line(text: str) -> str:
    return " ".join(text[:300].split())


class EntryList(QTableView):
    """A table underneath, since a QListView asks about every row before it shows the first."""

    chosen = Signal(int)

    def __init__(self, name: str, *, several: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._model = _EntryModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_EntryPainter(self._model))
        self.setShowGrid(False)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        modes = self.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if several else modes.SingleSelection)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(50)
        self.selectionModel().currentRowChanged.connect(lambda now: self.chosen.emit(now.row()))

    def show_rows(self, count: int, entry: Callable[[int], ListEntry]) -> None:
        self._model.beginResetModel()
        self._model.count, self._model.entry = count, entry
        self._model.endResetModel()

    def show_entries(self, entries: Sequence[ListEntry]) -> None:
        self.show_rows(len(entries), entries.__getitem__)

    def count(self) -> int:
        return self._model.count

    def row(self) -> int:
        return self.currentIndex().row()

    def choose(self, row: int) -> None:
        self.setCurrentIndex(self._model.index(min(row, self.count() - 1)))

    def selected_rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = [selection.at(n) for n in range(selection.count())]
        return sorted(row for span in spans for row in range(span.top(), span.bottom() + 1))

    def keyboardSearch(self, search: str) -> None:
        """Qt's would read every row."""
