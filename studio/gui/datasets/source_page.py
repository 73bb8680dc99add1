"""The first page of an import: a file, a folder, or pasted text."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.datasets.files.source import Pasted
from studio.datasets.reader import SUFFIXES
from studio.gui.dialogs import choose_file, choose_folder
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, TextBox
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import Card, EmptyState
from studio.gui.widgets.text import Label

KINDS = f"Conversations ({' '.join('*' + each for each in SUFFIXES)});;All files (*)"
_EXAMPLE = "User: Do these boots run small?\nAssistant: By half a size.\n---\nUser: Another chat…"


class SourcePage(QWidget):
    given = Signal(object)
    """A Path, or Pasted."""

    def __init__(self) -> None:
        super().__init__()
        self.text = TextBox()
        self.text.setAccessibleName("Pasted conversations")
        self.text.setPlaceholderText(_EXAMPLE)
        self.text.setAcceptDrops(False)
        use = Button("Use this text", lambda: self.given.emit(Pasted(self.text.toPlainText())))
        use.setEnabled(False)
        self.text.textChanged.connect(lambda: use.setEnabled(not self.text.document().isEmpty()))
        drop = EmptyState(
            "file-arrow-up",
            "Drop a file or a folder here",
            "A spreadsheet, CSV, JSON, text or zip file, as it came from your help desk, tracing "
            "tool or ChatGPT. You will see a preview before anything is saved.",
            Button("Choose a file…", self.choose_file, kind="primary"),
            Button("Choose a folder…", self._choose_folder),
        )
        paste = Card(
            Label("Or paste", "heading"),
            Label("Chats as text, cells from a spreadsheet, or JSON.", "muted", wrap=True),
            (self.text, 1),
            row(STRETCH, use),
        )
        self.setLayout(row((Card(drop), 1), (column(paste), 1), spacing=Space.L))

    async def choose_file(self) -> None:
        if path := await choose_file(self, "Import conversations", KINDS):
            self.given.emit(path)

    async def _choose_folder(self) -> None:
        if path := await choose_folder(self, "Import a folder of conversations"):
            self.given.emit(path)
