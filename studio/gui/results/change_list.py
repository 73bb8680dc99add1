"""The rules of a comparison in full, with what got worse first."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.analysis import wording
from studio.analysis.comparing.changes import Change, Way
from studio.gui.theme import Space, Tone
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, clear, column, row, scrolling
from studio.gui.widgets.panels import Card, ClickableCard
from studio.gui.widgets.text import Chip, Label, tip

WAYS: dict[Way, tuple[str, Tone]] = {
    "worse": ("↓ Worse", "bad"),
    "better": ("↑ Better", "good"),
    "edited": ("Rule edited", "warning"),
    "added": ("New rule", "accent"),
    "removed": ("Rule removed", "warning"),
    "cannot be called": ("Too many verdicts missing", "warning"),
    "no clear change": ("No clear change", "neutral"),
    "same": ("The same", "neutral"),
}
_FIRST, _MORE = 15, 25
_LONGEST_RULE = 2000
_NOT_COUNTED = "The two were not held to the same rule, so it is in no figure."


class ChangeList(QWidget):
    picked = Signal(str)
    """The label of a rule."""

    def __init__(self) -> None:
        super().__init__()
        self._changes: Sequence[Change] = ()
        self._room, self._selected = _FIRST, ""
        self.cards: list[Card] = []
        self._column = column()
        self._more = Button("", self._show_more, kind="quiet")
        self.setLayout(column(scrolling(column(self._column, self._more, STRETCH))))

    def show_changes(self, changes: Sequence[Change], selected: str) -> None:
        if changes != self._changes:
            self._changes, self.cards = changes, []
            clear(self._column)
        self._selected = selected
        for change in changes[len(self.cards) : self._room]:
            self.cards.append(self._card(change))
            self._column.addWidget(self.cards[-1])
        for card, change in zip(self.cards, changes, strict=False):
            card.set_selected(bool(selected) and change.label == selected)
        self._more.setText(wording.many(len(changes) - len(self.cards), "more rule"))
        self._more.setVisible(len(changes) > len(self.cards))

    def _show_more(self) -> None:
        self._room += _MORE
        self.show_changes(self._changes, self._selected)

    def _card(self, change: Change) -> Card:
        chip, moved = Chip(*WAYS[change.way]), change.way in ("worse", "better")
        chip.setToolTip(tip(change.likely or _NOT_COUNTED))
        text = Label(wording.short(change.text, _LONGEST_RULE), "strong", wrap=True)
        counts = Label(change.counts, "body" if moved else "muted", wrap=True)
        words = column(text, counts, spacing=2)
        if change.was:
            was = f"It used to say {wording.quoted(change.was, _LONGEST_RULE)}."
            words.addWidget(Label(was, "muted", wrap=True))
        line = row((words, 1), column(chip, STRETCH, spacing=0))
        if not change.label:
            return Card(line, margin=Space.M)
        card = ClickableCard(wording.short(change.text, 200), line, margin=Space.M)
        card.setAccessibleDescription(f"{change.way}. {change.counts}")
        card.clicked.connect(partial(self.picked.emit, change.label))
        return card
