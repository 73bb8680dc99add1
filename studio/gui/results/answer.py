"""What Results opens on: one sentence, the rules from the worst down, and the curve."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.analysis.comparing import changes
from studio.analysis.findings.contract import Finding
from studio.analysis.summary import RuleResult, Summary
from studio.core.results.view import CURVE, Filter
from studio.core.run import State
from studio.gui import places
from studio.gui.charts.view import ChartView
from studio.gui.context import WindowContext
from studio.gui.results.board import Board
from studio.gui.results.cards import FindingCard
from studio.gui.results.rule_list import RuleResults
from studio.gui.results.showing import Showing
from studio.gui.tasks import Loader, perform
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import Glyph, Label
from studio.gui.widgets.verdict import SIGNS

_BESIDE_THE_CURVE = (("ranking",), ("fading", "decline"), ("few",))
"""One finding of each of these sorts. The others repeat the list, or wait under Explore."""
_CURVE_HEIGHT = 250


class AnswerPage(QWidget):
    wanted = Signal(Showing)

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context, self._showing, self._loader = context, Showing(), Loader(self)
        self._sign = Glyph("info", size=24)
        self.verdict = Label("", "heading", wrap=True, selectable=True)
        self._cautions = Label("", "muted", wrap=True, selectable=True)
        self._judge = Button("Add a judge…", self._add_judge)
        self._unfilter = Button("Remove the filters", self._remove_filters)
        self._prompt, self._again = "", Button("Run again…", self._run_again)
        self._dataset, self._hunt = "", Button("Hunt for breaks…", self._open_hunt)
        self.since = Label("", wrap=True, selectable=True)
        words = column(self.verdict, self.since, self._cautions, spacing=2)
        buttons = (self._unfilter, self._judge, self._hunt, self._again)
        top = row(self._sign, (words, 1), *buttons, spacing=Space.M)
        self.rules = RuleResults(context)
        self.rules.listed.connect(self._list_breaks)
        self.rules.fixing.connect(lambda rule: perform(self, partial(self._fix, rule)))
        self.view = ChartView()
        self.view.setFixedHeight(_CURVE_HEIGHT)
        self.view.picked.connect(lambda _, point: self._explore(point.filters))
        self._no_curve = Label("", "muted", wrap=True)
        title = Label("As the conversation goes on", "strong")
        self._curve = Card(title, self.view, self._no_curve, margin=Space.M, spacing=Space.XS)
        self._cards = [FindingCard(Label(wrap=True)) for _ in _BESIDE_THE_CURVE]
        for card in self._cards:
            card.clicked.connect(partial(self._follow, card))
            card.hide()
        first, *rest = self._cards
        self._side = scrolling(column(first, self._curve, *rest, STRETCH))
        below = row((self.rules, 3), (self._side, 2), spacing=Space.M)
        self.setLayout(column(Card(top, margin=Space.M), (below, 1), spacing=Space.M))

    @property
    def loading(self) -> bool:
        return self._loader.loading

    def show_board(self, board: Board, summary: Summary, showing: Showing) -> None:
        known, self._showing = self._showing, showing
        self._sign.set(*SIGNS[summary.tone])
        self.verdict.setText(summary.verdict)
        scope = showing.scope
        narrowed = bool(scope.filters) or scope.lenient or scope.cut_offs is not None
        cautions = ("The filters under Explore apply.",) * narrowed + summary.cautions
        self._cautions.setText(" ".join(cautions))
        self._cautions.setVisible(bool(cautions))
        self._unfilter.setVisible(narrowed)
        run, *others = board.runs
        idle = not others and run.state is State.FINISHED and not run.plan.judge
        self._judge.setVisible(idle and summary.unjudged)
        self._prompt = board.prompt if run.state is State.FINISHED else ""
        self._again.setVisible(bool(self._prompt))
        asked = any(setup.model.live for setup in run.plan.setups) and not run.foreign
        self._dataset = run.dataset
        self._hunt.setVisible(asked and bool(board.prompt) and run.state is State.FINISHED)
        named = len(board.offers.lines) > 1
        since = (f"{name}: " * named + changes.since(c) for name, c in board.changes.items())
        self.since.setText("\n".join(since))
        self.since.setVisible(bool(board.changes))
        moved = {name: changes.listed(each) for name, each in board.changes.items()}
        self.rules.show_rules(summary.rules, moved, named=named, fixable=bool(self._prompt))
        self._show_curve(board)
        if (known.runs, known.scope) == (showing.runs, scope):
            self._loader.reload()
            return
        # One run's findings must never stand under another's name.
        self._show_findings(())
        work = partial(self._context.workspace.results.findings, board.names, scope)
        self._loader.load(work, self._show_findings)

    def _show_curve(self, board: Board) -> None:
        chart = board.chart
        long = chart is not None and len(chart.ticks) > 1
        self._curve.setVisible(long)
        if chart is None or not long:
            return
        self.view.setVisible(not chart.empty)
        self._no_curve.setVisible(chart.empty)
        self._no_curve.setText(" ".join(chart.notes))
        if not chart.empty and chart != self.view.chart:
            self.view.show_chart(chart, board.trimmed)

    def _show_findings(self, findings: tuple[Finding, ...]) -> None:
        for card, kinds in zip(self._cards, _BESIDE_THE_CURVE, strict=True):
            finding = next((each for each in findings if each.kind in kinds), None)
            if finding:
                card.show_finding(finding)
            card.setVisible(finding is not None)
        self._side.setHidden(all(each.isHidden() for each in (self._curve, *self._cards)))

    def _follow(self, card: FindingCard) -> None:
        assert card.finding is not None
        self.wanted.emit(self._showing.following(card.finding))

    def _explore(self, selected: tuple[Filter, ...]) -> None:
        view = self._showing.scoped(CURVE)
        self.wanted.emit(replace(self._showing, view=view, selected=selected, exploring=True))

    def _list_breaks(self, rule: str) -> None:
        self._explore((Filter("rule", (rule,)),))

    def _remove_filters(self) -> None:
        self.wanted.emit(Showing(self._showing.runs, exploring=False))

    async def _fix(self, rule: RuleResult) -> None:
        from studio.gui.prompts.fix_dialog import open_fix

        await open_fix(self._context, self, self._showing.runs[0], rule.label, rule.worst.setup)

    async def _run_again(self) -> None:
        from studio.gui.prompts.again import run_again

        await run_again(self._context, self, self._prompt)

    async def _open_hunt(self) -> None:
        from studio.gui.hunting.dialog import open_hunt

        await open_hunt(self._context, self, self._dataset)

    def _add_judge(self) -> None:
        self._context.go(places.NewRun(extend=self._showing.runs[0]))
