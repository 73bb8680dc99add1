"""Adding an item of one's own to a study: its facts, and a draft of the rest to approve."""

from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QWidget

from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.engines.registry import abilities
from studio.gui.datasets.choice import ValuePicker
from studio.gui.dialogs import Dialog, confirm, with_progress
from studio.gui.tasks import Loader, spawn
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import Banner, Header
from studio.gui.widgets.params_form import ParamsForm
from studio.gui.widgets.text import Label
from studio.studies.study import Study

if TYPE_CHECKING:
    from studio.workspace import Workspace


class ContributionDialog(Dialog):
    """Once accepted, `dataset_name` is the dataset that the item went into."""

    def __init__(self, workspace: "Workspace", study: Study[Any], parent: QWidget) -> None:
        super().__init__(parent.window())
        assert study.contribution is not None
        self.dataset_name = ""
        self._studies, self._study, self._form = workspace.studies, study, study.contribution
        self._given, self._written = ParamsForm(), ParamsForm()
        self._given.set_schema(self._form.given.model_json_schema())
        self._written.set_schema(self._form.written.model_json_schema())
        self._drafter = ValuePicker("Drafted by", [], None, lambda _: None)
        self._target = ValuePicker("Add to", [], None, lambda _: None)
        self._target.setMinimumWidth(240)
        self._note = Banner()
        title = f"Add your own {self._form.noun}"
        self.setWindowTitle(title)
        self.resize(1040, 680)
        self._draft_button = draft = Button("Draft the rest", self._draft, icon="sparkle")
        draft.setEnabled(False)
        drafting = row(Label("Drafted by", "muted"), (self._drafter, 1), draft)
        sides = []
        for form, foot in ((self._given, [drafting]), (self._written, [])):
            inside = column(form, STRETCH)
            inside.setContentsMargins(0, 0, Space.S, 0)
            sides.append((column((scrolling(inside), 1), *foot), 1))
        save = Button("Approve and add", self._save, kind="primary")
        cancel = Button("Cancel", self.reject)
        self.setLayout(
            column(
                Header(title, "Fill in the left. Write the right, or have a model draft it."),
                self._note,
                (row(*sides, spacing=Space.XL), 1),
                row(Label("Add to", "muted"), self._target, STRETCH, cancel, save),
                spacing=Space.M,
                margin=Space.XL,
            )
        )

        def read() -> tuple[list[Model], list[str]]:
            saved = [each for each in workspace.models.all() if abilities(each).any_prompt]
            models = [*saved, *workspace.local_models.offered()]
            return models, [each.name for each in workspace.studies.datasets(study.name)]

        Loader(self).load(read, lambda found: self._offer(*found))

    def _offer(self, models: list[Model], datasets: list[str]) -> None:
        self._drafter.offer([(each.name, each) for each in models], next(iter(models), None))
        self._target.offer([("A new dataset", ""), *((name, name) for name in datasets)], "")
        self._draft_button.setEnabled(True)

    async def _draft(self) -> None:
        model, given, name = self._drafter.value(), self._given.params(), self._study.name
        if not isinstance(model, Model):
            raise HoldfastError("There is no model to draft with. Add one in Models.")
        if self._written.params() and not await confirm(
            self, "Draft again?", "The text on the right will be replaced.", "Replace"
        ):
            return
        drafted = await with_progress(
            self, "Drafting", lambda progress: self._studies.draft(name, given, model, progress)
        )
        self._written.set_schema(self._form.written.model_json_schema(), drafted)
        if len(drafted) < len(self._form.written.model_fields):
            self._note.say("The model left parts out. Write them, or draft again.", "warning")
        else:
            self._note.say("Check the draft: it must keep every fact, and add none.", "accent")

    async def _save(self) -> None:
        values, target = self._given.params() | self._written.params(), self._target.value()
        name, dataset = self._study.name, str(target) if target else None
        saved = await with_progress(
            self, "Adding", lambda _: self._studies.add(name, values, dataset)
        )
        self.dataset_name = saved.name
        self.accept()

    def reject(self) -> None:
        spawn(self, self._leave())

    async def _leave(self) -> None:
        question = f"Discard this {self._form.noun}?"
        if not (self._given.params() or self._written.params()) or await confirm(
            self, question, "What you wrote will be lost.", "Discard", danger=True
        ):
            super().reject()
