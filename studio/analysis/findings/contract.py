"""A Finding, and what a finder is given to look at."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from studio.analysis import wording
from studio.analysis.charts import notes
from studio.analysis.tables.rows import Rows
from studio.core.results.table import SetupInfo
from studio.core.results.view import Filter, View

FEWEST_GROUPS = 10
"""Below this many conversations, no finder names a trend or a limit."""


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    title: str
    """Two or three words."""
    text: str
    tone: Literal["good", "neutral", "bad", "caution"]
    method: str
    """One sentence on how it was worked out."""
    view: View
    """The chart that shows it."""
    filters: tuple[Filter, ...] = ()
    """With the view's own filters, these select the conversations behind it."""
    rank: int = 50
    """Lower comes first."""
    pair: tuple[str, str] | None = None
    """The two setups that it compares, as before and after."""
    rule: str = ""
    """The label of the rule that it is about. A second finding on one rule makes way for others."""


@dataclass(frozen=True, eq=False)
class Subject:
    view: View
    rows: Rows
    """What the view's filters leave."""

    @cached_property
    def scored(self) -> Rows:
        return self.rows.take(self.rows.scored)

    @cached_property
    def lines(self) -> list[SetupInfo]:
        return notes.lines_of(self.rows)

    @property
    def rules(self) -> list[str]:
        return self.rows.table.rule_labels

    @cached_property
    def rule_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.scored.rule)))

    def chart(self, *filters: Filter, x: str = "turn", measure: str = "kept") -> View:
        """A plain chart under the same filters and switches."""
        narrowed = {each.axis for each in filters}
        kept = tuple(each for each in self.view.filters if each.axis not in narrowed)
        switches = replace(View(), lenient=self.view.lenient, cut_offs=self.view.cut_offs)
        switches = replace(switches, reliability=self.view.reliability, budget=self.view.budget)
        curve = (x, measure) == ("turn", "kept")
        return replace(switches, x=x, measure=measure, filters=kept + filters, like_for_like=curve)

    def about(self, line: int, sentence: str) -> str:
        """The sentence, under the setup's name where there is more than one."""
        chosen = any(each.axis == "setup" for each in self.view.filters)
        if len(self.lines if chosen else self.rows.table.lines) == 1:
            return sentence[:1].upper() + sentence[1:]
        return f"{self.rows.table.lines[line].name}: {sentence}"

    def setup(self, line: int) -> Filter:
        return Filter("setup", (self.rows.table.lines[line].name,))

    def groups(self, count: int) -> str:
        return wording.many(int(count), self.rows.table.group_noun)


Finder = Callable[[Subject], Iterable[Finding]]


@dataclass(frozen=True, slots=True)
class NamedFinder:
    """A study's finder, which runs only where a View names it."""

    name: str
    find: Finder
    alone: bool = False
    """A pooled share of rules kept would mislead beside it, so the usual findings are not told."""
