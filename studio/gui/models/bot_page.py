"""The form for a bot behind its own API: paste a request, send a message, click the reply."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from studio.core.errors import HoldfastError
from studio.core.model import Model
from studio.engines.api.address import host_of
from studio.engines.bot.curl import from_curl
from studio.engines.bot.definition import (
    METHODS,
    BotDefinition,
    checked,
    definition_of,
    parsed_json,
)
from studio.engines.bot.registration import bot_model
from studio.gui.models.bot_answer import AnswerPicker
from studio.gui.models.checking import ConnectionBanner
from studio.gui.models.details import titled
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, TextBox, named
from studio.gui.widgets.layout import STRETCH, column, row, scrolling
from studio.gui.widgets.panels import Fold
from studio.gui.widgets.text import Label, tip

if TYPE_CHECKING:
    from studio.workspace import Workspace

_BLANK = BotDefinition("", {"message": "{{message}}", "session_id": "{{session}}"})
_INTRODUCTION = "Ask your developer for a curl command that sends the bot one message, and copy it."
_PLACEHOLDERS = (
    "Holdfast fills in {{message}}, {{history}}, {{session}} and {{system}}. "
    "Keys go to the keychain."
)
_BOX_HEIGHT = 88


class BotPage(QWidget):
    changed = Signal()

    def __init__(self, workspace: "Workspace", model: Model | None = None) -> None:
        super().__init__()
        self._models, self._saved = workspace.models, model
        self._start = definition_of(model) if model else _BLANK
        self._method = named(QComboBox(), "Method")
        self._method.addItems(METHODS)
        self._address = QLineEdit(placeholderText="https://example.com/api/chat")
        self.headers, self._body = TextBox("Authorization: Bearer …"), TextBox()
        for box in (self.headers, self._body):
            box.setFixedHeight(_BOX_HEIGHT)
        self.name = QLineEdit(model.name if model else "")
        self._opening = QLineEdit(placeholderText="Only if the bot needs one")
        self._opening.setToolTip(tip("Holdfast posts here before each conversation."))
        self._send = Button("Send a test message", self._try, icon="lightning")
        self.verdict, self.picker = ConnectionBanner(), AnswerPicker()
        paste = Button("Paste a curl command", self._paste, icon="clipboard-text")
        more = row(
            (titled("Name in Holdfast", self.name), 1),
            (titled("Address that opens a session", self._opening), 1),
            spacing=Space.M,
        )
        self._scroller = scrolling(
            column(
                row((Label(_INTRODUCTION, "muted", wrap=True), 1), paste, spacing=Space.M),
                titled("The bot's address", self._address, self._method),
                row(
                    (titled("Headers", self.headers), 1),
                    (titled("Body", self._body), 1),
                    spacing=Space.M,
                ),
                row((Label(_PLACEHOLDERS, "caption", wrap=True), 1), self._send, spacing=Space.M),
                self.verdict,
                self.picker,
                Fold("Name, and opening a session", more, opened=model is not None),
                STRETCH,
                spacing=Space.M,
            )
        )
        self.setLayout(column(self._scroller))
        self._address.textChanged.connect(self._edited)
        self.picker.changed.connect(self.changed)
        self.picker.session_chosen.connect(self._send_session_back)
        self._show(self._start)
        self._edited()

    @property
    def complete(self) -> bool:
        return bool(self._address.text().strip() and self.picker.reply)

    def model(self) -> Model:
        """With any secret that was typed, which saving takes out. Raises where a field is wrong."""
        bot = checked(self._definition())
        made = bot_model(self.name.text().strip() or f"Bot at {host_of(bot.origin)}", bot)
        return replace(made, family=self._saved.family) if self._saved else made

    def _definition(self) -> BotDefinition:
        headers = {}
        for number, line in enumerate(self.headers.toPlainText().splitlines(), 1):
            name, colon, value = line.partition(":")
            if line.strip() and not colon:
                raise HoldfastError(f"Line {number} of the headers must read Name: value.")
            if colon:
                headers[name.strip()] = value.strip()
        body = self._body.toPlainText().strip()
        method: Any = self._method.currentText()
        return replace(
            self._start,
            url=self._address.text().strip(),
            method=method,
            headers=headers,
            body=parsed_json(body, "The body") if body else None,
            start=self._opening.text().strip(),
            reply=self.picker.reply,
            session=self.picker.session,
            steps=self.picker.steps,
        )

    def _show(self, bot: BotDefinition) -> None:
        self._address.setText(bot.url)
        self._address.setCursorPosition(0)
        self._method.setCurrentText(bot.method)
        self.headers.setPlainText(
            "\n".join(f"{name}: {text}" for name, text in bot.headers.items())
        )
        self._show_body(bot.body)
        self._opening.setText(bot.start)
        self.picker.show_paths(bot)

    def _show_body(self, body: object) -> None:
        text = "" if body is None else json.dumps(body, indent=2, ensure_ascii=False)
        self._body.setPlainText(text)

    def _edited(self) -> None:
        address = self._address.text().strip()
        self.verdict.clear()
        self._send.setEnabled(bool(address))
        self.changed.emit()
        if address.startswith("curl "):
            self._take(address)

    def _paste(self) -> None:
        self._take(QGuiApplication.clipboard().text())

    def _take(self, command: str) -> None:
        try:
            self._show(from_curl(command))
        except HoldfastError as error:
            self.verdict.tell(str(error))

    def _send_session_back(self, name: str) -> None:
        """A first request has no session id, so a pasted one may have no place for it."""
        try:
            bot = self._definition()
        except HoldfastError:
            return
        if "session" not in bot.placeholders and isinstance(bot.body, dict):
            self._show_body(bot.body | {name: "{{session}}"})

    async def _try(self) -> None:
        try:
            bot = checked(self._definition(), needs_reply=False)
        except HoldfastError as error:
            self.verdict.tell(str(error))
            return
        found = await self.verdict.asking(
            "Waiting for the bot…", lambda progress: self._models.try_bot(bot, progress)
        )
        if found is not None:
            self.verdict.clear()
            self.picker.offer(found)
            QTimer.singleShot(
                0, self, lambda: self._scroller.ensureWidgetVisible(self.picker, 0, 0)
            )
