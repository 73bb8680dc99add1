"""Why rules broke over a run: causes, remedies, the breaks themselves, and attention by turn."""

import asyncio
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTabWidget, QWidget

from studio.analysis.wording import quoted
from studio.core.model import Model, Setup
from studio.core.run import Run
from studio.diagnosis import charts
from studio.diagnosis.report import SAMPLE, Probing, Report
from studio.gui import places
from studio.gui.charts.view import ChartView, prepare
from studio.gui.context import WindowContext
from studio.gui.diagnosis.asker import Asker, stand_ins
from studio.gui.diagnosis.inquiry import Examine, Inquiry
from studio.gui.dialogs import ask, with_progress
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, ElidedComboBox, named
from studio.gui.widgets.direction import in_order
from studio.gui.widgets.layout import STRETCH, boxed, column, row
from studio.gui.widgets.panels import EmptyState
from studio.gui.widgets.text import Label

_MOST = 1000
_ABOUT = (
    "For a sample of the breaks, the model is asked what its instructions were, and the turn is "
    "asked again with less history or with the rule restated. The run's figures do not change."
)


async def open_run(context: WindowContext, parent: QWidget, name: str) -> None:
    run = await asyncio.to_thread(context.workspace.runs.get, name)
    await asyncio.to_thread(prepare)
    await ask(RunDialog(context, parent, run, await stand_ins(context.workspace)))


class RunDialog(Inquiry):
    def __init__(
        self, context: WindowContext, parent: QWidget, run: Run, models: Sequence[Model]
    ) -> None:
        super().__init__(parent, "Why did rules break?")
        self.resize(1000, 640)
        self._context, self._run, self._models = context, run, models
        self._setups = named(ElidedComboBox(), "Model")
        self._setups.addItems([each.name for each in run.plan.setups])
        self._setups.setVisible(len(run.plan.setups) > 1)
        self._setups.activated.connect(self._choose_setup)
        self._most = self.number("Sample", SAMPLE, _MOST)
        self._summary = Label("", "strong", wrap=True)
        self.causes, self.remedies, self.attention = ChartView(), ChartView(), ChartView()
        self.breaks = named(QListWidget(), "Breaks")
        self.breaks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.breaks.itemClicked.connect(self._replay)
        self.breaks.itemActivated.connect(self._replay)
        self._reader = Asker("Measure attention", self._measure, attention=True)
        self._reader.picker.activated.connect(lambda: self._show_attention(False))

        causes = column(Label("Did it know the rule?", "overline"), (self.causes, 1))
        remedies = column(Label("What mends the breaks?", "overline"), (self.remedies, 1))
        self._found = boxed(row((causes, 1), (remedies, 1), spacing=Space.L))
        self._found.hide()
        self._empty = EmptyState("first-aid", "Forgotten, or ignored?", _ABOUT)
        about = "How much of its attention goes to a rule's wording, in replies that kept the rule "
        about += "and replies that broke it."
        self._unmeasured = EmptyState("eye", "Where did it look?", about)
        self._measured = boxed(column(Label(about, "muted", wrap=True), (self.attention, 1)))
        pages = {
            "Causes": (self.asker, self.notes, self._summary, (self._empty, 1), (self._found, 1)),
            "The breaks": ((self.breaks, 1),),
            "Attention": (self._reader, (self._unmeasured, 1), (self._measured, 1)),
        }
        self.tabs = QTabWidget()
        for title, items in pages.items():
            self.tabs.addTab(boxed(column(Space.M, *items, spacing=Space.M)), title)
        head = row(Label("Why did rules break?", "heading"), STRETCH, self._setups)
        settings = row(
            *(Label("Sample", "muted"), self._most, Space.S),
            *(Label("Earlier turns kept", "muted"), self.last_turns, Space.S),
            *(Label("Tries", "muted"), self.tries, STRETCH, Button("Close", self.accept)),
        )
        self.setLayout(column(head, (self.tabs, 1), settings, spacing=Space.M, margin=Space.XL))
        self._choose_setup()

    @property
    def _setup(self) -> Setup:
        return self._run.plan.setups[self._setups.currentIndex()]

    def examination(self) -> Examine:
        last_turns, tries = self.last_turns.value(), self.tries.value()
        probing = Probing(self.asker.model, last_turns=last_turns, tries=tries)
        examine = self._context.workspace.diagnosis.of_run
        return partial(
            examine, self._run.name, probing, setup=self._setup.name, limit=self._most.value()
        )

    def show_report(self, report: Report) -> None:
        self._summary.setText(charts.summary(report))
        names = [each.name for each in self._run.plan.setups]
        self.causes.show_chart(charts.causes(report, names))
        self.remedies.show_chart(charts.remedies(report, names))
        asked = any(each.cause for each in report.diagnoses)
        self._empty.setVisible(not asked)
        self._found.setVisible(asked)
        self.breaks.clear()
        for each in report.diagnoses:
            cause = each.cause.capitalize() if each.cause else "Not asked"
            where = f"{each.thread.conversation}, turn {each.turn}"
            self.breaks.addItem(in_order(f"{cause} · {where} · {quoted(each.rule.text, 100)}"))

    def _choose_setup(self) -> None:
        for asker in (self.asker, self._reader):
            asker.offer(self._run, self._setup, self._models)
        self._show_attention(False)
        self.reload()

    def _show_attention(self, measured: bool) -> None:
        self._unmeasured.setVisible(not measured)
        self._measured.setVisible(measured)

    def _replay(self, item: QListWidgetItem) -> None:
        assert self.report
        found = self.report.diagnoses[self.breaks.row(item)]
        at = found.thread
        self.accept()
        self._context.go(
            places.Replay(
                self._run.name, at.setup, at.conversation, at.repeat, found.turn, found.rule.id
            )
        )

    async def _measure(self) -> None:
        measure = partial(
            self._context.workspace.diagnosis.attention_by_turn,
            self._run.name,
            setup=self._setup.name,
            limit=self._most.value(),
            model=self._reader.model,
        )
        chart = await with_progress(self, "Measuring attention", lambda p: measure(progress=p))
        self.attention.show_chart(chart)
        self._show_attention(True)
