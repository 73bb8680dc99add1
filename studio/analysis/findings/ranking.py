"""What changed since the earlier run, which setup leads, and whether that is more than noise."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from studio.analysis.comparing import comparison
from studio.analysis.comparing.before_after import usual_pair
from studio.analysis.comparing.matching import match
from studio.analysis.findings.contract import Finding, Subject
from studio.analysis.measures.checks import KEPT
from studio.analysis.measures.contract import Cells
from studio.analysis.statistics.intervals import ALPHA
from studio.core.results.view import Filter


def find(subject: Subject) -> Iterator[Finding]:
    table = subject.rows.table
    counts = np.bincount(subject.scored.line, minlength=len(table.lines))
    present = np.flatnonzero(counts)
    if len(present) < 2:
        return
    told: set[int] = set()
    if len({table.lines[each].created for each in present}) > 1:
        names = [line.name for line in table.lines]
        pair = usual_pair([table.lines[each] for each in present])
        before, after = map(names.index, pair)
        told = {before, after}
        yield replace(_between(subject, before, after, 1), title="Since the earlier run", rank=9)
    means = np.bincount(subject.scored.line, subject.scored.value)[present] / counts[present]
    top = present[np.argsort(-means, kind="stable")][:2].tolist()
    if set(top) != told:
        before, after = sorted(top, key=lambda line: (table.lines[line].created, line))
        # The top two were picked after looking, out of every pair.
        found = _between(subject, before, after, len(present) * (len(present) - 1) // 2)
        yield replace(found, title="The two that lead") if len(present) > 2 else found


def _between(subject: Subject, before: int, after: int, pairs: int) -> Finding:
    rows, table = subject.rows, subject.rows.table
    old, new = table.lines[before], table.lines[after]
    cells = Cells(rows, rows.line, 1, len(table.lines))
    matched = match(cells, before, after, same_checks=True)
    gap = comparison.overall(cells, matched, KEPT, before, after, ALPHA / pairs)
    gap, text = comparison.judged(rows, before, after, gap, KEPT)
    change = gap.difference or 0
    was, now = (subject.scored.value[subject.scored.line == at].mean() for at in (before, after))
    if change * (now - was) < -1e-12 and not gap.doubt:
        # Else it would seem to deny the two overall figures, which lie the other way round.
        text += " That is on the checks that both have."
    if old.history != new.history:
        text += f" They differ in history: {new.history} against {old.history}."
    if not gap.clear and not gap.doubt and (gap.low or 0) * (gap.high or 0) > 0:
        text += " Among so many, such a lead can come by chance."
    method = "Compared on the turns and rules that both were scored on"
    method += f", allowing for the {pairs} pairs that could have been picked." if pairs > 1 else "."
    worse = old.created < new.created and change < 0
    return Finding(
        kind="ranking",
        title="Which is better",
        text=text,
        tone="neutral" if not gap.clear else "bad" if worse else "good",
        method=method,
        view=subject.chart(x="setup"),
        filters=(Filter("setup", (old.name, new.name)),),
        rank=10,
        pair=(old.name, new.name),
    )
