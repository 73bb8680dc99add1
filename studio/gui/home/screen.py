"""The Home screen: the ways in, the latest result, and recent runs."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QDateTime, QLocale
from PySide6.QtWidgets import QWidget

from studio.analysis.wording import quoted
from studio.core.run import Run, State
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.home.preview import CurvePreview, glance
from studio.gui.parts import WAYS_IN, WayIn
from studio.gui.runs.verdicts import read_verdicts
from studio.gui.tasks import Loader, perform
from studio.gui.theme import STATE_TONES, Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, boxed, clear, column, row, scrolling
from studio.gui.widgets.panels import Banner, Card, ClickableCard, Header, choice_card
from studio.gui.widgets.text import Chip, ElidedLabel, Label, Role
from studio.gui.widgets.verdict import VerdictLine

if TYPE_CHECKING:
    from studio.analysis.charts.chart import Chart
    from studio.analysis.findings.contract import Finding
    from studio.analysis.summary import RunVerdict

_RECENT = 6
_BESIDE_THE_VERDICT = ("fading", "ranking")
_CHART_HEIGHT = 240


@dataclass(frozen=True, slots=True)
class _Latest:
    run: Run
    chart: "Chart"
    verdict: "RunVerdict | None"
    findings: "tuple[Finding, ...]"


class HomeScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._runs: list[Run] = []
        self._lines: dict[int, VerdictLine] = {}
        self._latest: _Latest | None = None
        self._listing, self._summing, self._verdicts = Loader(self), Loader(self), Loader(self)

        self._name = ElidedLabel("", "muted")
        self.verdict = VerdictLine(Label("", "heading", wrap=True), 20)
        self._findings = column(spacing=Space.M)
        self.preview = CurvePreview()
        explore = Button("Open this result", self._explore, icon="chart-line")
        kind = Label("Latest result", "overline")
        head = row(kind, (self._name, 1))
        words = column(head, self.verdict, self._findings, Space.XS, STRETCH, row(explore, STRETCH))
        # Beside many cautions it would be drawn out of shape, and out of a short window.
        self.preview.setMaximumHeight(_CHART_HEIGHT)
        chart = column((self.preview, 100), STRETCH, spacing=0)
        self._result = Card(row((words, 1), (chart, 1), spacing=Space.XL))
        self._result.hide()
        self._waiting = Banner(tone="neutral")
        self._list = column(spacing=Space.XS)
        every = Button("All runs", lambda: context.go(places.Runs()), kind="quiet")
        self._recent = boxed(
            column(row(Label("Recent runs", "heading"), STRETCH, every), self._list)
        )
        self._recent.hide()

        question = "See which rules hold as a conversation goes on, and the turn where they break."
        page = column(
            Header("Does your model keep to its instructions?", question),
            row(*((self._card_for(way), 1) for way in WAYS_IN), spacing=Space.M),
            *(self._waiting, self._result, self._recent, STRETCH),
            spacing=Space.L,
            margin=Space.XL,
        )
        self.setLayout(column(scrolling(page)))
        self._summing.busy.connect(self._show_busy)
        self._listing.load(self.workspace.runs.all, self._show_runs)
        self._summing.load(self._read_latest, self._show_latest)
        self._verdicts.load(lambda: read_verdicts(self.workspace, self._runs), self._show_verdicts)

    def refresh(self) -> None:
        self._listing.reload()
        self._summing.reload()

    def _card_for(self, way: WayIn) -> QWidget:
        start = partial(perform, self, partial(way.start, self.context, self))
        return choice_card(way.icon, way.title, way.text, start)

    def _read_latest(self) -> _Latest | None:
        workspace, shown = self.workspace, self._latest
        finished = (run for run in workspace.runs.all() if run.state is State.FINISHED)
        run = next((run for run in finished if not workspace.prompts.is_trial(run)), None)
        if run is None:
            return None
        # A live run changes the workspace twice a second, and none of that bears on this one.
        if shown and shown.run == run and workspace.runs.busy:
            return shown
        chart = glance(workspace, run)
        findings = () if chart.empty else workspace.results.findings(run.name)
        verdict = workspace.results.verdict(run.name)
        further = _further(findings, verdict, study=bool(run.about.views))
        fading = next((each for each in further if each.kind == "fading"), None)
        if fading and not run.about.views:
            # Among many rules that hold, the one that is let go hardly bends their common curve.
            chart = workspace.results.chart(run.name, fading.view)
            chart = replace(chart, title=f"{quoted(fading.rule, 40)} kept, by turn")
        return _Latest(run, chart, verdict, further)

    def _show_busy(self, busy: bool) -> None:
        self._waiting.say("Reading the latest result…" if busy else "")

    def _show_latest(self, latest: _Latest | None) -> None:
        if latest == self._latest:
            return
        self._latest = latest
        self._result.setVisible(latest is not None and latest.verdict is not None)
        if latest is None:
            return
        self._name.setText(latest.run.name)
        self.verdict.show_verdict(latest.verdict)
        self.preview.show_chart(latest.chart)
        self.preview.setVisible(not latest.chart.empty)
        clear(self._findings)
        for finding in latest.findings:
            role: Role = "warning" if finding.tone == "caution" else "body"
            self._findings.addWidget(Label(finding.text, role, wrap=True))

    def _explore(self) -> None:
        if self._latest:
            self.context.go(places.Results(self._latest.run.name))

    def _show_runs(self, runs: list[Run]) -> None:
        if runs[:_RECENT] != self._runs:
            known, self._runs = self._runs, runs[:_RECENT]
            if list(map(_line, known)) != list(map(_line, self._runs)):
                self._list_runs()
        self._verdicts.reload()

    def _list_runs(self) -> None:
        self._recent.setVisible(bool(self._runs))
        clear(self._list)
        self._lines = {run.id: VerdictLine(ElidedLabel()) for run in self._runs}
        for run in self._runs:
            _, name, about, state = _line(run)
            line = row(
                ElidedLabel(name, "strong"), (ElidedLabel(about, "muted"), 1), spacing=Space.M
            )
            if state is not State.FINISHED:
                line.addWidget(Chip(state.capitalize(), STATE_TONES[state]))
            card = ClickableCard(name, line, self._lines[run.id], margin=Space.M)
            card.body.setSpacing(Space.XS)
            card.clicked.connect(partial(self.context.go, places.Results(name)))
            self._list.addWidget(card)

    def _show_verdicts(self, verdicts: "dict[int, RunVerdict]") -> None:
        for run, line in self._lines.items():
            line.show_verdict(verdicts.get(run))


def _further(
    findings: "tuple[Finding, ...]", verdict: "RunVerdict | None", *, study: bool
) -> "tuple[Finding, ...]":
    """One finding that adds to the verdict; and what spoiled a test is never left for later."""
    rest = [each for each in findings if not verdict or each.text not in verdict.text]
    adding = (each for each in rest if study or each.kind in _BESIDE_THE_VERDICT)
    first = next(adding, None)
    return tuple(each for each in rest if each is first or each.tone == "caution")


def _line(run: Run) -> tuple[int, str, str, State]:
    day = QLocale().toString(QDateTime.fromSecsSinceEpoch(int(run.created)).date(), "d MMM")
    about = f"{day} · {run.dataset} · {', '.join(setup.name for setup in run.plan.setups)}"
    return run.id, run.name, about, run.state
