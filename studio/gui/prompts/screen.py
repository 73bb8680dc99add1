"""The Prompts screen: one prompt's history, versions and conversations."""

import asyncio
import time
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QTabWidget, QToolButton

from studio.core.dataset import Dataset
from studio.core.language.text import counted
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.dialogs import ask, ask_text, confirm
from studio.gui.prompts.again import run_again
from studio.gui.prompts.chats_page import ChatsPage
from studio.gui.prompts.history_page import HistoryPage
from studio.gui.prompts.version_dialog import new_version
from studio.gui.prompts.versions_page import VersionsPage
from studio.gui.results.choice import ChartPicker, Option
from studio.gui.rules.dataset_dialog import DatasetRulesDialog
from studio.gui.tasks import Loader, perform
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton, named
from studio.gui.widgets.layout import boxed, column, row
from studio.gui.widgets.panels import EmptyState, Header
from studio.workspace.prompts.timeline import Timeline

_REST = 3
"""While a run is going, the page rests so many times as long as it took to read."""


@dataclass(frozen=True, slots=True)
class _PromptPage:
    names: tuple[str, ...]
    timeline: Timeline
    datasets: tuple[Dataset, ...]


class PromptsScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._name = self._dataset = ""
        self._loader, self._rested = Loader(self), 0.0
        self._later = QTimer(self, singleShot=True, interval=250)
        self._later.timeout.connect(self.refresh)
        self._choice = ChartPicker("Prompt", self._read, 16)
        more = IconButton("dots-three", "More")
        menu = QMenu(more)
        entries = {"Edit its rules…": self._edit, "Rename…": self._rename, "Delete…": self._delete}
        for text, action in entries.items():
            menu.addAction(text, partial(perform, self, action))
        more.setMenu(menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        write = Button("New version…", self._write, icon="pencil-simple")
        again = Button("Run again…", self._again, kind="primary", icon="play")
        self._actions = boxed(row(self._choice, more, write, again))
        self._header = Header("Prompts", "", self._actions)
        self.history = HistoryPage(context)
        self._versions, self._chats = VersionsPage(context), ChatsPage(context)
        self._tabs = named(QTabWidget(documentMode=True), "About this prompt")
        self._tabs.tabBar().setDrawBase(False)
        self._tabs.tabBar().setAccessibleName("About this prompt")
        self._tabs.addTab(self.history, "History")
        self._tabs.addTab(self._versions, "Versions")
        self._tabs.addTab(self._chats, "Conversations")
        start = Button("Test my prompt", lambda: context.go(places.PromptTest()), kind="primary")
        text = "Once you have tested a prompt, its versions and every run of it are kept here."
        self._empty = EmptyState("note-pencil", "No prompts yet", text, start)
        parts = self._header, (self._tabs, 1), (self._empty, 1)
        self.setLayout(column(*parts, spacing=Space.M, margin=Space.XL))
        for each in (self._actions, self._tabs, self._empty):
            each.hide()

    def visit(self, place: places.Place) -> None:
        assert isinstance(place, places.Prompts)
        self._read(place.name or self._name)

    def place(self) -> places.Place:
        return places.Prompts(self._name)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        if self.workspace.runs.busy and (self._loader.loading or time.monotonic() < self._rested):
            self._later.start()
        else:
            self._loader.reload()

    def _read(self, name: str) -> None:
        self._loader.load(partial(self._page, name), self._show)

    def _page(self, name: str) -> _PromptPage | None:
        started, prompts = time.monotonic(), self.workspace.prompts
        every = sorted(prompts.all(), key=lambda each: -max(each.runs, default=0))
        if not (names := tuple(each.name for each in every)):
            return None
        timeline = prompts.timeline(name if name in names else names[0])
        own = (each for each in timeline.prompt.datasets if each != timeline.prompt.regressions)
        self._rested = time.monotonic() + _REST * (time.monotonic() - started)
        return _PromptPage(names, timeline, tuple(map(self.workspace.datasets.get, own)))

    def _show(self, page: _PromptPage | None) -> None:
        self._actions.setVisible(page is not None)
        self._tabs.setVisible(page is not None)
        self._empty.setVisible(page is None)
        if page is None:
            self._name = ""
            self._header.say("Prompts")
            return
        timeline, prompt = page.timeline, page.timeline.prompt
        self._name, self._dataset = prompt.name, prompt.main_dataset
        self._choice.offer([Option(name, name) for name in page.names], prompt.name)
        self._choice.setVisible(len(page.names) > 1)
        about = (
            f"Version {prompt.current.number}",
            counted(len(timeline.rules), "rule"),
            counted(sum(each.conversation_count for each in page.datasets), "conversation"),
        )
        self._header.say(prompt.name, " · ".join(about))
        self.history.show_timeline(timeline)
        self._versions.show_prompt(prompt)
        self._chats.show_chats(timeline, page.datasets)

    async def _write(self) -> None:
        await new_version(self.context, self, self._name)

    async def _again(self) -> None:
        await run_again(self.context, self, self._name)

    async def _edit(self) -> None:
        if self._dataset:
            await ask(DatasetRulesDialog(self.workspace, self._dataset, self))

    async def _rename(self) -> None:
        name = self._name
        if new := await ask_text(self, "The prompt's name", name):
            await asyncio.to_thread(self.workspace.prompts.rename, name, new)
            self._read(" ".join(new.split()))

    async def _delete(self) -> None:
        name, text = self._name, "Its versions and notes go for good. Its datasets and runs stay."
        if await confirm(self, f"Delete “{name}”?", text, "Delete", danger=True):
            await asyncio.to_thread(self.workspace.prompts.delete, name)
            self._read("")
