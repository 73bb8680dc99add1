"""What a model that ignores the prompt would score on the same checks."""

from dataclasses import replace

import numpy as np

from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.tables.rows import Rows
from studio.core.results.table import CUT_OFF, SCORED, Floats

NAME = "Ignoring the prompt"


def ignoring(rows: Rows) -> list[Rows]:
    """The rows as each of a study's ways of ignoring the prompt would have scored them.

    There are none unless every scored check has floors.
    """
    checks = rows.table.checks
    if not any(check.floors for check in checks):
        return []
    ways = {len(checks[at].floors) for at in np.flatnonzero(np.bincount(rows.check[rows.scored]))}
    if len(ways) != 1:
        return []
    count = ways.pop()
    values = np.array([c.floors if len(c.floors) == count else (0,) * count for c in checks], float)
    return [replace(rows, value=column[rows.check]) for column in values.T]


def of_cells(cells: Cells, measure: Measure) -> Floats:
    """The best of those ways in each cell. NaN is unknown."""
    best = np.full(cells.size, np.nan)
    if measure.every_rule:
        # Without the rules that a cut-off left open, keeping all the rest would look easy.
        status = np.where(cells.rows.status == CUT_OFF, SCORED, cells.rows.status)
        cells = replace(cells, rows=replace(cells.rows, status=status))
    for rows in ignoring(cells.rows) if measure.monotone else ():
        # A guess's chance of being right is a fair mean, but says nothing of runs of answers.
        if measure.name == "kept" or not (rows.value[rows.scored] % 1).any():
            best = np.fmax(best, measure.estimates(replace(cells, rows=rows)).mean)
    return best
