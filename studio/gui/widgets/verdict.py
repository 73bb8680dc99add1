"""A run's verdict, with a sign that tells its tone without colour."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.gui.theme import Space
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.text import Glyph, Label

if TYPE_CHECKING:
    from studio.analysis.summary import RunVerdict

SIGNS = {
    "good": ("check-circle-fill", "good"),
    "neutral": ("info-fill", "accent_text"),
    "bad": ("x-circle-fill", "bad"),
    "caution": ("warning-fill", "warning"),
}


class VerdictLine(QWidget):
    """Hidden while there is none."""

    def __init__(self, label: Label, size: int = 16) -> None:
        super().__init__()
        self.label, self._sign = label, Glyph("info", size=size)
        self.setLayout(row(column(self._sign, STRETCH, spacing=0), (label, 1), spacing=Space.S))
        self.hide()

    def show_verdict(self, verdict: "RunVerdict | None") -> None:
        if verdict:
            self._sign.set(*SIGNS[verdict.tone])
            self.label.setText(verdict.text)
        self.setVisible(verdict is not None)
