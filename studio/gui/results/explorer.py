"""Findings on top, the chart and its controls, and under it the conversations behind it."""

import asyncio
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from studio.analysis.charts.evidence import Evidence
from studio.analysis.findings.contract import Finding
from studio.core.results.view import Filter
from studio.core.run import State
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import ask_text, explain
from studio.gui.results.behind import Behind
from studio.gui.results.board import Board
from studio.gui.results.cards import FindingCards
from studio.gui.results.chart_panel import ChartPanel
from studio.gui.results.filter_bar import in_words
from studio.gui.results.showing import Showing
from studio.gui.tasks import Loader, perform
from studio.gui.theme import Space
from studio.gui.widgets.layout import boxed, column

_SHARES = (660, 340)


class Explorer(QWidget):
    wanted = Signal(Showing)
    selected = Signal(tuple)
    """The filters of the point that was picked, or none."""
    found = Signal(int)
    """The findings have come, and there are this many."""

    def __init__(self, context: WindowContext, panel: ChartPanel) -> None:
        super().__init__()
        self._context, self._results = context, context.workspace.results
        self._showing = Showing()
        self._board: Board | None = None
        self._findings, self._evidence = Loader(self), Loader(self)
        self._asked: dict[Loader, object] = {}
        self.cards, self.behind = FindingCards(), Behind(context)
        self.panel = panel
        split = self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        split.addWidget(self.panel)
        split.addWidget(self.behind)
        split.setSizes(_SHARES)
        self._above = boxed(column(self.cards))
        self._column = column(self._above, (split, 1), spacing=Space.M)
        self.setLayout(self._column)

        want = self.wanted.emit
        self.cards.followed.connect(lambda finding: want(self._showing.following(finding)))
        self.cards.judge_wanted.connect(
            lambda: context.go(places.NewRun(extend=self._showing.runs[0]))
        )
        self.panel.chosen.connect(lambda listed: want(self._showing.listed(listed)))
        self.panel.saving.connect(lambda: perform(self, self._save_view))
        self.panel.deleting.connect(lambda: perform(self, self._delete_view))
        self.panel.controls.changed.connect(lambda new: want(self._showing.changed(**new)))
        self.panel.filters.filtered.connect(
            lambda axis, values: want(self._showing.filtered(axis, tuple(values)))
        )
        self.panel.view.picked.connect(lambda _, point: self._select(point.filters))
        self.panel.view.picked.connect(self.behind.reveal)
        self.behind.enlarged.connect(self.panel.setHidden)
        self.panel.enlarged.connect(self.behind.setHidden)
        self.panel.enlarged.connect(self._above.setHidden)
        self.behind.cleared.connect(lambda: self._select(()))

    @property
    def loading(self) -> bool:
        return self._findings.loading or self._evidence.loading

    def set_cramped(self, cramped: bool) -> None:
        self.behind.set_cramped(cramped)
        self.panel.set_cramped(cramped)
        self._column.setSpacing(Space.S if cramped else Space.M)
        self._split.setHandleWidth(Space.S if cramped else Space.M)
        self._split.setSizes(_SHARES)

    def expect(self, showing: Showing) -> None:
        """A second change builds on the first, even if its chart has not come yet."""
        self._showing = showing

    def show_board(self, board: Board, showing: Showing) -> None:
        if self._board and board.names != self._board.names:
            # One run's figures must never stand under another's name.
            self.cards.show_findings(())
            self.behind.show_evidence(Evidence(), "")
        self._board, self._showing = board, showing
        self.panel.show_board(board)
        self._load_evidence()
        if self._is_new(self._findings, (board.names, showing.scope)):
            work = partial(self._results.findings, board.names, showing.scope)
            self._findings.load(work, self._show_findings, self._no_findings)

    def _is_new(self, loader: Loader, question: object) -> bool:
        """Whether to ask anew. The same question is asked again without dropping its answer."""
        if self._asked.get(loader) == question:
            loader.reload()
            return False
        self._asked[loader] = question
        return True

    def _show_findings(self, findings: tuple[Finding, ...]) -> None:
        runs = self._board.runs if self._board else ()
        judgeless = len(runs) == 1 and runs[0].state is State.FINISHED and not runs[0].plan.judge
        self.cards.show_findings(findings, judgeless=judgeless)
        self.found.emit(len(findings))

    def _no_findings(self, error: Exception) -> None:
        message, scope = explain(error)[0], self._showing.scope
        self._show_findings((Finding("trouble", "No findings", message, "caution", "", scope),))

    def _load_evidence(self) -> None:
        assert self._board is not None
        board, selected = self._board, self._showing.selected
        self.panel.view.select(selected)
        words = " · ".join(in_words(board, each) for each in selected)
        view = board.view if board.chart else self._showing.scope
        if self._is_new(self._evidence, (board.names, view, selected)):
            setups = len(board.offers.lines)
            show = partial(self.behind.show_evidence, selection=words, setups=setups)
            work = partial(self._results.evidence, board.names, view, selected)
            self._evidence.load(work, show, lambda _: show(Evidence()))

    def _select(self, filters: tuple[Filter, ...]) -> None:
        self._showing = replace(self._showing, selected=filters)
        self.selected.emit(filters)
        self.behind.listing.scrollToTop()
        self._load_evidence()

    async def _save_view(self) -> None:
        if not (board := self._board) or not board.chart:
            return
        if title := await ask_text(self, "Name this view", board.chart.title):
            view = replace(board.view, title=title)
            view = await asyncio.to_thread(self._results.save_view, board.names, view)
            self.wanted.emit(replace(self._showing, view=view))
            self._context.toast(f"Saved “{view.title}”.")

    async def _delete_view(self) -> None:
        if not (board := self._board):
            return
        run, title = board.names[0], board.view.title
        saved = next(each for each in board.views if each.saved and each.view.title == title)
        await asyncio.to_thread(self._results.delete_view, run, title)
        self.wanted.emit(replace(self._showing, view=replace(board.view, title="")))
        restore = partial(self._results.save_view, (run, *saved.others), saved.view)
        self._context.toast(f"Deleted “{title}”.", "Undo", lambda: asyncio.to_thread(restore))
