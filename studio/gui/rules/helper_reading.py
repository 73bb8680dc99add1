"""Having the helper model read a prompt, or look for rules that contradict each other."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.core.language.text import counted
from studio.core.rule import Rule
from studio.gui.dialogs import show_text, with_progress
from studio.gui.widgets.controls import Button, IconButton
from studio.gui.widgets.panels import Banner
from studio.prompts.by_model import PromptReading
from studio.scoring.conflicts import Conflict

if TYPE_CHECKING:
    from studio.core.model import Model
    from studio.workspace import Workspace


class HelperReading(Banner):
    """Says how the last request went."""

    def __init__(self, workspace: "Workspace", owner: QWidget) -> None:
        details = Button("Details", self._show_notes, kind="quiet")
        super().__init__("", "neutral", details, IconButton("x", "Dismiss", lambda: self.say("")))
        self._workspace, self._owner, self._details = workspace, owner, details
        self._notes: Sequence[str] = ()

    def tell(self, text: str, notes: Sequence[str] = ()) -> None:
        self._notes = notes
        self._details.setVisible(bool(notes))
        self.say(text)

    async def read(self, prompt: str) -> PromptReading | None:
        if not (model := await self._model("It is sent the prompt.")):
            return None
        work = partial(self._workspace.rules.read, prompt, model)
        reading = await with_progress(self._owner, f"{model.name} is reading your prompt", work)
        doubts = " Some of what it said was not used." * bool(reading.notes)
        found = counted(len(reading.rules), "rule")
        self.tell(f"{model.name} read the prompt, and found {found}.{doubts}", reading.notes)
        return reading

    async def contradictions(self, rules: Sequence[Rule]) -> tuple[Conflict, ...] | None:
        if not (model := await self._model("It is sent the wording of the rules.")):
            return None
        work = partial(self._workspace.rules.contradictions, rules, model)
        found = await with_progress(self._owner, f"Asking {model.name}", work)
        self.tell("" if found else f"{model.name} saw no rules that contradict each other.")
        return found

    async def _model(self, why: str) -> "Model | None":
        # Loaded late, as it brings the dialog that adds a model and all that needs.
        from studio.gui.models.helper_choice import helper_model

        return await helper_model(self._workspace, self._owner, why)

    async def _show_notes(self) -> None:
        await show_text(self, "What was not used", "\n\n".join(self._notes))
