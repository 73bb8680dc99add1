"""The rules that two runs do not have in common, and so cannot be paired on."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

import numpy as np

from studio.analysis import wording
from studio.analysis.tables.rows import Rows
from studio.core.results.table import RuleInfo

_MOST_LOOKED_UP = 200


@dataclass(frozen=True, slots=True)
class RuleVersion:
    text: str
    broke: int
    times: int


@dataclass(frozen=True, slots=True)
class RuleEdit:
    change: Literal["edited", "added", "removed"]
    before: RuleVersion | None
    after: RuleVersion | None

    @property
    def sentence(self) -> str:
        old, new = self.before, self.after
        said = [
            f"{wording.quoted(each.text, 300)} {wording.broke(each.broke, each.times)}"
            for each in (old, new)
            if each
        ]
        if old and new and old.text == new.text:
            said[1] = f"with its check changed, it {wording.broke(new.broke, new.times)}"
        return f"{self.change.capitalize()}: {'; now '.join(said)}."


def in_common(before: Rows, after: Rows) -> tuple[Rows, Rows]:
    """Each without the conversations that the other lacks."""
    twin = before.table.twin_of_case
    shared = np.isin(
        twin, np.intersect1d(twin[np.unique(before.case)], twin[np.unique(after.case)])
    )
    return before.take(shared[before.case]), after.take(shared[after.case])


def between(before: Rows, after: Rows) -> tuple[RuleEdit, ...]:
    """A conversation that only one of them has does not make its own rules new."""
    old, new = map(_versions, in_common(before, after))
    gone = [old[each] for each in old if each not in new]
    come = [new[each] for each in new if each not in old]
    edits = []
    for check, version in gone:
        at = _successor(check, [each for each, _ in come[:_MOST_LOOKED_UP]])
        successor = None if at is None else come.pop(at)[1]
        edits.append(RuleEdit("edited" if successor else "removed", version, successor))
    return (*edits, *(RuleEdit("added", None, version) for _, version in come))


def _versions(rows: Rows) -> dict[int, tuple[RuleInfo, RuleVersion]]:
    table = rows.table
    number = table.wording_of_check[rows.check]
    broke, times = np.bincount(number, rows.broken), np.bincount(number, rows.scored)
    found = {}
    for at in np.flatnonzero(np.bincount(rows.check)).tolist():
        check, each = table.checks[at], int(table.wording_of_check[at])
        found[each] = check, RuleVersion(check.text, int(broke[each]), int(times[each]))
    return found


def _successor(check: RuleInfo, others: list[RuleInfo]) -> int | None:
    """By its words before its id, since ids that count the rules shift when one is removed."""
    texts = [each.text for each in others]
    if close := get_close_matches(check.text, texts, 1, 0.75):
        return texts.index(close[0])
    return next((at for at, each in enumerate(others) if check.id and each.id == check.id), None)
