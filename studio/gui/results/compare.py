"""Two setups side by side: the verdict, each rule's change, and the conversations that changed."""

from dataclasses import dataclass, replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.analysis import measures, wording
from studio.analysis.charts.chart import Point
from studio.analysis.comparing import comparison
from studio.analysis.comparing.before_after import usual_pair
from studio.analysis.comparing.comparison import Comparison
from studio.core.results.view import BY_TURN, Filter, View
from studio.core.run_views import about_of
from studio.gui import places
from studio.gui.charts.view import ChartView
from studio.gui.context import WindowContext
from studio.gui.results.board import Board
from studio.gui.results.chart_panel import export_buttons
from studio.gui.results.choice import ChartPicker, Option
from studio.gui.results.filter_bar import FilterBar
from studio.gui.results.listing import Listing, ListingCell
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import IconButton
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import ElidedLabel, Label, tip

_COLUMNS = {"Conversation": 0, "Rules kept": 140, "From turn": 88}
_EDIT_LINES = 4


@dataclass(frozen=True, slots=True)
class _Asked:
    runs: tuple[str, ...] = ()
    pair: tuple[str, str] = ("", "")
    scope: View = BY_TURN
    measure: str = ""
    """Empty is the dataset's headline."""
    rule: tuple[Filter, ...] = ()

    def view(self, headline: View) -> View:
        if self.measure or not headline.headline:
            return replace(self.scope, measure=self.measure or "kept", headline=False)
        filters = headline.refiltered(self.scope.filters).filters
        return replace(
            self.scope, x=headline.x, measure=headline.measure, filters=filters, headline=True
        )


