"""The shortest chat that shows a break, and keeping it."""

import asyncio
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.core.hunt import BreakingChat, Shrunk
from studio.core.model import Model
from studio.core.results.playback import Playback
from studio.core.rule import Rule
from studio.gui.context import WindowContext
from studio.gui.datasets.choice import ValuePicker, short
from studio.gui.dialogs import Dialog, PromptDialog, ask, with_progress
from studio.gui.theme import Space
from studio.gui.widgets.bubble import Bubble, BubbleNote, bubbles_of
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import Banner, Header
from studio.gui.widgets.text import Label
from studio.gui.widgets.transcript import TranscriptView

KEEP = "Keep as a regression chat"
ABOUT_KEEPING = "Each time that you run this prompt again, this chat is tried too."


def exhibit_bubbles(exhibit: BreakingChat) -> list[Bubble]:
    *before, last = bubbles_of(replace(exhibit.chat, system=None))
    note = BubbleNote(
        f"✕ {short(exhibit.rule.text, 200)}", "bad", detail=short(exhibit.score.reason, 200)
    )
    return [
        *before,
        replace(last, spans=exhibit.score.spans, notes=(note, *last.notes), tone="bad"),
    ]


class ShrunkDialog(Dialog):
    def __init__(self, context: WindowContext, parent: QWidget, run: str, shrunk: Shrunk) -> None:
        super().__init__(parent.window())
        self._context, self._run, self._exhibit = context, run, shrunk.exhibit
        self.setWindowTitle("The shortest chat")
        self.resize(760, 560)
        self.transcript = TranscriptView()
        self.transcript.set_bubbles(exhibit_bubbles(shrunk.exhibit))
        header = Header("The shortest chat that breaks it", shrunk.exhibit.rule.text)
        result = Banner(str(shrunk), "accent" if shrunk.exhibit.broke else "warning")
        keep = Button(KEEP, self._keep, kind="primary", tooltip=ABOUT_KEEPING)
        buttons = row(STRETCH, Button("Close", self.reject), keep)
        parts = (header, result, (self.transcript, 1), buttons)
        self.setLayout(column(*parts, spacing=Space.M, margin=Space.XL))

    async def _keep(self) -> None:
        keep = self._context.workspace.hunts.keep
        prompt = await asyncio.to_thread(keep, self._exhibit, run=self._run)
        self._context.toast(f"Kept as a regression chat of “{prompt}”.")
        self.accept()


async def shrink_break(
    context: WindowContext, parent: QWidget, played: Playback, turn: int, rule: Rule
) -> None:
    model = None
    lacks_one = played.run.foreign or not played.setup.model.live
    if lacks_one and (model := await _own_model(context, parent)) is None:
        return
    run = played.run.name
    work = partial(context.workspace.hunts.shrink, run, played.thread, rule.id, turn=turn)
    shrunk = await with_progress(
        parent, "Shrinking the chat", lambda progress: work(model=model, progress=progress)
    )
    await ask(ShrunkDialog(context, parent, run, shrunk))


async def _own_model(context: WindowContext, parent: QWidget) -> Model | None:
    workspace = context.workspace
    models = await asyncio.to_thread(
        lambda: [*workspace.models.all(), *workspace.local_models.offered()]
    )
    choice = ValuePicker(
        "Model", [(m.name, m) for m in models], next(iter(models), None), lambda _: None
    )
    why = Label("Shorter chats are tried on a model of yours.", "muted", wrap=True)
    accepted = await ask(PromptDialog(parent, "Which model answers?", why, choice, accept="Shrink"))
    chosen = choice.value()
    return chosen if accepted and isinstance(chosen, Model) else None
