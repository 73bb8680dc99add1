"""Offering the helper model when a job first needs one."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.core.model import Model
from studio.engines.registry import abilities
from studio.gui.dialogs import PromptDialog, ask
from studio.gui.models.add_dialog import add_model
from studio.gui.widgets.controls import Button, ElidedComboBox, named
from studio.gui.widgets.layout import row
from studio.gui.widgets.text import Label

if TYPE_CHECKING:
    from studio.workspace import Workspace

HELPER_MEANING = (
    "The helper model reads your prompts, and judges the rules that no exact check can. "
    "Choose a capable one. You can change it in Models."
)


class HelperDialog(PromptDialog):
    def __init__(
        self, workspace: "Workspace", parent: QWidget, saved: list[Model], why: str, without: str
    ) -> None:
        choice = named(ElidedComboBox(placeholderText="No model yet"), "Helper model")
        add = Button("Add a model…", self._add, icon="plus")
        text = Label(f"{why} {HELPER_MEANING}".strip(), "muted", wrap=True)
        super().__init__(
            parent, "Choose a helper model", text, row((choice, 1), add), accept="Use it", width=520
        )
        self._workspace, self.choice = workspace, choice
        self.declined = False
        """Whether the person chose to go on without one."""
        if without:
            self.button_row.insertWidget(0, Button(without, self._decline, kind="quiet"))
        choice.addItems([model.name for model in saved])
        choice.setCurrentIndex(0 if saved else -1)
        self.accept_button.setEnabled(bool(saved))

    def _decline(self) -> None:
        self.declined = True
        self.reject()

    async def _add(self) -> None:
        if model := await add_model(self._workspace, self):
            self.choice.addItem(model.name)
            self.choice.setCurrentText(model.name)
            self.accept_button.setEnabled(True)


async def offer_helper(
    workspace: "Workspace", parent: QWidget, why: str, without: str = ""
) -> tuple[Model | None, bool]:
    """The model that was chosen, and whether the button labelled `without` was pressed instead."""
    saved = await asyncio.to_thread(workspace.models.all)
    able = [each for each in saved if abilities(each).any_prompt]
    dialog = HelperDialog(workspace, parent, able, why, without)
    if not await ask(dialog):
        return None, dialog.declined
    return await asyncio.to_thread(workspace.models.set_helper, dialog.choice.currentText()), False


async def helper_model(workspace: "Workspace", parent: QWidget, why: str = "") -> Model | None:
    """The workspace's helper model, which is asked for if there is none. None if cancelled."""
    chosen = await asyncio.to_thread(workspace.models.helper)
    return chosen or (await offer_helper(workspace, parent, why))[0]
