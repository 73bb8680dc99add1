"""A file's first records as a tree, in which a person clicks the user's text and the reply."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from studio.datasets.audit import is_prose
from studio.datasets.formats.chosen_fields import fields_like
from studio.datasets.paths import Route, children, texts
from studio.datasets.record import as_text
from studio.gui.datasets.choice import short
from studio.gui.theme import font, icon
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import column, row
from studio.gui.widgets.text import Label

_CHILDREN_SHOWN, _OPENED_AT_FIRST = 200, 40


class _Field(QTreeWidgetItem):
    def __init__(self, parent: QTreeWidgetItem, route: Route, value: Any) -> None:
        self.route, self.inner = route, children(value)[:_CHILDREN_SHOWN]
        name = route[-1]
        if isinstance(name, int):
            name = f"{'Entry' if len(route) == 1 else 'Item'} {name + 1}"
        super().__init__(parent, [short(name), "" if self.inner else short(as_text(value), 200)])
        if self.inner:
            self.setChildIndicatorPolicy(self.ChildIndicatorPolicy.ShowIndicator)


class _FieldTree(QTreeWidget):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        chooses = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if chooses and (item := self.currentItem()):
            self.itemClicked.emit(item, 0)
        else:
            super().keyPressEvent(event)


class FieldPicker(QWidget):
    picked = Signal(str, str)
    """The paths of the user's text and of the reply, which may be ""."""

    def __init__(self) -> None:
        super().__init__()
        self._records: Sequence[Any] = ()
        self._user: _Field | None = None
        self._step = Label("", "strong")
        self._no_replies = Button("There are no replies", lambda: self._finish(None), kind="quiet")
        self._again = Button("Start again", self._restart, kind="quiet")
        self._tree = _FieldTree()
        self._tree.setAccessibleName("The file's fields")
        self._tree.setHeaderLabels(["Field", "What it holds"])
        self._tree.setUniformRowHeights(True)
        self._tree.setColumnWidth(0, 250)
        self._tree.itemExpanded.connect(self._fill)
        self._tree.itemClicked.connect(self._take)
        self._step.setMinimumHeight(self._again.sizeHint().height())
        self.setLayout(column(row((self._step, 1), self._again, self._no_replies), (self._tree, 1)))

    def show_records(self, records: Sequence[Any]) -> None:
        """Opened as far as the first of their prose."""
        self._records, self._user = records, None
        self._tree.clear()
        prose = (route for route, text in texts(list(records[:3])) if is_prose(text))
        wanted = [route for route, _ in zip(prose, range(_OPENED_AT_FIRST), strict=False)]
        opened = {(0,), *(route[:depth] for route in wanted for depth in range(1, len(route)))}
        root = self._tree.invisibleRootItem()
        waiting: list[Any] = [_Field(root, (at,), each) for at, each in enumerate(records)]
        while waiting:
            if (item := waiting.pop()).route in opened:
                self._fill(item)
                item.setExpanded(True)
                waiting += map(item.child, range(item.childCount()))
        self._restart()

    def _fill(self, item: _Field) -> None:
        if not item.childCount():
            for step, value in item.inner:
                _Field(item, (*item.route, step), value)

    def _take(self, item: _Field) -> None:
        if item.inner:
            item.setExpanded(not item.isExpanded())
        elif self._user is None:
            self._mark(item)
        elif item is not self._user:
            self._finish(item.route)

    def _restart(self) -> None:
        self._mark(None)
        self._tree.clearSelection()

    def _mark(self, user: _Field | None) -> None:
        if self._user:
            self._user.setData(1, Qt.ItemDataRole.DecorationRole, None)
            self._user.setData(1, Qt.ItemDataRole.FontRole, None)
        if user:
            user.setIcon(1, icon("user"))
            user.setFont(1, font(bold=True))
        self._user = user
        self._step.setText(
            "2. Now click the reply to it." if user else "1. Click something that the user said."
        )
        self._again.setVisible(bool(user))
        self._no_replies.setVisible(bool(user))

    def _finish(self, reply: Route | None) -> None:
        if self._user:
            paths = fields_like(self._records, self._user.route, reply)
            self._restart()
            self.picked.emit(*paths)
