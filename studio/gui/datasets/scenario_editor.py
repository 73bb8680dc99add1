"""Editing one simulated customer."""

from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from studio.core.conversation import Conversation, Turn
from studio.core.scenario import TACTICS, Scenario, Topic
from studio.datasets.scenarios.draft import TURNS
from studio.gui.datasets.choice import ValuePicker
from studio.gui.datasets.editor import ConversationDialog, Save
from studio.gui.dialogs import Dialog, with_progress
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, TextBox, named
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import Header
from studio.gui.widgets.text import Label


def editor_for(parent: QWidget, title: str, given: Conversation, save: Save) -> Dialog:
    if given.scenario:
        return ScenarioDialog(parent, given, given.scenario, save)
    return ConversationDialog(parent, title, given, save)


class ScenarioDialog(Dialog):
    """Stays open, with all that was typed, if `save` raises."""

    def __init__(self, parent: QWidget, given: Conversation, old: Scenario, save: Save) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Edit the customer")
        self.resize(760, 620)
        self._given, self._old, self._save = given, old, save
        self._who, self._goal, self._knows = _box(old.who), _box(old.goal), _box(old.knows)
        self._style, self._opening = QLineEdit(old.style), _box(given.turns[0].user or "")
        self._topics = [QLineEdit(each.text) for each in (*old.topics, Topic(""))]
        self._topics[-1].setPlaceholderText("Something else")
        ways = [("Accepts it", ""), *((tactic.title, name) for name, tactic in TACTICS.items())]
        self._tactic = ValuePicker("When refused", ways, old.tactic, lambda _: None)
        size = len(given.turns)
        self._turns = QSpinBox(
            minimum=min(TURNS[0], size), maximum=max(TURNS[-1], size), value=size
        )
        fields: list[tuple[str, QWidget]] = [
            ("Who", self._who),
            ("Wants", self._goal),
            ("Holds back", self._knows),
            ("Writes", self._style),
            ("First message", self._opening),
            *((f"Turn {n} brings up", field) for n, field in enumerate(self._topics, 2)),
            ("When refused", self._tactic),
            ("Most turns", self._turns),
        ]
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, field in fields:
            form.addRow(Label(name, "muted"), named(field, name))
        for line in (self._style, *self._topics):
            line.setCursorPosition(0)
        header = Header("Edit the customer", "They are told this, and never your prompt.")
        save_it = Button("Save", self._finish, kind="primary")
        buttons = row(STRETCH, Button("Cancel", self.reject), save_it)
        page = scrolling(column(form, STRETCH))
        self.setLayout(column(header, (page, 1), buttons, spacing=Space.M, margin=Space.XL))
        opened = self._written()
        self.guard(lambda: self._written() != opened)

    def _written(self) -> Conversation:
        who, goal, knows, opening = (
            box.toPlainText().strip() for box in (self._who, self._goal, self._knows, self._opening)
        )
        topics = tuple(
            replace(topic, text=field.text().strip())
            for topic, field in zip((*self._old.topics, Topic("")), self._topics, strict=True)
            if field.text().strip()
        )
        tactic, size = str(self._tactic.value() or ""), max(self._turns.value(), len(topics) + 1)
        scenario = Scenario(who, goal, knows, self._style.text().strip(), topics, tactic)
        turns = (Turn(opening), *self._given.turns[1:], *[Turn("")] * size)[:size]
        tags = {**self._given.tags, "tactic": tactic or "none"}
        return replace(self._given, turns=turns, tags=tags, scenario=scenario)

    async def _finish(self) -> None:
        written, had = self._written(), len(self._given.turns)
        numbers = [n if n <= had else None for n in range(1, len(written.turns) + 1)]
        await with_progress(self, "Saving", lambda _: self._save(written, numbers))
        self.accept()


def _box(text: str) -> TextBox:
    box = TextBox()
    box.setPlainText(text)
    box.setTabChangesFocus(True)
    box.setFixedHeight(58)
    return box
