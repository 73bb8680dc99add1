"""Writing a prompt's next version, with its diff and what it means for the rules beside it."""

import asyncio
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from studio.core.language import variables
from studio.core.language.template import Template
from studio.core.prompt import SystemPrompt
from studio.gui.context import WindowContext
from studio.gui.dialogs import Dialog, ask, choose_file, with_progress
from studio.gui.prompts.diff_view import DiffView
from studio.gui.rules.blanks import BlanksForm
from studio.gui.tasks import Loader
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, TextBox, named
from studio.gui.widgets.layout import STRETCH, boxed, clear, column, row, scrolling
from studio.gui.widgets.panels import Header
from studio.gui.widgets.text import Label
from studio.prompts.diff import DiffLine, diff
from studio.prompts.passages import LONGEST_PROMPT
from studio.prompts.revision import RuleProposal
from studio.workspace.prompts.versions import LONGEST_NOTE, tidied

TYPING_PAUSE_MS = 300
_ABOUT_BLANKS = "One that is left empty is filled from your chats' column of the same name."
_BLANKS_WIDTH = 190


class VersionDialog(Dialog):
    def __init__(
        self, context: WindowContext, parent: QWidget, prompt: SystemPrompt, first: Template
    ) -> None:
        super().__init__(parent.window())
        self._workspace, self._prompt, self._first = context.workspace, prompt, first.text
        number = prompt.current.number + 1
        self.setWindowTitle("New version")
        self.resize(1180, 620)
        self.box, self._diff = named(TextBox(), "The new wording"), DiffView()
        self.box.setPlainText(first.text)
        self._blanks = BlanksForm()
        self._blanks.set_values(first.values)
        hint = Label(_ABOUT_BLANKS, "caption", wrap=True)
        self._side = boxed(
            column(Label("Its blanks", "strong"), (scrolling(self._blanks), 1), hint)
        )
        self._side.setFixedWidth(_BLANKS_WIDTH)
        self._diff.setPlaceholderText("Nothing has changed yet.")
        self._note = named(QLineEdit(placeholderText="Why it changed (optional)"), "Note")
        self._note.setMaxLength(LONGEST_NOTE)
        self._boxes: list[tuple[QCheckBox, RuleProposal]] = []
        self._rules = column(spacing=Space.XS)
        self._save = Button(f"Save as version {number}", self._finish, kind="primary")
        browse = Button("Open a file…", self._browse, icon="file-text")
        about = "Later runs are given it. Earlier runs and versions stay as they are."
        right = column(
            *(Label("What changes", "strong"), (self._diff, 3)),
            *(Label("The rules", "strong"), (scrolling(column(self._rules, STRETCH)), 2)),
        )
        left = column(Label("The wording", "strong"), (self.box, 1))
        foot = row((self._note, 1), Space.L, Button("Cancel", self.reject), self._save)
        header = Header(f"Version {number} of “{prompt.name}”", about, browse)
        body = row((left, 1), self._side, (right, 1), spacing=Space.L)
        self.setLayout(column(header, (body, 1), foot, spacing=Space.M, margin=Space.XL))
        self._loader = Loader(self)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._compare)
        self.box.textChanged.connect(self._typed)
        self._blanks.changed.connect(self._typed)
        self.box.setFocus()
        self.guard(lambda: self.box.toPlainText() != self._first)
        self._save.setEnabled(False)
        self._compare()

    def _typed(self) -> None:
        self._loader.cancel()
        self._save.setEnabled(False)
        self._pause.start()

    def _compare(self) -> None:
        text, prompt = tidied(self.box.toPlainText()), self._prompt
        names = variables.names(text[:LONGEST_PROMPT])
        self._blanks.show_names(names, {})
        self._side.setVisible(bool(names))
        new = Template(text, self._blanks.values())
        propose = partial(self._workspace.prompts.proposals, prompt.name, text, new.values)
        self._loader.load(
            lambda: (diff(prompt.current.text, new.filled), propose()),
            lambda both: self._show(*both),
        )

    def _show(self, lines: tuple[DiffLine, ...], proposals: tuple[RuleProposal, ...]) -> None:
        declined = {each.sentence for box, each in self._boxes if not box.isChecked()}
        self._diff.show_lines(lines)
        clear(self._rules)
        self._boxes = [(named(QCheckBox(), each.sentence), each) for each in proposals]
        for box, each in self._boxes:
            box.setChecked(each.sentence not in declined)
            self._rules.addLayout(row(box, (Label(each.sentence, wrap=True), 1)))
        rest = "The other rules carry over." if proposals else "Every rule carries over."
        self._rules.addWidget(Label(rest, "muted", wrap=True))
        self._save.setEnabled(bool(lines and self.box.toPlainText().strip()))

    async def _browse(self) -> None:
        if path := await choose_file(self, "Open a system prompt"):
            text = await asyncio.to_thread(self._workspace.datasets.importing.read_prompt, path)
            self.box.selectAll()
            self.box.insertPlainText(text)

    async def _finish(self) -> None:
        accepted = [each for box, each in self._boxes if box.isChecked()]
        written = self._prompt.name, self.box.toPlainText(), self._note.text(), accepted
        save = partial(self._workspace.prompts.save, *written, values=self._blanks.values())
        await with_progress(self, "Saving", save)
        self.accept()


async def new_version(context: WindowContext, parent: QWidget, name: str, text: str = "") -> None:
    """Starting from `text`, or else from the latest version."""
    prompt = await asyncio.to_thread(context.workspace.prompts.get, name)
    first = await asyncio.to_thread(prompt.template, prompt.number_of(text))
    if text and text != first.filled:
        first = await asyncio.to_thread(first.following, text)
    if await ask(VersionDialog(context, parent, prompt, first)):
        context.changed.emit()
        context.toast(f"Saved version {prompt.current.number + 1} of “{name}”.")
