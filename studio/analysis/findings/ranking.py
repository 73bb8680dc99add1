"""Which setup leads, and whether its lead is more than noise."""

from collections.abc import Iterator

import numpy as np

from studio.analysis import comparison, verdicts
from studio.analysis.findings.contract import Finding, Subject
from studio.analysis.intervals import ALPHA
from studio.analysis.matching import match
from studio.analysis.measures.checks import KEPT
from studio.analysis.measures.contract import Cells
from studio.core.view import Filter


def find(subject: Subject) -> Iterator[Finding]:
    rows, table = subject.rows, subject.rows.table
    counts = np.bincount(subject.scored.line, minlength=len(table.lines))
    present = np.flatnonzero(counts)
    if len(present) < 2:
        return
    means = np.bincount(subject.scored.line, subject.scored.value)[present] / counts[present]
    first, second = present[np.argsort(-means, kind="stable")][:2].tolist()
    # The top two were picked after looking, out of every pair.
    pairs = len(present) * (len(present) - 1) // 2
    cells = Cells(rows, rows.line, 1, len(table.lines))
    matched = match(cells, second, first, same_checks=True)
    gap = comparison.overall(cells, matched, KEPT, second, first, ALPHA / pairs)
    behind, ahead = table.lines[second], table.lines[first]
    text = verdicts.verdict(behind.name, ahead.name, gap, KEPT, table.group_noun)
    if gap.difference is not None and gap.difference < -1e-9:
        # Else it would seem to deny the two overall figures, which lie the other way round.
        text += " That is on the checks that both have."
    if behind.history != ahead.history:
        text += f" They differ in history: {ahead.history} against {behind.history}."
    if pairs > 1:
        text += f" Range widened for {len(present)} setups."
    method = "Paired on the turns and rules that both were scored on"
    method += f", allowing for the {pairs} pairs that could have been picked." if pairs > 1 else "."
    yield Finding(
        kind="ranking",
        title="Which is better" if pairs == 1 else f"Top two of {len(present)}",
        text=text,
        tone="good" if gap.clear else "neutral",
        method=method,
        view=subject.chart(x="setup"),
        filters=(Filter("setup", (behind.name, ahead.name)),),
        rank=10,
        pair=(behind.name, ahead.name),
    )
