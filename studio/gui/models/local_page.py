"""Choosing a model to run on this computer: one that is on the disk, or one to download."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.local import wording
from studio.engines.local.discovery import FoundModel
from studio.engines.local.shortlist import STARTER, STARTER_PROFILE
from studio.gui.dialogs import choose_file, choose_folder, explain, with_progress
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import Banner
from studio.gui.widgets.text import Label, tip

if TYPE_CHECKING:
    from studio.engines.local.hub import Offer
    from studio.workspace import Workspace

_USUAL_QUANTISATION = "Q4_K_M"
_FOUND = "Found on this computer"
_THROUGH_OLLAMA = "This one is run through Ollama, which must be running when you use it."


class LocalModelPage(QWidget):
    changed = Signal()

    def __init__(self, workspace: "Workspace", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._local = workspace.local_models
        self._found: list[FoundModel] = []
        self._offers: list[Offer] = []
        self._searcher, self._chooser = Loader(self), Loader(self)

        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        # The files of one model differ at the ends of their names.
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.setAccessibleName("Models on this computer")
        self.table.setHeaderLabels(["Model", *wording.HEADINGS, "Where"])
        header = self.table.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.itemSelectionChanged.connect(self._picked)
        self._heading = Label("Looking on this computer…", "strong")

        self.repository = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.repository.setAccessibleName("Hugging Face id")
        self._remarks = {each.repository: each.remark for each in self._local.suggestions()}
        self.repository.addItems(list(self._remarks))
        self.repository.setCurrentIndex(-1)
        self.repository.setCompleter(None)  # type: ignore[arg-type]
        if field := self.repository.lineEdit():
            field.setPlaceholderText("Pick one, or type an id such as Qwen/Qwen3-4B-GGUF")
            field.returnPressed.connect(self._look_up)
        self.repository.activated.connect(self._look_up)
        self.repository.editTextChanged.connect(self._forget_offers)
        self.forms = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.forms.setAccessibleName("Quantisation")
        self.forms.setToolTip(tip("Fewer bits make a smaller, faster and less exact model."))
        self.forms.currentIndexChanged.connect(self.changed)
        self._look = Button("Look up", self._look_up, icon="magnifying-glass")
        self.note = Banner()

        self.setLayout(
            column(
                row(
                    self._heading,
                    STRETCH,
                    Button("Choose a file…", self._choose_file, icon="file"),
                    Button("Search a folder…", self._search_folder, icon="folder-open"),
                ),
                (self.table, 1),
                Space.XS,
                Label("Or download from Hugging Face", "strong"),
                row((self.repository, 1), self.forms, self._look),
                self.note,
            )
        )
        self.forms.hide()
        searching = Progress()
        self.destroyed.connect(lambda: searching.cancel())
        self._searcher.load(lambda: self._local.find(None, searching), self._show_usual)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in the id box looks it up, and must not also press the dialog's Add.
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        event.setAccepted(entered and self.repository.hasFocus())

    def model(self) -> Model | None:
        """What Add would save."""
        if self._offers:
            return self._offers[self.forms.currentIndex()].model
        chosen = self.table.selectedItems()
        return self._found[self.table.indexOfTopLevelItem(chosen[0])].model if chosen else None

    def choose(self, path: Path) -> None:
        """Select the model in this file or folder, or say why it is none."""
        self._forget_offers()
        self.table.clearSelection()
        self._chooser.load(lambda: [self._local.read(path)], self._show_first, self._complain)

    async def _choose_file(self) -> None:
        if path := await choose_file(self, "Choose a model", "GGUF files (*.gguf);;All files (*)"):
            self.choose(path)

    async def _search_folder(self) -> None:
        if folder := await choose_folder(self, "Search a folder for models"):
            found = await with_progress(
                self, "Looking for models", lambda progress: self._local.find(folder, progress)
            )
            if found:
                self._show_first(found)
            else:
                self.note.say(f"No usable GGUF file or Hugging Face model is in {folder}.", "bad")

    def _show_usual(self, found: list[FoundModel]) -> None:
        self._heading.setText(_FOUND if found or self._found else "None in the usual places")
        there = [each for each in found if each.model.source == STARTER.source]
        starter = replace(there[0], model=STARTER) if there else None
        untouched = not (self._found or self.note.text() or self._chooser.loading)
        self._add(
            [starter or FoundModel(STARTER, "To download", STARTER_PROFILE), *found], at_top=False
        )
        if untouched and not self._offers:
            # What is here comes before a download, which would fail offline.
            self._select(1 if found and not starter else 0)

    def _show_first(self, found: list[FoundModel]) -> None:
        self._add(
            [replace(each, place="On disk") if each.model.local else each for each in found],
            at_top=True,
        )
        self._heading.setText(_FOUND)
        self._select(0)

    def _select(self, at: int) -> None:
        self.table.setCurrentIndex(self.table.model().index(at, 0))

    def _add(self, found: list[FoundModel], *, at_top: bool) -> None:
        chosen = self.model()
        distinct: dict[str, FoundModel] = {}
        for each in [*found, *self._found] if at_top else [*self._found, *found]:
            distinct.setdefault(each.model.source, each)
        self._found = list(distinct.values())
        with QSignalBlocker(self.table):
            self.table.clear()
            for each in self._found:
                place = each.place.removesuffix(" cache")
                item = QTreeWidgetItem([each.model.name, *wording.cells(each.profile), place])
                item.setToolTip(0, tip(each.model.source))
                self.table.addTopLevelItem(item)
                item.setSelected(each.model == chosen and not at_top and not self._offers)

    def _picked(self) -> None:
        if self.table.selectedItems():
            self._forget_offers()
            model = self.model()
            remark = self._remarks.get(model.source, "") if model else ""
            self.note.say(_THROUGH_OLLAMA if model and not model.local else remark, "accent")
        self.changed.emit()

    def _forget_offers(self) -> None:
        self._chooser.cancel()
        self._offers = []
        self.forms.hide()
        self._look.show()
        self.note.say("")
        self.changed.emit()

    def _look_up(self) -> None:
        if repository := self.repository.currentText().strip():
            self.table.clearSelection()
            self._forget_offers()
            self.note.say("Asking Hugging Face…", "neutral")
            self._chooser.load(lambda: self._local.offers(repository), self._offer, self._complain)

    def _offer(self, offers: "list[Offer]") -> None:
        with QSignalBlocker(self.forms):
            self.forms.clear()
            for each in offers:
                size = f" · {wording.in_bytes(each.size)}" if each.size else ""
                self.forms.addItem(each.quantisation + size)
            usual = (n for n, each in enumerate(offers) if each.quantisation == _USUAL_QUANTISATION)
            self.forms.setCurrentIndex(next(usual, 0))
        self._offers = offers
        self._look.hide()
        self.forms.show()
        remark = self._remarks.get(self.repository.currentText().strip(), "")
        self.note.say(f"{remark} It is downloaded once it has been added.".strip(), "accent")
        self.changed.emit()

    def _complain(self, error: Exception) -> None:
        self.note.say(explain(error)[0], "bad")
