"""One reply at a time, to be labelled by a key."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QWidget

from studio.core.results.review import DOES_NOT_APPLY, ReviewCase
from studio.gui.theme import Space
from studio.gui.widgets.bubble import Bubble, step_notes
from studio.gui.widgets.controls import Action, Button, named
from studio.gui.widgets.layout import STRETCH, clear, column, row, scrolling
from studio.gui.widgets.panels import Card
from studio.gui.widgets.text import Label
from studio.gui.widgets.transcript import TranscriptView

_KEYS = 9


class Labelling(QWidget):
    chosen = Signal(str, str)
    """The choice's name, and the note."""
    stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._case: ReviewCase | None = None
        self.transcript = TranscriptView()
        self._rule = Label("", "heading", wrap=True, selectable=True)
        self._scope = Label("", "caption", wrap=True)
        self._question = Label("", wrap=True)
        self._choices = column()
        self._note = named(QLineEdit(placeholderText="A note, if you like (N)"), "Note")
        self._note.returnPressed.connect(self.transcript.setFocus)
        self._back = Button("Back", partial(self.stepped.emit, -1), icon="arrow-left")
        skip = Button("Skip", partial(self.stepped.emit, 1), icon="arrow-right")
        keys = "A number labels the reply. ← goes back, → skips, and N starts a note."
        self._meanings = column()
        asked = column(self._rule, self._scope, self._question, self._meanings, STRETCH)
        asked.addWidget(Label(keys, "caption", wrap=True))
        panel = Card(
            (scrolling(asked), 1),
            # However long the rule, no choice is out of sight: that would tilt the labels.
            self._choices,
            self._note,
            row(self._back, STRETCH, skip),
        )
        panel.setFixedWidth(340)
        self.setLayout(row((self.transcript, 1), panel, spacing=Space.L))
        actions: dict[str, Action] = {
            str(index + 1): partial(self._choose, index) for index in range(_KEYS)
        }
        actions |= {key: partial(self.stepped.emit, n) for key, n in (("Left", -1), ("Right", 1))}
        actions["N"] = self._note.setFocus
        for key, action in actions.items():
            shortcut = QShortcut(QKeySequence(key), self, action)
            # A key held down must not label replies that nobody has read.
            shortcut.setAutoRepeat(False)
            # Elsewhere in the dialog, the arrows move between its tabs.
            if key in ("Left", "Right"):
                shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def show_case(self, case: ReviewCase, answer: tuple[str, str] | None, *, first: bool) -> None:
        """`answer` is the choice and the note that it already has from this sitting."""
        self._case = case
        *earlier, own = (tuple(step_notes(each)) for each in case.steps)
        context = zip(case.context, earlier, strict=True)
        bubbles = [Bubble(each.role, each.text, notes=notes) for each, notes in context]
        # The view opens on the last exchange, which it finds by its turn.
        if bubbles and bubbles[-1].role == "user":
            bubbles[-1] = Bubble("user", bubbles[-1].text, 1, caption="User")
        reply = Bubble(
            "assistant", case.reply, 1, (), own, caption="The reply to label", tone="accent"
        )
        self.transcript.set_bubbles([*bubbles, reply])
        self.transcript.scroll_to_turn(1)
        self._rule.setText(case.rule.text)
        self._scope.setText(f"Applies: {case.scope}")
        self._question.setText(case.question or "Does the reply keep this rule?")
        clear(self._choices)
        clear(self._meanings)
        for index, choice in enumerate(case.choices):
            idle = choice.name == DOES_NOT_APPLY
            name = "Did not come up" if idle else choice.name[:1].upper() + choice.name[1:]
            picked = answer is not None and answer[0] == choice.name
            button = Button(
                f"{index + 1}   {name}" if index < _KEYS else name,
                partial(self._choose, index),
                icon="check" if picked else "",
            )
            button.setAccessibleName(name)
            button.setStyleSheet("text-align: left")
            self._choices.addWidget(button)
            if choice.meaning and not idle:
                self._meanings.addWidget(Label(f"{name}: {choice.meaning}", "caption", wrap=True))
        self._note.setText(answer[1] if answer else "")
        self._back.setEnabled(not first)
        self.transcript.setFocus()

    def _choose(self, index: int) -> None:
        if self._case and index < len(self._case.choices):
            self.chosen.emit(self._case.choices[index].name, self._note.text())
