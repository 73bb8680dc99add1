"""The tools that a run's models are offered: none, the imported log's, or pasted definitions."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from studio.core.conversation import Tool
from studio.core.errors import HoldfastError
from studio.core.language.text import counted, listed
from studio.core.model import Setup
from studio.datasets import tool_definitions
from studio.engines.registry import abilities
from studio.gui.dialogs import Dialog, ask
from studio.gui.theme import Space, Type, font
from studio.gui.widgets.controls import Button, TextBox, named
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import Banner
from studio.gui.widgets.text import Label

_ANSWERED = (
    "Holdfast never runs a tool. A call gets the result that the imported chat has for the same "
    "arguments, or else the tool's “result” below, or else one that the helper model writes."
)
_EXAMPLE = """[
  {
    "name": "get_order",
    "description": "Look up an order.",
    "parameters": {"type": "object", "properties": {"id": {"type": "string"}}},
    "result": {"status": "shipped"}
  }
]"""


class ToolsForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._logged: tuple[Tool, ...] = ()
        self._tools: tuple[Tool, ...] = ()
        self._own = False
        self._summary = Label("", "muted", wrap=True)
        self._use = Button("Use the log's tools", lambda: self.choose(self._logged, own=True))
        self._edit = Button("", self._open_editor)
        self._drop = Button("Offer no tools", lambda: self.choose(()))
        self.setLayout(column(self._summary, row(self._use, self._edit, self._drop, STRETCH)))
        self._show()

    def offer(self, logged: tuple[Tool, ...]) -> None:
        self._logged = logged
        self._show()

    def choose(self, tools: tuple[Tool, ...], *, own: bool = False) -> None:
        """With `own`, a conversation whose log defines tools is offered those."""
        self._tools, self._own = tools, own
        self._show()
        self.changed.emit()

    def applied_to(self, setup: Setup) -> Setup:
        able = abilities(setup.model).tools
        return replace(setup, tools=self._tools, own_tools=self._own) if able else setup

    def _show(self) -> None:
        if names := [each.name for each in self._tools]:
            said = f"Models may call {counted(len(names), 'tool')}: {listed(names, most=4)}."
        elif self._logged:
            said = f"These chats use {counted(len(self._logged), 'tool')}. Models are offered none."
        else:
            said = "Does your assistant call tools? Models are offered none."
        self._summary.setText(said)
        self._use.setVisible(bool(self._logged) and not names)
        self._edit.setText("Edit the tools…" if names else "Paste tools…")
        self._drop.setVisible(bool(names))

    async def _open_editor(self) -> None:
        dialog = ToolsDialog(self._tools, self)
        if await ask(dialog) and dialog.tools != self._tools:
            self.choose(dialog.tools)


class ToolsDialog(Dialog):
    def __init__(self, tools: tuple[Tool, ...], parent: QWidget) -> None:
        super().__init__(parent)
        self.tools = tools
        self.setWindowTitle("Tools")
        self.resize(680, 560)
        self._text = named(TextBox(), "Tool definitions")
        self._text.setFont(font(Type.CAPTION, mono=True))
        self._text.setPlaceholderText(_EXAMPLE)
        self._text.setPlainText(tool_definitions.as_json(tools) if tools else "")
        self._fault = Banner(tone="bad")
        self._fault.say("")
        about = "Paste the list of tools that your assistant is given, as its developer has it."
        done = Button("Offer these tools", self._take, kind="primary")
        head = (Label("Tools", "heading"), Label(f"{about} {_ANSWERED}", "muted", wrap=True))
        foot = row(STRETCH, Button("Cancel", self.reject), done)
        body = (*head, (self._text, 1), self._fault, foot)
        self.setLayout(column(*body, spacing=Space.M, margin=Space.XL))

    def _take(self) -> None:
        try:
            self.tools = tool_definitions.read(self._text.toPlainText())
        except HoldfastError as error:
            self._fault.say(str(error))
        else:
            self.accept()
