"""The guided steps from a system prompt, through its rules and some chats, to a new run."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.core.errors import HoldfastError
from studio.core.language import variables
from studio.core.language.template import Template
from studio.core.language.text import counted
from studio.core.model import Model
from studio.core.rule import Rule
from studio.gui import places
from studio.gui.context import Screen, WindowContext
from studio.gui.datasets.customers_dialog import CustomersDialog, ready_to_write
from studio.gui.datasets.import_dialog import ImportDialog
from studio.gui.dialogs import ask, choose_file, confirm
from studio.gui.home.prompt_page import PromptPage
from studio.gui.rules.editor import RuleEditor
from studio.gui.tasks import Loader, perform, spawn
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import boxed, column, row
from studio.gui.widgets.panels import ClickableCard, EmptyState, Header, choice_card
from studio.gui.widgets.text import Chip, ElidedLabel
from studio.prompts.draft import Unfinished

_PROMPT, _RULES, _CHATS = range(3)
_STEPS = {
    "Prompt": "Paste the system prompt that your assistant is given.",
    "Rules": "These are the rules found in it, and how each is checked. Correct any that is wrong.",
    "Chats": "Add the conversations to test it on.",
    "Run": "",
}
_EDITOR_DELAY_MS = 300
_SAVE_AFTER_MS = 500


class PromptTestScreen(Screen):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._saved = self.workspace.rules.unfinished()
        self._read_from, self._resumed = self._saved.read_from, False
        self._reading = False
        self._chips = [Chip() for _ in _STEPS]
        self._header = Header("Test my prompt", "", *self._chips)
        self._prompt, self._rules_page = PromptPage(self.workspace), column()
        self._prompt.show_work(self._saved.prompt, self._saved.values)

        self._pages = QStackedWidget()
        for page in (self._prompt, boxed(self._rules_page), self._chats_page()):
            self._pages.addWidget(page)
        self._back = Button("Previous step", lambda: self._turn_to(self._step - 1))
        self._afresh = Button("Start over", self._start_over, kind="quiet")
        self._next = Button("Next", self._go_on, kind="primary")
        self._hint = ElidedLabel("", "muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        foot = row(self._back, self._afresh, (self._hint, 1), self._next, spacing=Space.M)
        body = (self._header, (self._pages, 1), foot)
        self.setLayout(column(*body, spacing=Space.L, margin=Space.XL))
        self._helper, self._finding_helper = "", Loader(self)
        self._saving = asyncio.Lock()
        self._pause = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._pause.timeout.connect(lambda: spawn(self, self._save()))
        context.before_quit(self._save)
        self._prompt.changed.connect(self._changed)
        self._update()
        QTimer.singleShot(_EDITOR_DELAY_MS, self, lambda: self.editor)

    @cached_property
    def editor(self) -> RuleEditor:
        """Built a moment after the first step is on show, since both at once would be felt."""
        editor = RuleEditor(self.workspace)
        editor.set_draft(self._saved.draft, self._saved.read_from)
        editor.changed.connect(self._changed)
        self._rules_page.addWidget(editor)
        return editor

    def visit(self, place: places.Place) -> None:
        # Back returns to the step that was left, and so does the first visit after a launch.
        step = _PROMPT if self._resumed else self._saved.step
        self._resumed = True
        if isinstance(place, places.PromptTest) and place.prompt:
            self._prompt.box.setPlainText(place.prompt)
        step = place.state if isinstance(place.state, int) else step
        self._turn_to(step if self._prompt.text() == self._read_from else _PROMPT)
        self.refresh()

    def refresh(self) -> None:
        self._finding_helper.load(self.workspace.models.helper, self._show_helper)

    def place(self) -> places.Place:
        return places.PromptTest(state=self._step)

    def take_file(self, path: Path) -> bool:
        spawn(self, self._prompt.read_file(path) if self._step == _PROMPT else self._import(path))
        return True

    @property
    def _step(self) -> int:
        return self._pages.currentIndex()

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
            "Your helper model writes thirty customers, who between them bring up each rule.",
            partial(perform, self, self._write_customers),
        )
        others = row((paste, 1), (draft, 1), spacing=Space.M)
        return boxed(column((drop, 1), others, spacing=Space.M))

    async def _go_on(self) -> None:
        step, prompt = self._step, self._prompt.text()
        if step == _RULES:
            await self._sound_rules()
        elif prompt != self._read_from:
            self._reading = True
            self._update()
            try:
                await self.editor.read(prompt)
            finally:
                self._reading = False
                self._update()
            self._read_from = prompt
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
        self._pages.setCurrentIndex(step)
        if step == _PROMPT:
            self._prompt.box.setFocus()
        elif step == _RULES:
            self.editor.setFocus()
        self._changed()

    def _show_helper(self, helper: Model | None) -> None:
        self._helper = helper.name if helper else ""
        self._update()

    def _changed(self) -> None:
        self._pause.start()
        self._update()

    async def _save(self) -> None:
        self._pause.stop()
        async with self._saving:
            prompt, values = self._prompt.text(), self._prompt.values()
            work = Unfinished(prompt, values, self.editor.draft, self._read_from, self._step)
            if work != self._saved:
                await asyncio.to_thread(self.workspace.rules.keep_unfinished, work)
                self._saved = work

    async def _start_over(self) -> None:
        about = "The prompt and its rules are cleared from these steps. Saved datasets stay."
        if await confirm(self, "Start over?", about, "Clear them", danger=True):
            self._read_from = ""
            self._prompt.show_work("", {})
            self.editor.set_rules(())
            self._turn_to(_PROMPT)

    def _update(self) -> None:
        step = self._step
        self._header.say("Test my prompt", list(_STEPS.values())[step])
        for index, (chip, title) in enumerate(zip(self._chips, _STEPS, strict=True)):
            if index < step:
                chip.set(f"✓ {title}", "good")
            else:
                chip.set(f"{index + 1} {title}", "accent" if index == step else "neutral")
        prompt = self._prompt.text()
        ready, hint = bool(prompt.strip()), ""
        if step == _RULES:
            rules = [rule for rule in self.editor.rules() if not rule.off]
            ready, hint = bool(rules), _advice(rules)
        elif step == _PROMPT and self._helper and ready and prompt != self._read_from:
            hint = f"Your helper model, {self._helper}, reads it next."
        self._hint.setText(hint)
        self._afresh.setVisible(step == _PROMPT and bool(prompt or self._read_from))
        self._back.setVisible(step != _PROMPT)
        self._next.setVisible(step != _CHATS)
        self._next.setEnabled(ready and not self._reading)

    async def _choose_chats(self) -> None:
        if path := await choose_file(self, "Open chats"):
            await self._import(path)

    async def _import(self, path: Path | None) -> None:
        await self._gather(partial(ImportDialog, file=path, start="file" if path else "paste"))

    async def _write_customers(self) -> None:
        if await ready_to_write(self.workspace, self):
            await self._gather(CustomersDialog)

    async def _gather(self, make: Callable[..., ImportDialog | CustomersDialog]) -> None:
        template = Template(self._prompt.text().strip(), self._prompt.values())
        rules = variables.in_rules(await self._sound_rules(), template.values)
        dialog = make(self.workspace, self, prompt=template.filled, rules=rules)
        if await ask(dialog) and dialog.dataset_name:
            name, written = dialog.dataset_name, isinstance(dialog, CustomersDialog)
            await asyncio.to_thread(self.workspace.prompts.keep_template, name, template)
            saved = await asyncio.to_thread(self.workspace.models.all)
            # With no recorded replies and one model, there is no doubt who answers.
            only = saved[0].name if written and len(saved) == 1 else ""
            self.context.go(places.NewRun(name, only))


def _advice(rules: Sequence[Rule]) -> str:
    if not rules:
        return "Add a rule to go on."
    counts = [counted(len(rules), "rule")]
    if judged := sum(rule.needs_judge for rule in rules):
        counts.append(f"{judged:,} checked by a judge, which is a model that reads each reply")
    starred = sum(rule.must_never_break for rule in rules)
    stars = f"{starred:,} must never break." if starred else "Star those that must never break."
    return f"{', '.join(counts)}. {stars}"
