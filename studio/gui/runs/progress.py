"""How far a run has come, why it stopped, and the buttons that stop it or take it further."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QProgressBar, QWidget

from studio.core.errors import HoldfastError
from studio.core.language.text import counted, dollars, duration, rough_dollars
from studio.core.run import OUTDATED, Run, State, Tally
from studio.gui import places
from studio.gui.dialogs import PromptDialog, ask, confirm
from studio.gui.runs.rescoring import rescore_run
from studio.gui.runs.speed import Speed
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, ElidedComboBox
from studio.gui.widgets.layout import column, row
from studio.gui.widgets.panels import Banner
from studio.gui.widgets.text import ElidedLabel, Label
from studio.running.estimate import price_range

if TYPE_CHECKING:
    from studio.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Standing:
    run: Run
    tally: Tally
    outdated: bool = False
    dispensable: tuple[str, ...] = ()

    @classmethod
    def read(cls, workspace: "Workspace", name: str) -> "Standing":
        run = workspace.runs.get(name)
        outdated = run.state is not State.RUNNING and workspace.runs.outdated(name)
        dispensable = tuple(workspace.runs.dispensable(name)) if run.reason else ()
        return cls(run, workspace.runs.tally(name), outdated, dispensable)

    @property
    def settled(self) -> bool:
        """Whether there is nothing left to do or to watch."""
        return self.run.state is State.FINISHED and not (self.run.is_partial or self.outdated)


def cap_field(cap: float | None) -> QDoubleSpinBox:
    """Zero stands for no cap."""
    field = QDoubleSpinBox()
    field.setAccessibleName("Spend cap")
    field.setDecimals(2)
    field.setRange(0, 1_000_000)
    field.setPrefix("$")
    field.setSpecialValueText("No cap")
    field.setValue(max(cap, 0.01) if cap else 0)
    return field


async def change_cap(owner: QWidget, workspace: "Workspace", run: Run) -> bool:
    field = cap_field(run.plan.spend_cap)
    field.selectAll()
    words = "The run pauses before its spend, the judge's included, could pass this."
    with suppress(HoldfastError):  # The cap can be changed without the estimate.
        whole = await asyncio.to_thread(workspace.runs.estimate_extended, run.name, run.plan)
        if whole.cost:
            words += f" The whole run is estimated at {price_range(whole.least_cost, whole.cost)}."
    if not await ask(PromptDialog(owner, "Spend cap", Label(words, "muted", wrap=True), field)):
        return False
    plan = replace(run.plan, spend_cap=field.value() or None)
    await asyncio.to_thread(workspace.runs.extend, run.name, plan)
    return True


class RunProgress(QWidget):
    going = Signal(places.Place)

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__()
        self._workspace = workspace
        self._standing: Standing | None = None
        self._speed = Speed()
        self._label = ""
        self._stopping = False
        self._bar = QProgressBar()
        self._bar.setAccessibleName("Progress")
        self._line = ElidedLabel("", "muted")
        self._pause = Button("Pause", self._stop, icon="pause")
        self._resume = Button("Resume", self._start, icon="play")
        self._rest = Button("Run the rest", self._run_rest, icon="play")
        self._raise = Button("Change the cap…", self._raise_cap)
        self._models = Button("Open Models", lambda: self.going.emit(places.Models()))
        self._without = Button("Leave a model out…", self._leave_out)
        self._reason = Banner("", "warning", self._raise, self._models, self._without)
        self._outdated = Banner("", "warning", Button("Score again", self._rescore))
        figures = column(self._bar, self._line)
        buttons = (self._pause, self._resume, self._rest)
        self.setLayout(column(row((figures, 1), Space.S, *buttons), self._reason, self._outdated))
        # A download's progress is not in the workspace, so no change announces it.
        self._pulse = QTimer(self, interval=250)
        self._pulse.timeout.connect(self._describe)

    def show_standing(self, standing: Standing) -> None:
        run = standing.run
        before, self._standing = self._standing, standing
        if before is None or (before.run.id, before.run.state) != (run.id, run.state):
            self._speed.reset()
            self._stopping = False
        going = run.state is State.RUNNING or self._workspace.runs.is_waiting(run)
        finished = run.state is State.FINISHED
        self._pause.setVisible(going)
        self._resume.setVisible(not going and not finished)
        self._rest.setVisible(finished and run.is_partial)
        answered = standing.tally.turns_done == standing.tally.turns_total
        self._bar.setVisible(going or not (finished or answered))
        self._reason.say("" if going else run.reason)
        self._outdated.say(OUTDATED if standing.outdated and not going else "")
        self._raise.setVisible("spend cap" in run.reason)
        self._models.setVisible("API key" in run.reason)
        self._without.setVisible(bool(standing.dispensable))
        if going:
            self._pulse.start()
        else:
            self._pulse.stop()
        self._describe()

    def _describe(self) -> None:
        if self._standing is None:
            return
        run, tally = self._standing.run, self._standing.tally
        done, total = tally.turns_done, tally.turns_total
        parts = [f"{done:,} of {counted(total, 'turn')}"]
        step = self._workspace.runs.step(run)
        if run.state is State.FINISHED:
            parts = [counted(done, "turn"), duration(run.seconds)]
            if tally.spoiled:
                parts.append(
                    f"{counted(tally.spoiled, 'chat')} cut short by the simulated customer"
                )
            if run.is_partial:
                parts.insert(0, f"{run.plan.limit:,} of {run.conversation_count:,} conversations")
            if run.plan.stopped_early:
                parts.insert(0, "Stopped, as it was clear")
        elif self._stopping:
            parts.append("pausing once the calls under way have landed")
        elif self._workspace.runs.is_waiting(run):
            parts.append("waiting its turn")
        elif run.state is State.RUNNING:
            if step and step.label != "Answering":
                done, total = step.done, step.total or 0
                parts = [f"{step.label} {step.amount}".strip()]
            if step and step.label != self._label:
                self._label = step.label
                self._speed.reset()
            rate = self._speed.per_second(time.monotonic(), done)
            if rate and total:
                if not (step and step.in_bytes):
                    parts.append(f"{rate * 60:,.0f} a minute" if rate >= 1 / 60 else "slowly")
                # The judge works last, and its share of the time is not known yet.
                later = run.plan.judge and (not step or step.label == "Answering")
                left = duration((total - done) / rate)
                parts.append(f"about {left} left" + (", then the judging" if later else ""))
        elif run.plan.judge and done == total:
            parts = [f"{counted(total, 'turn')} answered", "the judging is not finished"]
        # Having spent nothing so far does not make a run free.
        if tally.spend or tally.unpriced_calls or run.state is State.FINISHED:
            parts.append(tally.spent)
        self._line.setText(" · ".join(parts))
        self._bar.setMaximum(1000 if total else 0)
        self._bar.setValue(min(1000, 1000 * done // total) if total else 0)

    @property
    def _run(self) -> Run:
        assert self._standing is not None
        return self._standing.run

    async def _stop(self) -> None:
        self._stopping = True
        await asyncio.to_thread(self._workspace.runs.pause, self._run.name)

    async def _start(self) -> None:
        await start(self, self._workspace, self._run)

    async def _run_rest(self) -> None:
        run, runs = self._run, self._workspace.runs
        plan = replace(run.plan, limit=None)
        whole = await asyncio.to_thread(runs.estimate_extended, run.name, plan)
        words = f"In all: {whole}. What is already answered is kept, and not paid for again."
        assert self._standing is not None
        tally, cap = self._standing.tally, plan.spend_cap
        costs = [whole.cost or 0.0]
        if tally.spend and tally.turns_done and not tally.unpriced_calls:
            costs.append(tally.spend / tally.turns_done * whole.replies)
            words += f"\n\nAt the trial's cost per reply, it is about {rough_dollars(costs[-1])}."
        if cap and max(costs) > cap:
            words += f"\n\nIt will pause at its spend cap of {dollars(cap)}, if it gets there."
        if await confirm(self, f"Run all {run.conversation_count:,} conversations?", words, "Run"):
            await start(self, self._workspace, await asyncio.to_thread(runs.extend, run.name, plan))

    async def _rescore(self) -> None:
        await rescore_run(self.window(), self._workspace, self._run.name)

    async def _leave_out(self) -> None:
        assert self._standing is not None
        run, models = self._run, ElidedComboBox()
        models.setAccessibleName("Model to leave out")
        # The one that stopped the run comes first.
        models.addItems(sorted(self._standing.dispensable, key=lambda name: name not in run.reason))
        words = Label("It has been asked nothing, so nothing is lost.", "muted", wrap=True)
        if await ask(
            PromptDialog(self, "Go on without this model?", models, words, accept="Go on")
        ):
            leave_out = partial(self._workspace.runs.leave_out, run.name, models.currentText())
            await start(self, self._workspace, await asyncio.to_thread(leave_out))

    async def _raise_cap(self) -> None:
        if await change_cap(self, self._workspace, self._run):
            await self._start()


async def start(owner: QWidget, workspace: "Workspace", run: Run) -> None:
    """Queue the run, first asking leave if it came in a bundle."""
    if run.foreign:
        models = [*(setup.model for setup in run.plan.setups), run.plan.judge]
        named = dict.fromkeys(model.whereabouts for model in models if model)
        words = "This run came in a bundle. Going on with it uses:\n\n" + "\n".join(named)
        if not await confirm(owner, "Use the sender's models?", words, "Use them"):
            return
        await asyncio.to_thread(workspace.runs.allow, run.name)
    await asyncio.to_thread(workspace.runs.start, run.name)
