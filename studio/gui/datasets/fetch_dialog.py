"""The published sets, each with its credit and licence, and a button that fetches it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.datasets.published import Published
from studio.gui.datasets.notes_view import tell_notes
from studio.gui.dialogs import PromptDialog, with_progress
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import column, row
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import Label

if TYPE_CHECKING:
    from studio.workspace import Workspace


class FetchDialog(PromptDialog):
    def __init__(self, workspace: "Workspace", parent: QWidget) -> None:
        cards = []
        for each in workspace.datasets.importing.published():
            button = Button("Fetch", partial(self._fetch, each), icon="download-simple")
            button.setAccessibleName(f"Fetch {each.title}")
            words = column(
                Label(each.title, "strong"),
                Label(each.description, wrap=True),
                Label(f"{each.authors} · {each.licence} licence", "caption"),
                spacing=Space.XS,
            )
            cards.append(Card(row((words, 1), button, spacing=Space.L)))
        where = Label("These are downloaded from Hugging Face, with their checks.", "muted")
        super().__init__(
            parent, "Published sets", where, *cards, accept="", reject="Close", width=600
        )
        self._datasets = workspace.datasets
        self.dataset_name = ""

    async def _fetch(self, wanted: Published) -> None:
        made = await with_progress(
            self,
            f"Fetching {wanted.title}",
            partial(self._datasets.importing.fetch, wanted.name, None),
        )
        if made.notes:
            await tell_notes(self, f"Fetched {wanted.title}, with these notes", made.notes)
        self.dataset_name = made.dataset.name
        self.accept()
