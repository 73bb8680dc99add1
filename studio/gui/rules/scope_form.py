"""The form for when a rule applies."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from studio.core.rule import Rule, Scope, Trigger
from studio.gui.theme import Space
from studio.gui.widgets.controls import named
from studio.gui.widgets.layout import STRETCH, boxed, column, row
from studio.gui.widgets.panels import Fold
from studio.gui.widgets.text import Label, tip

_TURNS = {"Every turn": (1, -1), "The first turn": (1, 1), "The last turn": (-1, -1)}
_WHOLE = "Once, for the whole conversation"
_RANGE = "A range of turns"
_MOST_TURNS = 9999


class TriggerField(QWidget):
    changed = Signal()

    def __init__(self, name: str, unset: str) -> None:
        super().__init__()
        self._kind = named(QComboBox(), name)
        self._kind.addItems([unset, "the user says", "a judge says yes to", "either of the two"])
        self._phrases = named(QLineEdit(), f"{name}: phrases")
        self._phrases.setPlaceholderText("refund; money back")
        self._phrases.setToolTip(tip("Any of these words or phrases. Part them with semicolons."))
        self._question = named(QLineEdit(), f"{name}: question")
        self._question.setPlaceholderText("Is the customer upset?")
        self._given: tuple[str, ...] = ()
        self.setLayout(column(self._kind, self._phrases, self._question, spacing=Space.XS))
        self._kind.currentIndexChanged.connect(self._reveal)
        for signal in (self._kind.currentIndexChanged, self._phrases.textEdited):
            signal.connect(self.changed)
        self._question.textEdited.connect(self.changed)

    def set(self, trigger: Trigger | None) -> None:
        shown = trigger or Trigger()
        self._given = shown.phrases
        self._phrases.setText("; ".join(shown.phrases))
        self._question.setText(shown.question)
        kind = bool(shown.phrases) + 2 * bool(shown.question)
        self._kind.setCurrentIndex(kind or int(trigger is not None))
        self._reveal()

    def trigger(self) -> Trigger | None:
        kind, text = self._kind.currentIndex(), self._phrases.text()
        typed = tuple(filter(None, map(str.strip, text.split(";"))))
        # A phrase from a file may hold a semicolon, and stays whole until the field is edited.
        phrases = self._given if text == "; ".join(self._given) else typed
        question = self._question.text().strip()
        return Trigger(phrases if kind & 1 else (), question if kind & 2 else "") if kind else None

    def _reveal(self) -> None:
        self._phrases.setVisible(bool(self._kind.currentIndex() & 1))
        self._question.setVisible(bool(self._kind.currentIndex() & 2))


class RivalList(QListWidget):
    """The other rules, to tick."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(104)
        self._ids: list[str] = []

    def set(self, others: Sequence[Rule], ticked: Sequence[str]) -> None:
        texts = {rule.id: rule.text for rule in others}
        self._ids = list(dict.fromkeys([*texts, *ticked]))
        self.clear()
        for each in self._ids:
            item = QListWidgetItem(" ".join(texts.get(each, each)[:200].split()), self)
            item.setCheckState(Qt.CheckState.Checked if each in ticked else Qt.CheckState.Unchecked)

    def ticked(self) -> tuple[str, ...]:
        states = (self.item(index).checkState() for index in range(self.count()))
        pairs = zip(self._ids, states, strict=True)
        return tuple(each for each, state in pairs if state == Qt.CheckState.Checked)


class ScopeForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._turns = named(QComboBox(), "Turns")
        self._turns.addItems([*_TURNS, _RANGE, _WHOLE])
        counting = "Turns count from 1. -1 is the last turn, and -2 the one before it."
        self._first = _spin("First turn", -_MOST_TURNS, counting)
        self._last = _spin("Last turn", -_MOST_TURNS, counting)
        self._range = boxed(row(self._first, Label("to", "muted"), self._last, STRETCH))
        self._when = TriggerField("Only when", "the user says anything")
        self._once = TriggerField("Starting once", "the conversation begins")
        self._until = TriggerField("Until", "the conversation ends")
        self._given = _spin(
            "Given in turn", 1, "For a rule that the user adds in mid-conversation."
        )
        self._overridden = RivalList("Overridden by")
        self._replaced = RivalList("Replaced by")
        more = _form()
        more.addRow("Given in turn", row(self._given, STRETCH))
        rivals = column(
            Label("Not on turns where one of these applies", "muted", wrap=True),
            self._overridden,
            Label("No longer once one of these has applied", "muted", wrap=True),
            self._replaced,
        )
        self._more = Fold("Added later, overridden or replaced", column(more, rivals))
        form = _form()
        form.addRow("Turns", column(self._turns, self._range, spacing=Space.XS))
        for field, name in zip(
            self._triggers, ("Only when", "Starting once", "Until"), strict=True
        ):
            form.addRow(name, field)
            field.changed.connect(self.changed)
        self.setLayout(column(form, self._more))
        self._turns.currentTextChanged.connect(lambda now: self._range.setVisible(now == _RANGE))
        self._turns.currentIndexChanged.connect(self.changed)
        for spin in (self._first, self._last, self._given):
            spin.valueChanged.connect(self.changed)
        for rivals_list in (self._overridden, self._replaced):
            rivals_list.itemChanged.connect(self.changed)

    @property
    def _triggers(self) -> tuple[TriggerField, ...]:
        return self._when, self._once, self._until

    def set_rule(self, rule: Rule, others: Sequence[Rule]) -> None:
        scope = rule.scope
        self.blockSignals(True)
        matching = (name for name, ends in _TURNS.items() if ends == (scope.first, scope.last))
        self._turns.setCurrentText(_WHOLE if scope.whole else next(matching, _RANGE))
        self._range.setVisible(self._turns.currentText() == _RANGE)
        self._first.setValue(scope.first)
        self._last.setValue(scope.last)
        for field, trigger in zip(
            self._triggers, (scope.when, scope.once, scope.until), strict=True
        ):
            field.set(trigger)
        self._given.setValue(rule.given)
        self._overridden.set(others, scope.overridden_by)
        self._replaced.set(others, scope.replaced_by)
        self._more.set_open(bool(scope.overridden_by or scope.replaced_by or rule.given > 1))
        self.blockSignals(False)

    def applied_to(self, rule: Rule) -> Rule:
        ends = _TURNS.get(self._turns.currentText(), (self._first.value(), self._last.value()))
        whole = self._turns.currentText() == _WHOLE
        if whole and not rule.scope.whole:
            ends = (1, -1)
        when, once, until = (field.trigger() for field in self._triggers)
        rivals = self._overridden.ticked(), self._replaced.ticked()
        scope = Scope(*ends, when, once, until, *rivals, rule.scope.aside, whole)
        return replace(rule, scope=scope, given=self._given.value())


def _spin(name: str, least: int, tooltip: str) -> QSpinBox:
    spin = named(QSpinBox(minimum=least, maximum=_MOST_TURNS), name)
    spin.setToolTip(tip(tooltip))
    return spin


def _form() -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setHorizontalSpacing(Space.M)
    form.setVerticalSpacing(Space.S)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form
