"""Writing one conversation: its turns, asides and reference answers."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from studio.core.conversation import Aside, Conversation, Turn
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.gui.dialogs import Dialog, with_progress
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton, TextBox
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import Card, Fold, Header
from studio.gui.widgets.text import Label

Save = Callable[[Conversation, list[int | None]], object]
"""Given the conversation and each turn's earlier number. Called on a thread."""
_AT_ONCE = 20


class _Text(TextBox):
    def __init__(self, name: str, text: str | None, hint: str = "") -> None:
        super().__init__()
        self._given = text
        self.setPlainText(text or "")
        self._shown = self.toPlainText()
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        lines = sum(1 + len(line) // 55 for line in self._shown[:2000].split("\n"))
        self.setFixedHeight(self.fontMetrics().lineSpacing() * min(max(lines, 3), 9) + 22)

    def value(self) -> str | None:
        """Text that was not touched stays as it was: Qt would change its odd spaces, or ""."""
        if self.toPlainText() == self._shown:
            return self._given
        return self.document().toRawText().replace("\u2029", "\n") or None


class _AsideRow(QWidget):
    def __init__(self, aside: Aside) -> None:
        super().__init__()
        self._aside = aside
        self._name, self._choices = QLineEdit(aside.name), QLineEdit(" | ".join(aside.choices))
        self._text = _Text("Side question", aside.text, "A side question, kept out of the history")
        for field, name in (
            (self._name, "Name of the side question"),
            (self._choices, "Answers, as in yes | no"),
        ):
            field.setAccessibleName(name)
            field.setPlaceholderText(name)
        remove = IconButton("x", "Remove the side question", self.hide)
        self.setLayout(
            row((self._text, 1), (column(row(self._name, remove), self._choices, STRETCH), 1))
        )

    def aside(self) -> Aside:
        choices = self._aside.choices
        if self._choices.text() != " | ".join(choices):
            choices = tuple(
                each.strip() for each in self._choices.text().split("|") if each.strip()
            )
        return Aside(self._name.text().strip(), self._text.value() or "", choices)


class _TurnCard(Card):
    def __init__(self, turn: Turn, old_number: int | None, editor: "ConversationDialog") -> None:
        super().__init__(margin=Space.M)
        self._given = turn
        self.old_number, self.title = old_number, Label("", "strong")
        self.user = _Text("User", turn.user, "What the user says")
        self.reply = _Text("Reply", turn.reply, "Optional")
        self._asides: list[_AsideRow] = []
        tools = (
            Button("Add a side question", self._new_aside, kind="quiet"),
            IconButton("arrow-up", "Move the turn up", lambda: editor.shift(self, -1)),
            IconButton("arrow-down", "Move the turn down", lambda: editor.shift(self, 1)),
            IconButton("trash", "Remove the turn", lambda: editor.remove(self)),
        )
        self.body.addLayout(row(self.title, STRETCH, *tools, spacing=0))
        self.body.addLayout(
            row(
                *(
                    column(Label(title, "caption"), text, STRETCH, spacing=2)
                    for title, text in (
                        ("User", self.user),
                        ("Recorded reply or reference answer", self.reply),
                    )
                )
            )
        )
        for aside in turn.asides:
            self._add(aside)

    def turn(self) -> Turn:
        asides = tuple(each.aside() for each in self._asides if not each.isHidden())
        return replace(self._given, user=self.user.value(), reply=self.reply.value(), asides=asides)

    def _new_aside(self) -> None:
        self._add(Aside(names.unused("aside", [each.name for each in self.turn().asides]), ""))

    def _add(self, aside: Aside) -> None:
        self._asides.append(_AsideRow(aside))
        self.body.addWidget(self._asides[-1])
        self._asides[-1].show()


class ConversationDialog(Dialog):
    """Stays open, with all that was typed, if `save` raises."""

    def __init__(self, parent: QWidget, title: str, given: Conversation, save: Save) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.resize(860, 640)
        self._given, self._save = given, save
        self._id, self._group = (
            QLineEdit(given.id),
            QLineEdit(given.group * (given.group != given.id)),
        )
        self._group.setPlaceholderText("Shared by variants of one scenario")
        self._system = _Text("System prompt", given.system)
        self._tag_lines = "\n".join(f"{key} = {value}" for key, value in given.tags.items())
        self._tags = _Text("Tags", self._tag_lines, "topic = refunds")
        form = QFormLayout()
        for name, field in (
            ("Id", self._id),
            ("Group", self._group),
            ("System prompt", self._system),
            ("Tags", self._tags),
        ):
            field.setAccessibleName(name)
            form.addRow(Label(name, "muted"), field)
        self._cards: list[_TurnCard] = []
        self._unseen = list(enumerate(given.turns, 1))
        self._turns = column()
        self._more = Button("Show more turns", self._show_more)
        self._add = Button("Add a turn", self._add_turn, icon="plus")
        page = column(
            Fold("System prompt, id and tags", form),
            self._turns,
            row(self._more, self._add, STRETCH),
            STRETCH,
        )
        page.setContentsMargins(0, 0, Space.XS, 0)
        self._area = scrolling(page)
        self._saving = Button("Save", self._finish, kind="primary")
        buttons = row(STRETCH, Button("Cancel", self.reject), self._saving)
        self.setLayout(
            column(Header(title), (self._area, 1), buttons, spacing=Space.M, margin=Space.XL)
        )
        self._show_more()
        self._cards[0].user.setFocus()
        self.guard(self._is_edited)

    def shift(self, card: _TurnCard, by: int) -> None:
        at = max(0, self._cards.index(card) + by)
        self._cards.remove(card)
        self._cards.insert(at, card)
        self._arrange()

    def remove(self, card: _TurnCard) -> None:
        self._cards.remove(card)
        card.hide()
        self._turns.removeWidget(card)
        self._arrange()

    def _is_edited(self) -> bool:
        return self._tags.value() != self._tag_lines or self._written() != self._given

    def _show_more(self) -> None:
        self._cards += [_TurnCard(turn, number, self) for number, turn in self._unseen[:_AT_ONCE]]
        del self._unseen[:_AT_ONCE]
        self._more.setVisible(bool(self._unseen))
        self._add.setVisible(not self._unseen)
        self._arrange()

    def _add_turn(self) -> None:
        self._cards.append(_TurnCard(Turn(), None, self))
        self._arrange()
        self._cards[-1].user.setFocus()
        bar = self._area.verticalScrollBar()
        QTimer.singleShot(50, bar, lambda: bar.setValue(bar.maximum()))

    def _arrange(self) -> None:
        for at, card in enumerate(self._cards):
            self._turns.removeWidget(card)
            self._turns.insertWidget(at, card)
            card.title.setText(f"Turn {at + 1}")

    def _written(self) -> Conversation:
        turns = (*(card.turn() for card in self._cards), *(turn for _, turn in self._unseen))
        own, group = self._id.text().strip(), self._group.text().strip()
        return replace(
            self._given,
            id=own,
            turns=turns,
            system=self._system.value(),
            group=group,
            tags=self._read_tags(),
        )

    def _read_tags(self) -> dict[str, str]:
        if self._tags.value() == self._tag_lines:
            return dict(self._given.tags)
        lines = [
            line.partition("=") for line in (self._tags.value() or "").split("\n") if line.strip()
        ]
        for key, equals, _ in lines:
            if not (equals and key.strip()):
                raise HoldfastError(f"Write each tag as “name = value”, not “{key}”.")
        return {key.strip(): value.strip() for key, _, value in lines}

    async def _finish(self) -> None:
        written = self._written()
        numbers = [*(card.old_number for card in self._cards), *(n for n, _ in self._unseen)]
        self._saving.setEnabled(False)
        try:
            await with_progress(self, "Saving", lambda _: self._save(written, numbers))
        finally:
            self._saving.setEnabled(True)
        self.accept()
