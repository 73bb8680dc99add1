"""What must be said beside a chart so that it is not misread."""

import numpy as np

from studio.analysis import wording
from studio.analysis.charts import axes
from studio.analysis.charts.grid import Grid
from studio.analysis.measures.contract import Measure
from studio.analysis.statistics import trend
from studio.analysis.statistics.intervals import Estimates
from studio.analysis.tables.rows import Rows
from studio.core.results.table import CUT_OFF, SCORED, STATUSES, Floats, SetupInfo, combine
from studio.core.results.view import View
from studio.core.score import Status
from studio.core.strategy import SHOWN_THE_CHECKS

_FAR = 0.05


def lines_of(rows: Rows) -> list[SetupInfo]:
    return [rows.table.lines[each] for each in np.flatnonzero(np.bincount(rows.line))]


def unscored(rows: Rows) -> dict[Status, int]:
    counts = np.bincount(rows.status).tolist()
    return {STATUSES[s]: count for s, count in enumerate(counts) if count and s != SCORED}


def coverage(rows: Rows) -> str:
    """Such as "1 of 8 rules checked", where some rule that applied has no verdict at all.

    Of several setups, it is about the one with the most such rules.
    """
    if not rows.missing.any():
        return ""
    cell, some = combine(rows.line, rows.rule)
    scored, missing = (np.bincount(cell, each) > 0 for each in (rows.scored, rows.missing))
    by_line = np.bincount(rows.line[some], missing & ~scored)
    unchecked, total = int(by_line.max()), int((rows.line[some] == by_line.argmax()).sum())
    return f"{total - unchecked:,} of {wording.many(total, 'rule')} checked" if unchecked else ""


def of_like_for_like(grid: Grid, found: Estimates) -> list[str]:
    rows = grid.cells.rows
    if rows.scored.any() and np.isnan(found.mean).all():
        return ["No rule came up twice in one conversation, so nothing shows whether it fades."]
    said = ["Each rule is compared with itself in the same conversation."]
    if trend.parting(rows.table)[rows.call].any():
        said.append("Closing replies do not shape the curve, since a break may be why a user left.")
    return said


def of_adjustment(plain: Floats, found: Estimates) -> list[str]:
    """Else a turn at which nothing broke is read as one at which a tenth of the rules did."""
    far = (np.abs(plain - found.mean) >= _FAR).any()
    return ["Adjusted for which rules came up at each turn."] if far else []


def of_rows(view: View, rows: Rows) -> list[str]:
    notes, lines = [], lines_of(rows)
    left_out = unscored(rows)
    idle = left_out.pop(Status.NOT_APPLICABLE, 0)
    if checked := coverage(rows):
        notes.append(f"{checked}.")
    if left_out:
        notes.append(f"Checks left out: {wording.left_out(left_out)}.")
    if view.cut_offs or any(line.setup.model.stage == "base" for line in lines):
        cut = int((rows.scored & (rows.table.scores.status[rows.index] == CUT_OFF)).sum())
        if cut:
            whose = "replies" if view.cut_offs else "a base model's replies"
            notes.append(f"Includes {wording.many(cut, 'check')} of {whose} that were cut off.")
    for strategy in dict.fromkeys(line.setup.strategy for line in lines):
        if strategy in SHOWN_THE_CHECKS:
            notes.append(f"The strategy {strategy} {SHOWN_THE_CHECKS[strategy]}.")
    if view.lenient:
        notes.append("Lenient scores.")
    if any(line.stops_when_clear for line in lines):
        notes.append("The ranges are wider, to allow for the run stopping once it is clear.")
    if not all(line.finished for line in lines):
        notes.append("The run has not finished.")
    if len({line.rules_version for line in lines}) > 1:
        notes.append("These runs were scored under different sets of rules.")
    # A caption may be cut short, so what is no warning comes last.
    if view.filters:
        kept = (wording.condition(axes.find(rows.table, f.axis).title, f) for f in view.filters)
        notes.append(f"Filtered to {' and '.join(map(wording.quoted, kept))}.")
    if idle:
        notes.append(f"Not counted: {wording.many(idle, 'time')} that a rule did not come up.")
    return notes


def of_chart(view: View, rows: Rows, grid: Grid, measure: Measure) -> tuple[str, ...]:
    notes = []
    if grid.pooled:
        notes.append("Several models or versions are counted together.")
    if "context" in (view.x, view.series) and any(
        not line.setup.model.live for line in lines_of(rows)
    ):
        notes.append("For recorded replies, a token is taken to be four characters.")
    if grid.unplaced:
        notes.append(
            f"Not drawn: {wording.many(grid.unplaced, 'check')} with no place on this axis."
        )
    if measure.name == "agreement" and rows.table.calls.repeat.max(initial=1) == 1:
        notes.append("Agreement needs a run with two repeats or more.")
    return (*notes, *of_rows(view, rows))
