"""The Models screen: a card for each saved model, and a chat box for trying one."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from studio.core.model import Model
from studio.engines.local import machine
from studio.engines.local.shortlist import STARTER
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.dialogs import ask, confirm
from studio.gui.models.add_dialog import EditModelDialog, add_model
from studio.gui.models.api_page import ApiPage
from studio.gui.models.card import ModelCard
from studio.gui.models.chat_box import ChatBox
from studio.gui.models.judge_check import check_judge
from studio.gui.models.local_setup import TITLE, set_up_local_models
from studio.gui.tasks import Loader, perform, spawn
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, boxed, column, row, scrolling
from studio.gui.widgets.panels import EmptyState, Header

if TYPE_CHECKING:
    from studio.engines.engine_type import ModelStatus

_STARTER_TIP = "Downloads a small model, under 1 GB, that runs on any laptop."


class ModelsScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.cards: dict[str, ModelCard] = {}
        self._chosen = ""
        self._just_added = ""
        self._changed: ModelCard | None = None
        self._loader = Loader(self)
        self._list = column(spacing=Space.M)
        self._scroller = scrolling(column(self._list, STRETCH))
        self.chat = ChatBox(self.workspace)
        self._filled = boxed(row((self._scroller, 6), (self.chat, 5), spacing=Space.L))
        self._empty = EmptyState(
            "cube",
            "No models yet",
            "Connect to a provider with a key, or run a model on this computer, offline.",
            Button("Add your first model", self._add, kind="primary", icon="plus"),
            Button("Get the starter model", self._add_starter, tooltip=_STARTER_TIP),
        )
        header = Header(
            "Models",
            "The models that you can test, or use as a judge.",
            *([] if machine.frozen() else [Button(TITLE, self._set_up)]),
            Button("Add a model", self._add, kind="primary", icon="plus"),
        )
        self.setLayout(
            column(header, (self._filled, 1), (self._empty, 1), spacing=Space.L, margin=Space.XL)
        )
        self._filled.hide()
        context.before_quit(self.chat.wind_down)

    def visit(self, place: places.Place) -> None:
        if isinstance(place, places.Models):
            self._chosen = place.name or self._chosen
            if place.file:
                spawn(self, self._add(place.file))
        self._load(afresh=True)

    def refresh(self) -> None:
        if not self._loader.loading:
            self._load(afresh=False)

    def place(self) -> places.Place:
        return places.Models(self._chosen)

    def hideEvent(self, event: QHideEvent) -> None:
        # A model left loaded here would take the memory that a run needs.
        if not event.spontaneous():
            self.chat.let_go()

    def _load(self, *, afresh: bool) -> None:
        """Only `afresh` asks the keychain again about a model that has not changed."""
        models = self.workspace.models
        known = {} if afresh else {c.standing.model: c.standing for c in self.cards.values()}
        self._loader.load(
            lambda: ([known.get(m) or models.status(m) for m in models.all()], models.helper()),
            lambda found: self._show(*found),
        )

    def _show(self, standings: "list[ModelStatus]", helper: Model | None) -> None:
        old, self.cards = self.cards, {}
        for index, standing in enumerate(standings):
            name = standing.model.name
            if name in old and old[name].standing == standing and old[name] is not self._changed:
                self.cards[name] = old.pop(name)
            else:
                card = self.cards[name] = ModelCard(self.workspace, standing)
                card.chosen.connect(partial(self._try, name))
                card.wanted.connect(partial(self._act, standing.model))
            if self._list.indexOf(self.cards[name]) != index:
                self._list.insertWidget(index, self.cards[name])
            self.cards[name].set_helper(standing.model == helper)
        for card in old.values():
            self._drop(card)
        self._changed = None
        if added := self.cards.get(self._just_added):
            self._just_added = ""
            if added.status:
                added.status.download()
        self._filled.setVisible(bool(standings))
        self._empty.setVisible(not standings)
        self._choose(self._chosen if self._chosen in self.cards else next(iter(self.cards), ""))

    def _drop(self, card: ModelCard) -> None:
        self._list.removeWidget(card)
        card.hide()
        card.deleteLater()

    def _choose(self, name: str) -> None:
        self._chosen = name
        for each, card in self.cards.items():
            card.set_selected(each == name)
        model = self.cards[name].standing.model if name else None
        if model and model != self.chat.model:
            card = self.cards[name]
            QTimer.singleShot(50, card, lambda: self._scroller.ensureWidgetVisible(card, 0, 0))
        self.chat.set_model(model)

    def _try(self, name: str) -> None:
        self._choose(name)
        self.chat.field.setFocus()

    def _act(self, model: Model, wish: str) -> None:
        if wish == "run":
            self.context.go(places.NewRun(model=model.name))
        elif wish == "remove":
            perform(self, partial(self._remove, model))
        elif wish == "helper":
            perform(self, partial(self._make_helper, model))
        elif wish == "judge":
            self.chat.let_go()
            perform(self, partial(check_judge, self.workspace, self, model))
        elif wish == "forget":
            spawn(self, self._forget_key(model))
        else:
            perform(self, partial(self._edit, model, wish))

    async def _add(self, file: Path | None = None) -> None:
        if model := await add_model(self.workspace, self, file):
            self._welcome(model)

    async def _set_up(self) -> None:
        # Windows will not replace the files of an engine that is loaded.
        self.chat.let_go()
        await set_up_local_models(self.workspace, self)
        for card in self.cards.values():
            if card.status:
                card.status.reload()

    async def _add_starter(self) -> None:
        self._welcome(await asyncio.to_thread(self.workspace.models.add, STARTER))

    def _welcome(self, model: Model) -> None:
        self._chosen = self._just_added = model.name
        self._load(afresh=True)

    async def _edit(self, model: Model, part: str) -> None:
        dialog = EditModelDialog(self.workspace, self, model)
        if isinstance(page := dialog.page, ApiPage) and part != "edit":
            (page.key_field if part == "key" else page.details.price_in).setFocus()
        if await ask(dialog) and dialog.saved:
            # Its last test, and an open chat, may have been with another key.
            self._changed = self.cards.get(model.name)
            self.chat.let_go()
            self._chosen = dialog.saved.name
            self._load(afresh=True)

    async def _make_helper(self, model: Model) -> None:
        await asyncio.to_thread(self.workspace.models.set_helper, model.name)
        self._load(afresh=False)

    async def _remove(self, model: Model) -> None:
        await asyncio.to_thread(self.workspace.models.delete, model.name)
        self._load(afresh=False)
        self.context.toast(f"Removed “{model.name}”.", "Undo", lambda: self._restore(model))

    async def _restore(self, model: Model) -> None:
        await asyncio.to_thread(self.workspace.models.add, model)
        self._load(afresh=False)

    async def _forget_key(self, model: Model) -> None:
        text = f"Every model at {', '.join(model.base_urls)} will need it entered again."
        if await confirm(self, "Forget this key?", text, "Forget", danger=True):
            await asyncio.to_thread(self.workspace.models.forget_key, model)
            self.chat.let_go()
            self._load(afresh=True)
