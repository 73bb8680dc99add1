"""The Datasets screen: the list of datasets, one dataset's conversations, and a preview."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QSplitter, QStackedLayout, QWidget

from studio.core.conversation import Conversation
from studio.core.dataset import Dataset
from studio.core.language.text import counted
from studio.datasets.search import EVERYTHING, SearchFilter
from studio.datasets.summary import DatasetSummary, not_replayable, size
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.datasets.browser import Browser
from studio.gui.datasets.choice import add_action, drop_down
from studio.gui.datasets.commands import Commands
from studio.gui.datasets.detail import ConversationDetail
from studio.gui.datasets.entry_list import EntryList, ListEntry
from studio.gui.tasks import Loader, perform
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton
from studio.gui.widgets.layout import boxed, column, row
from studio.gui.widgets.panels import Banner, EmptyState, Header
from studio.gui.widgets.text import tip

Entries = tuple[tuple[str, Callable[[], object]] | None, ...]


class DatasetsScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._all: list[Dataset] = []
        self._dataset: Dataset | None = None
        self._lister, self._summariser, self._historian = Loader(self), Loader(self), Loader(self)
        self.dataset_list, self.browser = EntryList("Datasets"), Browser(self.workspace)
        do = self._do = Commands(context, self, self.browser, self._show)
        tools = (
            IconButton("pencil-simple", "Edit the conversation", do.edit),
            IconButton("copy", "Duplicate the conversation", do.duplicate_conversation),
            IconButton("tag", "Tag the selected conversations", partial(do.tag, selected=True)),
            IconButton("trash", "Remove the selected conversations", do.remove),
        )
        rule_tools = (
            Button("Edit the shared rules…", do.edit_rules),
            Button("Edit its own rules…", do.edit_own_rules),
        )
        self.detail = ConversationDetail(self.workspace, tools, rule_tools)
        self._tools = tools
        self.dataset_list.chosen.connect(lambda at: self._open(self._all[at]) if at >= 0 else None)
        self.browser.shown.connect(self._preview)
        self.browser.list.doubleClicked.connect(lambda: perform(self, do.edit))
        self._pages = QStackedLayout(self)
        for page in (QWidget(), self._empty_page(), self._full_page()):
            self._pages.addWidget(page)
        keys = QKeySequence.StandardKey
        self._shortcut(keys.Delete, self.browser.list, do.remove)
        self._shortcut(Qt.Key.Key_Return, self.browser.list, do.edit)

    def _empty_page(self) -> QWidget:
        return EmptyState(
            "chats",
            "No conversations yet",
            "Import a spreadsheet of chats or a benchmark file, or drop one on this window.",
            Button("Import…", self._do.import_, kind="primary"),
            Button("Published sets…", self._do.fetch),
            Button("Write one…", self._do.write_new),
        )

    def _full_page(self) -> QWidget:
        do = self._do
        new = self._menu_button(
            "plus",
            "New dataset",
            (
                ("Fetch a published set…", do.fetch),
                ("Write conversations…", do.write_new),
                ("Customers for a prompt…", lambda: self.context.go(places.PromptTest())),
            ),
        )
        more = self._menu_button(
            "dots-three",
            "More",
            (
                ("Write a conversation…", do.write),
                ("Write customers…", do.write_customers),
                ("Hunt for breaks…", do.hunt),
                ("Tag all those shown…", partial(do.tag, selected=False)),
                None,
                ("Take a sample…", do.sample),
                ("Merge with…", do.merge),
                ("Duplicate", do.duplicate),
                ("Export…", do.export),
                None,
                ("Rename…", do.rename),
                ("Delete…", do.delete),
            ),
        )
        self._undo = IconButton("arrow-counter-clockwise", "Undo", do.undo)
        self._redo = IconButton("arrow-clockwise", "Redo", do.redo)
        run = Button(
            "Run", lambda: self.context.go(places.NewRun(do.name)), kind="primary", icon="play"
        )
        rules = Button("Rules…", do.edit_rules, icon="checks")
        self._header = Header("", "", row(self._undo, self._redo, more, spacing=0), rules, run)
        self._notice = Banner("", "accent")
        bring = Button("Import…", do.import_, icon="file-arrow-up")
        shelf = boxed(column(row((bring, 1), new, spacing=Space.XS), (self.dataset_list, 1)))
        shelf.setFixedWidth(208)
        split = QSplitter(childrenCollapsible=False, handleWidth=Space.L)
        split.addWidget(self.browser)
        split.addWidget(self.detail)
        self.browser.setMinimumWidth(250)
        self.detail.setMinimumWidth(336)
        split.setSizes([330, 500])
        split.setStretchFactor(1, 1)
        main = column(self._header, self._notice, (split, 1), spacing=Space.M)
        return boxed(row(shelf, (main, 1), spacing=Space.XL, margin=Space.XL))

    def _menu_button(self, icon: str, name: str, entries: Entries) -> QWidget:
        menu = QMenu(self)
        for entry in entries:
            if entry:
                add_action(menu, self, *entry)
            else:
                menu.addSeparator()
        button: IconButton = IconButton(icon, name, lambda: drop_down(menu, button))
        return button

    def _shortcut(
        self, key: QKeySequence.StandardKey | Qt.Key, on: QWidget, action: Callable[[], object]
    ) -> None:
        shortcut = QShortcut(QKeySequence(key), on)
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        shortcut.activated.connect(lambda: perform(self, action))

    def undo(self) -> None:
        """For the window's Edit menu."""
        self._undo.click()

    def redo(self) -> None:
        self._redo.click()

    def visit(self, place: places.Place) -> None:
        if not isinstance(place, places.Datasets):
            return
        self._show(
            place.name,
            place.conversation,
            place.state if isinstance(place.state, SearchFilter) else None,
        )
        if place.file:
            perform(self, partial(self._do.import_, place.file))

    def refresh(self) -> None:
        if not self._lister.loading:
            self._show("", "")
        else:
            self._lister.reload()

    def place(self) -> places.Place:
        current = self.browser.current
        return places.Datasets(
            self._do.name, current.id if current else "", state=self.browser.filter
        )

    def _show(self, name: str, conversation: str, wanted: SearchFilter | None = None) -> None:
        def listed(found: list[Dataset]) -> None:
            names = [each.name for each in found]
            at = next((names.index(each) for each in (name, self._do.name) if each in names), 0)
            self._pages.setCurrentIndex(2 if found else 1)
            if found:
                self._open(found[at], conversation, wanted)
            else:
                self._dataset, self._do.name = None, ""
                self.browser.close_dataset()
            if found != self._all:
                self._all = found
                self.dataset_list.show_entries([_entry(each) for each in found])
            self.dataset_list.choose(at)

        self._lister.load(self.workspace.datasets.all, listed)

    def _open(
        self, dataset: Dataset, conversation: str = "", wanted: SearchFilter | None = None
    ) -> None:
        if dataset == self._dataset and not conversation and wanted is None:
            return
        name, datasets, browser = dataset.name, self.workspace.datasets, self.browser
        same = name == self._do.name
        if wanted is None:
            wanted = browser.filter if same and not conversation else EVERYTHING
        staying = browser.current.id if same and browser.current else ""
        self._do.name = name
        browser.open(name, wanted, conversation or staying)
        if dataset == self._dataset:
            return
        self._dataset = dataset
        self._header.say(name, " · ".join(filter(None, (size(dataset), dataset.about.credit))))
        self._notice.say(not_replayable(dataset.conversation_count, dataset.replayable_count))
        self.detail.show_summary(None)
        self._historian.load(partial(datasets.editing.next_edits, name), self._offer_undo)
        self._summariser.load(partial(datasets.browsing.summary, name), self._summarised)

    def _offer_undo(self, labels: tuple[str, str]) -> None:
        for button, verb, label in zip(
            (self._undo, self._redo), ("Undo", "Redo"), labels, strict=True
        ):
            button.setEnabled(bool(label))
            button.setToolTip(tip(f"{verb}: {label}" if label else verb))

    def _summarised(self, summary: DatasetSummary) -> None:
        self.browser.summary = summary
        self.detail.show_summary(summary)

    def _preview(self, conversation: Conversation | None) -> None:
        self.detail.show_conversation(self._do.name, conversation)
        for tool in self._tools:
            tool.setEnabled(conversation is not None)


def _entry(dataset: Dataset) -> ListEntry:
    return ListEntry(dataset.name, counted(dataset.conversation_count, "conversation"))
