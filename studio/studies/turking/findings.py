"""How each setup's failures divide into classes, and what wording and examples change."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from studio.analysis import wording
from studio.analysis.charts import axes
from studio.analysis.findings.contract import Finding, NamedFinder, Subject
from studio.analysis.findings.variants import by_tag
from studio.analysis.measures.contract import Cells
from studio.studies.turking.measures import WORDING, shares_kept

_MOST_SETUPS = 4


def failures(subject: Subject) -> Iterator[Finding]:
    table = subject.rows.table
    for line in np.unique(subject.scored.line).tolist()[:_MOST_SETUPS]:
        rows = subject.scored.take(subject.scored.line == line)
        counts = np.bincount(table.scores.label[rows.index[rows.broken]])
        total = int(counts.sum())
        classes = [
            f"{wording.quoted(table.labels[label])} {wording.percent(counts[label] / total)}"
            for label in np.argsort(-counts, kind="stable").tolist()
            if counts[label] and table.labels[label]
        ]
        if not classes:
            continue
        strict, lenient = (
            wording.percent((column[rows.index] >= 1).mean())
            for column in (table.scores.value, table.scores.lenient)
        )
        failures = wording.many(total, "lenient failure" if subject.view.lenient else "failure")
        text = (
            f"it passes {strict} of {wording.many(len(rows), 'check')} strictly and {lenient} "
            f"leniently. Of its {failures}: {', '.join(classes)}."
        )
        yield Finding(
            kind="failures",
            title="How it fails",
            text=subject.about(line, text),
            tone="neutral",
            method="The scorer puts each failure in one class. These are counts, not estimates.",
            view=subject.chart(x=axes.spelling(table, "label"), measure="spread"),
            filters=(subject.setup(line),),
            rank=14,
        )


def _robustness(cells: Cells) -> str:
    shares = shares_kept(replace(cells, cell=cells.cell * 0, size=1)).value
    if not len(shares):
        return ""
    return (
        f" Of {wording.many(len(shares), 'item')}, {wording.percent((shares == 1).mean())} pass in "
        f"every wording and {wording.percent((shares > 0).mean())} in at least one."
    )


FINDERS = (
    NamedFinder("failures", failures),
    NamedFinder("by_wording", partial(by_tag, WORDING, "Across wordings", more=_robustness)),
    NamedFinder("by_examples", partial(by_tag, "examples", "With examples")),
)
