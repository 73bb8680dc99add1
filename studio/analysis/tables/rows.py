"""A selection of a table's scores, with every column that analysis asks of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from studio.core.results.table import NOT_APPLICABLE, SCORED, Floats, Ints, Mask, ScoreTable

_PLACES = {"call", "check", "rule", "line", "case", "group", "thread", "step", "turn"}
"""The columns that no verdict changes."""


@dataclass(frozen=True, eq=False)
class Rows:
    """One row for each check of a reply under a rule. Columns are fetched when first used."""

    table: ScoreTable
    index: Ints
    """Into the table's scores."""
    status: Ints
    """A cut-off reply that is counted in is SCORED here."""
    value: Floats
    """Strict or lenient, as the view asked. Meaningless where the status is not SCORED."""
    round: Ints | None = None
    """Set where each turn's drafts are laid out round by round."""
    cut_offs: Mask | None = None
    """For each line, whether its cut-off replies are counted in."""

    def __len__(self) -> int:
        return len(self.index)

    def take(self, keep: Mask) -> "Rows":
        if keep.all():
            return self
        at = np.flatnonzero(keep)
        rounds = None if self.round is None else self.round[at]
        kept = self.index[at], self.status[at], self.value[at]
        return Rows(self.table, *kept, rounds, self.cut_offs)

    def assuming(self, value: float) -> "Rows":
        """As if every missing check had been scored with this value."""
        status = np.where(self.missing, SCORED, self.status)
        assumed = replace(self, status=status, value=np.where(self.missing, value, self.value))
        vars(assumed).update({name: vars(self)[name] for name in _PLACES & vars(self).keys()})
        return assumed

    @cached_property
    def scored(self) -> Mask:
        return np.equal(self.status, SCORED)

    @cached_property
    def missing(self) -> Mask:
        """The rule applied, but there is no verdict."""
        return ~self.scored & np.not_equal(self.status, NOT_APPLICABLE)

    @cached_property
    def broken(self) -> Mask:
        return self.scored & (self.value < 1)

    @cached_property
    def call(self) -> Ints:
        return self.table.scores.call[self.index]

    @cached_property
    def check(self) -> Ints:
        return self.table.scores.check[self.index]

    @cached_property
    def rule(self) -> Ints:
        """The same for rules that pool under one label."""
        return self.table.label_of_check[self.check]

    @cached_property
    def rule_texts(self) -> dict[str, str]:
        """By label, each rule here in full. Rules that pool under one kind have its name."""
        wordings: dict[str, set[str]] = {}
        for at in np.flatnonzero(np.bincount(self.check)).tolist():
            check = self.table.checks[at]
            wordings.setdefault(check.label, set()).add(check.text)
        return {label: each.pop() if len(each) == 1 else label for label, each in wordings.items()}

    @cached_property
    def line(self) -> Ints:
        return self.table.calls.line[self.call]

    @cached_property
    def case(self) -> Ints:
        return self.table.calls.case[self.call]

    @cached_property
    def group(self) -> Ints:
        return self.table.group_of_case[self.table.calls.case][self.call]

    @cached_property
    def thread(self) -> Ints:
        return self.table.thread_of_call[self.call]

    @cached_property
    def step(self) -> Ints:
        return self.table.step_of_call[self.call]

    @cached_property
    def turn(self) -> Ints:
        return self.table.calls.turn[self.call]
