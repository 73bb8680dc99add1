"""Each rule in full with how often it broke, one click from the marked words in Replay."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.analysis import wording
from studio.analysis.comparing.changes import Change, last_time, of_rule
from studio.analysis.summary import RuleCount, RuleResult
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.results.change_list import WAYS
from studio.gui.results.small_curve import SmallCurve
from studio.gui.theme import Space, colors, series_color
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, clear, column, row, scrolling
from studio.gui.widgets.panels import ClickableCard
from studio.gui.widgets.text import Chip, ElidedLabel, Label, tip

_FIRST, _MORE = 12, 25
"""Rules shown at first, and for each press of the button. Building many would stall the window."""
_MOST_SETUPS = 6
_WIDEST_NAME = 170
_LONGEST_RULE = 2000
_Changes = Mapping[str, Sequence[Change]]
"""Since the last run, by setup."""


class _ShareBar(QWidget):
    """The share that broke. The sentence beside it says the same in words."""

    def __init__(self, breaks: RuleCount, *, named: bool) -> None:
        super().__init__()
        self._breaks, self._named = breaks, named
        self.setFixedSize(56, 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        broke, times = self._breaks.broke, self._breaks.times
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors().border))
            painter.drawRoundedRect(QRectF(self.rect()), 4, 4)
            if broke:
                own = series_color(self._breaks.colour)
                painter.setBrush(QColor(own if self._named else colors().bad))
                painter.drawRoundedRect(QRectF(0, 0, max(self.width() * broke / times, 5), 8), 4, 4)


class RuleCard(ClickableCard):
    def __init__(self) -> None:
        super().__init__("Rule", margin=Space.M)
        self.rule: RuleResult | None = None
        self._changes: _Changes = {}
        self.curve = SmallCurve()
        self._text, self._star = Label("", "strong", wrap=True), Chip("Must never break", "bad")
        self.all = Button("List them", kind="quiet", tooltip="Every conversation under this rule.")
        self._counts, self._example = column(spacing=Space.XS), ElidedLabel("", "muted")
        self.body.setSpacing(Space.XS)
        words = column(self._text, self._counts, STRETCH)
        words.setSpacing(Space.XS)
        self.body.addLayout(
            row((words, 1), column(self._star, self.curve, STRETCH), spacing=Space.M)
        )
        self.fix = Button("Suggest a fix…", kind="quiet")
        for button in (self.all, self.fix):
            button.setStyleSheet("padding: 0 4px; min-height: 18px; max-height: 20px")
        self.body.addLayout(row((self._example, 1), self.all, self.fix))

    def show_rule(self, rule: RuleResult, changes: _Changes, *, named: bool) -> None:
        if (rule, changes) == (self.rule, self._changes):
            return
        self.rule, self._changes, worst = rule, changes, rule.worst
        self._text.setText(wording.short(rule.text, _LONGEST_RULE))
        self._star.set("Must never break", "bad" if worst.broke else "neutral")
        self._star.setVisible(rule.must_never_break)
        clear(self._counts)
        shown = sorted(rule.setups, key=lambda each: -each.severity)[:_MOST_SETUPS]
        names = max(self.fontMetrics().horizontalAdvance(each.setup[:80]) for each in shown)
        for each in (each for each in rule.setups if each in shown):
            said = Label(each.sentence[0].upper() + each.sentence[1:], wrap=True)
            said.set_role("body" if each.broke else "muted")
            if each.likely:
                mean, low, high = each.likely
                kept = f"Kept {wording.percent(mean)} (likely {wording.span(low, high, 'share')})"
                said.setToolTip(tip(kept))
            line = row(_ShareBar(each, named=named), (said, 1))
            if named:
                whose = ElidedLabel(each.setup, "muted")
                whose.setFixedWidth(min(names + Space.XS, _WIDEST_NAME))
                line.insertWidget(0, whose)
            self._counts.addLayout(line)
            if change := of_rule(changes.get(each.setup, ()), rule, each):
                chip = Chip(*WAYS[change.way])
                chip.setToolTip(tip(change.likely))
                then = Label(last_time(change, each), "muted", wrap=True)
                self._counts.addLayout(row(chip, (then, 1)))
        self.curve.show_lines(shown, named=named)
        if hidden := len(rule.setups) - len(shown):
            self._counts.addWidget(Label(f"and {hidden:,} more that did no worse", "muted"))
        example = worst.example
        self.all.setVisible(worst.broke > 1)
        self._example.setVisible(example is not None)
        if example:
            quote = f"“{example.excerpt}”" if example.excerpt else example.reason
            self._example.setText(f"Turn {example.turn}: {quote}")
        self.setAccessibleName(wording.short(rule.text, 200))
        self.setAccessibleDescription("; ".join(each.sentence for each in shown))


class RuleResults(QWidget):
    listed = Signal(str)
    """The conversations under the rule of this label are wanted."""
    fixing = Signal(RuleResult)

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context, self._room, self._named = context, _FIRST, False
        self._fixable = False
        self._rules: Sequence[RuleResult] = ()
        self._changes: _Changes = {}
        self.cards: list[RuleCard] = []
        self._column = column()
        self._more = Button("", self._show_more, kind="quiet")
        self.setLayout(column(scrolling(column(self._column, self._more, STRETCH))))

    def show_rules(
        self,
        rules: Sequence[RuleResult],
        changes: _Changes,
        *,
        named: bool,
        fixable: bool,
    ) -> None:
        """Cards are kept and refilled, so that a live run leaves the focus and the scroll alone."""
        self._rules, self._changes, self._named, self._fixable = rules, changes, named, fixable
        shown = rules[: self._room]
        while len(self.cards) < len(shown):
            card = RuleCard()
            card.clicked.connect(lambda card=card: self._open(card))
            card.all.clicked.connect(lambda _=False, card=card: self._list(card))
            card.fix.clicked.connect(lambda _=False, card=card: self.fixing.emit(card.rule))
            self.cards.append(card)
            self._column.addWidget(card)
        for at, card in enumerate(self.cards):
            if at < len(shown):
                card.show_rule(shown[at], changes, named=named)
                card.fix.setVisible(fixable and shown[at].worst.broke > 0)
            card.setVisible(at < len(shown))
        self._more.setText(f"{wording.many(len(rules) - len(shown), 'more rule')}")
        self._more.setVisible(len(rules) > len(shown))

    def _show_more(self) -> None:
        self._room += _MORE
        self.show_rules(self._rules, self._changes, named=self._named, fixable=self._fixable)

    def _list(self, card: RuleCard) -> None:
        assert card.rule is not None
        self.listed.emit(card.rule.label)

    def _open(self, card: RuleCard) -> None:
        assert card.rule is not None
        if (each := card.rule.worst.example) is None:
            self._list(card)
            return
        thread = each.thread
        self._context.go(
            places.Replay(
                each.run, thread.setup, thread.conversation, thread.repeat, each.turn, each.label
            )
        )
