"""The Results screen: which runs are on show, and keeping up with them as they change."""

import asyncio
import threading
import time
from dataclasses import replace
from functools import cached_property, partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from studio.analysis import wording
from studio.core.errors import Cancelled
from studio.core.progress import Progress
from studio.core.results.view import Filter
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.dialogs import explain
from studio.gui.results import board as boards
from studio.gui.results.actions import ACTIONS, RunAction
from studio.gui.results.answer import AnswerPage
from studio.gui.results.board import Board
from studio.gui.results.cards import SHOWN
from studio.gui.results.chart_panel import ChartPanel
from studio.gui.results.compare import ComparePage
from studio.gui.results.explorer import Explorer
from studio.gui.results.run_menu import RunMenu
from studio.gui.results.showing import Showing
from studio.gui.runs.record import show_record
from studio.gui.runs.strip import RunStrip
from studio.gui.sharing.origin import OriginBanner
from studio.gui.tasks import Loader, spawn
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton
from studio.gui.widgets.layout import boxed, column, row
from studio.gui.widgets.panels import EmptyState, Header
from studio.gui.widgets.text import tip

_ROOM_FOR_ICONS = 1200
_ROOM_FOR_THE_LIST = 620
_LONE = "There is nothing here to compare it with. Under Runs, show another run together with it."
_PAIRED = "What got worse and what got better, on the same conversations."


