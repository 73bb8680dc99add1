"""Choosing a study's size and options, and generating its dataset."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QLineEdit, QRadioButton, QSpinBox, QWidget

from studio.core.dataset import Dataset
from studio.gui.dialogs import PromptDialog, ask, explain, with_progress
from studio.gui.studies.contribution import ContributionDialog
from studio.gui.tasks import Loader, perform
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import Banner, Fold
from studio.gui.widgets.params_form import ParamsForm
from studio.gui.widgets.text import Label
from studio.studies.study import Study

if TYPE_CHECKING:
    from studio.workspace import Workspace
    from studio.workspace.studies import Size

_OPTIONS_HEIGHT = 260
_TYPING_MS = 250


class StudyDialog(PromptDialog):
    """Once accepted, `dataset_name` is the dataset that it made."""

    def __init__(self, workspace: "Workspace", study: Study[Any], parent: QWidget | None) -> None:
        self._workspace, self._study = workspace, study
        self.dataset_name = ""
        self._source = QComboBox()
        self._quick, self._full = QRadioButton("Quick"), QRadioButton("Full")
        self._quick.setChecked(True)
        for button in (self._quick, self._full):
            button.setMinimumWidth(80)
        self._sizes = Label("", "muted"), Label("", "muted")
        self._form = ParamsForm()
        self._form.set_schema(study.schema)
        self._name = QLineEdit(placeholderText=study.name)
        self._seed = QSpinBox(maximum=2**31 - 1)
        for field, name in ((self._source, "Dataset"), (self._name, "Name"), (self._seed, "Seed")):
            field.setAccessibleName(name)
        self._problem = Banner(tone="warning")
        source = [Label("Dataset", "muted"), self._source] if study.takes_dataset else []
        adding = []
        if form := study.contribution:
            own = Button(f"Add your own {form.noun}…", self._contribute, kind="quiet", icon="plus")
            adding.append(row(own, STRETCH))
        super().__init__(
            parent,
            study.title,
            Label(study.description, "muted", wrap=True),
            column(*source, spacing=Space.XS),
            row(self._quick, (self._sizes[0], 1)),
            row(self._full, (self._sizes[1], 1)),
            Fold("Options", self._options()),
            self._problem,
            *adding,
            accept="Choose models",
            width=560,
        )
        self._previews = Loader(self)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self._preview)
        self._form.changed.connect(self._pause.start)
        self._source.currentIndexChanged.connect(self._preview)
        if study.takes_dataset:
            self.accept_button.setEnabled(False)
            Loader(self).load(workspace.datasets.all, self._offer)
        else:
            self._preview()

    def _options(self) -> QWidget:
        naming = row(
            (column(Label("Name of the dataset", "muted"), self._name, spacing=Space.XS), 2),
            (column(Label("Seed", "muted"), self._seed, spacing=Space.XS), 1),
            spacing=Space.M,
        )
        inside = column(self._form, naming, STRETCH, spacing=Space.M)
        inside.setContentsMargins(0, 0, Space.S, 0)
        area = scrolling(inside)
        area.setFixedHeight(min(_OPTIONS_HEIGHT, inside.totalHeightForWidth(480) + Space.S))
        return area

    def _offer(self, datasets: list[Dataset]) -> None:
        usable = [each.name for each in datasets if each.rule_count and each.replayable_count]
        self._source.addItems(usable)
        if not usable:
            self._problem.say("This needs chats and rules. Start with “Test my prompt” on Home.")

    def _choices(self) -> dict[str, Any]:
        source = self._source.currentText() or None
        return {"seed": self._seed.value(), "options": self._form.params(), "source": source}

    def _preview(self) -> None:
        studies, name, choices = self._workspace.studies, self._study.name, self._choices()
        for size in self._sizes:
            size.setText("Counting…")
        self._previews.load(
            lambda: [studies.size(name, quick=quick, **choices) for quick in (True, False)],
            self._show_sizes,
            self._show_problem,
        )

    def _show_sizes(self, previews: "list[Size]") -> None:
        self._sizes[0].setText(f"{previews[0]}, for a first look")
        self._sizes[1].setText(f"{previews[1]}, the whole study")
        self._problem.say("")
        self.accept_button.setEnabled(True)

    def _show_problem(self, error: Exception) -> None:
        for size in self._sizes:
            size.setText("")
        self._problem.say(explain(error)[0])
        self.accept_button.setEnabled(False)

    async def _contribute(self) -> None:
        dialog = ContributionDialog(self._workspace, self._study, self)
        if await ask(dialog):
            self.dataset_name = dialog.dataset_name
            super().accept()

    def accept(self) -> None:
        perform(self, self._generate)

    async def _generate(self) -> None:
        name, quick = self._name.text().strip() or None, self._quick.isChecked()
        generate, choices = self._workspace.studies.generate, self._choices()
        self.accept_button.setEnabled(False)
        try:
            made = await with_progress(
                self,
                "Generating",
                lambda progress: generate(
                    self._study.name, name, quick=quick, progress=progress, **choices
                ),
            )
        finally:
            self.accept_button.setEnabled(True)
        self.dataset_name = made.name
        super().accept()
