"""How each setup does at the study's three levels."""

from collections.abc import Iterator

from studio.analysis import wording
from studio.analysis.charts import query
from studio.analysis.findings.contract import Finding, NamedFinder, Subject

_MOST_SETUPS = 4


def levels(subject: Subject) -> Iterator[Finding]:
    table = subject.rows.table
    if "level" not in table.tags:
        return
    view, names = subject.chart(x="level"), [line.name for line in table.lines]
    for series in query.chart(table, view).series[:_MOST_SETUPS]:
        scores = [
            f"{wording.percent(point.mean)} on {wording.quoted(point.label)} "
            f"(likely {wording.span(point.low, point.high, 'share')})"
            for point in series.points
            if point.mean is not None
        ]
        if len(scores) < 2:
            continue
        line = names.index(series.name)
        yield Finding(
            kind="levels",
            title="The three levels",
            text=subject.about(line, f"it scores {', '.join(scores[:-1])} and {scores[-1]}."),
            tone="neutral",
            method="Each level pools three of the abilities, and has conversations of its own.",
            view=view,
            filters=(subject.setup(line),),
            rank=14,
        )


FINDERS = (NamedFinder("levels", levels),)
