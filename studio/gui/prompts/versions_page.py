"""A prompt's versions, each with its note and what it changed."""

from PySide6.QtWidgets import QApplication, QCheckBox, QWidget

from studio.analysis.wording import short
from studio.core.prompt import PromptVersion, SystemPrompt
from studio.gui.context import WindowContext
from studio.gui.prompts.diff_view import DiffView
from studio.gui.prompts.history_page import day
from studio.gui.prompts.version_dialog import new_version
from studio.gui.results.listing import Listing, ListingCell
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, IconButton
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.text import Label
from studio.prompts.diff import DiffLine, diff
from studio.prompts.revision import between

_MOST_CHANGES, _LONGEST_CHANGE = 5, 160


class VersionsPage(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._prompt: SystemPrompt | None = None
        self._list = Listing("Versions", {"Version": 70, "Saved": 80, "Note": 0})
        self._list.selectionModel().currentRowChanged.connect(self._show)
        self._title, self._rules = Label("", "strong"), Label("", "muted", wrap=True)
        self._whole, self._text = QCheckBox("Whole text"), DiffView("The version's text")
        self._whole.toggled.connect(self._show)
        self._back = Button("Go back to this wording…", self._go_back)
        copy = IconButton("copy", "Copy this version", self._copy)
        top = row(self._title, STRETCH, self._whole, self._back, copy, spacing=Space.M)
        right = column(top, (self._text, 1), self._rules)
        self.setLayout(column(Space.S, row((self._list, 2), (right, 3), spacing=Space.L)))

    def show_prompt(self, prompt: SystemPrompt) -> None:
        before, self._prompt = self._prompt, prompt
        if before and before.versions == prompt.versions:
            return
        self._list.show_rows(
            [
                [
                    ListingCell(str(each.number)),
                    ListingCell(day(each.created), "muted"),
                    ListingCell(each.note),
                ]
                for each in prompt.versions[::-1]
            ]
        )
        self._list.selectRow(0)
        self._show()

    def _chosen(self) -> PromptVersion:
        assert self._prompt is not None
        versions = self._prompt.versions[::-1]
        return versions[min(max(self._list.currentIndex().row(), 0), len(versions) - 1)]

    def _show(self) -> None:
        if self._prompt is None:
            return
        each = self._chosen()
        first = each.number == 1
        before = each if first else self._prompt.version(each.number - 1)
        since = "" if first else f", against version {before.number}"
        self._title.setText(f"Version {each.number}{since}")
        lines = diff(before.text, each.text, len(each.text) if self._whole.isChecked() else 2)
        self._text.show_lines(lines or [DiffLine(" ", line) for line in each.text.splitlines()])
        changes = [
            short(change.sentence, _LONGEST_CHANGE) for change in between(before.rules, each.rules)
        ]
        more = [f"and {len(changes) - _MOST_CHANGES} more"] * (len(changes) > _MOST_CHANGES)
        self._rules.setText("\n".join(["The rules:", *changes[:_MOST_CHANGES], *more]))
        self._rules.setVisible(bool(changes))
        self._whole.setVisible(not first)
        self._back.setVisible(each.text != self._prompt.current.text)

    def _copy(self) -> None:
        assert self._prompt is not None
        QApplication.clipboard().setText(self._prompt.template(self._chosen().number).text)
        self._context.toast(f"Version {self._chosen().number} is copied.")

    async def _go_back(self) -> None:
        assert self._prompt is not None
        await new_version(self._context, self, self._prompt.name, self._chosen().text)
