"""Whether a task was done, and done however it was asked."""

import numpy as np

from studio.analysis.measures.checks import unbroken
from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics.intervals import Observed
from studio.core.results.table import combine, numbered

WORDING = "wording"
"""The tag that tells apart conversations which ask the same in other words."""
FORM = "Form of the writing"
"""The kind of the rules that check a writing task's form, whose meaning only a judge can tell."""


def _judged_or_exact(cells: Cells) -> Cells:
    """Without the replies of which only the form was checked."""
    rows, step = cells.rows, combine(cells.rows.step)[0]
    beyond_form = np.array([check.label != FORM for check in rows.table.checks], np.bool_)
    return cells.take(np.bincount(step, beyond_form[rows.check])[step] > 0)


def _done(cells: Cells) -> Observed:
    cells = _judged_or_exact(cells)
    return unbroken(cells, cells.rows.step)


def shares_kept(cells: Cells) -> Observed:
    """For each item that was scored in every wording, the share of them in which nothing broke."""
    cells = _judged_or_exact(cells)
    rows, cases = cells.rows, cells.rows.table.cases
    wordings = numbered(case.tags.get(WORDING) for case in cases)
    items = numbered(
        (case.group, *sorted(tag for tag in case.tags.items() if tag[0] != WORDING))
        for case in cases
    )
    repeat = rows.table.calls.repeat[rows.call]
    item, first = combine(cells.cell, rows.line, repeat, items[rows.case])
    asking, some = combine(item, wordings[rows.case])
    asked = np.bincount(item[some])
    kept = np.bincount(item[some], np.bincount(asking, rows.broken) == 0)
    whole = asked == wordings.max(initial=0) + 1
    return Observed(cells.cell[first][whole], rows.group[first][whole], (kept / asked)[whole])


def _every(cells: Cells) -> Observed:
    found = shares_kept(cells)
    return Observed(found.cell, found.group, np.floor(found.value))


EVERY_WORDING = Measure(
    "every_wording",
    "Kept in every wording",
    "The share of items in which nothing broke under any value of the tag “wording”.",
    "item",
    _every,
)
DONE = Measure(
    "done",
    "Tasks done",
    "The share of replies that pass their task's check and, for writing, make sense to the judge.",
    "reply",
    _done,
    tag=WORDING,
)
MEASURES = (DONE, EVERY_WORDING)