class ComparePage(QWidget):
    paired = Signal(str, str)

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context, self._loader, self._asked = context, Loader(self), _Asked()
        self._changes: Comparison | None = None
        self._headline = BY_TURN
        self._after = ChartPicker("After", lambda name: self._pair(self._asked.pair[0], name), 16)
        self._before = ChartPicker("Before", lambda name: self._pair(name, self._asked.pair[1]), 16)
        self._measure = ChartPicker("Compare on", self._choose_measure, 24)
        swap = IconButton("arrows-left-right", "Swap", lambda: self._pair(*self._asked.pair[::-1]))
        self.filters = FilterBar()
        self.verdict = Label("", "heading", wrap=True, selectable=True)
        self.verdict.setToolTip(tip("Paired by conversation; the range is a 95% interval."))
        self._figures = ElidedLabel("", "muted")
        self.view = ChartView()
        self.view.picked.connect(self._pick)
        self._changed, self._about = Label("", "strong"), ElidedLabel("", "caption")
        self.listing = Listing("Conversations that changed", _COLUMNS)
        self.listing.opened.connect(self._open)
        before, after, on = (Label(text, "muted") for text in ("Before", "After", "on"))
        sides = before, self._before, swap, after, self._after
        choices = row(*sides, on, self._measure, (self.filters, 1))
        self._edits = Label("", wrap=True, selectable=True)
        self._edited = scrolling(column(self._edits, STRETCH))
        self._edited.hide()
        top = Card(choices, self.verdict, self._figures, self._edited, margin=Space.M)
        self._parts = Label("Rule by rule", "strong")
        title = row(self._parts, STRETCH, *export_buttons(context, self.view))
        rules = Card(title, (self.view, 1), margin=Space.M, spacing=0)
        chats = Card(self._changed, self._about, (self.listing, 1), margin=Space.M, spacing=2)
        chats.setFixedWidth(370)
        self.setLayout(column(top, (row((rules, 1), chats, spacing=Space.M), 1), spacing=Space.M))

    def show_board(self, board: Board, scope: View, pair: tuple[str, str]) -> None:
        names = [line.name for line in board.offers.lines]
        if not set(pair) <= set(names):
            pair = usual_pair(board.offers.lines)
        filters = tuple(each for each in scope.filters if each.axis != "setup")
        self.filters.show_board(board, filters)
        self._headline = about_of(board.runs).headline
        measure = self._asked.measure if board.names == self._asked.runs else ""
        asked = _Asked(
            board.names, pair, replace(scope, filters=filters), measure, self._asked.rule
        )
        options = [Option(name, name) for name in names]
        self._before.offer(options, pair[0])
        self._after.offer(options, pair[1])
        self._ask(asked if asked == self._asked else replace(asked, rule=()))

    def _pair(self, before: str, after: str) -> None:
        self.paired.emit(*((before, after) if before != after else self._asked.pair[::-1]))

    def _choose_measure(self, name: str) -> None:
        self._ask(replace(self._asked, measure=name, rule=()))

    def _pick(self, _: object, point: Point) -> None:
        self._ask(
            replace(self._asked, rule=() if point.filters == self._asked.rule else point.filters)
        )

    def _ask(self, asked: _Asked) -> None:
        suited = [
            m for m in measures.by_name().values() if comparison.for_whole_setups(m.name) is m
        ]
        options = [Option(m.name, m.title, m.help) for m in suited if not m.tag]
        view = asked.view(self._headline)
        if (first := self._headline).headline:
            own = comparison.for_whole_setups(first.measure)
            options.insert(0, Option("", own.title, own.help))
        self._measure.offer(options, "" if view.headline else view.measure)
        if asked == self._asked:
            self._loader.reload()
            return
        self._asked, results = asked, self._context.workspace.results

        def read() -> tuple[Comparison, Comparison]:
            whole = results.compare(asked.runs, *asked.pair, view)
            if not asked.rule:
                return whole, whole
            narrowed = replace(view, filters=view.filters + asked.rule)
            return whole, results.compare(asked.runs, *asked.pair, narrowed)

        self._loader.load(read, lambda found: self._show(*found))

    def _show(self, found: Comparison, changes: Comparison) -> None:
        self._changes, gap, rule = changes, found.gap, self._asked.rule
        self.verdict.setText(found.verdict.removesuffix(found.remarks).rstrip())
        self._edits.setText("\n".join([found.remarks, *(each.sentence for each in found.edits)]))
        self._edited.setVisible(bool(found.remarks))
        self._edited.setFixedHeight(
            (_EDIT_LINES if found.edits else 2) * self.fontMetrics().lineSpacing()
        )
        sides = ((found.before, gap.before), (found.after, gap.after))
        levels = " and ".join(f"{wording.figure(at, found.unit)} for {s.name}" for s, at in sides)
        shared = wording.many(gap.groups, found.group_noun)
        self._figures.setText(
            f"{found.measure}: {levels}, on the same {shared}." * bool(gap.groups)
        )
        if (chart := found.chart()) != self.view.chart:
            self.view.show_chart(chart)
        self.view.select(rule)
        by_rule = found.by.name == "rule"
        self._parts.setText("Rule by rule" if by_rule else f"By {wording.quoted(found.by.title)}")
        better = wording.many(changes.improved, "conversation")
        self._changed.setText(f"{better} better, {changes.worsened:,} worse")
        under = f"Under {wording.quoted(rule[0].values[0], 200)}" if rule else ""
        self._about.setText(under or f"With {found.after.name}; the largest changes first")
        rows = []
        for each in changes.conversations:
            up = each.after > each.before
            change = f"{wording.percent(each.before)} → {wording.percent(each.after)}"
            moved = ListingCell(change, "good" if up else "bad", "arrow-up" if up else "arrow-down")
            rows.append(
                [ListingCell(each.conversation), moved, ListingCell(str(each.turn), "muted")]
            )
        self.listing.show_rows(rows)

    def _open(self, at: int) -> None:
        assert self._changes is not None
        each = self._changes.conversations[at]
        worse, better = self._changes.before, self._changes.after
        if each.after < each.before:
            worse, better = better, worse
        beside = better.setup.name if better.run == worse.run else ""
        rule = next((each.values[0] for each in self._asked.rule if each.axis == "rule"), "")
        self._context.go(
            places.Replay(
                worse.run, worse.setup.name, each.conversation, each.repeat, each.turn, rule, beside
            )
        )
