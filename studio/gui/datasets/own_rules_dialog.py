"""Editing the rules that one conversation has to itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.core.errors import HoldfastError
from studio.core.rule import Rule
from studio.gui.dialogs import Dialog, with_progress
from studio.gui.rules.editor import RuleEditor
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import Header

if TYPE_CHECKING:
    from studio.workspace import Workspace


class OwnRulesDialog(Dialog):
    def __init__(
        self,
        workspace: "Workspace",
        parent: QWidget,
        dataset: str,
        conversation: str,
        rules: Sequence[Rule],
    ) -> None:
        super().__init__(parent.window())
        self._workspace, self._dataset, self._conversation = workspace, dataset, conversation
        self.setWindowTitle("Rules")
        self.resize(1060, 640)
        self.editor = RuleEditor(workspace)
        self.editor.set_rules(rules)
        self.guard(lambda: self.editor.rules() != tuple(rules))
        save = Button("Save", self._finish, kind="primary")
        header = Header(
            f"Rules of conversation “{conversation}”",
            "These apply to it alone, beside the shared rules.",
        )
        buttons = row(STRETCH, Button("Cancel", self.reject), save)
        self.setLayout(column(header, (self.editor, 1), buttons, spacing=Space.M, margin=Space.XL))

    async def _finish(self) -> None:
        rules, workspace = self.editor.rules(), self._workspace

        def work(_: object) -> None:
            for rule in rules:
                if fault := workspace.rules.fault(rule, rules):
                    raise HoldfastError(f"“{rule.text}” is unfinished. {fault}")
            workspace.datasets.editing.set_own_rules(self._dataset, self._conversation, rules)

        await with_progress(self, "Saving", work)
        self.accept()
