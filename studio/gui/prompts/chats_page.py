"""The conversations that a prompt is tested on, and its regression chats."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from studio.core.dataset import Dataset
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.datasets.import_dialog import ImportDialog
from studio.gui.dialogs import ask, choose_file
from studio.gui.prompts.history_page import look
from studio.gui.results.listing import Listing, ListingCell
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.text import Label
from studio.workspace.prompts.timeline import Timeline

_ABOUT_REGRESSIONS = (
    "Conversations in which a rule once broke. “Run again” replays them, apart from the others, "
    "so they are in no rate. Keep one from a hunt, or with “Shrink the chat” in Replay."
)


class ChatsPage(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._timeline: Timeline | None = None
        self._names: list[str] = []
        self._datasets = Listing("Its datasets", {"Dataset": 0, "Conversations": 130, "Turns": 90})
        self._datasets.opened.connect(lambda at: context.go(places.Datasets(self._names[at])))
        self._kept = Listing("Its regression chats", {"Opens with": 0, "Rule": 0, "Last run": 170})
        self._kept.opened.connect(self._open)
        add = Button("Add chats…", self._add, icon="plus")
        self.setLayout(
            column(
                *(
                    Space.S,
                    row(Label("Conversations", "strong"), STRETCH, add),
                    (self._datasets, 2),
                ),
                *(Space.S, Label("Regression chats", "strong")),
                *(Label(_ABOUT_REGRESSIONS, "muted", wrap=True), (self._kept, 3)),
            )
        )

    def show_chats(self, timeline: Timeline, datasets: Sequence[Dataset]) -> None:
        self._timeline, self._names = timeline, [each.name for each in datasets]
        self._datasets.show_rows(
            [
                [
                    ListingCell(each.name),
                    ListingCell(f"{each.conversation_count:,}"),
                    ListingCell(f"{each.turn_count:,}"),
                ]
                for each in datasets
            ]
        )
        self._kept.show_rows(
            [
                [
                    ListingCell(chat.opening),
                    ListingCell(chat.rule or "Every rule"),
                    ListingCell(str(chat.standing or "not yet run"), *look(chat.standing)),
                ]
                for chat in timeline.regressions
            ]
        )

    def _open(self, at: int) -> None:
        assert self._timeline is not None
        chat = self._timeline.regressions[at]
        if chat.run:
            self._context.go(places.Replay(chat.run, conversation=chat.id))
        else:
            self._context.go(places.Datasets(self._timeline.prompt.regressions, chat.id))

    async def _add(self) -> None:
        """They take the prompt and its rules, and so come to be listed here."""
        assert self._timeline is not None
        text, rules = self._timeline.prompt.current.text, self._timeline.rules
        if path := await choose_file(self, "Open chats"):
            workspace = self._context.workspace
            await ask(ImportDialog(workspace, self, file=path, prompt=text, rules=rules))
            self._context.changed.emit()
