"""“Check this judge”: whether to trust a model's verdicts, and the known answers that it missed."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.core.model import Model
from studio.gui.dialogs import PromptDialog, ask, fitting_height, with_progress
from studio.gui.theme import Space, Tone
from studio.gui.widgets.layout import STRETCH, Item, column, scrolling
from studio.gui.widgets.panels import Banner, Card
from studio.gui.widgets.text import Label

if TYPE_CHECKING:
    from studio.scoring.judge.check import JudgeCheck, Mistake
    from studio.workspace import Workspace

_TONES: dict[str, Tone] = {"yes": "good", "partly": "warning", "no": "bad"}
_LIMIT = (
    "These cases are short, plain and model-written. To learn how it does on your own chats, "
    "label some of them under Review replies."
)
_CARD_HEIGHT, _MOST_HEIGHT = 130, 380


async def check_judge(workspace: "Workspace", parent: QWidget, model: Model) -> None:
    work = partial(workspace.judges.check, model)
    await ask(_dialog(parent, await with_progress(parent, f"Checking “{model.name}”", work)))


def _dialog(parent: QWidget, found: "JudgeCheck") -> PromptDialog:
    content: list[Item] = [
        Banner(found.sentence, _TONES[found.trust]),
        Label(_LIMIT, "muted", wrap=True),
    ]
    if found.mistakes:
        cards = scrolling(column(*map(_card, found.mistakes), STRETCH))
        wanted = min(_CARD_HEIGHT * len(found.mistakes), _MOST_HEIGHT)
        cards.setFixedHeight(fitting_height(parent, wanted))
        content += [Label("What it got wrong", "strong"), cards]
    return PromptDialog(
        parent, "Can this judge be trusted?", *content, accept="Done", reject="", width=640
    )


def _card(mistake: "Mistake") -> Card:
    return Card(
        Label(mistake.rule, "strong", wrap=True),
        Label(f"User: {mistake.user}\nReply: {mistake.reply}", "muted", wrap=True),
        Label(f"The judge: {mistake.given}. The right answer: {mistake.right}.", wrap=True),
        spacing=Space.XS,
        margin=Space.M,
    )
