"""A table of conversations in which one click, or Enter, opens a row."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from studio.gui import theme
from studio.gui.widgets.direction import painted
from studio.gui.widgets.text import elision, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_ICON, _PADDING = 20, 26


@dataclass(frozen=True, slots=True)
class ListingCell:
    text: str
    color: str = "text"
    icon: str = ""
    series: int | None = None
    """Shows that setup's colour."""


class _Model(QAbstractTableModel):
    def __init__(self, headings: Sequence[str], parent: QTableView) -> None:
        super().__init__(parent)
        self.headings = headings
        self.rows: Sequence[Sequence[ListingCell]] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headings[section] if wanted else None

    def data(self, index: Index, role: int = 0) -> object:
        if not index.isValid():
            return None
        cell = self.rows[index.row()][index.column()]
        if role == Role.DisplayRole:
            return " ".join(cell.text[:300].split())
        if role == Role.ToolTipRole:
            return tip(cell.text)
        if role == Role.ForegroundRole:
            return QColor(getattr(theme.colors(), cell.color))
        if role == Role.DecorationRole and cell.series is not None:
            return QColor(theme.series_color(cell.series))
        if role == Role.DecorationRole and cell.icon:
            return theme.icon(cell.icon, cell.color)
        return None


class _Eliding(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = elision(option.text)
        option.text = painted(option.text)


class Listing(QTableView):
    opened = Signal(int)

    def __init__(self, name: str, columns: dict[str, int]) -> None:
        """`columns` gives each heading's width, or 0 to share what is left."""
        super().__init__()
        self._model = _Model(list(columns), self)
        self.setModel(self._model)
        self.setItemDelegate(_Eliding(self))
        self.setAccessibleName(name)
        self.setProperty("flat", True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setIconSize(QSize(12, 12))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(20)
        self.verticalHeader().setDefaultSectionSize(23)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for at, width in enumerate(columns.values()):
            header.resizeSection(at, width or 100)
            if not width:
                header.setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
        self.clicked.connect(lambda index: self.opened.emit(index.row()))

    def show_rows(self, rows: Sequence[Sequence[ListingCell]]) -> None:
        if rows == self._model.rows:
            return
        scrolled, current = self.verticalScrollBar().value(), self.currentIndex().row()
        was = self._model.rows[current] if current >= 0 else None
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        if was in rows:
            self.selectRow(rows.index(was))
        self.verticalScrollBar().setValue(scrolled)

    def fit(self, column: int, most: int) -> None:
        """Make a column as wide as what it holds, up to a limit."""
        cells = {row[column] for row in self._model.rows}
        width = self.fontMetrics().horizontalAdvance
        needs = (width(c.text[:80]) + _ICON * bool(c.icon or c.series is not None) for c in cells)
        if cells:
            self.setColumnWidth(column, min(max(needs) + _PADDING, most))

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt makes the first row the one that Enter opens, and does not show it."""
        super().focusInEvent(event)
        if event.reason() != Qt.FocusReason.MouseFocusReason and self.currentIndex().isValid():
            self.selectRow(self.currentIndex().row())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.opened.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
