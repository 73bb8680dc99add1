"""Exactly what each call of a turn sent, and what came back."""

import json
from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from studio.core.call import Call
from studio.core.conversation import Message
from studio.core.results.playback import PlayedTurn
from studio.core.tools import ToolCall
from studio.gui.dialogs import Dialog
from studio.gui.replay.bubbles import step_name, usage
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.bubble import Bubble, BubbleNote
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import Banner
from studio.gui.widgets.text import Label
from studio.gui.widgets.transcript import TranscriptView
from studio.workspace import Workspace


class SentDialog(Dialog):
    def __init__(self, workspace: Workspace, turn: PlayedTurn, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._batched = workspace, turn.batched
        self._calls = [
            *((f"The reply in turn {turn.number}", each.call) for each in turn.answers[:1]),
            *((step_name(each.call), each.call) for each in turn.steps),
            *((f"Side question · {each.call.key.slot}", each.call) for each in turn.asides),
            *((f"Judge · question {n}", call) for n, call in enumerate(turn.judging, 1)),
        ]
        self.setWindowTitle("What was sent")
        self.resize(760, 600)
        self._loader = Loader(self)
        self._facts = Label("", "caption", wrap=True, selectable=True)
        self._notes = Banner(tone="neutral")
        self.transcript = TranscriptView()
        self.transcript.set_raw(True)
        which = QComboBox()
        which.setAccessibleName("Call")
        which.addItems([name for name, _ in self._calls])
        which.currentIndexChanged.connect(self._load)
        head = row(Label("What was sent", "heading"), STRETCH, which)
        foot = row(STRETCH, Button("Close", self.accept))
        body = (self._facts, self._notes, (self.transcript, 1))
        self.setLayout(column(head, *body, foot, spacing=Space.M, margin=Space.XL))
        self._load(0)

    def _load(self, index: int) -> None:
        call, replay = self._calls[index][1], self._workspace.replay
        self._loader.load(lambda: replay.sent(call.id), lambda sent: self._show(call, sent))

    def _show(self, call: Call, sent: tuple[Message, ...]) -> None:
        outcome = call.outcome
        settings = ", ".join(f"{name} {json.dumps(value)}" for name, value in outcome.sent.items())
        self._facts.setText("\n".join(filter(None, (usage(call, batched=self._batched), settings))))
        self._facts.setVisible(bool(self._facts.text()))
        unsent = "" if sent else "Nothing was sent to a model for this reply."
        self._notes.say(" ".join((unsent, *outcome.notes)).strip())
        reasoning = (
            (BubbleNote("Reasoning", folded=outcome.reasoning),) if outcome.reasoning else ()
        )
        back = Bubble(
            "assistant",
            _with_calls(outcome.text or outcome.error, outcome.calls),
            notes=reasoning,
            caption=f"Came back · {outcome.finish.replace('_', ' ')}",
            tone="accent",
        )
        bubbles = [Bubble(each.role, _with_calls(each.text, each.calls)) for each in sent]
        self.transcript.set_bubbles([*bubbles, back])


def _with_calls(text: str, calls: Sequence[ToolCall]) -> str:
    return "\n".join(filter(None, (text, *(f"{each.name}({each.arguments})" for each in calls))))
