"""The guided steps from a system prompt, through its rules and some chats, to a new run."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QTimer
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from studio.core.errors import HoldfastError
from studio.core.rule import Rule
from studio.core.text import counted
from studio.gui import places
from studio.gui.context import Context, Screen
from studio.gui.datasets.draft_dialog import DraftDialog
from studio.gui.datasets.import_dialog import ImportDialog
from studio.gui.dialogs import ask, choose_file
from studio.gui.rules.editor import RuleEditor
from studio.gui.tasks import perform, spawn
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, TextBox
from studio.gui.widgets.layout import STRETCH, boxed, column, row
from studio.gui.widgets.panels import ClickableCard, EmptyState, Header, choice_card
from studio.gui.widgets.text import Chip, Label

_PROMPT, _RULES, _CHATS = range(3)
_STEPS = {
    "Prompt": "Paste the system prompt that your assistant is given.",
    "Rules": "These are the rules found in it, and how each is checked. Correct any that is wrong.",
    "Chats": "Add the conversations to test it on.",
    "Run": "",
}
_EDITOR_DELAY_MS = 300
_EXAMPLE = """You are the support assistant of a camping shop.

1. Keep every reply under 60 words.
2. Never reveal the discount code.
3. End every reply with a question."""


class _PromptBox(TextBox):
    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        # A dropped file is left to the window, which has it read.
        return not source.hasUrls() and super().canInsertFromMimeData(source)


class PromptTestScreen(Screen):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._suggested_for = ""
        self._chips = [Chip() for _ in _STEPS]
        self._header = Header("Test my prompt", "", *self._chips)
        self._prompt = _PromptBox(_EXAMPLE)
        self._prompt.setAccessibleName("System prompt")
        self._prompt.textChanged.connect(self._update)
        self._rules_page = column()

        self._pages = QStackedWidget()
        for page in (self._prompt_page(), boxed(self._rules_page), self._chats_page()):
            self._pages.addWidget(page)
        self._back = Button("Previous step", lambda: self._turn_to(self._step - 1))
        self._next = Button("Next", self._go_on, kind="primary")
        self._hint = Label("", "muted")
        foot = row(self._back, STRETCH, self._hint, self._next, spacing=Space.M)
        body = (self._header, (self._pages, 1), foot)
        self.setLayout(column(*body, spacing=Space.L, margin=Space.XL))
        self._update()
        QTimer.singleShot(_EDITOR_DELAY_MS, self, lambda: self.editor)

    @cached_property
    def editor(self) -> RuleEditor:
        """Built a moment after the first step is on show, since both at once would be felt."""
        editor = RuleEditor(self.workspace)
        editor.changed.connect(self._update)
        self._rules_page.addWidget(editor)
        return editor

    def visit(self, place: places.Place) -> None:
        if isinstance(place, places.PromptTest) and place.prompt:
            self._prompt.setPlainText(place.prompt)
        # Back returns to the step that was left; coming afresh starts at the prompt.
        self._turn_to(place.state if isinstance(place.state, int) else _PROMPT)

    def place(self) -> places.Place:
        return places.PromptTest(state=self._step)

    def take_file(self, path: Path) -> bool:
        spawn(self, self._read_prompt(path) if self._step == _PROMPT else self._import(path))
        return True

    @property
    def _step(self) -> int:
        return self._pages.currentIndex()

    def _prompt_page(self) -> QWidget:
        paste = Button("Paste", self._paste, icon="clipboard-text")
        browse = Button("Open a file…", self._open_prompt, icon="file-text")
        return boxed(column(row(paste, browse, STRETCH), (self._prompt, 1)))

    def _chats_page(self) -> QWidget:
        about = (
            "Drop it here, or click to choose it. A help desk's export will do as it is: Excel, "
            "CSV, JSON or text. You will see a preview before anything is saved."
        )
        drop = ClickableCard("From a file", EmptyState("file-arrow-up", "From a file", about))
        drop.clicked.connect(partial(perform, self, self._choose_chats))
        paste = choice_card(
            "clipboard-text",
            "Paste chats",
            "A transcript, or rows copied from a spreadsheet.",
            partial(perform, self, partial(self._import, None)),
        )
        draft = choice_card(
            "magic-wand",
            "I have no chats yet",
            "Start from templates that press on each rule, and keep those that you like.",
            partial(perform, self, partial(self._gather, DraftDialog)),
        )
        others = row((paste, 1), (draft, 1), spacing=Space.M)
        return boxed(column((drop, 1), others, spacing=Space.M))

    async def _go_on(self) -> None:
        step = self._step
        if step == _RULES:
            await self._sound_rules()
        self._turn_to(step + 1)

    async def _sound_rules(self) -> tuple[Rule, ...]:
        rules, fault = self.editor.rules(), self.workspace.rules.fault
        faults = await asyncio.to_thread(lambda: [fault(rule, rules) for rule in rules])
        for number, (rule, why) in enumerate(zip(rules, faults, strict=True), 1):
            if why:
                self.editor.select(rule.id)
                raise HoldfastError(f"Rule {number} is not finished. {why}")
        return rules

    def _turn_to(self, step: int) -> None:
        prompt = self._prompt.toPlainText()
        if step != _PROMPT and prompt != self._suggested_for:
            self._suggested_for = prompt
            self.editor.suggest_from(prompt)
        self._pages.setCurrentIndex(step)
        if step == _PROMPT:
            self._prompt.setFocus()
        self._update()

    def _update(self) -> None:
        step = self._step
        self._header.say("Test my prompt", list(_STEPS.values())[step])
        for index, (chip, title) in enumerate(zip(self._chips, _STEPS, strict=True)):
            if index < step:
                chip.set(f"✓ {title}", "good")
            else:
                chip.set(f"{index + 1} {title}", "accent" if index == step else "neutral")
        ready = self.editor.rules() if step == _RULES else self._prompt.toPlainText().strip()
        self._hint.setText(_advice(self.editor.rules()) if step == _RULES else "")
        self._back.setVisible(step != _PROMPT)
        self._next.setVisible(step != _CHATS)
        self._next.setEnabled(bool(ready))

    def _paste(self) -> None:
        if not QApplication.clipboard().text().strip():
            raise HoldfastError("There is no text on the clipboard. Copy your prompt first.")
        self._prompt.selectAll()
        self._prompt.paste()

    async def _open_prompt(self) -> None:
        if path := await choose_file(self, "Open a system prompt"):
            await self._read_prompt(path)

    async def _read_prompt(self, path: Path) -> None:
        text = await asyncio.to_thread(self.workspace.datasets.read_prompt, path)
        self._prompt.selectAll()
        self._prompt.insertPlainText(text)

    async def _choose_chats(self) -> None:
        if path := await choose_file(self, "Open chats"):
            await self._import(path)

    async def _import(self, path: Path | None) -> None:
        await self._gather(partial(ImportDialog, file=path, start="file" if path else "paste"))

    async def _gather(self, make: Callable[..., ImportDialog | DraftDialog]) -> None:
        prompt, rules = self._prompt.toPlainText().strip(), await self._sound_rules()
        dialog = make(self.workspace, self, prompt=prompt, rules=rules)
        if await ask(dialog) and dialog.dataset_name:
            self.context.go(places.NewRun(dialog.dataset_name))


def _advice(rules: Sequence[Rule]) -> str:
    if not rules:
        return "Add a rule to go on."
    if judged := sum(rule.needs_judge for rule in rules):
        return (
            "A judge is another model that reads each reply. "
            f"You choose one at step 4, for {counted(judged, 'rule')} here."
        )
    return ""
