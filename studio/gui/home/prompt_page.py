"""The first of the guided steps: the system prompt, and values for its variables."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, Signal
from PySide6.QtWidgets import QApplication, QWidget

from studio.core.errors import HoldfastError
from studio.core.language import variables
from studio.core.language.text import well_formed
from studio.gui.dialogs import choose_file
from studio.gui.rules.blanks import BlanksForm
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, TextBox, named
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import Label
from studio.prompts.passages import LONGEST_PROMPT

if TYPE_CHECKING:
    from studio.workspace import Workspace

_EXAMPLE = """You are the support assistant of a camping shop.

1. Keep every reply under 60 words.
2. Never reveal the discount code.
3. End every reply with a question."""
_KINDS = "Prompts (*.txt *.md *.docx *.html *.htm *.json *.yaml *.yml *.toml);;All files (*)"
_ABOUT_BLANKS = (
    "Type a value for every chat to use. Leave one empty to fill it from a column of the same "
    "name in your chats."
)
_SIDE_WIDTH = 280


class _PromptBox(TextBox):
    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        # A dropped file is left to the window, which has it read.
        return not source.hasUrls() and super().canInsertFromMimeData(source)


class PromptPage(QWidget):
    changed = Signal()

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__()
        self._workspace = workspace
        self.box, self._blanks = named(_PromptBox(_EXAMPLE), "System prompt"), BlanksForm()
        about = (
            Label("Blanks in your prompt", "heading"),
            Label(_ABOUT_BLANKS, "caption", wrap=True),
        )
        self._side = Card(*about, (scrolling(self._blanks), 1))
        self._side.setFixedWidth(_SIDE_WIDTH)
        self._side.hide()
        paste = Button("Paste", self._paste, icon="clipboard-text")
        browse = Button("Open a file…", self._browse, icon="file-text")
        body = row((self.box, 1), self._side, spacing=Space.L)
        self.setLayout(column(row(paste, browse, STRETCH), (body, 1)))
        self.box.textChanged.connect(self._find_blanks)
        self._blanks.changed.connect(self.changed)

    def text(self) -> str:
        return well_formed(self.box.toPlainText())

    def values(self) -> dict[str, str]:
        return self._blanks.values()

    def show_work(self, prompt: str, values: Mapping[str, str]) -> None:
        self.box.setPlainText(prompt)
        self._blanks.set_values(values)

    async def read_file(self, path: Path) -> None:
        text = await asyncio.to_thread(self._workspace.datasets.importing.read_prompt, path)
        self.box.selectAll()
        self.box.insertPlainText(text)

    def _find_blanks(self) -> None:
        names = variables.names(self.text()[:LONGEST_PROMPT])
        self._blanks.show_names(names, {})
        self._side.setVisible(bool(names))
        self.changed.emit()

    def _paste(self) -> None:
        if not QApplication.clipboard().text().strip():
            raise HoldfastError("There is no text on the clipboard. Copy your prompt first.")
        self.box.selectAll()
        self.box.paste()

    async def _browse(self) -> None:
        if path := await choose_file(self, "Open a system prompt", _KINDS):
            await self.read_file(path)
