"""One run in the queue: its progress, its failures by cause, and what can be done with it."""

import asyncio
from functools import partial
from textwrap import shorten

from PySide6.QtWidgets import QMenu, QToolButton

from studio.core.language.text import counted
from studio.core.run import Failure, Run, State
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import ask_text, confirm, with_progress
from studio.gui.runs.progress import RunProgress, Standing, change_cap, start
from studio.gui.runs.record import show_record
from studio.gui.runs.rescoring import rescore_run
from studio.gui.tasks import perform
from studio.gui.theme import STATE_TONES, Space
from studio.gui.widgets.controls import Action, Button, IconButton
from studio.gui.widgets.layout import STRETCH, clear, column, row
from studio.gui.widgets.panels import Banner, Card
from studio.gui.widgets.text import Chip, ElidedLabel, Label
from studio.gui.widgets.verdict import VerdictLine

_LONGEST_FAILURE = 300


class RunCard(Card):
    def __init__(self, context: WindowContext, standing: Standing) -> None:
        super().__init__()
        self._context = context
        self._runs = context.workspace.runs
        self._standing = standing
        self._name = ElidedLabel("", "heading")
        self._state = Chip()
        self._what = ElidedLabel("", "muted")
        self.verdict = VerdictLine(Label(wrap=True))
        self._progress = RunProgress(context.workspace)
        self._progress.going.connect(context.go)
        self._failures = column()
        self._shown_failures: tuple[object, ...] = ()
        results = Button("Results", self._open_results, kind="quiet", icon="chart-line")
        more = IconButton("dots-three", "More")
        self._menu = QMenu(more)
        self._menu.aboutToShow.connect(self._fill_menu)
        more.setMenu(self._menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        title = column(row(self._name, self._state, STRETCH), self._what, spacing=Space.XS)
        self.body.addLayout(row((title, 1), results, more))
        self.body.addWidget(self.verdict)
        self.body.addWidget(self._progress)
        self.body.addLayout(self._failures)
        self.show_standing(standing)

    @property
    def _run(self) -> Run:
        return self._standing.run

    def show_standing(self, standing: Standing) -> None:
        self._standing = standing
        run, plan = standing.run, standing.run.plan
        self.setAccessibleName(run.name)
        self._name.setText(run.name)
        self._state.set(run.state.capitalize(), STATE_TONES[run.state])
        parts = [run.dataset, ", ".join(setup.name for setup in plan.setups)]
        parts += [counted(plan.repeats, "repeat")] if plan.repeats > 1 else []
        parts += [f"judged by {plan.judge.name}"] if plan.judge else []
        self._what.setText(" · ".join(parts))
        self._progress.show_standing(standing)
        idle = run.state is not State.RUNNING
        if self._shown_failures != (idle, standing.tally.failures):
            self._shown_failures = (idle, standing.tally.failures)
            clear(self._failures)
            for failure in standing.tally.failures:
                self._failures.addWidget(self._failure(failure, idle))

    def _failure(self, failure: Failure, idle: bool) -> Banner:
        words = shorten(str(failure), _LONGEST_FAILURE, placeholder="…")
        if failure.can_retry and idle:
            return Banner(words, "bad", Button("Retry these", partial(self._retry, failure.cause)))
        return Banner(words, "bad" if failure.can_retry else "warning")

    def _fill_menu(self) -> None:
        run = self._run
        idle = run.state is not State.RUNNING
        entries: tuple[tuple[str, Action, bool], ...] = (
            ("Settings and notes…", self._details, True),
            ("Add a model, a judge or repeats…", self._extend, idle),
            ("Change the spend cap…", self._change_cap, idle),
            ("Score again", self._rescore, idle),
            ("Judge again…", self._judge_again, idle and run.plan.judge is not None),
            ("Rename…", self._rename, True),
            ("Cancel the run", self._cancel, run.state not in (State.FINISHED, State.CANCELLED)),
            ("Delete…", self._delete, idle),
        )
        self._menu.clear()
        for text, action, enabled in entries:
            entry = self._menu.addAction(text)
            entry.setEnabled(enabled)
            entry.triggered.connect(lambda _=False, action=action: perform(self, action))

    def _open_results(self) -> None:
        self._context.go(places.Results(self._run.name))

    def _extend(self) -> None:
        self._context.go(places.NewRun(extend=self._run.name))

    async def _change_cap(self) -> None:
        await change_cap(self, self._context.workspace, self._run)

    async def _retry(self, cause: str) -> None:
        await asyncio.to_thread(self._runs.retry_failed, self._run.name, cause)
        await start(self, self._context.workspace, self._run)

    async def _details(self) -> None:
        await show_record(self._context, self, [self._run.name])

    async def _rescore(self) -> None:
        changed = await rescore_run(self, self._context.workspace, self._run.name)
        if changed is not None:
            self._context.toast(f"{counted(changed, 'score')} changed.")

    async def _judge_again(self) -> None:
        run = self._run
        assert run.plan.judge is not None
        words = (
            f"“{run.plan.judge.name}” is asked about every reply anew, which takes as long and "
            "costs as much as the first time. Your own verdicts stay."
        )
        if await confirm(self, f"Judge “{run.name}” again?", words, "Judge again"):
            work = partial(self._runs.rescore, run.name, afresh=True)
            changed = await with_progress(self, "Judging", work)
            self._context.toast(f"{counted(changed, 'score')} changed.")

    async def _rename(self) -> None:
        if name := await ask_text(self, "Rename the run", self._run.name):
            await asyncio.to_thread(self._runs.rename, self._run.name, name)

    async def _cancel(self) -> None:
        await asyncio.to_thread(self._runs.cancel, self._run.name)

    async def _delete(self) -> None:
        name = self._run.name
        words = "Its replies, scores and labels go with it. This cannot be undone."
        if await confirm(self, f"Delete “{name}”?", words, "Delete", danger=True):
            await with_progress(self.window(), "Deleting", lambda _: self._runs.delete(name))
