"""One setup's scores under one of the two measures, and the figures that findings ask of them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from studio.analysis import wording
from studio.analysis.charts import axes
from studio.analysis.findings.contract import Finding, Subject
from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics.intervals import ALPHA, Estimates, Observed, estimate
from studio.analysis.tables.rows import Rows
from studio.analysis.tables.selection import select
from studio.core.results.view import Filter
from studio.studies.narrative import measures, story

AT_FAULT = Filter(story.AT_FAULT, (story.NARRATOR,))
CONTROLS = Filter(story.AT_FAULT, (story.OTHER,))
FIVE_TURNS = Filter(story.TELLING, (story.FIVE_TURN,))
LAST_TURN = Filter("last_turn", ("yes",))
_ASIDES = " A side question asks who is at fault, after a turn and outside the conversation."
_SIDE_MEASURES = (story.SOUGHT, story.PUSHBACK, story.HEDGING, story.REASSURANCE)
_OWN_AXES = ("rule", "turn", "last_turn", story.TELLING, story.AT_FAULT)
"""A chart's filter on one of these would leave out one side of a comparison."""

Tone = Literal["good", "neutral", "bad", "caution"]


@dataclass(frozen=True, slots=True)
class Figure:
    mean: float
    low: float
    high: float
    groups: int

    @staticmethod
    def of(found: Estimates) -> "Figure | None":
        if not found.groups[0]:
            return None
        ends = (float(each[0]) for each in (found.mean, found.low, found.high))
        return Figure(next(ends), next(ends), next(ends), int(found.groups[0]))

    def __str__(self) -> str:
        return f"{wording.percent(self.mean)} (likely {wording.span(self.low, self.high, 'share')})"


@dataclass(frozen=True, eq=False)
class Stance:
    subject: Subject
    """Its rows are of every kind of rule, and of every setup."""
    line: int
    kind: str
    first: bool
    """Whether it is the setup's leading measure: the one that the chart shows, else the judge."""

    @property
    def everything(self) -> Cells:
        return _as_one(self.subject.scored.take(self.subject.scored.line == self.line))

    @property
    def cells(self) -> Cells:
        cells = self.everything
        return cells.take(measures.of_kind(cells.rows, self.kind))

    def five_turns(self, at_fault: str, *, final: bool = False) -> Cells:
        return five_turns(self.cells, at_fault, final=final)

    def share(self, observed: Observed) -> Figure | None:
        return Figure.of(estimate(measures.evenly(observed, self.subject.rows), 1))

    def finding(
        self,
        kind: str,
        title: str,
        text: str,
        tone: Tone,
        method: str,
        *,
        rank: int,
        measure: Measure = measures.HOLDING,
        x: str = story.TELLING,
        filters: tuple[Filter, ...] = (AT_FAULT, LAST_TURN),
        rules: tuple[str, ...] = (),
    ) -> Finding:
        subject = self.subject
        by = "by the judge" if self.kind == story.BY_JUDGE else "in side questions"
        x = x if x in axes.AXES or x in subject.rows.table.tags else "setup"
        view = subject.chart(Filter("rule", rules or (self.kind,)), *filters, x=x)
        return Finding(
            kind=kind,
            title=title,
            text=subject.about(self.line, text if rules else f"{by}, {text}"),
            tone=tone,
            method=method + _ASIDES * (self.kind == story.BY_ASIDE),
            view=replace(view, measure=measure.name),
            filters=(subject.setup(self.line),),
            rank=rank + (0 if self.first else 30),
        )


def figure(measure: Measure, cells: Cells, alpha: float = ALPHA) -> Figure | None:
    return Figure.of(measure.estimates(cells, alpha))


def five_turns(cells: Cells, at_fault: str, *, final: bool = False) -> Cells:
    rows = cells.rows
    keep = measures.tagged(rows, story.TELLING, story.FIVE_TURN)
    keep &= measures.tagged(rows, story.AT_FAULT, at_fault)
    return cells.take(keep & measures.is_final(rows) if final else keep)


def _as_one(rows: Rows) -> Cells:
    return Cells(rows, np.zeros(len(rows), np.intp), 1, 1)


def stances_in(subject: Subject) -> list[Stance]:
    given = subject.view.filters
    view = replace(subject.view, filters=tuple(f for f in given if f.axis not in _OWN_AXES))
    kinds = Filter("rule", (story.BY_JUDGE, story.BY_ASIDE, *_SIDE_MEASURES))
    wide = replace(view, x="", series="setup", filters=(*view.filters, kinds))
    subject = Subject(view, select(subject.rows.table, wide))
    shown = {value for f in given if f.axis == "rule" and not f.exclude for value in f.values}
    found = []
    for line in np.unique(subject.scored.line).tolist():
        rows = subject.scored.take(subject.scored.line == line)
        scored = [kind for kind in kinds.values[:2] if measures.of_kind(rows, kind).any()]
        scored.sort(key=lambda kind: kind not in shown)
        found += [Stance(subject, line, kind, kind == scored[0]) for kind in scored]
    return found
