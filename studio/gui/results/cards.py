"""The findings: the first three as cards, and all of them in a dialog."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from studio.analysis.findings.contract import Finding
from studio.core.score import Status
from studio.gui.charts.lettering import wrapped
from studio.gui.dialogs import PromptDialog, ask, fitting_height
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.direction import in_order
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import ClickableCard
from studio.gui.widgets.text import ElidedLabel, Glyph, Label, tip

SHOWN = 3
_LINES = 4
_LONG_NAME = re.compile(r"[!-~\u00a1-\u08ff]{40,}")
"""It would take a line to itself, and crowd out the figures. Chinese has no spaces, and wraps."""
_SIGNS = {
    "good": ("check-circle", "good"),
    "neutral": ("info", "accent_text"),
    "bad": ("trend-down", "bad"),
    "caution": ("warning", "warning"),
}


class _Sentence(Label):
    """Of a fixed height, so that the chart does not jump as a live run rewrites it."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(_LINES * self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = _LONG_NAME.sub(lambda name: f"{name[0][:12]}…{name[0][-14:]}", self.text())
        lines = wrapped(text, QFontMetricsF(self.font()), self.width(), _LINES)
        with QPainter(self) as painter:
            # Each on its own baseline, or lines of Chinese, which are taller, push the last out.
            metrics = self.fontMetrics()
            for number, line in enumerate(lines):
                baseline = metrics.ascent() + number * metrics.height()
                painter.drawText(0, baseline, in_order(line, ours=True))


class FindingCard(ClickableCard):
    def __init__(self, text: Label) -> None:
        sign, title = Glyph("info", size=16), ElidedLabel("", "overline")
        remedy = Button("Add a judge…", kind="quiet")
        remedy.setStyleSheet("padding: 0 4px; min-height: 14px; max-height: 16px")
        remedy.hide()
        head = row(sign, (title, 1), remedy, spacing=6)
        super().__init__("Finding", head, text, margin=Space.M)
        self.remedy = remedy
        self.body.setSpacing(2)
        self.body.setContentsMargins(Space.M, 10, Space.M, Space.S)
        self._sign, self._title, self._text = sign, title, text
        self.finding: Finding | None = None

    def show_finding(self, finding: Finding) -> None:
        self.finding = finding
        self._sign.set(*_SIGNS[finding.tone])
        self._title.setText(finding.title)
        self._text.setText(finding.text)
        self.setAccessibleName(finding.title)
        self.setAccessibleDescription(finding.text)
        self.setToolTip(tip(f"{finding.text}\n\n{finding.method}"))


def leading(findings: Sequence[Finding]) -> list[Finding]:
    """The first few; but a serious caution is never crowded out by what it casts doubt on."""
    first = list(findings[:SHOWN])
    serious = [each for each in findings if each.tone == "caution" and each.rank < 30]
    if serious and serious[0] not in first:
        first[-1] = serious[0]
    return first


class FindingCards(QWidget):
    followed = Signal(Finding)
    judge_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.findings: Sequence[Finding] = ()
        self.cards = [FindingCard(_Sentence()) for _ in range(SHOWN)]
        for card in self.cards:
            card.clicked.connect(lambda card=card: self.followed.emit(card.finding))
            card.remedy.clicked.connect(self.judge_wanted)
            card.hide()
        self.setLayout(row(*((card, 1) for card in self.cards), spacing=Space.M))
        self.setFixedHeight(self.cards[0].sizeHint().height())

    def show_findings(self, findings: Sequence[Finding], *, judgeless: bool = False) -> None:
        self.findings, shown = findings, leading(findings)
        for at, card in enumerate(self.cards):
            if at < len(shown):
                card.show_finding(shown[at])
                card.remedy.setVisible(judgeless and shown[at].kind == Status.UNJUDGED)
            card.setVisible(at < len(shown))
        self.setVisible(bool(shown))

    async def show_all(self) -> None:
        cards = [FindingCard(Label(wrap=True)) for _ in self.findings]
        area = scrolling(column(*cards, STRETCH))
        area.setFixedHeight(fitting_height(self, min(460, 84 * len(cards))))
        dialog = PromptDialog(self, "All findings", area, accept="", reject="Close", width=680)

        def follow(finding: Finding) -> None:
            dialog.accept()
            self.followed.emit(finding)

        for card, finding in zip(cards, self.findings, strict=True):
            card.show_finding(finding)
            card.clicked.connect(partial(follow, finding))
        await ask(dialog)
