"""The Filter menu, and a chip for each filter in force."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from studio.analysis import wording
from studio.analysis.charts.offers import AxisOffer
from studio.core.results.view import Filter
from studio.gui.results.board import Board
from studio.gui.theme import Space, Type, font
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, clear, row
from studio.gui.widgets.submenus import add_submenu, empty
from studio.gui.widgets.text import literal, tip

_CHIP_FRAME = 48
_NARROWEST = 110


def in_words(board: Board, each: Filter) -> str:
    return wording.condition(board.title_of(each.axis), each)


class FilterBar(QWidget):
    filtered = Signal(str, tuple)
    """An axis, and the values to keep; none is all."""

    def __init__(self) -> None:
        super().__init__()
        self._board: Board | None = None
        self._chips = row(spacing=Space.XS)
        self._shown: tuple[Filter, ...] = ()
        self._words: dict[Button, str] = {}
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill)
        self._button = Button("Filter", self._open, kind="quiet", icon="funnel")
        self._folded = Button("", self._list_chips, kind="chip", icon="caret-down")
        self._folded.hide()
        self._removals = QMenu(self)
        self.setLayout(row(self._button, self._folded, self._chips, STRETCH, spacing=Space.XS))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(self._button.sizeHint().width())

    def show_board(self, board: Board, filters: tuple[Filter, ...]) -> None:
        self._board = board
        if filters == self._shown:
            return
        self._shown = filters
        clear(self._chips)
        self._words = {}
        for each in filters:
            words = " ".join(in_words(board, each).split())
            remove = partial(self.filtered.emit, each.axis, ())
            chip = Button("", remove, kind="chip", icon="x", tooltip=f"{words}\nClick to remove.")
            chip.setAccessibleName(f"Remove the filter {words}")
            self._chips.addWidget(chip)
            self._words[chip] = words
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        room = (self.width() - self._button.sizeHint().width()) // max(len(self._words), 1)
        metrics = QFontMetrics(font(Type.CAPTION, bold=True))
        # Chips too narrow to be read are folded into one.
        folded = len(self._words) > 1 and room < _NARROWEST
        self._folded.setText(wording.many(len(self._words), "filter"))
        self._folded.setToolTip(tip("\n".join(self._words.values())))
        self._folded.setVisible(folded)
        for chip, words in self._words.items():
            chip.setHidden(folded)
            text = metrics.elidedText(words, Qt.TextElideMode.ElideRight, room - _CHIP_FRAME)
            chip.setText(literal(text))

    def _list_chips(self) -> None:
        self._removals.clear()
        for each, words in zip(self._shown, self._words.values(), strict=True):
            action = self._removals.addAction(literal(f"Remove {wording.quoted(words)}"))
            action.triggered.connect(lambda _=False, axis=each.axis: self.filtered.emit(axis, ()))
        self._removals.popup(self._folded.mapToGlobal(self._folded.rect().bottomLeft()))

    def _open(self) -> None:
        self.menu.popup(self._button.mapToGlobal(self._button.rect().bottomLeft()))

    def _fill(self) -> None:
        empty(self.menu)
        for offer in self._board.offers.axes if self._board else ():
            if len(offer.values) > 1:
                self._add(offer)
        if self.menu.isEmpty():
            self.menu.addAction("Nothing to filter by yet").setEnabled(False)

    def _add(self, offer: AxisOffer) -> None:
        assert self._board is not None
        menu = add_submenu(self.menu, offer.axis.title)
        mine = (each for each in self._shown if each.axis == offer.name and not each.exclude)
        chosen = {value for each in mine for value in each.values}
        for value in offer.values:
            side = offer.name == "rule" and value in self._board.offers.side_rules
            action = menu.addAction(literal(wording.short(value, 70)) + " (side measure)" * side)
            action.setCheckable(True)
            action.setChecked(value in chosen)
            toggled = tuple(each for each in offer.values if (each in chosen) != (each == value))
            action.triggered.connect(lambda _=False, v=toggled: self.filtered.emit(offer.name, v))
