"""A bot's answer as a list of fields, in which the person points at the reply."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from studio.engines.bot.answers import AnswerField
from studio.engines.bot.definition import HEADER, BotDefinition
from studio.gui.models.details import titled
from studio.gui.theme import Space
from studio.gui.widgets.controls import named
from studio.gui.widgets.layout import boxed, column, row
from studio.gui.widgets.text import Label, tip

_SESSION = re.compile(r"(session|conversation|thread|chat)[-_.]?id\W?$|session$", re.IGNORECASE)
_STEPS = re.compile(r"(steps|tool_?calls|tools?(_used)?|sources|documents|citations)$", re.I)
_SHOWN = 200
_LIST_HEIGHT = 118


class AnswerPicker(QWidget):
    changed = Signal()
    session_chosen = Signal(str)
    """The name under which the server's id should be sent back."""

    def __init__(self) -> None:
        super().__init__()
        self._fields: list[AnswerField] = []
        self.list = named(QListWidget(), "The bot's answer")
        self.list.setFixedHeight(_LIST_HEIGHT)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        prompt = Label("The bot answered. Click its reply.", "heading")
        self._answer = boxed(column(prompt, self.list, spacing=Space.XS))
        self._answer.hide()
        self._reply = QLineEdit(placeholderText="Click it in the answer")
        self._session = _path_choice("Made up by Holdfast")
        self._session.setToolTip(tip("The field with the id that the bot gives a conversation."))
        self._steps = _path_choice("Not reported")
        self._steps.setToolTip(tip("The field that lists what the bot called or looked up."))
        paths = row(
            (titled("Reply", self._reply), 1),
            (titled("Session id", self._session), 1),
            (titled("Tools and documents", self._steps), 1),
            spacing=Space.M,
        )
        self.setLayout(column(self._answer, paths, spacing=Space.M))
        self.list.currentRowChanged.connect(self._picked)
        self._reply.textChanged.connect(self.changed)
        self._session.textActivated.connect(self._chose_session)

    @property
    def reply(self) -> str:
        return self._reply.text().strip()

    @property
    def session(self) -> str:
        return self._session.currentText().strip()

    @property
    def steps(self) -> str:
        return self._steps.currentText().strip()

    def show_paths(self, bot: BotDefinition) -> None:
        self._answer.hide()
        self._reply.setText(bot.reply)
        self._session.setEditText(bot.session)
        self._steps.setEditText(bot.steps)

    def offer(self, fields: Sequence[AnswerField]) -> None:
        texts = [each for each in fields if not each.is_list]
        # A reply is usually the wordiest.
        shown = (each for each in texts if not each.path.startswith(HEADER))
        self._fields = sorted(shown, key=lambda each: -len(each.text.split()))
        self.list.clear()
        for each in self._fields:
            words = " ".join(each.text.split())[:_SHOWN]
            item = QListWidgetItem(f"{each.path}:  {words}", self.list)
            item.setToolTip(tip(words))
            if each.path == self.reply:
                self.list.setCurrentItem(item)
        ids = [each.path for each in texts if len(each.text.split()) == 1]
        _refill(self._session, ids, _SESSION)
        _refill(self._steps, [each.path for each in fields if each.is_list], _STEPS)
        self._chose_session(self.session)
        self._answer.show()

    def _picked(self, row: int) -> None:
        if 0 <= row < len(self._fields):
            self._reply.setText(self._fields[row].path)

    def _chose_session(self, path: str) -> None:
        if path and not path.startswith(HEADER):
            self.session_chosen.emit(path.rpartition(".")[2].strip('"'))


def _path_choice(otherwise: str) -> QComboBox:
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    if field := box.lineEdit():
        field.setPlaceholderText(otherwise)
    return box


def _refill(box: QComboBox, paths: list[str], likely: re.Pattern[str]) -> None:
    chosen = box.currentText().strip() or next(filter(likely.search, paths), "")
    box.clear()
    box.addItems(["", *paths])
    box.setCurrentText(chosen)
