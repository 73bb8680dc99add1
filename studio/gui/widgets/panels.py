"""Cards, banners, folded sections, empty states and a screen's header."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy, QWidget

from studio.gui.theme import Space, Tone, icon
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, Item, boxed, column, row
from studio.gui.widgets.text import ElidedLabel, Glyph, Label, restyle

_SIGNS: dict[Tone, tuple[str, str]] = {
    "neutral": ("info", "muted"),
    "accent": ("info", "accent_text"),
    "good": ("check-circle", "good"),
    "warning": ("warning", "warning"),
    "bad": ("warning-circle", "bad"),
}


class Card(QFrame):
    """A raised panel. Its items stand in a column, `body`."""

    def __init__(self, *items: Item, spacing: int = Space.S, margin: int = Space.L) -> None:
        super().__init__()
        self.setProperty("card", True)
        self.body = column(*items, spacing=spacing, margin=margin)
        self.setLayout(self.body)

    def set_selected(self, selected: bool) -> None:
        restyle(self, "selected", selected)


class ClickableCard(Card):
    clicked = Signal()

    def __init__(self, name: str, *items: Item, margin: int = Space.L) -> None:
        super().__init__(*items, margin=margin)
        self.setProperty("clickable", True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        inside = self.rect().contains(event.position().toPoint())
        if inside and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not event.isAutoRepeat():
                self.clicked.emit()
        else:
            super().keyPressEvent(event)


def choice_card(icon: str, title: str, text: str, on_click: Callable[[], object]) -> ClickableCard:
    """One of a few ways to go on."""
    arrow = Glyph("arrow-right", "faint", 16)
    head = row(Glyph(icon, "accent_text", 24), Label(title, "heading"), STRETCH, arrow)
    card = ClickableCard(title, head, Label(text, "muted", wrap=True), STRETCH)
    card.clicked.connect(on_click)
    return card


class Divider(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("rule", True)
        self.setFixedHeight(1)


class Banner(QFrame):
    """A message in the flow of a screen. It is hidden while it has no text."""

    def __init__(self, text: str = "", tone: Tone = "accent", *actions: QWidget) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._sign = Glyph(*_SIGNS[tone])
        self.label = Label(text, wrap=True, selectable=True)
        line = row(self._sign, (self.label, 1), *actions)
        line.setContentsMargins(Space.M, Space.S, Space.M, Space.S)
        self.setLayout(line)
        self.setProperty("tone", tone)
        if not text:
            self.hide()

    def say(self, text: str, tone: Tone | None = None) -> None:
        self.label.setText(text)
        if tone:
            self._sign.set(*_SIGNS[tone])
            restyle(self, "tone", tone)
        self.setVisible(bool(text))

    def text(self) -> str:
        return self.label.text()


class Fold(QWidget):
    """A section that opens when its title is clicked."""

    toggled = Signal(bool)

    def __init__(self, title: str, content: QWidget | QLayout, *, opened: bool = False) -> None:
        super().__init__()
        self.content = boxed(content) if isinstance(content, QLayout) else content
        self.button = Button(title, lambda: self.set_open(not self.is_open()), kind="fold")
        self.setLayout(column(self.button, self.content, spacing=Space.XS))
        self.set_open(opened)

    def is_open(self) -> bool:
        return not self.content.isHidden()

    def set_open(self, opened: bool) -> None:
        self.content.setVisible(opened)
        self.button.setIcon(icon("caret-down" if opened else "caret-right"))
        self.toggled.emit(opened)


class EmptyState(QWidget):
    """Says why there is nothing here, and offers the next step."""

    def __init__(self, icon: str, title: str, text: str = "", *actions: QWidget) -> None:
        super().__init__()
        self.title = Label(title, "heading", wrap=True)
        self.text = Label(text, "muted", wrap=True)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        sign = row(STRETCH, Glyph(icon, "faint", 40), STRETCH)
        buttons = row(STRETCH, *actions, STRETCH)
        middle = boxed(column(STRETCH, sign, self.title, self.text, Space.S, buttons, STRETCH))
        middle.setMaximumWidth(440)
        self.setLayout(row(STRETCH, (middle, 100), STRETCH, margin=Space.L))

    def say(self, title: str, text: str = "") -> None:
        self.title.setText(title)
        self.text.setText(text)


class Header(QWidget):
    """A screen's title, a line under it, and its main actions on the right."""

    def __init__(self, title: str, subtitle: str = "", *actions: Item) -> None:
        super().__init__()
        self.title = ElidedLabel(title, "title")
        self.subtitle = ElidedLabel(subtitle, "muted")
        self.setLayout(row((column(self.title, self.subtitle, spacing=2), 1), *actions))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.say(title, subtitle)

    def say(self, title: str, subtitle: str = "") -> None:
        self.title.setText(title)
        self.subtitle.setText(subtitle)
        self.subtitle.setVisible(bool(subtitle))
