"""One model's card: where it runs, whether it is ready, and what it costs."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from studio.engines.keys import KEYCHAIN, MEMORY
from studio.engines.prices import price_in_words
from studio.engines.registry import abilities
from studio.gui.models.checking import ConnectionBanner
from studio.gui.models.details import STAGES
from studio.gui.models.helper_choice import HELPER_MEANING
from studio.gui.models.local_status import LocalStatus
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton
from studio.gui.widgets.layout import STRETCH, Item, boxed, column, row
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import Chip, ElidedLabel, Glyph, tip

if TYPE_CHECKING:
    from studio.engines.engine_type import ModelStatus
    from studio.workspace import Workspace

_LINE = 32
_PROBLEMS = {
    "key": "Key refused",
    "address": "Not reached",
    "model": "Unknown model",
    "credit": "No credit",
    "other": "Not answering",
}


class ModelCard(Card):
    chosen = Signal()
    wanted = Signal(str)
    """One of "run", "edit", "price", "key", "forget", "helper", "judge" and "remove"."""

    def __init__(self, workspace: "Workspace", standing: "ModelStatus") -> None:
        super().__init__()
        self.standing, self._models = standing, workspace.models
        model = standing.model
        self.setAccessibleName(model.name)
        self._state = Chip(*(("Needs a key", "warning") if standing.needs_key else ("Not tested",)))
        self._verdict = ConnectionBanner()
        self._helper = Chip("Helper", "good")
        self._helper.setToolTip(tip(HELPER_MEANING))
        title: list[Item] = [
            ElidedLabel(model.name, "heading"),
            *([] if model.local else [self._state]),
            self._helper,
            STRETCH,
            IconButton("pencil-simple", "Change", lambda: self.wanted.emit("edit")),
            IconButton("trash", "Remove", lambda: self.wanted.emit("remove")),
        ]
        self.body.addLayout(row(*title))
        self._facts = column(spacing=0)
        self.body.addLayout(self._facts)
        about = [standing.where, model.family, STAGES[model.stage] if model.stage else ""]
        if model.source != model.name:
            about.insert(1, model.source)
        self._fact("desktop" if model.local else "cloud", " · ".join(filter(None, about)))
        price = price_in_words(standing.price) + (" (your price)" if model.price else "")
        can = abilities(model)
        if not can.any_prompt:
            price = "Its own costs are not counted"
        self._fact(
            "currency-dollar", price, *([self._link("Edit price", "price")] if can.api_key else [])
        )
        actions = [Button("Try it", self.chosen.emit, icon="chat-circle")]
        self.status = LocalStatus(workspace, model) if model.local else None
        if self.status:
            self.body.addWidget(self.status)
        else:
            self._show_key()
            actions.insert(0, Button("Test connection", self._check, icon="lightning"))
        self._role = ElidedLabel("", "muted")
        self._make_helper = self._link("Make it the helper", "helper")
        check = self._link("Check this judge", "judge")
        role = row(Glyph("scales", size=16), self._role, STRETCH, self._make_helper, check)
        self._facts.addWidget(as_helper := boxed(role))
        as_helper.setVisible(can.any_prompt)
        self.body.addWidget(self._verdict)
        self.body.addSpacing(Space.XS)
        run = Button("New run", lambda: self.wanted.emit("run"), icon="play")
        self.body.addLayout(row(*actions, run, STRETCH))

    def set_helper(self, helper: bool) -> None:
        self._helper.setVisible(helper)
        self._make_helper.setVisible(not helper)
        self._role.setText("Reads prompts and judges" if helper else "Not the helper")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit()

    def _show_key(self) -> None:
        place = self.standing.key_place
        links = [self._link("Change key" if place else "Enter key", "key")]
        if place in (KEYCHAIN, MEMORY):
            links.append(self._link("Forget key", "forget"))
        self._fact("key", f"Key in {place}" if place else "No key", *links)

    def _fact(self, icon: str, text: str, *links: Button) -> None:
        line = row(Glyph(icon, size=16), ElidedLabel(text, "muted"), STRETCH, *links)
        line.addStrut(_LINE)
        self._facts.addLayout(line)

    def _link(self, text: str, wish: str) -> Button:
        link = Button(text, lambda: self.wanted.emit(wish), kind="quiet")
        link.setFixedHeight(_LINE)
        return link

    async def _check(self) -> None:
        model = self.standing.model
        check = await self._verdict.testing(lambda progress: self._models.test(model, "", progress))
        if check and check.ok:
            self._state.set("Ready", "good")
        elif check and not self.standing.needs_key:
            self._state.set(_PROBLEMS[check.problem], "bad")
