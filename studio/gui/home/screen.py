"""The Home screen: the ways in, the latest result, and recent runs."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QDateTime, QLocale
from PySide6.QtWidgets import QWidget

from studio.core.run import Run, State
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.home.preview import CurvePreview, glance
from studio.gui.parts import WAYS_IN, WayIn
from studio.gui.tasks import Loader, perform
from studio.gui.theme import STATE_TONES, Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, boxed, clear, column, row, scrolling
from studio.gui.widgets.panels import Banner, Card, ClickableCard, Header, choice_card
from studio.gui.widgets.text import Chip, ElidedLabel, Label, Role

if TYPE_CHECKING:
    from studio.analysis.charts.chart import Chart
    from studio.analysis.findings.contract import Finding

_RECENT = 6
_FINDINGS = 2
_CHIP_ROOM = 96
_CHART_HEIGHT = 240


@dataclass(frozen=True, slots=True)
class _Latest:
    run: Run
    chart: "Chart"
    findings: "tuple[Finding, ...]"


class HomeScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._runs: list[tuple[str, str, State]] | None = None
        self._latest: _Latest | None = None
        self._listing, self._summing = Loader(self), Loader(self)

        self._name = ElidedLabel("", "heading")
        self._findings = column(spacing=Space.M)
        self.preview = CurvePreview()
        explore = Button("Explore this result", self._explore, icon="chart-line")
        kind = Label("Latest result", "overline")
        words = column(kind, self._name, self._findings, Space.XS, STRETCH, row(explore, STRETCH))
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

    def refresh(self) -> None:
        self._listing.reload()
        self._summing.reload()

    def _card_for(self, way: WayIn) -> QWidget:
        start = partial(perform, self, partial(way.start, self.context, self))
        return choice_card(way.icon, way.title, way.text, start)

    def _read_latest(self) -> _Latest | None:
        workspace, shown = self.workspace, self._latest
        run = next((run for run in workspace.runs.all() if run.state is State.FINISHED), None)
        if run is None:
            return None
        # A live run changes the workspace twice a second, and none of that bears on this one.
        if shown and shown.run == run and workspace.runs.busy:
            return shown
        chart = glance(workspace, run)
        return _Latest(run, chart, () if chart.empty else workspace.results.findings(run.name))

    def _show_busy(self, busy: bool) -> None:
        self._waiting.say("Reading the latest result…" if busy else "")

    def _show_latest(self, latest: _Latest | None) -> None:
        if latest == self._latest:
            return
        self._latest = latest
        self._result.setVisible(latest is not None and not latest.chart.empty)
        if latest is None:
            return
        self._name.setText(latest.run.name)
        self.preview.show_chart(latest.chart)
        clear(self._findings)
        # What spoiled a test is never left for later.
        shown = [f for n, f in enumerate(latest.findings) if n < _FINDINGS or f.tone == "caution"]
        for finding in shown:
            role: Role = "warning" if finding.tone == "caution" else "body"
            self._findings.addWidget(Label(finding.text, role, wrap=True))

    def _explore(self) -> None:
        if self._latest:
            self.context.go(places.Results(self._latest.run.name))

    def _show_runs(self, runs: list[Run]) -> None:
        lines = [(run.name, _summary(run), run.state) for run in runs[:_RECENT]]
        if lines == self._runs:
            return
        self._runs = lines
        self._recent.setVisible(bool(lines))
        clear(self._list)
        for name, summary, state in lines:
            # Chips differ in width, which must not shift the column before them.
            chip = boxed(row(STRETCH, Chip(state.capitalize(), STATE_TONES[state])))
            chip.setFixedWidth(_CHIP_ROOM)
            words = (ElidedLabel(name, "strong"), 2), (ElidedLabel(summary, "muted"), 3)
            line = row(*words, chip, spacing=Space.L)
            card = ClickableCard(name, line, margin=Space.M)
            card.clicked.connect(partial(self.context.go, places.Results(name)))
            self._list.addWidget(card)


def _summary(run: Run) -> str:
    day = QLocale().toString(QDateTime.fromSecsSinceEpoch(int(run.created)).date(), "d MMM")
    return f"{day} · {run.dataset} · {', '.join(setup.name for setup in run.plan.setups)}"
