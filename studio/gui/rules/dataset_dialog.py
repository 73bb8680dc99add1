"""Editing the rules of a saved dataset, and rescoring its runs under them."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from studio.core.errors import HoldfastError
from studio.core.language import variables
from studio.core.language.text import counted
from studio.core.rule import Rule, RuleSet
from studio.core.run import Run
from studio.engines.registry import abilities
from studio.gui.dialogs import Dialog, PromptDialog, ask, with_progress
from studio.gui.rules.editor import RuleEditor
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, named
from studio.gui.widgets.keyboard import first_stop
from studio.gui.widgets.layout import STRETCH, Item, column, row, scrolling
from studio.gui.widgets.panels import Header
from studio.gui.widgets.text import Label, literal

if TYPE_CHECKING:
    from studio.workspace import Workspace


class DatasetRulesDialog(Dialog):
    """Edits the rules that all conversations share. Those of single conversations are kept."""

    def __init__(self, workspace: "Workspace", dataset: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._workspace, self._dataset = workspace, dataset
        self._saved = RuleSet()
        self._prompt = ""
        self.setWindowTitle("Rules")
        self.resize(1060, 640)
        self.editor = RuleEditor(workspace)
        self.editor.setEnabled(False)
        self._suggest = Button(
            "Suggest from the system prompt", lambda: self.editor.read_offline(self._prompt)
        )
        self._suggest.hide()
        self._header = Header(f"Rules of “{dataset}”", "", self._suggest)
        self._save = Button("Save", self._finish, kind="primary")
        self._save.setEnabled(False)
        buttons = row(STRETCH, Button("Cancel", self.reject), self._save)
        self.setLayout(
            column(self._header, (self.editor, 1), buttons, spacing=Space.M, margin=Space.XL)
        )
        Loader(self).load(self._read, self._show)
        self.guard(lambda: self.editor.rules() != self._saved.shared)

    def _read(self) -> tuple[RuleSet, str]:
        datasets = self._workspace.datasets
        chats = list(datasets.conversations(self._dataset, 50))
        prompts = {each.system or "" for each in chats}
        prompt = prompts.pop() if len(prompts) == 1 else variables.template(chats)
        return datasets.rules(self._dataset), prompt

    def _show(self, found: tuple[RuleSet, str]) -> None:
        self._saved, self._prompt = found
        own = [rule.id for rules in self._saved.own.values() for rule in rules]
        self.editor.set_rules(self._saved.shared, own, self._prompt)
        self.editor.setEnabled(True)
        # It was on "Cancel", the only thing enabled until now.
        first_stop(self.editor).setFocus()
        self._save.setEnabled(True)
        self._suggest.setVisible(bool(self._prompt))
        kept = f" {counted(len(own), 'rule')} of single conversations will stay." if own else ""
        self._header.say(self._header.title.text(), f"They apply to every conversation.{kept}")

    async def _finish(self) -> None:
        rules = self.editor.rules()
        if rules == self._saved.shared:
            self.accept()
            return
        self._save.setEnabled(False)
        try:
            if faulty := await asyncio.to_thread(self._first_fault, rules):
                self.editor.select(faulty[0].id)
                raise HoldfastError(f"Rule {rules.index(faulty[0]) + 1} is not ready. {faulty[1]}")
            edited = RuleSet(rules, self._saved.own)
            await asyncio.to_thread(self._workspace.datasets.set_rules, self._dataset, edited)
            self._saved = edited
            every = await asyncio.to_thread(self._workspace.runs.all)
            if runs := [run for run in every if run.dataset == self._dataset]:
                await self._offer_rescoring(runs, rules)
        finally:
            self._save.setEnabled(True)
        self.accept()

    def _first_fault(self, rules: Sequence[Rule]) -> tuple[Rule, str] | None:
        """A rule that came with the dataset may need a plugin that is not here, and may stay."""
        edited = (rule for rule in rules if rule not in self._saved.shared)
        faults = ((rule, self._workspace.rules.fault(rule, rules)) for rule in edited)
        return next((each for each in faults if each[1]), None)

    async def _offer_rescoring(self, runs: Sequence[Run], rules: Sequence[Rule]) -> None:
        boxes = [QCheckBox(literal(run.name)) for run in runs]
        for box in boxes:
            box.setChecked(True)
        listing = scrolling(column(*boxes, STRETCH))
        listing.setFixedHeight(min(200, 30 * len(boxes)))
        about = (
            "The rules are saved. Rescoring never calls the model under test. Your own labels "
            "and overrides under a rule will no longer count if you changed its wording, "
            "its check or when it applies."
        )
        content: list[Item] = [Label(about, "muted", wrap=True), listing]
        saved = await asyncio.to_thread(self._workspace.models.all)
        models = [each for each in saved if abilities(each).any_prompt]
        judge = named(QComboBox(), "Judge")
        judge.addItems(["Each run's own, if it has one", *(model.name for model in models)])
        if any(rule.needs_judge for rule in rules):
            about = "A judge is asked only what it has not yet answered, which may cost money."
            content += [row(Label("Judge"), (judge, 1)), Label(about, "caption", wrap=True)]
        title = "Rescore past runs?"
        if not await ask(PromptDialog(self, title, *content, accept="Rescore", reject="Not now")):
            return
        model = [None, *models][judge.currentIndex()]
        for name in [run.name for run, box in zip(runs, boxes, strict=True) if box.isChecked()]:
            rescore = partial(self._workspace.runs.rescore, name, judge=model)
            await with_progress(self, f"Rescoring “{name}”", rescore)
