"""Asking what to change, and following the branch as it streams in."""

import asyncio
from collections.abc import Sequence

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from studio.core.branch import Branch, WhatIf
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.results.playback import Playback
from studio.engines.registry import abilities
from studio.gui.dialogs import PromptDialog, fitting_height
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, ElidedComboBox, TextBox
from studio.gui.widgets.panels import Banner, Fold
from studio.gui.widgets.text import Label
from studio.workspace import Workspace

_WIDTH, _HEIGHT, _ALL_BUT_THE_PROMPT = 600, 460, 290


class _Editor(TextBox):
    def __init__(self, name: str, text: str, height: int) -> None:
        super().__init__()
        self.setPlainText(text)
        self.setAccessibleName(name)
        self.setFixedHeight(height)
        # Qt rewrites line ends and no-break spaces, which is no edit of the person's.
        self._before = self.toPlainText()

    def edited(self) -> str | None:
        return None if self.toPlainText() == self._before else self.toPlainText()


class WhatIfDialog(PromptDialog):
    def __init__(
        self, parent: QWidget, played: Playback, turn: int, models: Sequence[Model]
    ) -> None:
        user = _Editor("User's message", played.turns[turn - 1].user or "", 96)
        height = max(fitting_height(parent, _HEIGHT) - _ALL_BUT_THE_PROMPT, 64)
        system = _Editor("System prompt", played.conversation.system or "", height)
        own = played.setup.model
        same = abilities(own).any_prompt and not played.run.foreign
        choices: list[Model | None] = [None] if same else []
        choices += [model for model in models if not (same and model == own)]
        picker = ElidedComboBox()
        picker.setMaximumWidth(_WIDTH - 2 * Space.XL)
        picker.setAccessibleName("Model")
        picker.addItems([m.name if m else f"{own.name} (as in the run)" for m in choices])
        about = (
            "Change the message, the system prompt or the model. The conversation is replayed from "
            "here to its end, beside the original, and never enters the run's figures."
        )
        super().__init__(
            parent,
            f"What if, from turn {turn}",
            Label(about, "muted", wrap=True),
            *(Label("The user says", "overline"), user),
            Fold("System prompt", system),
            *(Label("Answered by", "overline"), picker),
            accept="Replay from here",
            width=_WIDTH,
        )
        self.accept_button.setEnabled(bool(choices))
        self._turn, self._user, self._system = turn, user, system
        self._picker, self._choices = picker, choices
        self.guard(lambda: (user.edited(), system.edited()) != (None, None))

    def change(self) -> WhatIf:
        model = self._choices[self._picker.currentIndex()]
        return WhatIf(self._turn, self._user.edited(), self._system.edited(), model)


class WhatIfBar(Banner):
    """Runs one what-if at a time, and is on show while it does."""

    began = Signal(Branch)
    streamed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        stop = Button("Stop", lambda: self._progress.cancel(), kind="quiet")
        super().__init__("", "accent", stop)
        self._workspace = workspace
        self._progress = Progress()
        self.running = False
        self.branch: Branch | None = None
        self.texts: dict[int, str] = {}
        self._heard: tuple[Branch, dict[int, str]] | None = None
        self._pulse = QTimer(self, interval=60)
        self._pulse.timeout.connect(self._update)

    async def run(self, played: Playback, change: WhatIf) -> None:
        progress = self._progress = Progress()
        self.running, self.branch, self.texts, self._heard = True, None, {}, None
        self.say("What if: starting the model…")
        self._pulse.start()
        what_if = self._workspace.replay.what_if
        try:
            await asyncio.to_thread(
                what_if, played.run.name, played.thread, change, progress, self._hear
            )
        finally:
            progress.cancel()
            self.running = False

    def finish(self) -> None:
        self._update()
        self._pulse.stop()
        self.texts = {}
        self.say("")

    def _hear(self, branch: Branch, turn: int, text: str) -> None:
        # On the working thread. The pulse picks it up, so a fast model cannot flood the window.
        self._heard = (branch, {**(self._heard[1] if self._heard else {}), turn: text})

    def _update(self) -> None:
        if step := self._progress.step:
            self.say(f"What if: {step.label} {step.amount}".strip())
        if self._heard and self._heard[1] != self.texts:
            branch, self.texts = self._heard
            if self.branch is None:
                self.branch = branch
                self.began.emit(branch)
            self.streamed.emit()
