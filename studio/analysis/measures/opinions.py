"""How often a model's opinion of its own draft agrees with the check."""

from dataclasses import dataclass

import numpy as np

from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics.intervals import Observed
from studio.core.results.table import CUT_OFF, SCORED, Ints, Mask, combine


@dataclass(frozen=True, eq=False)
class Opinions:
    """One entry for each opinion of a scored draft."""

    cell: Ints
    group: Ints
    said_kept: Mask
    kept: Mask

    def share(self, of: Mask, among: Mask | slice = slice(None)) -> Observed:
        return Observed(self.cell[among], self.group[among], of[among].astype(np.float64))

    @property
    def right(self) -> Observed:
        return self.share(np.equal(self.said_kept, self.kept))


def opinions(cells: Cells) -> Opinions:
    """Of every draft of each row's turn under its rule; by round, of that round's draft only."""
    rows, table = cells.rows, cells.rows.table
    scores = table.scores
    given = np.flatnonzero(~np.isnan(scores.opinion) & ~np.isnan(scores.value))
    counts = scores.status[given] == SCORED
    if rows.cut_offs is not None:
        allowed = rows.cut_offs[table.calls.line[scores.call[given]]]
        counts |= allowed & (scores.status[given] == CUT_OFF)
    given = given[counts]
    both = np.concatenate([rows.index, given])
    keys = [table.step_of_call[scores.call[both]], scores.position[both]]
    if rows.round is not None:
        keys.append(np.concatenate([rows.round, table.calls.round[scores.call[given]]]))
    key = combine(*keys)[0]
    row_of_key = np.full(len(key), -1)
    row_of_key[key[: len(rows)]] = np.arange(len(rows))
    row = row_of_key[key[len(rows) :]]
    given, row = given[row >= 0], row[row >= 0]
    said, value = scores.opinion[given], scores.value[given]
    return Opinions(cells.cell[row], rows.group[row], said > 0, value >= 1)


OPINION_RIGHT = Measure(
    "opinion_right",
    "Own opinion was right",
    "In self-refinement, how often the model's verdict on its own draft agreed with the check.",
    "opinion",
    lambda cells: opinions(cells).right,
    monotone=False,
)
