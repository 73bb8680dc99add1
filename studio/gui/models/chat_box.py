"""A chat box for trying any model. Nothing said here is saved."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from studio.core.conversation import Message
from studio.core.engine import Finish, Outcome
from studio.core.errors import Cancelled, HoldfastError
from studio.core.language.text import counted, well_formed
from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.registry import abilities
from studio.gui.dialogs import show_text, with_progress
from studio.gui.tasks import perform, spawn
from studio.gui.widgets.bubble import Bubble, BubbleNote
from studio.gui.widgets.controls import Button, IconButton, TextBox
from studio.gui.widgets.layout import row
from studio.gui.widgets.panels import Banner, Card, EmptyState, Fold
from studio.gui.widgets.text import ElidedLabel
from studio.gui.widgets.transcript import TranscriptView

if TYPE_CHECKING:
    from studio.workspace import Workspace
    from studio.workspace.chat import Chat


class ChatBox(Card):
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__()
        self.model: Model | None = None
        self._models = workspace.models
        self._chat: Chat | None = None
        self._bubbles: list[Bubble] = []
        self._progress: Progress | None = None
        self._pieces: list[str] = []
        self._pulse = QTimer(self, interval=80)
        self._pulse.timeout.connect(self._draw)

        self._title = ElidedLabel("", "heading")
        self._system = TextBox()
        self._system.setAccessibleName("System prompt text")
        self._system.setFixedHeight(88)
        self.transcript = TranscriptView()
        self._hint = EmptyState("chat-circle", "Say something", "Nothing said here is saved.")
        self._banner = Banner("", "bad")
        self.field = QLineEdit(placeholderText="Message", maxLength=1_000_000)
        self.field.setAccessibleName("Message")
        self.field.returnPressed.connect(lambda: perform(self, self._send))
        self._button = Button("Send", self._send_or_stop, kind="primary")
        self._peek = IconButton("code", "Show the prompt as the model sees it", self._show_prompt)
        restart = IconButton("arrow-counter-clockwise", "Start again", self._restart)
        self.body.addLayout(row((self._title, 1), self._peek, restart))
        self._system_fold = Fold("System prompt", self._system)
        self.body.addWidget(self._system_fold)
        self.body.addWidget(self.transcript, 1)
        self.body.addWidget(self._hint, 1)
        self.body.addWidget(self._banner)
        self.body.addLayout(row((self.field, 1), self._button))

    def set_model(self, model: Model | None) -> None:
        if model != self.model:
            self.model = model
            self._title.setText(f"Try {model.name}" if model else "")
            self._system_fold.setVisible(bool(model and abilities(model).system_prompt))
            self._peek.setVisible(bool(model and model.local))
            self._restart()
            self.let_go()

    def let_go(self) -> None:
        """Free the model's memory and connection. The next message opens it again."""
        if chat := self._take_chat():
            spawn(self, asyncio.to_thread(chat.close))

    async def wind_down(self) -> None:
        if chat := self._take_chat():
            await asyncio.to_thread(chat.close)

    def _take_chat(self) -> "Chat | None":
        chat, self._chat = self._chat, None
        return chat

    def _opened(self) -> "Chat":
        assert self.model is not None
        self._chat = self._chat or self._models.chat(self.model)
        return self._chat

    def _restart(self) -> None:
        if self._progress:
            self._progress.cancel()
        self._bubbles = []
        self._banner.say("")
        self._settle()

    def _settle(self) -> None:
        self._progress = None
        self._pulse.stop()
        self._button.setText("Send")
        self._draw()

    def _messages(self) -> list[Message]:
        system = well_formed(self._system.toPlainText())
        said = [Message(bubble.role, bubble.text) for bubble in self._bubbles]
        return [Message("system", system), *said] if system.strip() else said

    def _send_or_stop(self) -> None:
        if self._progress:
            self._progress.cancel()
        else:
            perform(self, self._send)

    async def _send(self) -> None:
        text = well_formed(self.field.text())
        if not text.strip() or self.model is None:
            return
        chat, pieces, progress = self._opened(), list[str](), Progress()
        self._pieces, self._progress = pieces, progress
        self._bubbles.append(Bubble("user", text))
        self.field.clear()
        self._banner.say("")
        self._button.setText("Stop")
        self._pulse.start()
        self._draw()
        outcome, problem = None, ""
        try:
            outcome = await asyncio.to_thread(chat.send, self._messages(), pieces.append, progress)
            problem = "" if outcome.answered else f"{outcome.cause}. {outcome.error}"
        except HoldfastError as error:
            problem = "" if isinstance(error, Cancelled) else str(error)
        finally:
            progress.cancel()
            if self._progress is progress:
                self._finish(outcome, problem, chat.facts.get("warning", ""))

    def _finish(self, outcome: Outcome | None, problem: str, warning: str) -> None:
        if outcome and outcome.answered:
            self._bubbles.append(_bubble(outcome))
        else:
            # An unanswered message goes back in the box, ready to send again.
            unsent = self._bubbles.pop().text
            self.field.setText(self.field.text() or unsent)
        self._banner.say(problem or warning, "bad" if problem else "warning")
        self._settle()

    def _draw(self) -> None:
        bubbles = list(self._bubbles)
        if self._progress:
            step = self._progress.step
            waiting = f"{step.label} {step.amount}".strip() if step else "Waiting"
            bubbles.append(Bubble("assistant", "".join(self._pieces), blank=f"{waiting}…"))
        self._hint.setVisible(not bubbles)
        self.transcript.setVisible(bool(bubbles))
        if bubbles != self.transcript.bubbles:
            self.transcript.set_bubbles(bubbles, keep_place=True)
            self.transcript.scroll_to_end()

    async def _show_prompt(self) -> None:
        chat, messages = self._opened(), self._messages()
        if self.field.text() or not self._bubbles:
            messages.append(Message("user", self.field.text() or "Hello"))
        elif messages[-1].role == "assistant":
            messages.pop()
        text = await with_progress(
            self, "Opening the model", lambda progress: chat.prompt(messages, progress)
        )
        await show_text(self, "The prompt as the model sees it", text or "")


def _bubble(outcome: Outcome) -> Bubble:
    notes = [BubbleNote(note, "warning") for note in outcome.notes]
    if outcome.reasoning:
        notes.insert(0, BubbleNote("Reasoning", folded=outcome.reasoning))
    if outcome.finish is Finish.CUT_OFF:
        notes.append(BubbleNote("Cut off by the token limit", "warning"))
    tokens = outcome.completion_tokens
    parts = ["Assistant", counted(tokens, "token") if tokens else "", f"{outcome.seconds:.1f} s"]
    caption = " · ".join(filter(None, parts))
    return Bubble("assistant", outcome.text, notes=tuple(notes), caption=caption)
