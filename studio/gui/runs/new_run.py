"""The New run screen: a plan's steps, with its price beside them and the buttons that start it."""

import asyncio
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLineEdit

from studio.core.errors import HoldfastError
from studio.core.run import PILOT, Plan
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.dialogs import ask, show_error
from studio.gui.rules.blanks import may_extend, without_blanks
from studio.gui.runs.choices import Choices
from studio.gui.runs.estimate_panel import EstimatePanel
from studio.gui.runs.plan_form import PlanForm
from studio.gui.runs.progress import cap_field, start
from studio.gui.tasks import Loader, perform
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, named
from studio.gui.widgets.layout import STRETCH, boxed, column, row, scrolling
from studio.gui.widgets.panels import Card, EmptyState, Header
from studio.gui.widgets.text import Label, tip
from studio.running.estimate import Estimate

_SIDE_WIDTH = 320
_NEEDS_JUDGE = "Most of these rules need a judge, and would get no verdict without one."
_ABOUT_STOPPING = (
    "The conversations are taken in a shuffled order, and the run ends as soon as one is surely "
    "better, or they surely differ by under 5 points. The estimate is for all of them."
)
_ABOUT_THE_CAP = (
    "The run pauses before it could spend more than this, and you can then raise it. "
    "It starts a little over the estimate. Zero is no cap."
)


class NewRunScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._place = places.NewRun()
        self._choosing, self._estimating = Loader(self), Loader(self)
        self._header = Header("New run")
        self._form, self._estimate = PlanForm(self.workspace), EstimatePanel()
        self._cap = cap_field(None)
        self._cap.setToolTip(tip(_ABOUT_THE_CAP))
        self._cap_chosen = self._mostly_unjudged = False
        self._name = named(QLineEdit(placeholderText="Name (optional)"), "The run's name")
        self._pilot = Button(
            f"Try {PILOT} conversations first",
            partial(self._start, pilot=True),
            tooltip="A spread of them. The full run reuses them, and is then better estimated.",
        )
        self._until_clear = QCheckBox("Stop when it is clear")
        self._until_clear.setToolTip(tip(_ABOUT_STOPPING))
        self._until_clear.hide()
        self._go = Button("Start the run", self._start, kind="primary", icon="play")
        side = Card(
            Label("Before you start", "heading"),
            (scrolling(column(self._estimate, STRETCH)), 1),
            row(Label("Spend cap"), (self._cap, 1)),
            *(self._until_clear, self._name, self._pilot, self._go),
            spacing=Space.M,
        )
        side.setFixedWidth(_SIDE_WIDTH)
        self._steps = scrolling(self._form)
        self._body = boxed(row((self._steps, 1), side, spacing=Space.L))
        self._empty = EmptyState(
            "chats",
            "A run needs a dataset",
            "Bring a prompt and some chats, and come back to run them.",
            Button("Test my prompt", lambda: context.go(places.PromptTest()), kind="primary"),
        )
        self._empty.hide()
        parts = (self._header, (self._body, 1), (self._empty, 1))
        self.setLayout(column(*parts, spacing=Space.L, margin=Space.XL))

        self._form.begun.connect(self._begin)
        self._form.changed.connect(self._reckon)
        self._cap.valueChanged.connect(self._choose_cap)
        self._form.model_wanted.connect(
            lambda judge: perform(self, partial(self._add_model, judge=judge))
        )

    def visit(self, place: places.Place) -> None:
        assert isinstance(place, places.NewRun)
        fresh = bool(place.dataset or place.model or place.extend != self._place.extend)
        self._place = place
        self._read(place.model, fresh=fresh)

    def place(self) -> places.Place:
        return places.NewRun(extend=self._place.extend)

    def _read(self, model: str, *, fresh: bool = False, judge: bool = False) -> None:
        def show(choices: Choices) -> None:
            form, chosen = self._form, self._form.dataset_name
            form.offer(choices, (fresh and self._place.dataset) or chosen)
            self._body.setVisible(bool(form.dataset_name))
            self._empty.setVisible(not form.dataset_name)
            if fresh or form.dataset_name != chosen:
                form.begin(model)
            else:
                form.add(model, judge=judge)

        self._enable(False)
        self._choosing.load(partial(Choices.read, self.workspace, self._place), show)

    def _begin(self) -> None:
        run, repeated = self._form.choices.extended, self._form.repeated
        self._steps.verticalScrollBar().setValue(0)
        self._name.setVisible(run is None)
        self._name.clear()
        self._go.setText("Add and run" if run else "Start the run")
        self._cap_chosen = run is not None
        if run:
            self._header.say(f"Add to “{run.name}”", "What is already answered is kept.")
            self._cap.setValue(max(run.plan.spend_cap, 0.01) if run.plan.spend_cap else 0)
        elif repeated:
            self._header.say(f"Run “{repeated.name}” again", "The same chats, rules and settings.")
        else:
            self._header.say("New run", "Choose what is asked, who answers, and who judges.")

    def _choose_cap(self) -> None:
        self._cap_chosen = True
        self._reckon()

    def _plan(self) -> Plan:
        return self._form.plan(self._cap.value() or None)

    def _enable(self, ready: bool) -> None:
        self._pilot.setVisible(self._form.worth_a_pilot)
        self._pilot.setEnabled(ready)
        self._go.setEnabled(ready)

    def _reckon(self) -> None:
        if not self._form.dataset_name:
            return
        self._enable(False)
        plan = self._plan() if self._cap_chosen else self._form.plan(None)
        self._until_clear.setVisible(len(plan.setups) > 1 and self._form.worth_a_pilot)
        if not plan.setups:
            self._estimating.cancel()
            self._estimate.show_obstacle("Tick at least one model under “Who answers”.")
            return
        runs, run = self.workspace.runs, self._form.choices.extended
        estimate = (
            partial(runs.estimate_extended, run.name, plan)
            if run
            else partial(runs.estimate, self._form.dataset_name, plan)
        )

        def show(found: Estimate) -> None:
            self._mostly_unjudged = found.mostly_unjudged
            self._estimate.show_estimate(found, judged=plan.judge is not None)
            if not self._cap_chosen:
                with QSignalBlocker(self._cap):
                    self._cap.setValue(found.suggested_cap or 0)
            self._enable(True)

        self._estimating.load(estimate, show, self._obstacle)

    def _obstacle(self, error: Exception) -> None:
        if isinstance(error, HoldfastError):
            self._estimate.show_obstacle(str(error))
        else:
            show_error(self, error)

    async def _add_model(self, *, judge: bool) -> None:
        from studio.gui.models.add_dialog import AddModelDialog

        dialog = AddModelDialog(self.workspace, self)
        if await ask(dialog) and dialog.saved:
            self._read(dialog.saved.name, judge=judge)

    async def _start(self, *, pilot: bool = False) -> None:
        runs, run, plan = self.workspace.runs, self._form.choices.extended, self._plan()
        if self._mostly_unjudged and not run:
            from studio.gui.models.helper_choice import offer_helper

            judge, declined = await offer_helper(self.workspace, self, _NEEDS_JUDGE, "Run unjudged")
            if judge:
                # Back to the form, so that the judge's price is seen before it is paid.
                self._read(judge.name, judge=True)
            if not declined:
                return
        self._enable(False)
        try:
            if run:
                if not await may_extend(self, self.workspace, run, plan):
                    return
                run = await asyncio.to_thread(runs.extend, run.name, plan)
            else:
                name = self._name.text().strip() or None
                stopping = self._until_clear.isChecked() and not self._until_clear.isHidden()
                plan = replace(plan, until_clear=stopping)
                plan = replace(plan, limit=PILOT, shuffled=True) if pilot else plan
                dataset = self._form.dataset_name
                if not (filled := await without_blanks(self, self.workspace, dataset, plan)):
                    return
                run = await asyncio.to_thread(runs.create, dataset, filled, name)
            await start(self, self.workspace, run)
        finally:
            self._enable(True)
        self._name.clear()
        self.context.go(places.Results(run.name))
