"""The rule editor: the rules on the left, and on the right their prompt or the selected rule."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QWidget

from studio.core.errors import Cancelled, HoldfastError
from studio.core.language.text import counted
from studio.core.rule import JUDGE, Importance, Rule
from studio.core.scorer import ScorerInfo
from studio.gui.dialogs import with_progress
from studio.gui.rules.detail import RuleDetail
from studio.gui.rules.helper_reading import HelperReading
from studio.gui.rules.history import DraftHistory
from studio.gui.rules.inspection import Inspection, inspect
from studio.gui.rules.plugin_watch import PluginWatch
from studio.gui.rules.rule_list import RuleList, RuleRow
from studio.gui.rules.toolbar import RuleToolbar
from studio.gui.rules.try_box import TryBox
from studio.gui.tasks import Loader, perform
from studio.gui.theme import Space
from studio.gui.widgets.layout import column, row
from studio.gui.widgets.panels import Banner
from studio.prompts.citations import Mark
from studio.prompts.draft import DraftRules

if TYPE_CHECKING:
    from studio.workspace import Workspace


class RuleEditor(QWidget):
    changed = Signal()

    def __init__(self, workspace: "Workspace", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._history, self._seen, self._prompt = DraftHistory(), Inspection(), ""
        self._reworded = ""
        """The id of the rule whose wording has changed since its check was last set."""
        self._following: set[str] = set()
        """New rules, whose check follows their wording until the person sets it."""
        self._inspector = Loader(self)
        self._list, self._try = RuleList(), TryBox(workspace)
        self.setFocusProxy(self._list)
        self._plugins, self._helper = PluginWatch(workspace, self), HelperReading(workspace, self)
        self._conflicts, self._detail = Banner("", "warning"), RuleDetail(self._reread)
        self._tools = RuleToolbar(
            self._list,
            add=self._add,
            toggle=lambda importance: self._toggle(self._selected(), importance),
            merge=lambda: self._take(self.draft.merging(self._selected()), self._selected()[:1]),
            move=self._move,
            delete=lambda: self._take(self.draft.removing(self._selected())),
            step=self._step,
            read=self._read_with_helper,
            compare=self._compare,
            plugins=self._plugins.open_folder,
        )
        left = column((self._list, 1), self._conflicts, self._try)
        panes = row((left, 1), (self._detail, 1), spacing=Space.L)
        self.setLayout(column(self._plugins, self._helper, self._tools, (panes, 1)))
        self._list.itemSelectionChanged.connect(self._select)
        self._list.activated.connect(self._detail.show_rule)
        self._list.starred.connect(
            lambda at: self._toggle([self.rules()[at].id], "must_never_break")
        )
        self._tools.search.textChanged.connect(self._list.search)
        self._detail.form.edited.connect(self._edit)
        self._detail.prompt.chosen.connect(lambda mark: perform(self, partial(self._choose, mark)))
        self._try.sample.textChanged.connect(self._inspect)
        self._detail.prompt.stepped.connect(self._step)
        self._plugins.found.connect(self._set_scorers)
        self._select()

    @property
    def draft(self) -> DraftRules:
        return self._history.now

    def rules(self) -> tuple[Rule, ...]:
        """They may be unfinished: `Workspace.rules.fault` says whether each can be used."""
        return self.draft.rules

    def set_rules(
        self, rules: Sequence[Rule], reserved: Iterable[str] = (), prompt: str = ""
    ) -> None:
        """`reserved` are ids that a new rule must not take."""
        self.set_draft(DraftRules(tuple(rules), reserved=tuple(reserved)), prompt)

    def set_draft(self, draft: DraftRules, prompt: str) -> None:
        self._following.clear()
        self._history = DraftHistory(draft)
        self._set_prompt(prompt)
        self._helper.tell("")
        if not any(rule.cites for rule in draft.rules):
            self._detail.show_rule()
        self._show([rule.id for rule in draft.rules[:1]])

    async def read(self, prompt: str) -> None:
        """Show the prompt's rules, keeping what the person has edited, added or deleted."""
        if not await asyncio.to_thread(self._workspace.models.helper):
            await self.read_offline(prompt)
            return
        try:
            await self._read_with_helper(prompt)
        except HoldfastError as error:
            await self.read_offline(prompt)
            why = "" if isinstance(error, Cancelled) else f"{error} "
            self._helper.tell(f"{why}These rules were found without the helper model.")

    async def read_offline(self, prompt: str) -> None:
        suggest = self._workspace.rules.suggest
        found = await with_progress(self, "Reading your prompt", lambda _: suggest(prompt))
        self._set_prompt(prompt)
        self._helper.tell(self._workspace.rules.offline_limit(prompt))
        self._take(self.draft.following(found))

    def select(self, rule_id: str) -> None:
        """And open it for editing."""
        self._tools.search.clear()
        self._show([rule_id])
        self._detail.show_rule()

    def undo(self) -> None:
        self._step(back=True)

    def redo(self) -> None:
        self._step(back=False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In the main window the Edit menu takes these keys. A dialog has no menu."""
        keys = QKeySequence.StandardKey
        if event.matches(keys.Undo) or event.matches(keys.Redo):
            self._step(back=event.matches(keys.Undo))
        elif event.matches(keys.Find):
            self._tools.search.setFocus()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._plugins.start()

    async def _read_with_helper(self, prompt: str = "") -> None:
        prompt = prompt or self._prompt
        if reading := await self._helper.read(prompt):
            self._set_prompt(prompt)
            self._take(self.draft.following(reading.rules, reading.contradictions))

    def _set_prompt(self, prompt: str) -> None:
        self._prompt = prompt
        self._detail.offer_prompt(bool(prompt))

    def _selected(self) -> list[str]:
        rules = self.rules()
        return [rules[at].id for at in self._list.selected_rows() if at < len(rules)]

    def _current(self) -> Rule | None:
        ids = self._selected()
        return next(rule for rule in self.rules() if rule.id in ids) if len(ids) == 1 else None

    def _take(self, draft: DraftRules, select: Sequence[str] | None = None) -> None:
        selected = self._selected() if select is None else select
        self._history.take(draft)
        self._show(selected)

    def _show(self, ids: Sequence[str]) -> None:
        """Where none of those rules is left, the selection stays in its place."""
        rules, at = self.rules(), max(self._list.currentRow(), 0)
        self._draw()
        rows = [n for n, rule in enumerate(rules) if rule.id in ids]
        self._list.select_rows(rows or [min(at, len(rules) - 1)])
        self._select()
        self._changed()

    def _select(self) -> None:
        self._detail.show_selection(self._current(), self.rules(), len(self._selected()))
        self._detail.prompt.point_to(self._selected(), scroll=True)
        self._draw()

    def _changed(self) -> None:
        self._draw()
        self._inspect()
        self.changed.emit()

    def _edit(self, rule: Rule) -> None:
        before = self._current()
        if before and replace(before, text=rule.text) == rule:
            self._reworded = rule.id
        else:
            self._reworded = ""
            self._following.discard(rule.id)
        self._history.take(self.draft.putting(rule), f"{rule.id} {bool(self._reworded)}")
        self._changed()

    def _add(self) -> None:
        self._history.take(self.draft.adding(Rule("", "", JUDGE)))
        self._following.add(self.rules()[-1].id)
        self.select(self.rules()[-1].id)
        self._detail.form.wording.setFocus()

    async def _choose(self, mark: Mark) -> None:
        """A passage leads to its rules. One that was left out becomes a rule, in its place."""
        self._tools.search.clear()
        if mark.rules:
            self._show(mark.rules)
            return
        found = await asyncio.to_thread(self._workspace.rules.from_passage, self._prompt, mark)
        earlier = {key for m in self._seen.marks if m.start < mark.start for key in m.rules}
        draft = self.draft
        at = max((n for n, rule in enumerate(draft.rules, 1) if rule.id in earlier), default=0)
        for rule in reversed(found):
            # The marks lag behind the rules for a moment, which is enough for a second click.
            if all((rule.text, rule.cites) != (each.text, each.cites) for each in draft.rules):
                draft = draft.adding(rule, at)
        self._take(draft, [rule.id for rule in draft.rules if rule not in self.rules()] or None)

    def _toggle(self, ids: Sequence[str], importance: Importance) -> None:
        self._take(self.draft.toggling(ids, importance))

    def _move(self, step: int) -> None:
        [at] = self._list.selected_rows()
        self._take(self.draft.moving(at, at + step))

    def _step(self, back: bool) -> None:
        before, self._reworded = self.rules(), ""
        selected = self._selected()
        self._history.step(back=back)
        self._show([rule.id for rule in self.rules() if rule not in before] or selected)

    def _reread(self) -> None:
        rule, reread = self._current(), self._seen.rereading
        if rule and reread and (reread.id, reread.text) == (rule.id, rule.text):
            self._reworded = ""
            self._take(self.draft.putting(reread))

    async def _compare(self) -> None:
        rules = self.rules()
        found = await self._helper.contradictions(rules)
        if found is not None and rules == self.rules():
            self._take(replace(self.draft, contradictions=found))

    def _set_scorers(self, scorers: Sequence[ScorerInfo]) -> None:
        self._detail.form.set_scorers(scorers)
        self._inspect()

    def _inspect(self) -> None:
        reworded = next((rule for rule in self.rules() if rule.id == self._reworded), None)
        sample = self._try.sample.toPlainText()
        work = partial(inspect, self._workspace, self.draft, self._prompt, sample, reworded)
        self._inspector.load(work, self._inspected)

    def _inspected(self, seen: Inspection) -> None:
        self._seen = seen
        numbers = {rule.id: number for number, rule in enumerate(self.rules(), 1)}
        self._detail.show_marks(self._prompt, seen.marks, numbers)
        self._detail.prompt.point_to(self._selected(), scroll=False)
        if seen.rereading and seen.rereading.id in self._following:
            self._reworded = ""
            self._history.take(self.draft.putting(seen.rereading), f"{seen.rereading.id} True")
            self._show(self._selected())
        self._draw()

    def _draw(self) -> None:
        seen, rule = self._seen, self._current()
        self._list.show_lines(
            [
                replace(seen.lines.get(r.id, RuleRow("")), text=r.text, importance=r.importance)
                for r in self.rules()
            ]
        )
        self._try.show_score(rule, seen.scores.get(rule.id) if rule else None)
        more = len(seen.warnings) - 1
        others = [f"{counted(more, 'more contradiction')}: see the list."] if more > 0 else []
        self._conflicts.say(" ".join([*(each[:300] for each in seen.warnings[:1]), *others]))
        offered = rule and seen.rereading and seen.rereading.id == rule.id == self._reworded
        hint = f"The new wording suggests: {seen.rereading_words}"
        self._detail.hint.say(hint if offered else "")
        self._tools.show_state(self._history, has_prompt=bool(self._prompt))
