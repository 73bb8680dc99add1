"""The dialog that installs the engines on which local models run."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.engines.local.installing import Installation
from studio.gui.dialogs import PromptDialog, ask, with_progress
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Action, Button
from studio.gui.widgets.layout import STRETCH, row
from studio.gui.widgets.panels import Banner, Card
from studio.gui.widgets.text import Chip, Label

if TYPE_CHECKING:
    from studio.workspace import Workspace

TITLE = "Set up local models"
_ENGINES = {
    "gguf": (
        "GGUF files",
        "Compact models that suit a laptop, as in LM Studio. Start with this one.",
    ),
    "torch": (
        "Hugging Face folders",
        "Models as their makers publish them. For a GPU, this is a download of several GB.",
    ),
}


class _EngineCard(Card):
    def __init__(self, kind: str, install: Action) -> None:
        button = Button("Install", install, kind="primary" if kind == "gguf" else "normal")
        title, meaning = _ENGINES[kind]
        self._state, self._plan, self._button = Chip("Checking…"), Label("", wrap=True), button
        head = row(Label(title, "strong"), self._state, STRETCH, button)
        head.addStrut(button.sizeHint().height())
        super().__init__(head, Label(meaning, "muted", wrap=True), self._plan, spacing=Space.XS)
        button.hide()

    def show_state(self, found: Installation) -> None:
        if not found.installed:
            self._state.set("Not installed", "neutral")
        else:
            self._state.set(*(("CPU only", "warning") if found.builds else ("Ready", "good")))
        self._plan.setText(found.plan)
        self._button.setText("Use the GPU" if found.installed else "Install")
        self._button.setAccessibleName(f"{self._button.text()} for {_ENGINES[found.kind][0]}")
        self._button.setVisible(bool(found.builds))


class LocalSetupDialog(PromptDialog):
    def __init__(self, workspace: "Workspace", parent: QWidget) -> None:
        cards = {kind: _EngineCard(kind, partial(self._install, kind)) for kind in _ENGINES}
        found, result = Label("Looking for a GPU…", "muted", wrap=True), Banner()
        content = (found, *cards.values(), result)
        super().__init__(parent, TITLE, *content, accept="", reject="Close", width=560)
        self._local, self._cards = workspace.local_models, cards
        self._found, self.result_note, self._loader = found, result, Loader(self)
        self._load()

    def _load(self) -> None:
        local = self._local
        self._loader.load(lambda: (local.gpu(), local.engines()), lambda found: self._show(*found))

    def _show(self, gpu: str, engines: list[Installation]) -> None:
        here = f"This computer has a GPU ({gpu})." if gpu else "No GPU was found on this computer."
        self._found.setText(f"Each kind of model needs an engine, which is installed once. {here}")
        for each in engines:
            self._cards[each.kind].show_state(each)

    async def _install(self, kind: str) -> None:
        self.result_note.say("")
        try:
            said = await with_progress(self, "Setting up", partial(self._local.set_up, kind))
            self.result_note.say("\n".join(said), "good" if len(said) == 1 else "warning")
        finally:
            self._load()


async def set_up_local_models(workspace: "Workspace", parent: QWidget) -> None:
    await ask(LocalSetupDialog(workspace, parent))
