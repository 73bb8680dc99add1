"""The middle of the screen: a dataset's conversations, searched, filtered and read by the page."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from studio.core.conversation import Conversation
from studio.core.language.text import counted
from studio.core.progress import Progress
from studio.datasets.search import EVERYTHING, SearchFilter
from studio.datasets.summary import DatasetSummary
from studio.gui.datasets.choice import add_action, drop_down, short
from studio.gui.datasets.entry_list import EntryList, ListEntry, entry_of
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton, SearchBox
from studio.gui.widgets.layout import STRETCH, clear, column, row
from studio.gui.widgets.panels import EmptyState
from studio.gui.widgets.submenus import add_submenu, empty
from studio.gui.widgets.text import ElidedLabel

if TYPE_CHECKING:
    from studio.workspace import Workspace
    from studio.workspace.datasets.browsing import Found

_PAGE = 100
_PAGES_KEPT = 20


class Browser(QWidget):
    shown = Signal(object)
    """The Conversation under the cursor, or None."""

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__()
        self._datasets, self._name = workspace.datasets, ""
        self.filter = EVERYTHING
        self.found: Found | None = None
        self.summary: DatasetSummary | None = None
        self.current: Conversation | None = None
        self._pages: dict[int, list[Conversation]] = {}
        self._awaited: set[int] = set()
        self._searching = Progress()
        self._finder, self._pager = Loader(self), Loader(self)
        self.search = SearchBox("Search the conversations")
        self.search.searched.connect(lambda text: self._narrow(text=text))
        self._funnel = IconButton("funnel", "Filter", self._offer_filters)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._refill)
        self._chips, self._count = column(spacing=Space.XS), ElidedLabel("", "caption")
        self._finder.busy.connect(lambda busy: self._count.setText("Searching…") if busy else None)
        self.list = EntryList("Conversations", several=True)
        self.list.chosen.connect(self._announce)
        self._nothing = EmptyState(
            "magnifying-glass", "Nothing matches", "", Button("Show all", self._show_all)
        )
        self._nothing.hide()
        self.setLayout(
            column(
                row(self.search, self._funnel, spacing=Space.XS),
                self._chips,
                (self.list, 1),
                (self._nothing, 1),
                self._count,
            )
        )

    def open(self, name: str, wanted: SearchFilter, conversation: str = "") -> None:
        """Search again, and stay on the conversation if it is still among those found."""
        row_before = self.list.row() if name == self._name and wanted == self.filter else 0
        if name != self._name:
            self.found, self.summary = None, None
            self.list.show_entries(())
            self._announce()
        self._name, self.filter = name, wanted
        if self.search.text().strip() != wanted.text:
            self.search.setText(wanted.text)
        self._show_chips()
        self._searching.cancel()
        progress = self._searching = Progress()

        def work() -> tuple["Found", int, list[Conversation]]:
            found = self._datasets.browsing.search(name, wanted, progress)
            at = self._datasets.browsing.index_of(found, conversation) if conversation else None
            at = max(0, min(row_before, len(found) - 1)) if at is None else at
            return found, at, self._datasets.browsing.page(found, at - at % _PAGE, _PAGE)

        self._finder.load(work, lambda result: self._take(*result))

    def close_dataset(self) -> None:
        self._finder.cancel()
        self._pager.cancel()
        self._name, self.found = "", None
        self.list.show_entries(())

    def selection(self) -> "Found | None":
        """The rows that are selected."""
        found = self.found
        return found and replace(
            found, positions=[found.positions[at] for at in self.list.selected_rows()]
        )

    def _take(self, found: "Found", at: int, page: list[Conversation]) -> None:
        self._pager.cancel()
        self.found, self._pages, self._awaited = found, {at // _PAGE: page}, set()
        self.list.show_rows(len(found), self._entry)
        self.list.setVisible(bool(len(found)))
        self._nothing.setVisible(not len(found))
        whole = counted(found.dataset.conversation_count, "conversation")
        self._count.setText(whole if self.filter == EVERYTHING else f"{len(found):,} of {whole}")
        self.list.choose(at)
        self._announce()

    def _at(self, at: int) -> Conversation | None:
        number, found = at // _PAGE, self.found
        if number in self._pages:
            return next(iter(self._pages[number][at % _PAGE :]), None)
        if found and number not in self._awaited:
            near = {n for n in (number - 1, number, number + 1, self.list.row() // _PAGE) if n >= 0}
            self._awaited = wanted = near - self._pages.keys()
            self._pager.load(
                lambda: {n: self._datasets.browsing.page(found, n * _PAGE, _PAGE) for n in wanted},
                self._paged,
            )
        return None

    def _paged(self, pages: dict[int, list[Conversation]]) -> None:
        self._pages = dict(list(self._pages.items())[-_PAGES_KEPT:]) | pages
        self._awaited = set()
        self.list.viewport().update()
        if self.current is None:
            self._announce()

    def _entry(self, at: int) -> ListEntry:
        found = self._at(at)
        return entry_of(found) if found else ListEntry("…")

    def _announce(self) -> None:
        self.current = self._at(self.list.row()) if self.list.row() >= 0 else None
        self.shown.emit(self.current)

    def _narrow(self, **parts: Any) -> None:
        self.open(self._name, replace(self.filter, **parts))

    def _show_all(self) -> None:
        self.open(self._name, EVERYTHING)

    def _offer_filters(self) -> None:
        drop_down(self._menu, self._funnel)

    def _refill(self) -> None:
        menu, summary = self._menu, self.summary
        empty(menu)
        if summary is None:
            menu.addAction("Still counting…").setEnabled(False)
        else:
            self._fill(menu, summary)

    def _fill(self, menu: QMenu, summary: DatasetSummary) -> None:
        def branch(title: str, options: Callable[[], Iterable[tuple[str, dict[str, Any]]]]) -> None:
            inner = add_submenu(menu, short(title))

            def fill() -> None:
                inner.clear()
                for text, parts in islice(options(), 100):
                    add_action(inner, self, text, partial(self._narrow, **parts))

            inner.aboutToShow.connect(fill)

        def values(tag: str) -> Iterable[tuple[str, dict[str, Any]]]:
            for value, count in summary.tags[tag].items():
                yield f"{short(value)}\t{count:,}", {"tags": {**self.filter.tags, tag: value}}

        branch(
            "At least", lambda: ((counted(n, "turn"), {"min_turns": n}) for n in summary.lengths)
        )
        branch("At most", lambda: ((counted(n, "turn"), {"max_turns": n}) for n in summary.lengths))
        if summary.rules:
            branch("Rule", lambda: ((short(each), {"rule": each}) for each in summary.rules))
        menu.addSeparator()
        for tag in islice(summary.tags, 40):
            branch(tag, partial(values, tag))

    def _show_chips(self) -> None:
        clear(self._chips)
        now = self.filter
        chips: list[tuple[str, dict[str, Any]]] = [
            (f"{tag}: {value}", {"tags": {k: v for k, v in now.tags.items() if k != tag}})
            for tag, value in now.tags.items()
        ]
        if now.min_turns is not None:
            chips.append((f"At least {counted(now.min_turns, 'turn')}", {"min_turns": None}))
        if now.max_turns is not None:
            chips.append((f"At most {counted(now.max_turns, 'turn')}", {"max_turns": None}))
        if now.rule:
            chips.append((f"Rule: {now.rule}", {"rule": ""}))
        for text, parts in chips:
            chip = Button(
                short(text, 36),
                partial(self._narrow, **parts),
                kind="chip",
                icon="x",
                tooltip=f"Remove the filter “{text}”",
            )
            self._chips.addLayout(row(chip, STRETCH))
