"""The dialogs that add a model and change one."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget, QWidget

from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.model import Model
from studio.engines.registry import abilities
from studio.gui.dialogs import PromptDialog, ask, fitting_height
from studio.gui.models.api_page import ApiPage
from studio.gui.models.bot_page import BotPage
from studio.gui.models.details import DetailsForm
from studio.gui.models.local_page import LocalModelPage
from studio.gui.tasks import spawn
from studio.gui.theme import Space
from studio.gui.widgets.keyboard import first_stop
from studio.gui.widgets.layout import boxed, column
from studio.gui.widgets.panels import Banner

if TYPE_CHECKING:
    from studio.workspace import Workspace

_WIDTH = 680


class _SavingDialog(PromptDialog):
    """Closes only once the model is saved, so that a mistake loses nothing that was typed."""

    def __init__(self, parent: QWidget, title: str, content: QWidget, accept: str) -> None:
        problem = Banner("", "bad")
        super().__init__(parent, title, content, problem, accept=accept, width=_WIDTH)
        self.saved: Model | None = None
        self._problem = problem
        self._saving = False

    def accept(self) -> None:
        if not self._saving:
            self._saving = True
            spawn(self, self._save())

    def _work(self) -> Callable[[], Model]:
        """Reads the fields, and gives what is to be done off the UI thread."""
        raise NotImplementedError

    async def _save(self) -> None:
        try:
            self.saved = await asyncio.to_thread(self._work())
        except HoldfastError as error:
            self._problem.say(str(error))
        else:
            super().accept()
        finally:
            self._saving = False


class AddModelDialog(_SavingDialog):
    def __init__(self, workspace: "Workspace", parent: QWidget, file: Path | None = None) -> None:
        api, tabs = ApiPage(workspace), QTabWidget()
        super().__init__(parent, "Add a model", tabs, "Add")
        self._workspace, self._api, self._tabs = workspace, api, tabs
        self._local: LocalModelPage | None = None
        self._local_holder = column(Space.M, spacing=0)
        tabs.addTab(boxed(column(Space.M, api, spacing=0)), "Cloud or server")
        tabs.addTab(boxed(self._local_holder), "On this computer")
        self._bot = BotPage(workspace)
        tabs.addTab(boxed(column(Space.M, self._bot, spacing=0)), "Your own bot")
        self._bot.changed.connect(self._update)
        tabs.setFixedSize(_WIDTH - 2 * Space.XL, fitting_height(parent, 520))
        tabs.currentChanged.connect(self._update)
        api.changed.connect(self._update)
        self._update()
        api.focus_first_blank()
        if file:
            self.show_local()
            self._local_page().choose(file)

    def show_local(self) -> None:
        self._tabs.setCurrentIndex(1)
        self._tabs.setFocus()

    def _local_page(self) -> LocalModelPage:
        """Made when first wanted, since it searches the disk."""
        if self._local is None:
            self._local = LocalModelPage(self._workspace)
            self._local.changed.connect(self._update)
            self._local_holder.addWidget(self._local)
        return self._local

    def _update(self) -> None:
        local = self._tabs.currentIndex() == 1
        form = self._bot if self._tabs.currentIndex() == 2 else self._api
        ready = self._local_page().model() is not None if local else form.complete
        self.accept_button.setEnabled(ready)
        self._problem.say("")

    def _work(self) -> Callable[[], Model]:
        models = self._workspace.models
        local = self._local_page().model() if self._tabs.currentIndex() == 1 else None
        if local:
            model, key, named = local, "", ""
        elif self._tabs.currentIndex() == 2:
            model, key, named = self._bot.model(), "", self._bot.name.text().strip()
        else:
            model, key = self._api.model(), self._api.key()
            named = self._api.details.name.text().strip()

        def add() -> Model:
            free = names.unused(model.name, [each.name for each in models.all()])
            return models.add(model if named else replace(model, name=free), key)

        return add


class EditModelDialog(_SavingDialog):
    def __init__(self, workspace: "Workspace", parent: QWidget, model: Model) -> None:
        page: ApiPage | BotPage | DetailsForm
        if model.definition:
            page = BotPage(workspace, model)
        else:
            page = ApiPage(workspace, model) if abilities(model).api_key else DetailsForm(model)
        super().__init__(parent, "Change this model", page, "Save")
        self._models, self._model, self.page = workspace.models, model, page
        if not isinstance(page, DetailsForm):
            page.setFixedSize(_WIDTH - 2 * Space.XL, fitting_height(parent, 500))
            first_stop(page).setFocus()
        else:
            page.show_listed(workspace.models.price(replace(model, price=None)))

    def _work(self) -> Callable[[], Model]:
        if isinstance(self.page, ApiPage):
            changed, key = self.page.model(), self.page.key()
        elif isinstance(self.page, BotPage):
            changed, key = self.page.model(), ""
        else:
            changed, key = self.page.applied_to(self._model), ""
        return lambda: self._models.update(self._model.name, changed, key)


async def add_model(
    workspace: "Workspace", parent: QWidget, file: Path | None = None
) -> Model | None:
    """The model that the person added, or None if they cancelled."""
    saved = await asyncio.to_thread(workspace.models.all)
    dialog = AddModelDialog(workspace, parent, file)
    # Someone whose models are all on disk is most likely adding another.
    if saved and all(each.local for each in saved):
        dialog.show_local()
    return dialog.saved if await ask(dialog) else None
