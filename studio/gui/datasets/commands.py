"""What the Datasets screen's buttons and menus do."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QSpinBox, QWidget

from studio.core.conversation import Conversation, Turn
from studio.core.errors import HoldfastError
from studio.core.language.text import counted
from studio.core.progress import Progress
from studio.datasets.search import EVERYTHING
from studio.gui import dialogs
from studio.gui.context import WindowContext
from studio.gui.datasets.browser import Browser
from studio.gui.datasets.customers_dialog import CustomersDialog, ready_to_write
from studio.gui.datasets.editor import ConversationDialog, Save
from studio.gui.datasets.fetch_dialog import FetchDialog
from studio.gui.datasets.import_dialog import ImportDialog
from studio.gui.datasets.scenario_editor import editor_for
from studio.gui.dialogs import PromptDialog, ask, with_progress
from studio.gui.sharing.saving import save_as
from studio.gui.widgets.layout import row
from studio.gui.widgets.text import Label

T = TypeVar("T")


class Commands:
    """`show(dataset, conversation)` is called with what to look at afterwards."""

    def __init__(
        self,
        context: WindowContext,
        owner: QWidget,
        browser: Browser,
        show: Callable[[str, str], None],
    ) -> None:
        self._context, self._owner, self._browser, self._show = context, owner, browser, show
        self._workspace, self._datasets = context.workspace, context.workspace.datasets
        self.name = ""

    async def import_(self, file: Path | None = None) -> None:
        await self._made(ImportDialog(self._workspace, self._owner, file=file))

    async def fetch(self) -> None:
        await self._made(FetchDialog(self._workspace, self._owner))

    async def write_customers(self) -> None:
        name = self.name
        prompt, rules = await asyncio.to_thread(self._datasets.scenarios.basis, name)
        if not rules:
            raise HoldfastError(
                "Customers are written from rules that all the chats share. Add some under Rules."
            )
        if await ready_to_write(self._workspace, self._owner):
            await self._made(
                CustomersDialog(self._workspace, self._owner, prompt=prompt, rules=rules, like=name)
            )

    async def hunt(self) -> None:
        from studio.gui.hunting.dialog import open_hunt

        await open_hunt(self._context, self._owner, self.name)

    async def write_new(self) -> None:
        offered = await asyncio.to_thread(self._datasets.unused_name, "My conversations")
        if name := await dialogs.ask_text(self._owner, "Name the new dataset", offered, "Next"):
            name = await asyncio.to_thread(self._datasets.free_name, name)
            blank = Conversation("1", (Turn(),))
            save = lambda written, _: self._datasets.scenarios.create(name, [written])  # noqa: E731
            if await ask(ConversationDialog(self._owner, "Write a conversation", blank, save)):
                self._show(name, "")

    async def write(self) -> None:
        name, like = self.name, self._browser.current
        own = await asyncio.to_thread(self._datasets.editing.unused_id, name)
        blank = Conversation(own, (Turn(),), like.system if like else None)
        await self._edit(
            "Write a conversation",
            blank,
            lambda new, _: self._datasets.editing.add_conversations(name, [new]),
        )

    async def edit(self) -> None:
        if old := self._browser.current:
            await self._edit(
                "Edit the conversation",
                old,
                partial(self._datasets.editing.replace_conversation, self.name, old.id),
            )

    async def duplicate_conversation(self) -> None:
        if old := self._browser.current:
            name = self.name
            copy = await self._work(
                "Duplicating", lambda _: self._datasets.editing.duplicate_conversation(name, old.id)
            )
            self._changed(name, f"Made “{copy.id}”.", copy.id)

    async def remove(self) -> None:
        if chosen := self._browser.selection():
            name, datasets = self.name, self._datasets
            await self._work(
                "Removing",
                lambda _: datasets.editing.remove_conversations(
                    name, datasets.browsing.ids(chosen)
                ),
            )
            self._changed(name, f"Removed {counted(len(chosen), 'conversation')}.")

    async def tag(self, *, selected: bool) -> None:
        chosen = self._browser.selection() if selected else self._browser.found
        if not chosen:
            return
        name, datasets, many = self.name, self._datasets, counted(len(chosen), "conversation")
        key, value = QLineEdit(placeholderText="Tag"), QLineEdit(placeholderText="Value")
        for field in (key, value):
            field.setAccessibleName(field.placeholderText())
        hint = Label("Leave the value empty to remove the tag.", "caption")
        if await ask(
            PromptDialog(self._owner, f"Tag {many}", row(key, value), hint, accept="Apply")
        ):
            tags = {key.text(): value.text()}
            await self._work(
                "Tagging",
                lambda progress: datasets.editing.tag(
                    name, tags, datasets.browsing.ids(chosen), progress
                ),
            )
            done = "Tagged" if any(tags.values()) else "Took the tag off"
            self._changed(name, f"{done} {many}.")

    async def undo(self, name: str = "") -> None:
        await self._step(name or self.name, self._datasets.editing.undo, "Undone")

    async def redo(self) -> None:
        await self._step(self.name, self._datasets.editing.redo, "Redone")

    async def edit_rules(self) -> None:
        from studio.gui.rules.dataset_dialog import DatasetRulesDialog

        await ask(DatasetRulesDialog(self._workspace, self.name, self._owner))
        self._show(self.name, "")

    async def edit_own_rules(self) -> None:
        from studio.gui.datasets.own_rules_dialog import OwnRulesDialog

        if shown := self._browser.current:
            name = self.name
            own = (await asyncio.to_thread(self._datasets.rules, name)).own.get(shown.id, ())
            await ask(OwnRulesDialog(self._workspace, self._owner, name, shown.id, own))
            self._show(name, "")

    async def rename(self) -> None:
        name = self.name
        if new := await dialogs.ask_text(self._owner, "Rename the dataset", name, "Rename"):
            self._show(
                (await self._work("Renaming", lambda _: self._datasets.rename(name, new))).name, ""
            )

    async def duplicate(self) -> None:
        name = self.name
        self._show(
            (await self._work("Duplicating", lambda _: self._datasets.duplicate(name))).name, ""
        )

    async def sample(self) -> None:
        found, name, datasets = self._browser.found, self.name, self._datasets
        if not found:
            return
        size = QSpinBox(minimum=1, maximum=len(found), value=min(50, len(found)))
        size.selectAll()
        seed = QSpinBox(maximum=999_999)
        size.setAccessibleName("Size")
        seed.setAccessibleName("Seed")
        among = "" if self._browser.filter == EVERYTHING else " that match"
        text = (
            f"A new dataset, drawn from the {counted(len(found), 'conversation')}{among}. The same "
            "seed gives the same sample, and variants of one scenario stay together."
        )
        fields = row(Label("Size"), (size, 1), Label("Seed"), (seed, 1))
        if await ask(
            PromptDialog(
                self._owner,
                "Take a sample",
                Label(text, "muted", wrap=True),
                fields,
                accept="Sample",
            )
        ):
            work = partial(datasets.editing.sample, name, size.value(), seed.value())
            self._show(
                (
                    await self._work("Sampling", lambda _: work(ids=datasets.browsing.ids(found)))
                ).name,
                "",
            )

    async def merge(self) -> None:
        name, others = self.name, QListWidget()
        others.setAccessibleName("Datasets to merge")
        for each in await asyncio.to_thread(self._datasets.all):
            if each.name != name:
                QListWidgetItem(each.name, others).setCheckState(Qt.CheckState.Unchecked)
        text = Label(
            "This makes a new dataset, in which each conversation keeps its rules.",
            "muted",
            wrap=True,
        )
        if await ask(
            PromptDialog(self._owner, f"Merge “{name}” with", text, others, accept="Merge")
        ):
            items = map(others.item, range(others.count()))
            ticked = [each.text() for each in items if each.checkState() == Qt.CheckState.Checked]
            self._show(
                (
                    await self._work(
                        "Merging", partial(self._datasets.editing.merge, [name, *ticked], None)
                    )
                ).name,
                "",
            )

    async def export(self) -> None:
        name = self.name
        if path := await dialogs.choose_save_path(
            self._owner, "Export the dataset", f"{name}.json", "Holdfast dataset (*.json)"
        ):
            await save_as(self._owner, path, partial(self._datasets.export, name, path))
            self._context.toast(f"Exported to {path.name}.")

    async def delete(self) -> None:
        name, text = self.name, "This cannot be undone. Its runs and their results stay."
        if await dialogs.confirm(self._owner, f"Delete “{name}”?", text, "Delete", danger=True):
            await self._work("Deleting", lambda _: self._datasets.delete(name))
            self._show("", "")

    async def _work(self, title: str, work: Callable[[Progress], T]) -> T:
        return await with_progress(self._owner, title, work)

    async def _made(self, dialog: ImportDialog | FetchDialog | CustomersDialog) -> None:
        if await ask(dialog):
            self._show(dialog.dataset_name, "")

    async def _edit(self, title: str, given: Conversation, save: Save) -> None:
        name, ids = self.name, []

        def saving(written: Conversation, numbers: list[int | None]) -> None:
            save(written, numbers)
            ids.append(written.id)

        if await ask(editor_for(self._owner, title, given, saving)):
            self._show(name, ids[-1])

    async def _step(self, name: str, step: Callable[[str], str], done: str) -> None:
        self._context.toast(f"{done}: {await asyncio.to_thread(step, name)}.")
        self._show(name, "")

    def _changed(self, name: str, text: str, conversation: str = "") -> None:
        self._context.toast(text, "Undo", partial(self.undo, name))
        self._show(name, conversation)
