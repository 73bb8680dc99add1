"""Asking a model for exact checks, and having the person confirm each."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from studio.core.progress import Progress
from studio.core.rule import Rule
from studio.gui.dialogs import Prompt, ask, confirm, with_progress
from studio.gui.theme import Space
from studio.gui.widgets.controls import named
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.text import Label

if TYPE_CHECKING:
    from studio.workspace import Workspace


async def confirmed_proposals(
    owner: QWidget, workspace: "Workspace", rules: Sequence[Rule]
) -> list[Rule]:
    models = [m for m in await asyncio.to_thread(workspace.models.all) if m.live]
    if not models:
        from studio.gui.models.add_dialog import AddModelDialog

        about = "A model can propose exact checks for the rules that are left to the judge."
        if not await confirm(owner, "There is no model to ask yet", about, "Add a model…"):
            return []
        adding = AddModelDialog(workspace, owner)
        if not (await ask(adding) and adding.saved):
            return []
        models = [adding.saved]
    choice = named(QComboBox(), "Model")
    choice.addItems([model.name for model in models])
    about = "It is sent the wording of each rule that is left to the judge, and nothing else."
    title = "Ask a model for exact checks"
    if not await ask(Prompt(owner, title, Label(about, "muted", wrap=True), choice, accept="Ask")):
        return []
    model = models[choice.currentIndex()]

    def propose(progress: Progress) -> list[tuple[Rule, str]]:
        found = workspace.rules.propose(rules, model, progress)
        return [(rule, workspace.rules.describe_check(rule)) for rule in found]

    offered = await with_progress(owner, f"Asking {model.name}", propose)
    if not offered:
        about = f"{model.name} found no exact check for these rules, so they stay with the judge."
        await ask(Prompt(owner, "Nothing to add", Label(about, "muted", wrap=True), reject=""))
        return []
    boxes = [named(QCheckBox(), rule.text) for rule, _ in offered]
    lines = [
        row(
            box,
            (column(Label(rule.text, wrap=True), Label(words, "muted", wrap=True), spacing=0), 1),
        )
        for box, (rule, words) in zip(boxes, offered, strict=True)
    ]
    listing = scrolling(column(*lines, STRETCH, spacing=Space.M))
    listing.setFixedHeight(min(320, 56 * len(lines)))
    about = "A model can be wrong. Tick a check only if it tests the whole rule, and no more."
    dialog = Prompt(
        owner,
        "Use these checks?",
        Label(about, "muted", wrap=True),
        listing,
        accept="Use",
        width=560,
    )
    if not await ask(dialog):
        return []
    return [rule for box, (rule, _) in zip(boxes, offered, strict=True) if box.isChecked()]
