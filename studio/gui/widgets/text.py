"""Labels, chips and tooltips that never take their text for HTML."""

from html import escape
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from studio.gui.theme import Tone, icon
from studio.gui.widgets.direction import in_order, painted

Role = Literal[
    "body", "title", "heading", "strong", "muted", "caption", "overline", "good", "warning", "bad"
]
_LONGEST_TIP = 1500


def tip(text: str) -> str:
    """Text made safe for `setToolTip` or a ToolTipRole, which would guess that it is HTML."""
    if len(text) > _LONGEST_TIP:
        text = text[:_LONGEST_TIP] + "…"
    wrapping = "pre-wrap" if len(text) > 60 else "pre"
    return f'<p style="white-space:{wrapping}">{escape(in_order(text))}</p>' if text else ""


def literal(text: str) -> str:
    """Text made safe for a button, tab or menu, where "&" would become a shortcut."""
    return in_order(text).replace("&", "&&")


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the stylesheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class Label(QLabel):
    def __init__(
        self, text: str = "", role: Role = "body", *, wrap: bool = False, selectable: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        if wrap:
            # One long word must not widen the window.
            self.setMinimumWidth(1)
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def setText(self, text: str) -> None:
        self._text = text
        super().setText(in_order(text))

    def text(self) -> str:
        return self._text

    def clear(self) -> None:
        self.setText("")

    def set_role(self, role: Role) -> None:
        restyle(self, "role", role)


def elision(text: str) -> Qt.TextElideMode:
    """A name such as a model's loses its middle, since it is the end that tells it from its kin."""
    named = len(text.partition(" ")[0]) > 20 or " " not in text
    return Qt.TextElideMode.ElideMiddle if named else Qt.TextElideMode.ElideRight


class ElidedLabel(Label):
    """One line that gives way with "…", and then has the whole text as its tooltip."""

    def minimumSizeHint(self) -> QSize:
        return QSize(24, self.sizeHint().height())

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        # The font that stands in for Chinese or Arabic may be the taller.
        whole = metrics.size(Qt.TextFlag.TextSingleLine, self._line())
        return QSize(whole.width() + 2, max(whole.height(), metrics.height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        area, whole = self.contentsRect(), self._line()
        line = self.fontMetrics().elidedText(whole, elision(whole), area.width())
        # Here and not in `event`, which would bring every event of every label through Python.
        self.setToolTip(tip(self.text()) if line != whole else "")
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), painted(line))

    def _line(self) -> str:
        return " ".join(self.text()[:1000].split())


class Chip(Label):
    """A word or two of status in a pill."""

    def __init__(self, text: str = "", tone: Tone = "neutral") -> None:
        super().__init__(text)
        self.setObjectName("chip")
        self.setProperty("tone", tone)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set(self, text: str, tone: Tone = "neutral") -> None:
        self.setText(text)
        restyle(self, "tone", tone)


class Glyph(QWidget):
    """An icon on its own."""

    def __init__(self, name: str, color: str = "muted", size: int = 18) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.set(name, color)

    def set(self, name: str, color: str = "muted") -> None:
        self._icon = icon(name, color)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())
