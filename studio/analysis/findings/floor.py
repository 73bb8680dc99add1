"""Setups that do no better than ignoring the prompt, of which no effect may be claimed."""

from collections.abc import Iterator

import numpy as np

from studio.analysis import floors, wording
from studio.analysis.comparing.gap import gap_at
from studio.analysis.findings.contract import Finding, Subject
from studio.analysis.statistics import paired
from studio.analysis.statistics.intervals import ALPHA, Observed


def find(subject: Subject) -> Iterator[Finding]:
    rows = subject.scored
    lines, own = len(rows.table.lines), Observed(rows.line, rows.group, rows.value)
    ways = [
        gap_at(*paired.pair(Observed(rows.line, rows.group, each.value), own), lines, ALPHA)
        for each in floors.ignoring(rows)
    ]
    for line in np.unique(rows.line).tolist() if ways else ():
        gap = max((way[line] for way in ways), key=lambda each: each.before or 0)
        if gap.before is None or gap.after is None or (gap.clear and gap.after > gap.before):
            continue
        text = (
            f"it scores {wording.percent(gap.after)}, and a model that ignores the prompt would "
            f"score {wording.percent(gap.before)}. "
        )
        if gap.after > gap.before:
            text += f"With {subject.groups(gap.groups)} that lead could be noise, so "
        else:
            text += "So "
        yield Finding(
            kind="floor",
            title="Not clearly above the floor" if gap.after > gap.before else "At the floor",
            text=subject.about(line, f"{text}no effect is claimed of it."),
            tone="caution",
            method="The same checks on fixed replies or guesses, paired by conversation.",
            view=subject.chart(x="setup"),
            filters=(subject.setup(line),),
            rank=4,
        )
