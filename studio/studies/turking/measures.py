"""Whether a model does the same thing however it is asked."""

import numpy as np

from studio.analysis.intervals import Observed
from studio.analysis.measures.contract import Cells, Measure
from studio.core.table import combine, numbered

WORDING = "wording"
"""The tag that tells apart conversations which ask the same in other words."""


def shares_kept(cells: Cells) -> Observed:
    """For each item that was scored in every wording, the share of them in which nothing broke."""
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
MEASURES = (EVERY_WORDING,)
