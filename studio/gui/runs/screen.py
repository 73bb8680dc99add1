"""The queue: every run, the newest first."""

from dataclasses import replace
from typing import TYPE_CHECKING

from studio.core.errors import HoldfastError
from studio.core.run import Run, State
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.runs.card import RunCard
from studio.gui.runs.progress import Standing
from studio.gui.runs.verdicts import read_verdicts
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import EmptyState, Header

if TYPE_CHECKING:
    from studio.analysis.summary import RunVerdict

_PAGE = 20


class RunsScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._cards: dict[int, RunCard] = {}
        self._known: dict[int, Standing] = {}
        self._most = _PAGE
        self._wanted = ""
        self._listed: list[Run] = []
        self._loader, self._verdicts = Loader(self), Loader(self)
        self._verdicts.load(
            lambda: read_verdicts(self.workspace, self._listed), self._show_verdicts
        )
        self._list = column(spacing=Space.M)
        self._older = Button("Show older runs", self._show_older, kind="quiet")
        self._area = scrolling(column(self._list, row(STRETCH, self._older, STRETCH), STRETCH))
        self._empty = EmptyState(
            "play-circle",
            "No runs yet",
            "A run has a model answer a dataset, and scores each reply against the rules.",
            Button("Plan a run", self._new, kind="primary"),
        )
        self._empty.hide()
        self._older.hide()
        header = Header(
            "Runs",
            "Pause, quit and resume at any time: nothing that was answered is lost.",
            Button("New run", self._new, kind="primary", icon="plus"),
        )
        self.setLayout(
            column(header, (self._area, 1), (self._empty, 1), spacing=Space.L, margin=Space.XL)
        )

    def visit(self, place: places.Place) -> None:
        self._wanted = place.run if isinstance(place, places.Runs) else ""
        self._loader.load(self._read, self._show)

    def refresh(self) -> None:
        self._loader.reload()

    def _new(self) -> None:
        self.context.go(places.NewRun())

    def _show_older(self) -> None:
        self._most += _PAGE
        self.refresh()

    def _read(self) -> tuple[list[Standing], bool]:
        runs = self.workspace.runs.all()
        found = []
        for run in runs[: self._most]:
            known = self._known.get(run.id)
            try:
                # Counting a large run takes a while, and only a live one changes by itself.
                if known is None or known.run != run or run.state is State.RUNNING:
                    known = Standing.read(self.workspace, run.name)
                else:
                    known = replace(known, outdated=self.workspace.runs.outdated(run.name))
            except HoldfastError:
                continue  # Renamed or deleted a moment ago; the next refresh has it right.
            found.append(known)
        return found, len(runs) > self._most

    def _show(self, read: tuple[list[Standing], bool]) -> None:
        standings, more = read
        self._known = {standing.run.id: standing for standing in standings}
        for gone in self._cards.keys() - self._known.keys():
            card = self._cards.pop(gone)
            self._list.removeWidget(card)
            card.hide()
            card.deleteLater()
        for position, standing in enumerate(standings):
            if standing.run.id in self._cards:
                self._cards[standing.run.id].show_standing(standing)
            else:
                self._cards[standing.run.id] = RunCard(self.context, standing)
                self._list.insertWidget(position, self._cards[standing.run.id])
            if standing.run.name == self._wanted:
                self._wanted = ""
                self._area.ensureWidgetVisible(self._cards[standing.run.id])
        self._older.setVisible(more)
        self._area.setVisible(bool(standings))
        self._empty.setVisible(not standings)
        self._listed = [standing.run for standing in standings]
        self._verdicts.reload()

    def _show_verdicts(self, verdicts: "dict[int, RunVerdict]") -> None:
        for run, card in self._cards.items():
            card.verdict.show_verdict(verdicts.get(run))
