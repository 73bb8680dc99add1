"""The row that says who will be asked and at what price, and starts the work."""

import asyncio
from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from studio.core.model import Model, Setup
from studio.core.run import Run
from studio.diagnosis.report import Report
from studio.engines.registry import abilities
from studio.gui.widgets.controls import Button, ElidedComboBox, named
from studio.gui.widgets.layout import row
from studio.gui.widgets.text import ElidedLabel, Label
from studio.workspace import Workspace

NO_TORCH_MODEL = "Attention needs a Hugging Face model on this computer. Add one under Models."


async def stand_ins(workspace: Workspace) -> list[Model]:
    def read() -> list[Model]:
        saved = [workspace.models.resolve(each.name) for each in workspace.models.all()]
        # No price is shown for a download, so the starter is offered only once it is here.
        local = workspace.local_models
        return [*saved, *(each for each in local.offered() if local.status(each).ready)]

    return await asyncio.to_thread(read)


class Asker(QWidget):
    def __init__(
        self, action: str, start: Callable[[], object], *, attention: bool = False
    ) -> None:
        super().__init__()
        self._attention = attention
        self._choices: list[Model | None] = []
        self.picker = named(ElidedComboBox(), "Model")
        self.picker.setMaximumWidth(340)
        self.status = ElidedLabel("", "muted")
        self.button = Button(action, start, kind="primary")
        self.setLayout(row(Label("Model", "muted"), self.picker, (self.status, 1), self.button))

    @property
    def model(self) -> Model | None:
        """None is the setup's own."""
        return self._choices[self.picker.currentIndex()] if self._choices else None

    def offer(self, run: Run, setup: Setup, models: Sequence[Model]) -> None:
        own = self._able(setup.model) and not run.foreign
        others = [m for m in models if self._able(m) and not (own and m == setup.model)]
        self._choices = [None, *others] if own else [*others]
        self.picker.clear()
        self.picker.addItems(
            [f"{m.name} (standing in)" if m else setup.model.name for m in self._choices]
        )
        self.picker.setEnabled(bool(self._choices))
        self.button.setEnabled(bool(self._choices))
        lacking = NO_TORCH_MODEL if self._attention else "Add a model under Models first."
        self.status.setText("" if self._choices else lacking)

    def _able(self, model: Model) -> bool:
        return abilities(model).attention if self._attention else abilities(model).any_prompt

    def quote(self, report: Report | None) -> None:
        """Nothing starts until its price is on show."""
        self.button.setEnabled(bool(self._choices and report and report.to_ask.calls))
        if self._choices:
            self.status.setText(report.price if report else "Working out the price…")
