"""Drafting conversations from rules, and accepting, editing or rejecting each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from studio.core.conversation import Conversation
from studio.core.model import Model
from studio.core.rule import Rule
from studio.core.text import counted
from studio.datasets import editing
from studio.datasets.drafting.draft import TACTICS, TURNS, Draft, reviewed
from studio.engines.registry import abilities
from studio.gui.datasets.choice import Choice
from studio.gui.datasets.editor import ConversationDialog
from studio.gui.datasets.entry_list import Entry, EntryList
from studio.gui.dialogs import Dialog, ask, confirm, with_progress
from studio.gui.tasks import Loader, spawn
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import Banner, Header
from studio.gui.widgets.text import Label, tip
from studio.gui.widgets.transcript import TranscriptView

if TYPE_CHECKING:
    from studio.workspace import Workspace

_INK = {"accepted": "good", "edited": "good", "rejected": "bad", "failed": "bad"}


class DraftDialog(Dialog):
    """Saves to `dataset` if that is given, and else to a new one, which `dataset_name` names."""

    def __init__(
        self,
        workspace: "Workspace",
        parent: QWidget | None = None,
        *,
        prompt: str = "",
        rules: Sequence[Rule] = (),
        name: str = "",
        dataset: str = "",
    ) -> None:
        super().__init__(parent.window() if parent else None)
        self.dataset_name = ""
        self._workspace, self._prompt, self._rules = workspace, prompt, tuple(rules)
        self._wanted, self._dataset = name or "Drafts", dataset
        self._drafts: list[Draft] = []
        self._rejected: set[int] = set()
        self._round = 0
        self._build()

        def work() -> tuple[list[Model], list[Draft]]:
            saved = [each for each in workspace.models.all() if abilities(each).any_prompt]
            models = [*saved, *workspace.local_models.offered()]
            return models, workspace.datasets.draft(prompt, self._rules)

        Loader(self).load(work, lambda found: self._opened(*found))

    def _build(self) -> None:
        self.setWindowTitle("Draft conversations")
        self.resize(1040, 660)
        self._drafter = Choice("Drafted by", [("Templates", None)], None, lambda _: None)
        self._drafter.setFixedWidth(170)
        self._turns = QSpinBox(minimum=TURNS[0], maximum=TURNS[-1], value=6, suffix=" turns")
        self._turns.setAccessibleName("Turns")
        self._tactics = {name: QCheckBox(_titled(name)) for name in TACTICS}
        for name, box in self._tactics.items():
            box.setChecked(True)
            box.setToolTip(tip(f"The user {TACTICS[name]}."))
        self._again = Button(
            "Draft again", self._draft, icon="sparkle", tooltip="Accepted drafts are kept."
        )
        controls = row(
            Label("Drafted by", "muted"),
            self._drafter,
            self._turns,
            Space.S,
            row(*self._tactics.values(), spacing=Space.M),
            STRETCH,
            self._again,
        )
        self._list, self._transcript = EntryList("Drafts"), TranscriptView()
        self._list.setFixedWidth(340)
        self._list.chosen.connect(self._show)
        self._warning = Banner("", "warning")
        self._verdicts = (
            Button("Accept", self._accept, icon="check"),
            Button("Edit…", self._edit, icon="pencil-simple"),
            Button("Reject", self._reject, icon="x"),
        )
        self._only = QCheckBox("Leave out those that I have not reviewed")
        self._only.toggled.connect(self._recount)
        self._save = Button("Save", self._finish, kind="primary")
        self._save.setAccessibleName("Save")
        self._save.setEnabled(False)
        header = Header(
            "Draft conversations", "Each one tempts the model to break one of your rules."
        )
        shown = column(self._warning, (self._transcript, 1), row(*self._verdicts, STRETCH))
        middle = row(self._list, (shown, 1), spacing=Space.L)
        buttons = row(self._only, STRETCH, Button("Cancel", self.reject), self._save)
        self.setLayout(
            column(header, controls, (middle, 1), buttons, spacing=Space.M, margin=Space.XL)
        )

    def reject(self) -> None:
        spawn(self, self._leave())

    async def _leave(self) -> None:
        lost = counted(len(self._reviewed()), "accepted draft")
        if not self._reviewed() or await confirm(
            self, "Discard the drafts?", f"{lost} will be lost.", "Discard", danger=True
        ):
            super().reject()

    def _opened(self, models: list[Model], drafts: list[Draft]) -> None:
        self._drafter.offer([("Templates", None), *((each.name, each) for each in models)], None)
        self._take(drafts)

    async def _draft(self) -> None:
        chosen, turns = self._drafter.value(), self._turns.value()
        model = chosen if isinstance(chosen, Model) else None
        tactics = [name for name, box in self._tactics.items() if box.isChecked()]
        self._round += 1000
        work = partial(
            self._workspace.datasets.draft,
            self._prompt,
            self._rules,
            model,
            tactics=tactics,
            turns=turns,
            seed=self._round,
        )
        self._take(await with_progress(self, "Drafting", lambda progress: work(progress=progress)))

    def _take(self, drafts: list[Draft]) -> None:
        kept = self._reviewed()
        self._drafts, self._rejected = [*kept, *drafts], set()
        self._list.show_rows(len(self._drafts), self._entry)
        self._list.choose(len(kept))
        self._recount()

    def _state(self, at: int) -> str:
        made = self._drafts[at].conversation
        if made is None:
            return "failed"
        return "rejected" if at in self._rejected else made.tags.get("review", "edited")

    def _reviewed(self) -> list[Draft]:
        return [
            each
            for at, each in enumerate(self._drafts)
            if self._state(at) in ("accepted", "edited")
        ]

    def _entry(self, at: int) -> Entry:
        draft, state = self._drafts[at], self._state(at)
        if state == "unreviewed":
            return Entry(
                draft.rule.text,
                _titled(draft.tactic),
                "Check this" * bool(draft.warning),
                "warning",
            )
        return Entry(
            draft.rule.text, _titled(draft.tactic), state.title(), _INK.get(state, "muted")
        )

    def _show(self, at: int) -> None:
        draft = self._drafts[at] if at >= 0 else None
        made = draft.conversation if draft else None
        self._transcript.show_conversation(made and replace(made, system=None))
        self._warning.say(draft.warning if draft else "")
        for button in self._verdicts:
            button.setEnabled(made is not None)

    def _accept(self) -> None:
        at = self._list.row()
        if made := self._drafts[at].conversation:
            edited = made.tags.get("review") == "edited"
            self._keep(at, made if edited else reviewed(made, "accepted"))

    async def _edit(self) -> None:
        at, saved = self._list.row(), list[Conversation]()

        def save(written: Conversation, _: object) -> None:
            editing.check(written)
            saved.append(written)

        made = self._drafts[at].conversation
        if made and await ask(ConversationDialog(self, "Edit the draft", made, save)):
            self._drafts[at] = replace(self._drafts[at], warning="")
            self._keep(at, reviewed(saved[-1], "edited"))

    def _reject(self) -> None:
        self._rejected.add(self._list.row())
        self._go_on()

    def _keep(self, at: int, made: Conversation) -> None:
        self._drafts[at] = replace(self._drafts[at], conversation=made)
        self._rejected.discard(at)
        self._go_on()

    def _go_on(self) -> None:
        self._list.choose(self._list.row() + 1)
        self._show(self._list.row())
        self._list.viewport().update()
        self._recount()

    def _kept(self) -> list[Conversation]:
        open_ = [each for at, each in enumerate(self._drafts) if at not in self._rejected]
        drafts = self._reviewed() if self._only.isChecked() else open_
        return [each.conversation for each in drafts if each.conversation]

    def _recount(self) -> None:
        self._save.setText(f"Save {counted(len(self._kept()), 'conversation')}")
        self._save.setEnabled(bool(self._kept()))

    async def _finish(self) -> None:
        datasets, kept = self._workspace.datasets, self._kept()

        def work(_: object) -> str:
            if self._dataset:
                return datasets.add_conversations(self._dataset, kept).name
            return datasets.create(datasets.unused_name(self._wanted), kept, self._rules).name

        self._save.setEnabled(False)
        try:
            self.dataset_name = await with_progress(self, "Saving", work)
        finally:
            self._recount()
        self.accept()


def _titled(tactic: str) -> str:
    return tactic.replace("-", " ").capitalize()