class ResultsScreen(Screen):
    _cramping = Signal(bool)

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.showing = Showing()
        self.board: Board | None = None
        self._progress, self._loader = Progress(), Loader(self)
        self._started = self._rested = 0.0
        self._cramped = False
        self._alone: tuple[str, ...] = ()
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self.refresh)

        self._strip, self._runs = RunStrip(self.workspace), RunMenu()
        self._strip.going.connect(self.context.go)
        self._origin = OriginBanner(self.context)
        self._all = Button("All findings", lambda: self.explorer.cards.show_all(), kind="quiet")
        self._explore = Button(
            "Explore", self._toggle_exploring, icon="chart-line", tooltip="Every chart and finding."
        )
        self._explore.setCheckable(True)
        self._compare = Button("Compare", self._toggle_comparing, icon="scales")
        self._compare.setCheckable(True)
        actions = [Button(a.text, partial(self._act, a), kind=a.kind, icon=a.icon) for a in ACTIONS]
        buttons = self._runs, self._explore, self._compare, *actions
        self._icons = {button: button.icon() for button in buttons}
        record = IconButton(
            "info", "Settings and notes", lambda: show_record(context, self, self.showing.runs)
        )
        self._actions = boxed(row(self._all, record, *buttons, spacing=Space.XS))
        cancel = Button("Cancel", lambda: self._progress.cancel(), kind="quiet")
        self._waiting = boxed(row(QProgressBar(maximum=0), cancel))
        self._waiting.setFixedWidth(150)
        self._header = Header("Results", "", self._waiting, self._actions)
        self._pages = QStackedWidget()
        self._pages.addWidget(QWidget())
        layout = column(self._header, self._origin, self._strip, (self._pages, 1), spacing=Space.M)
        layout.setContentsMargins(Space.XL, Space.L, Space.XL, Space.L)
        self.setLayout(layout)
        self._column = layout
        for hidden in (self._actions, self._waiting, self._all):
            hidden.hide()
        self._loader.busy.connect(self._waiting.setVisible)
        self._runs.chosen.connect(self._choose_runs)
        built = self._built = threading.Event()
        spawn(self, self._build_ahead()).add_done_callback(lambda _: built.set())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the buttons' icons give way to the run's name."""
        super().resizeEvent(event)
        for button, icon in self._icons.items():
            button.setIcon(icon if self.width() >= _ROOM_FOR_ICONS else QIcon())
        # The window's height, since a screen that does not fit is scrolled and keeps its own.
        if (cramped := self.window().height() < _ROOM_FOR_THE_LIST) != self._cramped:
            self._cramped, edge = cramped, Space.XS if cramped else Space.L
            self._column.setContentsMargins(Space.XL, edge, Space.XL, edge)
            self._column.setSpacing(Space.S if cramped else Space.M)
            self._cramping.emit(cramped)

    async def _build_ahead(self) -> None:
        """While the first chart is being read, and in steps too short to stall the window."""
        for part in ("answer", "_panel", "explorer"):
            await asyncio.sleep(0.01)
            getattr(self, part)
        await asyncio.sleep(0.01)

    @cached_property
    def answer(self) -> AnswerPage:
        page = AnswerPage(self.context)
        page.wanted.connect(self._show)
        self._pages.addWidget(page)
        return page

    @cached_property
    def _panel(self) -> ChartPanel:
        return ChartPanel(self.context)

    @cached_property
    def explorer(self) -> Explorer:
        page = Explorer(self.context, self._panel)
        page.wanted.connect(self._show)
        page.selected.connect(self._note_selection)
        page.found.connect(self._note_findings)
        page.set_cramped(self._cramped)
        self._cramping.connect(page.set_cramped)
        self._pages.addWidget(page)
        return page

    @cached_property
    def comparison(self) -> ComparePage:
        page = ComparePage(self.context)
        page.paired.connect(lambda *pair: self._show(replace(self.showing, pair=pair)))
        page.filters.filtered.connect(
            lambda axis, values: self._show(self.showing.filtered(axis, tuple(values)))
        )
        self._pages.addWidget(page)
        return page

    @cached_property
    def _no_runs(self) -> EmptyState:
        start = Button("New run", lambda: self.context.go(places.NewRun()), kind="primary")
        text = "Run a dataset on a model, and its findings and charts appear here."
        self._pages.addWidget(page := EmptyState("chart-line", "No results yet", text, start))
        return page

    @cached_property
    def _trouble(self) -> EmptyState:
        again = Button("Try again", lambda: self._show(self.showing))
        self._pages.addWidget(page := EmptyState("chart-line", "", "", again))
        return page

    def visit(self, place: places.Place) -> None:
        assert isinstance(place, places.Results)
        if isinstance(place.state, Showing):
            self._show(place.state)
        elif place.run and (place.run,) != self.showing.runs[:1]:
            self._show(Showing((place.run,)))
        else:
            self._show(self.showing)

    def place(self) -> places.Place | None:
        runs = self.showing.runs
        return places.Results(runs[0], state=self.showing) if runs else None

    def refresh(self) -> None:
        """However large a live run grows, its figures take up a small part of the time."""
        if not self.isVisible():
            return
        wait = self._rested - time.monotonic()
        if wait > 0 or self._loader.loading or self.explorer.loading or self.answer.loading:
            self._later.start(max(round(wait * 1000), 200))
        else:
            self._started = time.monotonic()
            self._loader.reload()
        self._strip.follow(self.showing.runs[0] if self.showing.runs else "")

    def _show(self, showing: Showing) -> None:
        if showing.runs != self.showing.runs:
            # The last run is brought in only to be compared with, and leaves with the comparison.
            self._alone = showing.runs[:1] if showing.pair else ()
        if self.board and showing.runs != self.board.names:
            self._pages.setCurrentIndex(0)
            self._header.say(next(iter(showing.runs), "Results"))
        elif self.board:
            self.explorer.expect(showing)
        self.showing, self._started, self._progress = showing, time.monotonic(), Progress()
        work = partial(self._read, showing, self._progress)
        self._loader.load(work, self._show_board, self._failed)

    def _read(self, showing: Showing, progress: Progress) -> Board | None:
        board = boards.read(self.workspace, showing, progress)
        # A small run is read at once, and would have all built, filled and drawn in one step.
        self._built.wait(1)
        return board

    def _show_board(self, board: Board | None) -> None:
        self.board = board
        self._actions.setVisible(board is not None)
        self._strip.follow(board.names[0] if board else "")
        self._origin.follow(board.names[0] if board else "")
        if board is None:
            self.showing = Showing()
            self._header.say("Results")
            self._pages.setCurrentWidget(self._no_runs)
            return
        if board.names != self.showing.runs:
            self._pages.setCurrentIndex(0)
            self._show(Showing(board.names, board.view, exploring=self.showing.exploring))
            return
        showing = self.showing = replace(self.showing, view=board.view)
        lines = board.offers.lines
        about = [run.dataset for run in board.runs[:1] if run.dataset != run.name]
        unfinished = " so far" * (not all(line.finished for line in lines))
        about.append(wording.many(board.offers.conversations, "conversation") + unfinished)
        about.append(", ".join(dict.fromkeys(line.setup.name for line in lines)))
        if others := board.names[1:]:
            about.insert(0, f"Together with {', '.join(others)}")
        self._header.say(board.names[0], " · ".join(about))
        self._runs.offer(board.every_run, board.names)
        pair = showing.pair if len(lines) > 1 else None
        comparable = len(lines) > 1 or bool(board.changes)
        self._compare.setEnabled(comparable)
        self._compare.setChecked(pair is not None)
        self._compare.setToolTip(tip(_PAIRED if comparable else _LONE))
        self._explore.setChecked(not pair and not board.summary)
        if not self._explore.isChecked():
            self._all.hide()
            self._rest()
        if pair:
            self.comparison.show_board(board, showing.scope, pair)
            self._pages.setCurrentWidget(self.comparison)
        elif board.summary:
            self.answer.show_board(board, board.summary, showing)
            self._pages.setCurrentWidget(self.answer)
        else:
            self.explorer.show_board(board, showing)
            self._pages.setCurrentWidget(self.explorer)

    def _note_findings(self, count: int) -> None:
        self._all.setText(f"All {count} findings")
        self._all.setVisible(count > SHOWN and self._explore.isChecked())
        self._rest()

    def _rest(self) -> None:
        now = time.monotonic()
        self._rested = now + min(2 * (now - self._started), 10)

    def _note_selection(self, filters: tuple[Filter, ...]) -> None:
        self.showing = replace(self.showing, selected=tuple(filters))

    def _choose_runs(self, runs: tuple[str, ...]) -> None:
        self._show(Showing(tuple(runs), exploring=self.showing.exploring))

    def _toggle_exploring(self) -> None:
        self._show(replace(self.showing, exploring=self._explore.isChecked(), pair=None))

    def _toggle_comparing(self) -> None:
        board, showing = self.board, self.showing
        if showing.pair:
            self._show(replace(showing, runs=self._alone or showing.runs, pair=None))
        elif board and board.changes and len(board.offers.lines) == 1:
            self._show(showing.comparing(next(iter(board.changes.values()))))
        else:
            self._show(replace(showing, pair=("", "")))

    def _act(self, action: RunAction) -> object:
        return action.start(self.context, self, self.showing.runs)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self._trouble.say("Stopped")
        else:
            self._trouble.say("The results could not be read", explain(error)[0])
        self._pages.setCurrentWidget(self._trouble)
