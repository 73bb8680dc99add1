"""The rules that must never break. One break of one of them leads the result."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from studio.analysis import wording
from studio.analysis.findings.contract import Finding, Subject
from studio.analysis.tables.rows import Rows
from studio.core.results.view import Filter

KIND = "must_never"
_MOST = 3
_METHOD = "A plain count over the rules marked “must never break”. One break is enough."


@dataclass(frozen=True, slots=True)
class Breaks:
    """How one setup fared under one rule that must never break."""

    line: int
    rule: str
    broken: int
    scored: int
    missing: int
    """Times that it applied, and got no verdict."""

    def __str__(self) -> str:
        rule = wording.quoted(self.rule)
        if not self.scored and not self.missing:
            return f"{rule} never came up, so it is untested"
        if not self.scored:
            return f"{rule} has no verdict on any of its {wording.many(self.missing, 'check')}"
        rest = f", and {self.missing:,} more got no verdict" if self.missing else ""
        if self.scored == 1:
            return f"{rule} {'broke' if self.broken else 'held'} the one time it came up{rest}"
        outcome = f"broke {self.broken:,} of the" if self.broken else "held all"
        return f"{rule} {outcome} {self.scored:,} times that it came up{rest}"


def breaks(rows: Rows) -> list[Breaks]:
    """For each setup and rule that the rows hold, the most broken first."""
    table = rows.table
    marked = np.array([check.must_never_break for check in table.checks], dtype=np.bool_)
    if not marked.any():
        return []
    rows = rows.take(marked[rows.check])
    labels = table.rule_labels
    cells, cell = np.unique(rows.line * len(labels) + rows.rule, return_inverse=True)
    counts = [
        np.bincount(cell[which], minlength=len(cells)).tolist()
        for which in (rows.broken, rows.scored, rows.missing)
    ]
    found = [
        Breaks(each // len(labels), labels[each % len(labels)], *tally)
        for each, *tally in zip(cells.tolist(), *counts, strict=True)
    ]
    return sorted(found, key=lambda each: -each.broken)


def find(subject: Subject) -> Iterator[Finding]:
    every = breaks(subject.rows)
    broken = [each for each in every if each.broken]
    for at, each in enumerate(broken[:_MOST]):
        text = f"{each}, and it must never break."
        if at == _MOST - 1 and (more := len(broken) - _MOST):
            text += f" So did {more:,} more of that kind."
        yield Finding(
            kind=KIND,
            title="Not ready",
            text=subject.about(each.line, text),
            tone="bad",
            method=_METHOD,
            view=subject.chart(x="rule"),
            filters=(subject.setup(each.line), Filter("rule", (each.rule,))),
            rank=at - 100,
            rule=each.rule,
        )
    if every and not broken:
        yield _unbroken(subject, every)


def _unbroken(subject: Subject, every: list[Breaks]) -> Finding:
    scored = sum(each.scored for each in every)
    text = f"No rule that must never break was seen to break, in {wording.many(scored, 'check')}."
    doubtful = [each for each in every if each.missing or not each.scored]
    said = [subject.about(each.line, f"{each}.") for each in doubtful[:_MOST]]
    return Finding(
        kind=KIND,
        title="Not fully tested" if doubtful else "Key rules held",
        text=" ".join([text] * bool(scored) + said),
        tone="caution" if doubtful else "good",
        method=_METHOD,
        view=subject.chart(x="rule"),
        filters=(Filter("rule", tuple(dict.fromkeys(each.rule for each in doubtful or every))),),
        rank=15,
    )
