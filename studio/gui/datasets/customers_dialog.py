"""Writing customers for a prompt, and reading, editing or rejecting each before any run."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSpinBox, QTabWidget, QWidget

from studio.core.conversation import Conversation
from studio.core.language.text import counted
from studio.core.model import Model
from studio.core.rule import Rule
from studio.core.scenario import TACTICS
from studio.datasets import editing
from studio.datasets.scenarios import draft
from studio.datasets.scenarios.draft import Coverage, Draft, UnsavedDrafts
from studio.engines.registry import abilities
from studio.gui.datasets.choice import ValuePicker
from studio.gui.datasets.entry_list import EntryList, ListEntry
from studio.gui.datasets.scenario_editor import editor_for
from studio.gui.dialogs import Dialog, ask, with_progress
from studio.gui.models.helper_choice import offer_helper
from studio.gui.tasks import spawn
from studio.gui.theme import Space
from studio.gui.widgets.controls import Button, named
from studio.gui.widgets.layout import STRETCH, column, row
from studio.gui.widgets.panels import Banner, Header
from studio.gui.widgets.text import Label
from studio.gui.widgets.transcript import TranscriptView

if TYPE_CHECKING:
    from studio.workspace import Workspace

_SIMULATED = "In a run, each answers what your assistant really says. Change any that ring false."
_RESUMED = "These are the customers that you left unsaved last time."
_SCRIPTED = "Templates know nothing of your product, and cannot react. A model writes better ones."


async def ready_to_write(workspace: "Workspace", parent: QWidget) -> bool:
    """Offers a helper model where there is none. False if the person cancels."""
    if await asyncio.to_thread(workspace.models.helper):
        return True
    why = "A model writes believable customers, and plays them."
    return any(await offer_helper(workspace, parent, why, "Use templates"))


class CustomersDialog(Dialog):
    """Saves a new dataset, which `dataset_name` names. The chats of `like` lend their style.

    What is closed unsaved comes back the next time, and is not paid for twice.
    """

    def __init__(
        self,
        workspace: "Workspace",
        parent: QWidget | None = None,
        *,
        prompt: str = "",
        rules: Sequence[Rule] = (),
        like: str = "",
    ) -> None:
        super().__init__(parent.window() if parent else None)
        self.dataset_name = ""
        self._workspace, self._prompt, self._rules = workspace, prompt, tuple(rules)
        self._like, self._seed = like, 0
        self._drafts: list[Draft] = []
        self._rejected: set[int] = set()
        self._keeping = asyncio.Lock()
        self._build()
        spawn(self, self._open())

    def _build(self) -> None:
        self.setWindowTitle("Customers")
        self.resize(1040, 660)
        self._writer = ValuePicker("Written by", [], None, lambda _: None)
        self._writer.setFixedWidth(200)
        self._count = _number("Customers", draft.COUNTS, draft.USUAL_COUNT)
        self._turns = _number("Most turns", draft.TURNS, draft.USUAL_TURNS)
        again = Button("Write again", self._write, icon="sparkle", tooltip="Your edits are kept.")
        controls = row(
            *(Label("Written by", "muted"), self._writer, Space.S),
            *(Label("Customers", "muted"), self._count, Space.S),
            *(Label("Most turns", "muted"), self._turns, STRETCH, again),
        )
        self._list, self._coverage = EntryList("The customers"), EntryList("Rules covered")
        self._list.chosen.connect(self._show)
        self._tabs = QTabWidget(documentMode=True)
        self._tabs.tabBar().setDrawBase(False)
        self._tabs.setFixedWidth(380)
        self._tabs.addTab(self._list, "Customers")
        self._tabs.addTab(self._coverage, "Rules")
        self._warning, self.transcript = Banner("", "warning"), TranscriptView()
        self._edit = Button("Edit…", self._change, icon="pencil-simple")
        self._reject = Button("Reject", self._toggle, icon="x")
        self._save = named(Button("Save", self._finish, kind="primary"), "Save")
        self._header = Header("Customers", _SIMULATED)
        shown = column(self._warning, (self.transcript, 1), row(self._edit, self._reject, STRETCH))
        middle = row(self._tabs, (shown, 1), spacing=Space.L)
        buttons = row(STRETCH, Button("Close", self.reject), self._save)
        parts = (self._header, controls, (middle, 1), buttons)
        self.setLayout(column(*parts, spacing=Space.M, margin=Space.XL))
        self._show(-1)

    async def _open(self) -> None:
        models, local = self._workspace.models, self._workspace.local_models
        every, helper = await asyncio.to_thread(
            lambda: ([*models.all(), *local.offered()], models.helper())
        )
        able = [(each.name, each) for each in every if abilities(each).any_prompt]
        self._writer.offer([*able, ("Templates", None)], helper)
        scenarios = self._workspace.datasets.scenarios
        left = await asyncio.to_thread(scenarios.unsaved, self._prompt, self._rules)
        if not left.drafts:
            await self._write()
            return
        self._drafts, self._rejected, self._seed = [*left.drafts], {*left.rejected}, left.seed
        self._list_drafts(_RESUMED)

    async def _write(self) -> None:
        chosen = self._writer.value()
        model = chosen if isinstance(chosen, Model) else None
        work = partial(
            self._workspace.datasets.scenarios.draft,
            *(self._prompt, self._rules, model),
            count=self._count.value(),
            turns=self._turns.value(),
            like=self._like,
            seed=self._seed,
        )
        drafts = await with_progress(self, "Writing customers", lambda told: work(progress=told))
        self._seed += draft.COUNTS[-1]
        self._drafts, self._rejected = [*self._edits(), *drafts], set()
        await self._keep()
        self._list_drafts(_SIMULATED if model else _SCRIPTED)

    def _list_drafts(self, about: str) -> None:
        self._header.say("Customers", about)
        self._list.show_rows(len(self._drafts), self._entry)
        self._list.choose(0)

    async def _keep(self) -> None:
        """Templates cost nothing, and would stand in the way of a model's customers later."""
        async with self._keeping:
            work = UnsavedDrafts((*self._drafts,), (*sorted(self._rejected),), self._seed)
            worth = any(each.scenario for each in self._kept()) or self._edits()
            work = work if worth and not self.dataset_name else UnsavedDrafts()
            keep = self._workspace.datasets.scenarios.keep_unsaved
            await asyncio.to_thread(keep, self._prompt, self._rules, work)

    def _open_drafts(self) -> list[Draft]:
        drafts = enumerate(self._drafts)
        return [each for at, each in drafts if each.conversation and at not in self._rejected]

    def _kept(self) -> list[Conversation]:
        return [each.conversation for each in self._open_drafts() if each.conversation]

    def _edits(self) -> list[Draft]:
        return [each for each in self._open_drafts() if _is_edited(each)]

    def _entry(self, at: int) -> ListEntry:
        each = self._drafts[at]
        if (made := each.conversation) is None:
            return ListEntry("Not written", each.warning, "Failed", "bad")
        tactic = TACTICS.get(made.tags.get("tactic", ""))
        title, detail = tactic.title if tactic else made.id, made.turns[-1].user or ""
        if made.scenario:
            title, detail = made.scenario.who, made.scenario.goal
        if at in self._rejected:
            return ListEntry(title, detail, "Rejected", "bad")
        if _is_edited(each):
            return ListEntry(title, detail, "Edited", "good")
        return ListEntry(title, detail, "Check this" * bool(each.warning), "warning")

    def _show(self, at: int) -> None:
        each = self._drafts[at] if at >= 0 else Draft(None)
        made, kept = each.conversation, self._kept()
        self.transcript.show_conversation(made and replace(made, system=None))
        self._warning.say(each.warning)
        self._edit.setEnabled(made is not None)
        self._reject.setEnabled(made is not None)
        self._reject.setText("Keep after all" if at in self._rejected else "Reject")
        self._save.setText(f"Save {counted(len(kept), 'customer')}")
        self._save.setEnabled(bool(kept))
        coverage = Coverage.of(self._rules, self._open_drafts())
        ordered = sorted(coverage.customers, key=lambda pair: pair[0] not in coverage.missing)
        self._coverage.show_entries([_covered(*pair) for pair in ordered])
        self._tabs.setTabText(1, str(coverage) if self._drafts else "Rules")
        self._list.viewport().update()

    def _toggle(self) -> None:
        at = self._list.row()
        self._rejected ^= {at}
        self._list.choose(at + (at in self._rejected))
        self._show(self._list.row())
        spawn(self, self._keep())

    async def _change(self) -> None:
        at, saved = self._list.row(), list[Conversation]()

        def save(written: Conversation, _: object) -> None:
            editing.check(written)
            saved.append(written)

        old = self._drafts[at]
        if old.conversation and await ask(editor_for(self, "Edit", old.conversation, save)):
            new = draft.reviewed(saved[-1], "edited")
            rules = tuple(each.rule for each in new.scenario.topics) if new.scenario else old.rules
            self._drafts[at] = Draft(new, rules)
            self._rejected.discard(at)
            self._show(at)
            await self._keep()

    async def _finish(self) -> None:
        datasets, kept = self._workspace.datasets, self._kept()

        def work(_: object) -> str:
            name = datasets.unused_name(f"{self._like} customers" if self._like else "Customers")
            return datasets.scenarios.create(name, kept, self._rules).name

        self.dataset_name = await with_progress(self, "Saving", work)
        await self._keep()
        self.accept()


def _is_edited(each: Draft) -> bool:
    return each.conversation is not None and each.conversation.tags.get("review") == "edited"


def _covered(rule: Rule, customers: int) -> ListEntry:
    title = "★ " * rule.must_never_break + rule.text
    if customers:
        return ListEntry(
            title, f"Brought up by {counted(customers, 'customer')}", "✓ Covered", "good"
        )
    if draft.always_comes_up(rule):
        return ListEntry(title, "Checked without being brought up", "✓ Covered", "good")
    return ListEntry(title, "No customer brings it up", "Not covered", "warning")


def _number(name: str, allowed: range, value: int) -> QSpinBox:
    return named(QSpinBox(minimum=allowed[0], maximum=allowed[-1], value=value), name)
