"""An import's notes: a line for each, which opens to list the rows."""

from collections.abc import Sequence

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from studio.datasets.notes import Note
from studio.gui.dialogs import PromptDialog, ask
from studio.gui.theme import icon
from studio.gui.widgets.text import tip


class NotesView(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Notes")
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self._notes: list[Note] = []
        self.itemExpanded.connect(self._fill)

    def show_notes(self, notes: Sequence[Note]) -> None:
        self.clear()
        self._notes = list(notes)
        for note in notes:
            item = QTreeWidgetItem(self, [note.line()])
            item.setIcon(0, icon("info"))
            item.setToolTip(0, tip(note.line()))
            if note.count > 3:
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        self.ensurePolished()
        self.setRootIsDecorated(any(note.count > 3 for note in notes))
        rows = min(5, len(notes) + 2 * self.rootIsDecorated())
        self.setFixedHeight(rows * self.sizeHintForRow(0) + 2 * self.frameWidth() + 2)
        self.setVisible(bool(notes))

    def _fill(self, item: QTreeWidgetItem) -> None:
        if not item.childCount():
            note = self._notes[self.indexOfTopLevelItem(item)]
            rest = [f"and {note.count - len(note.places):,} more"] * (note.count > len(note.places))
            item.addChildren([QTreeWidgetItem([place]) for place in (*note.places, *rest)])


async def tell_notes(owner: QWidget, title: str, notes: Sequence[Note]) -> None:
    view = NotesView()
    dialog = PromptDialog(owner, title, view, reject="", width=680)
    view.show_notes(notes)
    await ask(dialog)
