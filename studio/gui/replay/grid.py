"""The rule-by-turn grid. Side by side, each cell has a mark for each side."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from studio.core.call import Call
from studio.core.results.playback import Playback, verdict_word
from studio.core.rule import Rule
from studio.core.score import Score, Status
from studio.gui.theme import Tone, Type, colors, font
from studio.gui.widgets.direction import painted
from studio.gui.widgets.text import tip

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_MARK = 18
_ROW = 24
_NAMES, _NAMES_AND_MARKS = 160, 356
RuleKey = tuple[str, str]
"""A rule's id and wording: siblings may use one id for different rules."""


@dataclass(frozen=True, slots=True)
class VerdictCell:
    call: Call
    rule: Rule
    score: Score


def sign(score: Score) -> tuple[str, Tone]:
    """A symbol as well as a tone, so that no verdict is told by colour alone."""
    if score.status is Status.SCORED:
        return ("✓", "good") if not score.broken else ("◐" if score.value else "✕", "bad")
    if score.status is Status.NOT_APPLICABLE:
        return "·", "neutral"
    return ("?", "neutral") if score.status is Status.UNJUDGED else ("!", "warning")


def _rows(sides: Sequence[Playback]) -> dict[RuleKey, RuleKey]:
    """Each rule's row. Rules that read alike and never apply on the same turn share one."""
    turns: dict[RuleKey, set[int]] = {(r.id, r.text): set() for side in sides for r in side.rules}
    for turn in (turn for side in sides for turn in side.turns):
        for _, rule, score in turn.verdicts:
            if score.status is not Status.NOT_APPLICABLE:
                turns.setdefault((rule.id, rule.text), set()).add(turn.number)
    first: dict[str, RuleKey] = {}
    row_of = {}
    for key, own in turns.items():
        row = first.setdefault(key[1], key)
        row_of[key] = row if turns[row].isdisjoint(own) else key
        turns[row_of[key]] |= own
    return row_of


class GridModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.rules: list[RuleKey] = []
        self.row_of: dict[RuleKey, RuleKey] = {}
        self.turns = 0
        self.sides: list[dict[tuple[RuleKey, int], VerdictCell]] = []

    def fill(self, sides: Sequence[Playback]) -> None:
        self.row_of = _rows(sides)
        rules = list(dict.fromkeys(self.row_of.values()))
        turns = max(len(side.turns) for side in sides)
        reshaped = (rules, turns) != (self.rules, self.turns)
        if reshaped:
            self.beginResetModel()
        self.rules, self.turns = rules, turns
        self.sides = [self._cells(side) for side in sides]
        if reshaped:
            self.endResetModel()
        elif rules:
            self.dataChanged.emit(self.index(0, 0), self.index(len(rules) - 1, turns - 1))

    def _cells(self, side: Playback) -> dict[tuple[RuleKey, int], VerdictCell]:
        found: dict[tuple[RuleKey, int], VerdictCell] = {}
        for turn in side.turns:
            for call, rule, score in turn.verdicts:
                key = rule.id, rule.text
                at = self.row_of.get(key, key), turn.number
                if at not in found or score.status is not Status.NOT_APPLICABLE:
                    found[at] = VerdictCell(call, rule, score)
        return found

    def cells(self, index: _Index) -> list[VerdictCell | None]:
        return [side.get((self.rules[index.row()], index.column() + 1)) for side in self.sides]

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.rules)

    def columnCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else self.turns

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> str | None:
        if not index.isValid() or role not in (_Role.ToolTipRole, _Role.AccessibleTextRole):
            return None
        words = " | ".join(verdict_word(c.score) if c else "No verdict" for c in self.cells(index))
        text = f"Turn {index.column() + 1}: {words}\n{self.rules[index.row()][1]}"
        return tip(text) if role == _Role.ToolTipRole else text

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> str | None:
        if orientation == Qt.Orientation.Horizontal:
            return str(section + 1) if role == _Role.DisplayRole else None
        if not 0 <= section < len(self.rules):
            return None
        text = self.rules[section][1]
        if role == _Role.DisplayRole:
            return painted(" ".join(text[:200].split()))
        return tip(text) if role == _Role.ToolTipRole else None


