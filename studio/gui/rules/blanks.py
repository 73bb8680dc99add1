"""Fields for a prompt's variables, and the question that comes before a run with any unfilled."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from studio.core.language import variables
from studio.core.run import Plan, Run
from studio.gui.dialogs import PromptDialog, ask, confirm, fitting_height, with_progress
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, ElidedComboBox, named
from studio.gui.widgets.layout import STRETCH, clear, column, row, scrolling
from studio.gui.widgets.text import ElidedLabel, Label

if TYPE_CHECKING:
    from studio.workspace import Workspace
    from studio.workspace.datasets.filling import Blanks

_MOST_FIELDS = 100
_FIELD_HEIGHT = 64


class BlanksForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._fields: dict[str, QLineEdit] = {}
        self._choices: dict[str, QComboBox] = {}
        self._typed: dict[str, str] = {}
        """By key, so that a value outlives a slip in typing its variable's name."""
        self._rows = column(spacing=Space.XS)
        self.setLayout(column(self._rows, STRETCH))

    def show_names(self, names: Sequence[str], columns: Mapping[str, Sequence[str]]) -> None:
        """`columns` are those that each variable could be filled from."""
        if list(names[:_MOST_FIELDS]) == list(self._fields):
            return
        clear(self._rows)
        self._fields, self._choices = {}, {}
        for name in names[:_MOST_FIELDS]:
            field = named(QLineEdit(self._typed.get(variables.key(name), "")), name)
            field.textChanged.connect(lambda text, name=name: self._type(name, text))
            self._fields[name], line = field, row((field, 1))
            if columns.get(name):
                choice = self._choices[name] = named(ElidedComboBox(), f"Column for {name}")
                choice.addItem("or from a column…", "")
                for each in columns[name]:
                    choice.addItem(each, each)
                choice.currentIndexChanged.connect(self.changed)
                line.addWidget(choice, 1)
            self._rows.addWidget(ElidedLabel(name, "muted"))
            self._rows.addLayout(line)
            self._rows.addSpacing(Space.XS)

    def set_values(self, values: Mapping[str, str]) -> None:
        self._typed = {variables.key(name): value for name, value in values.items()}
        for name, field in self._fields.items():
            field.setText(self._typed.get(variables.key(name), ""))

    def values(self) -> dict[str, str]:
        return {name: text for name, each in self._fields.items() if (text := each.text().strip())}

    def columns(self) -> dict[str, str]:
        return {name: tag for name, each in self._choices.items() if (tag := each.currentData())}

    def _type(self, name: str, text: str) -> None:
        self._typed[variables.key(name)] = text
        self.changed.emit()


class BlanksDialog(PromptDialog):
    def __init__(self, parent: QWidget, blanks: "Blanks") -> None:
        form = BlanksForm()
        form.show_names(blanks.names, dict.fromkeys(blanks.of_dataset, blanks.columns))
        fields = scrolling(form)
        fields.setFixedHeight(fitting_height(parent, _FIELD_HEIGHT * min(len(blanks.names), 5)))
        about = Label(variables.unfilled(blanks.names), "muted", wrap=True)
        super().__init__(parent, "Fill in the blanks?", about, fields, accept="Fill in", width=520)
        self.form, self.waived = form, False
        self.button_row.insertWidget(0, Button("Run with the blanks", self._waive, kind="quiet"))
        form.changed.connect(self._enable)
        self._enable()

    def _waive(self) -> None:
        self.waived = True
        self.reject()

    def _enable(self) -> None:
        self.accept_button.setEnabled(bool(self.form.values() or self.form.columns()))


async def may_extend(owner: QWidget, workspace: "Workspace", run: Run, plan: Plan) -> bool:
    """A run keeps the prompts that it began with, so here they can only be sent as they are."""
    names = (await asyncio.to_thread(workspace.datasets.filling.blanks, run, plan)).names
    about = f"{variables.unfilled(names)} To fill them in, start a new run."
    return not names or await confirm(owner, "Run with the blanks?", about, "Run with them")


async def without_blanks(
    owner: QWidget, workspace: "Workspace", dataset: str, plan: Plan
) -> Plan | None:
    """The plan once the person has filled its variables or chosen not to. None if cancelled."""
    datasets = workspace.datasets
    while (blanks := await asyncio.to_thread(datasets.filling.blanks, dataset, plan)).names:
        dialog = BlanksDialog(owner, blanks)
        if not await ask(dialog):
            return plan if dialog.waived else None
        values, columns = dialog.form.values(), dialog.form.columns()
        own = {name: value for name, value in values.items() if name in blanks.of_dataset}
        if own or columns:
            await with_progress(
                owner, "Filling in", partial(datasets.filling.fill, dataset, own, columns)
            )
        same = {name: value for name, value in values.items() if name not in columns}
        setups = (
            replace(each, system=each.system and variables.filled(each.system, same))
            for each in plan.setups
        )
        plan = replace(plan, setups=tuple(setups))
    return plan
