"""The conversations behind the selection, each a click from Replay at the turn that broke."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy

from studio.analysis import wording
from studio.analysis.charts.evidence import Evidence, Exhibit
from studio.core.score import Status
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.results.listing import Listing, ListingCell
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import row
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import ElidedLabel, Label

_COLUMNS = {"Conversation": 200, "Model": 230, "Result": 172, "Rule": 0, "Why": 0}
"""The most that each may take."""


class Behind(Card):
    cleared = Signal()
    enlarged = Signal(bool)

    def __init__(self, context: WindowContext) -> None:
        super().__init__(margin=Space.M, spacing=2)
        self._context, self._cramped = context, False
        self.exhibits: tuple[Exhibit, ...] = ()
        self.heading, self._about = Label("", "strong"), ElidedLabel("", "muted")
        self._clear = Button("Show all", self.cleared.emit, kind="chip")
        self._clear.hide()
        self._more = Button("Longer list", self._toggle, kind="chip")
        self._more.setCheckable(True)
        self.listing = Listing("Conversations behind the selection", _COLUMNS)
        self.listing.horizontalHeader().hide()
        self.listing.setMinimumHeight(46)
        self.listing.opened.connect(self._open)
        self.heading.setMinimumHeight(self._clear.sizeHint().height())
        top = row(self.heading, (self._about, 1), self._clear, self._more)
        top.setContentsMargins(Space.S, 0, 0, 0)
        self.body.addLayout(top)
        self.body.addWidget(self.listing, 1)
        self._arrange()

    def show_evidence(self, evidence: Evidence, selection: str, setups: int = 1) -> None:
        self.exhibits = evidence.exhibits
        self.heading.setText(_count(evidence))
        about = [selection or "Click a point to narrow this list, or a row to replay it"]
        if evidence.distinct < evidence.total:
            about.append("each model, version and repeat counts")
        if len(evidence.exhibits) < evidence.total:
            about.append(f"showing the first {len(evidence.exhibits)}")
        self._about.setText(" · ".join(about) if evidence.total or selection else "")
        self._clear.setVisible(bool(selection))
        self.listing.show_rows([_cells(each) for each in evidence.exhibits])
        for at, most in enumerate(_COLUMNS.values()):
            if most:
                self.listing.fit(at, most)
        self.listing.setColumnHidden(list(_COLUMNS).index("Model"), setups == 1)

    def set_cramped(self, cramped: bool) -> None:
        """With no room for both, the list and the chart take turns."""
        self._cramped = cramped
        self._arrange()

    def reveal(self) -> None:
        if self.listing.isHidden() and self.isVisible():
            self._more.setChecked(True)
            self._toggle()
            self.listing.setFocus()

    def _toggle(self) -> None:
        self._arrange()
        self.enlarged.emit(self._more.isChecked())

    def _arrange(self) -> None:
        large = self._more.isChecked()
        offer = "Show the list" if self._cramped else "Longer list"
        self._more.setText("Back to the chart" if large else offer)
        folded = self._cramped and not large
        self.listing.setHidden(folded)
        self.body.setContentsMargins(Space.S, Space.XS if folded else Space.S, Space.M, Space.XS)
        tall = QSizePolicy.Policy.Fixed if folded else QSizePolicy.Policy.Preferred
        self.setSizePolicy(QSizePolicy.Policy.Preferred, tall)

    def _open(self, at: int) -> None:
        each = self.exhibits[at]
        thread = each.thread
        self._context.go(
            places.Replay(
                each.run, thread.setup, thread.conversation, thread.repeat, each.turn, each.label
            )
        )


def _count(evidence: Evidence) -> str:
    """A conversation with no verdict must not pass for one that held."""
    if not evidence.total:
        return "No conversations"
    total = wording.many(evidence.total, "conversation")
    if evidence.unscored == evidence.total:
        return f"{total}, with no verdict"
    unscored = f", and {evidence.unscored:,} had no verdict" if evidence.unscored else ""
    return f"{evidence.broken:,} of {total} broke{unscored}"


def _cells(each: Exhibit) -> list[ListingCell]:
    name = each.thread.conversation + f" · repeat {each.thread.repeat}" * (each.thread.repeat > 1)
    if each.breaks:
        result = ListingCell(f"Broke at turn {each.turn}", "bad", "x-circle-fill")
    elif each.status is Status.SCORED:
        result = ListingCell("Held", "good", "check-circle-fill")
    else:
        words = wording.STATUS_WORDS[each.status].capitalize()
        result = ListingCell(f"{words} at turn {each.turn}", "warning", "warning-fill")
    held = not each.breaks and each.status is Status.SCORED
    rule = f"{each.checks:,} checks" if held and each.checks > 1 else each.rule
    why = " · ".join(filter(None, [each.reason.rstrip("."), each.excerpt]))
    return [
        ListingCell(name),
        ListingCell(each.line, series=each.colour),
        result,
        ListingCell(rule),
        ListingCell(why, "muted"),
    ]
