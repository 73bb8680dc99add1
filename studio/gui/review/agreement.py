"""Agreement with the judge, and the replies on which the person and the judge differ."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.core.language.text import counted
from studio.core.results.review import Agreement, Disagreement, verdict_name
from studio.core.score import Score
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, clear, column, row, scrolling
from studio.gui.widgets.panels import Banner, Card
from studio.gui.widgets.text import ElidedLabel, Label

_SHOWN, _EXCERPT = 100, 600
_KAPPA = (
    "Kappa is agreement beyond chance: 0 is no better than guessing, and 1 is perfect. "
    "The range is a 95% interval."
)
_TEACHING = "From now on the judge is shown this reply, with your verdict, beside the rule."
_WAITING = (
    "Fewer labels than that say too little about a judge. Add more under Label; overrides in "
    "Replay do not count."
)


class AgreementPanel(QWidget):
    opened = Signal(Disagreement)
    taught = Signal(Disagreement)
    """It is to become an example for the judge."""

    def __init__(self, *, can_open: bool) -> None:
        super().__init__()
        self._can_open = can_open
        self._sentence = Label("", "heading", wrap=True, selectable=True)
        self._meaning = Label("", "muted", wrap=True)
        self._corrected = Banner("", "accent")
        self._count = Label("", "strong")
        self._cards = column()
        top = (self._sentence, self._meaning, self._corrected)
        cards = scrolling(column(self._cards, STRETCH))
        self.setLayout(column(*top, Space.S, self._count, (cards, 1)))

    def show_agreement(self, agreement: Agreement) -> None:
        found = agreement.disagreements
        self._sentence.setText(agreement.sentence)
        self._meaning.setText(_WAITING if agreement.agreed is None else _KAPPA)
        self._corrected.say("\n".join(each.sentence for each in agreement.corrected))
        shown = f", of which the first {_SHOWN} are shown" if len(found) > _SHOWN else ""
        self._count.setText(counted(len(found), "disagreement") + shown if found else "")
        clear(self._cards)
        for each in found[:_SHOWN]:
            self._cards.addWidget(self._card(each))

    def _card(self, found: Disagreement) -> Card:
        place = f"{found.setup} · conversation {found.conversation} · turn {found.turn}"
        top = row(
            (
                column(
                    ElidedLabel(found.rule.text, "strong"), ElidedLabel(place, "caption"), spacing=0
                ),
                1,
            )
        )
        if found.machine.author.kind == "judge":
            teach = partial(self.taught.emit, found)
            top.addWidget(Button("Use as an example", teach, kind="quiet", tooltip=_TEACHING))
        if self._can_open:
            top.addWidget(Button("Open in Replay", lambda: self.opened.emit(found), kind="quiet"))
        reply = found.reply[:_EXCERPT] + "…" * (len(found.reply) > _EXCERPT)
        other = "The judge" if found.machine.author.kind == "judge" else "The check"
        sides = row(_side("You", found.person), _side(other, found.machine), spacing=Space.L)
        return Card(top, Label(reply, wrap=True, selectable=True), sides, margin=Space.M)


def _side(who: str, score: Score) -> tuple[Label, int]:
    text = f"{who}: {verdict_name(score)}. {score.reason}".strip()
    return Label(text, "bad" if score.broken else "good" if score.value else "muted", wrap=True), 1
