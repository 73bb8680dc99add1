"""Beside a fix: the breaks that it is for, then how each rule fared, and the other remedies."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QTabWidget

from studio.analysis.wording import short
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, named
from studio.gui.widgets.layout import STRETCH, clear, column, row, scrolling
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import Label, Role, tip
from studio.improving.proof import sides
from studio.workspace.fixes.cases import FixCase
from studio.workspace.fixes.proving import Proof, Remedy

_MOST_BREAKS, _MOST_RULES = 8, 30
_HELD_BACK = "Other conversations are held back, unread, to test the change on."
_ABOUT_REMEDIES = "These leave the prompt alone. Your own software would have to do the same."


class FixSide(QTabWidget):
    def __init__(self, case: FixCase, test: Callable[[str], object]) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("About the fix")
        self._case, self._test = case, test
        self.tabBar().setDrawBase(False)
        self.tabBar().setAccessibleName("About the fix")
        self._cards, self._remedies = column(), column()
        self.addTab(scrolling(column(Space.S, self._cards, STRETCH)), "")
        self.addTab(scrolling(column(Space.S, self._remedies, STRETCH)), "Other remedies")
        self._proof: Proof | None = None
        self._show_breaks()

    def show_proof(self, proof: Proof | None) -> None:
        if proof is self._proof:
            return
        self._proof = proof
        clear(self._cards)
        if proof is None:
            self._show_breaks()
            return
        self.setTabText(0, "Before and after")
        self.setCurrentIndex(0)
        before = proof.run.plan.setups[0].name
        counts = [(rule, *sides(rule, before)) for rule in proof.found.rules]
        counts.sort(key=lambda each: -abs(each[2][0] - each[1][0]))
        for rule, (was, of), (now, out_of) in counts[:_MOST_RULES]:
            suffered = rule.label in proof.found.suffered
            role: Role = "bad" if suffered else "muted" if was == now else "body"
            said = (
                f"Broke {was:,} of {of:,} → {now:,} of {out_of:,}" + ", which is worse" * suffered
            )
            self._add(
                Label(short(rule.text, 300), "strong", wrap=True), Label(said, role, wrap=True)
            )

    def show_remedies(self, remedies: Sequence[Remedy]) -> None:
        self._remedies.addWidget(Label(_ABOUT_REMEDIES, "caption", wrap=True))
        for each in remedies:
            way = each.strategy
            test = named(Button("Test it", partial(self._test, way.name)), f"Test “{way.title}”")
            test.setToolTip(tip("On the held-back conversations, as a change to the prompt is."))
            about = Label(f"{way.description} {each.cost}", "muted", wrap=True)
            title = row(Label(way.title, "strong"), STRETCH, test)
            self._remedies.addWidget(Card(title, about, margin=Space.M, spacing=Space.XS))

    def _show_breaks(self) -> None:
        self.setTabText(0, "Where it broke")
        for each in self._case.breaks[:_MOST_BREAKS]:
            where = short(f"{each.conversation}, turn {each.turn}. {each.reason}", 200)
            self._add(
                Label(short(each.user, 200), "muted", wrap=True),
                Label(short(each.reply, 320), wrap=True, selectable=True),
                Label(where, "caption", wrap=True),
            )
        none = "It did not break here. " * (not self._case.breaks)
        self._cards.addWidget(Label(none + _HELD_BACK, "caption", wrap=True))

    def _add(self, *lines: Label) -> None:
        self._cards.addWidget(Card(*lines, margin=Space.M, spacing=Space.XS))
