"""Running a prompt again, and opening on what changed since the last time."""

import asyncio
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from studio.core.model import Model
from studio.core.prompt import SystemPrompt
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import PromptDialog, ask, explain
from studio.gui.results.showing import Showing
from studio.gui.rules.blanks import without_blanks
from studio.gui.runs.rescoring import rescore_prompt
from studio.gui.tasks import Loader
from studio.gui.widgets.controls import ElidedComboBox, named
from studio.gui.widgets.text import Label
from studio.running.estimate import Estimate
from studio.workspace.prompts.rerunning import NextRun, automatic_cap

_ABOUT_RESCORING = "Scoring the last run again costs extra, for the rules that are new or changed."


class AgainDialog(PromptDialog):
    _enter_accepts = False

    def __init__(
        self, context: WindowContext, parent: QWidget, prompt: SystemPrompt, models: list[Model]
    ) -> None:
        version, model, dataset = (
            named(ElidedComboBox(), name) for name in ("Version", "Model", "Conversations")
        )
        for each in prompt.versions[::-1]:
            note = " ".join(each.note.split())[:80]
            version.addItem(f"Version {each.number}" + f": {note}" * bool(note), each.number)
        model.addItems(["The same as last time", *(each.name for each in models)])
        dataset.addItems([name for name in prompt.datasets if name != prompt.regressions])
        form = QFormLayout()
        for field in (version, model, dataset):
            form.addRow(Label(field.accessibleName()), field)
        form.setRowVisible(dataset, dataset.count() > 1)
        about = Label("", wrap=True)
        rescore = QCheckBox("Score the last run under today's rules too")
        title = f"Run “{prompt.name}” again"
        super().__init__(parent, title, form, about, rescore, accept="Start the run", width=520)
        rescore.setChecked(True)
        rescore.hide()
        self._workspace, self._name, self._models = context.workspace, prompt.name, models
        self._fields, self._about, self.rescore = (version, model, dataset), about, rescore
        self.planned: list[NextRun] = []
        self._loader = Loader(self)
        for field in self._fields:
            field.currentIndexChanged.connect(self._reckon)
        self._reckon()

    def _reckon(self) -> None:
        version, model, dataset = self._fields
        chosen = [None, *self._models][model.currentIndex()]
        self.accept_button.setEnabled(False)
        read = partial(self._read, version.currentData(), chosen, dataset.currentText())
        self._loader.load(read, lambda found: self._show(*found), self._refuse)

    def _read(
        self, version: int, model: Model | None, dataset: str
    ) -> tuple[list[tuple[NextRun, Estimate]], bool]:
        prompts, runs = self._workspace.prompts, self._workspace.runs
        planned = [
            replace(each, plan=replace(each.plan, spend_cap=None))
            for each in prompts.plan_again(self._name, version, model, dataset)
        ]
        outdated = bool(prompts.to_rescore(self._name, latest=True))
        return [(each, runs.estimate(each.dataset, each.plan)) for each in planned], outdated

    def _show(self, planned: list[tuple[NextRun, Estimate]], outdated: bool) -> None:
        self.planned = [
            replace(each, plan=replace(each.plan, spend_cap=automatic_cap(estimate)))
            for each, estimate in planned
        ]
        (first, expected), *others = planned
        said = [f"{', '.join(each.name for each in first.plan.setups)}: {expected}."]
        said += [f"Its regression chats: {estimate}." for _, estimate in others]
        said += [_ABOUT_RESCORING] * (outdated and first.plan.judge is not None)
        self._about.setText("\n".join((*said, *expected.cautions)))
        self._about.set_role("body")
        self.rescore.setVisible(outdated)
        self.accept_button.setEnabled(True)

    def _refuse(self, error: Exception) -> None:
        self._about.setText(explain(error)[0])
        self._about.set_role("warning")


async def run_again(context: WindowContext, parent: QWidget, name: str) -> None:
    workspace = context.workspace
    prompt = await asyncio.to_thread(workspace.prompts.get, name)
    dialog = AgainDialog(context, parent, prompt, await asyncio.to_thread(workspace.models.all))
    if not await ask(dialog):
        return
    planned, rescoring = dialog.planned, dialog.rescore.isChecked()
    if rescoring:
        await rescore_prompt(parent, workspace, name, latest=True)
    started = []
    for each in planned:
        if not (plan := await without_blanks(parent, workspace, each.dataset, each.plan)):
            break
        run = await asyncio.to_thread(workspace.prompts.create_run, replace(each, plan=plan))
        await asyncio.to_thread(workspace.runs.start, run.name)
        started.append(run.name)
    if started:
        await show_changes(context, started[0])


async def show_changes(context: WindowContext, run: str) -> None:
    """Beside the last run that it compares with, or alone if there is none."""
    since = await asyncio.to_thread(context.workspace.prompts.since_last, run)
    showing = since and Showing(since.runs, pair=(since.before, since.after))
    context.go(places.Results(run, state=showing))
