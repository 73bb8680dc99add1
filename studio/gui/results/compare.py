"""Two setups side by side: what changed, rule by rule and conversation by conversation."""

from dataclasses import dataclass, replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.analysis import measures, wording
from studio.analysis.comparing import changes, comparison
from studio.analysis.comparing.before_after import usual_pair
from studio.analysis.comparing.comparison import Comparison
from studio.core.results.table import SetupInfo
from studio.core.results.view import BY_TURN, Filter, View
from studio.core.run_views import about_of
from studio.gui import places
from studio.gui.charts.view import ChartView
from studio.gui.context import WindowContext
from studio.gui.results.board import Board
from studio.gui.results.change_list import ChangeList
from studio.gui.results.chart_panel import export_buttons
from studio.gui.results.choice import ChartPicker, Option
from studio.gui.results.filter_bar import FilterBar
from studio.gui.results.listing import Listing, ListingCell
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton
from studio.gui.widgets.layout import STRETCH, boxed, column, row
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import ElidedLabel, Label, tip

_COLUMNS = {"Conversation": 0, "Rules kept": 140, "From turn": 88}
_METHOD = (
    "Each conversation is compared with itself. A point is one time in a hundred, and the true "
    "change is within the likely range 19 times in 20."
)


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


def _run_first(line: SetupInfo) -> str:
    """Where only the run tells two apart, it must not be the part that is cut off."""
    return line.name if line.name == line.setup.name else f"{line.run} · {line.setup.name}"


class ComparePage(QWidget):
    paired = Signal(str, str)

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context, self._loader, self._asked = context, Loader(self), _Asked()
        self._changes: Comparison | None = None
        self._headline = BY_TURN
        self._after = ChartPicker("After", lambda name: self._pair(self._asked.pair[0], name), 22)
        self._before = ChartPicker("Before", lambda name: self._pair(name, self._asked.pair[1]), 22)
        self._measure = ChartPicker("Compare on", self._choose_measure, 16)
        swap = IconButton("arrows-left-right", "Swap", lambda: self._pair(*self._asked.pair[::-1]))
        self.filters = FilterBar()
        self.verdict = Label("", "heading", wrap=True, selectable=True)
        self._overall = Label("", wrap=True, selectable=True)
        for label in (self.verdict, self._overall):
            label.setToolTip(tip(_METHOD))
        self._figures = ElidedLabel("", "muted")
        self.rules = ChangeList()
        self.rules.picked.connect(lambda label: self._narrow((Filter("rule", (label,)),)))
        self.view = ChartView()
        self.view.picked.connect(lambda _, point: self._narrow(point.filters))
        self._changed, self._about = Label("", "strong"), ElidedLabel("", "caption")
        self.listing = Listing("Conversations that changed", _COLUMNS)
        self.listing.opened.connect(self._open)
        before, after, on = (Label(text, "muted") for text in ("Before", "After", "on"))
        sides = before, self._before, swap, after, self._after
        choices = row(*sides, on, self._measure, (self.filters, 1))
        words = column(self.verdict, self._overall, self._figures, spacing=2)
        top = Card(words, choices, margin=Space.M)
        self._parts = Label("Rule by rule", "strong")
        self._parts.setMinimumHeight(30)
        self._drawn = Button("As a chart", self._choose_page, kind="chip")
        self._drawn.setCheckable(True)
        self._exports = boxed(row(*export_buttons(context, self.view)))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.rules)
        self._pages.addWidget(self.view)
        title = row(self._parts, STRETCH, self._exports, self._drawn)
        rules = Card(title, (self._pages, 1), margin=Space.M, spacing=Space.XS)
        chats = Card(self._changed, self._about, (self.listing, 1), margin=Space.M, spacing=2)
        chats.setFixedWidth(420)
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
        options = [Option(line.name, _run_first(line)) for line in board.offers.lines]
        self._before.offer(options, pair[0])
        self._after.offer(options, pair[1])
        self._ask(asked if asked == self._asked else replace(asked, rule=()))

    def _pair(self, before: str, after: str) -> None:
        self.paired.emit(*((before, after) if before != after else self._asked.pair[::-1]))

    def _choose_measure(self, name: str) -> None:
        self._ask(replace(self._asked, measure=name, rule=()))

    def _narrow(self, rule: tuple[Filter, ...]) -> None:
        self._ask(replace(self._asked, rule=() if rule == self._asked.rule else rule))

    def _choose_page(self) -> None:
        """A study's breakdown is not by rule, and has only its chart."""
        drawn = self._drawn.isChecked() or self._drawn.isHidden()
        self._pages.setCurrentWidget(self.view if drawn else self.rules)
        self._exports.setVisible(drawn)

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

    def _show(self, found: Comparison, narrowed: Comparison) -> None:
        self._changes, gap, rule = narrowed, found.gap, self._asked.rule
        overall, lead = found.verdict.removesuffix(found.remarks).rstrip(), changes.lead(found)
        finished = found.before.finished and found.after.finished
        self.verdict.setText("So far: " * (not finished) + (lead or overall))
        self._overall.setText(f"All rules together. {overall}")
        self._overall.setVisible(bool(lead))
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
        self.rules.show_changes(changes.listed(found) * by_rule, rule[0].values[0] if rule else "")
        self._drawn.setVisible(by_rule)
        self._choose_page()
        self._parts.setText("Rule by rule" if by_rule else f"By {wording.quoted(found.by.title)}")
        better = wording.many(narrowed.improved, "conversation")
        self._changed.setText(f"{better} better, {narrowed.worsened:,} worse")
        under = f"Under {wording.quoted(rule[0].values[0], 200)}" if rule else ""
        self._about.setText(under or f"With {found.after.name}; the largest changes first")
        rows = []
        for each in narrowed.conversations:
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
