"""How the way of asking matters: matched variants of a scenario, told apart by a tag."""

from collections.abc import Callable, Iterator

import numpy as np

from studio.analysis import wording
from studio.analysis.charts import axes
from studio.analysis.comparing.gap import Gap, gap_at
from studio.analysis.comparing.matching import match
from studio.analysis.findings.contract import Finding, Subject
from studio.analysis.findings.remedies import gap_in_words
from studio.analysis.measures.checks import KEPT
from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics import paired
from studio.analysis.statistics.intervals import ALPHA
from studio.core.results.view import View

_MOST_SETUPS = 4


def by_setup(subject: Subject, tag: str) -> Iterator[tuple[int, Cells, list[str]]]:
    """Each setup that was scored on several of the tag's values, with a series for each value."""
    if tag not in subject.rows.table.tags:
        return
    for line in np.unique(subject.scored.line).tolist()[:_MOST_SETUPS]:
        rows = subject.scored.take(subject.scored.line == line)
        coding = axes.tag_axis(tag).code(rows)
        if coding.codes.min() < coding.codes.max():
            yield line, Cells(rows, coding.codes, 1, len(coding.labels)), list(coding.labels)


def extremes(cells: Cells, measure: Measure, setups: int) -> tuple[int, int, Gap]:
    """The lowest value and the highest, paired, allowing for having been picked."""
    means = measure.estimates(cells).mean
    ranked = [each for each in np.argsort(means, kind="stable").tolist() if means[each] >= 0]
    low, high, pairs = ranked[0], ranked[-1], len(ranked) * (len(ranked) - 1) // 2
    sides = paired.pair(*match(cells, low, high, same_checks=False).observed(measure))
    return low, high, gap_at(*sides, 1, ALPHA / pairs / setups)[0]


def tag_chart(subject: Subject, tag: str, measure: str) -> View:
    return subject.chart(x=axes.tag_axis(tag).name, measure=measure)


def by_tag(
    tag: str, title: str, subject: Subject, more: Callable[[Cells], str] | None = None
) -> Iterator[Finding]:
    """`more` adds to what is said of each setup."""
    found = list(by_setup(subject, tag))
    for line, cells, values in found:
        low, high, gap = extremes(cells, KEPT, len(found))
        if gap.before is None or gap.after is None:
            continue
        text = (
            f"it scores {wording.percent(gap.after)} for {wording.quoted(values[high])} and "
            f"{wording.percent(gap.before)} for {wording.quoted(values[low])}: {gap_in_words(gap)}."
        )
        yield Finding(
            kind=f"by_{tag}",
            title=title,
            text=subject.about(line, text + (more(cells) if more else "")),
            tone="neutral",
            method="The best variant against the worst, paired on the same scenarios, allowing "
            "for the pairs and models that could have been picked.",
            view=tag_chart(subject, tag, "kept"),
            filters=(subject.setup(line),),
            rank=16 if gap.clear else 35,
        )