def _first_mark(cell: QRectF, sides: int) -> float:
    return cell.center().x() - (sides * (_MARK + 1) - 1) / 2


class _Marks(QStyledItemDelegate):
    def __init__(self, grid: "VerdictGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        theme, grid, area = colors(), self._grid, QRectF(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if index.column() + 1 == grid.turn:
            painter.fillRect(area, QColor(theme.accent_soft))
        painter.setFont(font(Type.CAPTION, bold=True))
        cells = grid.table.cells(index)
        left = _first_mark(area, len(cells))
        for side, cell in enumerate(cells):
            box = QRectF(left + side * (_MARK + 1), area.center().y() - _MARK / 2, _MARK, _MARK)
            symbol, tone = sign(cell.score) if cell else ("", "neutral")
            fill, ink = theme.sunken, theme.muted
            if tone == "bad":
                fill, ink = theme.bad, theme.surface
            elif tone != "neutral":
                fill, ink = getattr(theme, f"{tone}_soft"), getattr(theme, tone)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(fill) if symbol not in ("", "·") else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(QColor(ink))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, symbol)
            if index == grid.currentIndex() and side == grid.side:
                painter.setPen(QColor(theme.text))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(box.adjusted(-1.5, -1.5, 1.5, 1.5), 5, 5)
        painter.restore()


class _Turns(QHeaderView):
    def sizeHint(self) -> QSize:
        # Qt would measure two hundred headings, asking the model several things about each.
        return QSize(_MARK, _ROW)


class VerdictGrid(QTableView):
    picked = Signal(int, int, int)
    """The side, the rule's row and the turn."""

    def __init__(self) -> None:
        super().__init__()
        self.turn = self.side = 0
        self._marking = False
        self.table = GridModel(self)
        self.setHorizontalHeader(_Turns(Qt.Orientation.Horizontal, self))
        self.setModel(self.table)
        self.setItemDelegate(_Marks(self))
        self.setAccessibleName("Rules by turn")
        self.setProperty("flat", True)
        self.setShowGrid(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setObjectName("verdicts")
        names = self.verticalHeader()
        names.setTextElideMode(Qt.TextElideMode.ElideRight)
        for header in (names, self.horizontalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(_MARK)
        names.setDefaultSectionSize(_ROW)
        self.horizontalHeader().setFixedHeight(_ROW)

    def fill(self, sides: Sequence[Playback]) -> None:
        self.table.fill(sides)
        cell = max(len(sides) * (_MARK + 1) + 5, 8 * len(str(self.table.turns)) + 6)
        self.horizontalHeader().setDefaultSectionSize(cell)
        self.verticalHeader().setFixedWidth(max(_NAMES, _NAMES_AND_MARKS - cell * self.table.turns))
        self.updateGeometries()
        self.setMaximumHeight(_ROW * (len(self.table.rules) + 1) + 16)

    def mark(self, side: int, rule_row: int, turn: int) -> None:
        """Without a signal."""
        self.side, self.turn, self._marking = side, turn, True
        self.setCurrentIndex(self.table.index(rule_row, turn - 1))
        self._marking = False
        self.viewport().update()

    def currentChanged(self, current: _Index, previous: _Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._marking:
            self.picked.emit(self.side, current.row(), current.column() + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space goes over to the cell's next side."""
        at = self.currentIndex()
        if event.key() == Qt.Key.Key_Space and len(self.table.sides) > 1 and at.isValid():
            self.picked.emit((self.side + 1) % len(self.table.sides), at.row(), at.column() + 1)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if (index := self.indexAt(point)).isValid():
            sides = len(self.table.sides)
            along = point.x() - _first_mark(QRectF(self.visualRect(index)), sides)
            side = min(max(int(along // (_MARK + 1)), 0), sides - 1)
            self.picked.emit(side, index.row(), index.column() + 1)
