"""Buttons, a drop-down list, the search box and a box for longer text."""

from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
)

from studio.gui import theme
from studio.gui.tasks import perform
from studio.gui.widgets.direction import from_the_right, painted
from studio.gui.widgets.text import elision, literal, tip

Kind = Literal["normal", "primary", "quiet", "danger", "chip", "fold"]
Action = Callable[[], object]
"""A plain function or a coroutine function. What it raises is shown to the person."""

_INK = {"primary": "on_accent", "quiet": "accent_text", "danger": "bad"}
W = TypeVar("W", bound=QWidget)


def named(widget: W, name: str) -> W:
    """The widget, with what a screen reader says of it."""
    widget.setAccessibleName(name)
    return widget


def _wire(button: QAbstractButton, action: Action | None) -> None:
    # A focus ring is for the keyboard, and should not linger after a click.
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if action is not None:
        button.clicked.connect(lambda: perform(button, action))


def _enter_presses(button: QAbstractButton, event: QKeyEvent) -> bool:
    """Qt would pass Enter on to a dialog's main button, even with the focus on "Cancel"."""
    entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
    if entered and not event.isAutoRepeat():
        # A click alone does not open a tool button's menu.
        if isinstance(button, QToolButton) and button.menu():
            button.showMenu()
        else:
            button.click()
    return entered


class Button(QPushButton):
    def __init__(
        self,
        text: str,
        on_click: Action | None = None,
        *,
        kind: Kind = "normal",
        icon: str = "",
        tooltip: str = "",
    ) -> None:
        super().__init__(literal(text))
        self.setProperty("kind", kind)
        self.setAutoDefault(kind == "primary")
        self.setToolTip(tip(tooltip))
        if icon:
            # Wider than the glyph, since a stylesheet cannot set the gap before the text.
            self.setIconSize(QSize(20, 16))
            self.setIcon(theme.icon(icon, _INK.get(kind, "muted")))
        _wire(self, on_click)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _enter_presses(self, event):
            super().keyPressEvent(event)


class IconButton(QToolButton):
    """`name` is its tooltip, and what a screen reader says."""

    def __init__(self, icon: str, name: str, on_click: Action | None = None) -> None:
        super().__init__()
        self.setIconSize(QSize(18, 18))
        # A list that has just grown squeezes its rows for a moment, past what an icon can bear.
        self.setMinimumSize(30, 30)
        self.set(icon, name)
        _wire(self, on_click)

    def set(self, icon: str, name: str) -> None:
        self.setIcon(theme.icon(icon))
        self.setToolTip(tip(name))
        self.setAccessibleName(name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _enter_presses(self, event):
            super().keyPressEvent(event)


class ElidedComboBox(QComboBox):
    """Gives way with "…", where Qt would cut a letter in half."""

    def minimumSizeHint(self) -> QSize:
        least = super().minimumSizeHint()
        return QSize(min(least.width(), 160), least.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        cut, text = self.fontMetrics().elidedText, self.currentText()
        option.currentText = painted(cut(text, elision(text), self.width() - 38))
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


class SearchBox(QLineEdit):
    searched = Signal(str)
    """Once the typing pauses."""

    def __init__(self, placeholder: str = "Search") -> None:
        super().__init__()
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)
        self.setClearButtonEnabled(True)
        self.addAction(theme.icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(self._search)
        self.textEdited.connect(lambda: self._pause.start())
        self.returnPressed.connect(self._search)

    def _search(self) -> None:
        self._pause.stop()
        self.searched.emit(self.text().strip())


class TextBox(QPlainTextEdit):
    """Its lines start on the right where the text opens in Arabic or Hebrew, as in a line edit."""

    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self.setPlaceholderText(placeholder)
        # The document's signal, since a form blocks the box's own while it fills it.
        self.document().contentsChanged.connect(self._align)

    def _align(self) -> None:
        document, sides = self.document(), Qt.AlignmentFlag
        option = document.defaultTextOption()
        right = from_the_right(self.toPlainText())
        if right != bool(option.alignment() & sides.AlignRight):
            option.setAlignment(sides.AlignRight if right else sides.AlignLeft)
            document.setDefaultTextOption(option)
