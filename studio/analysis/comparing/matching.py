"""Setting two series against each other on what both of them were scored on."""

from dataclasses import dataclass, replace

import numpy as np

from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics.intervals import Observed
from studio.core.results.table import SCORED, Ints, Mask, combine


@dataclass(frozen=True, eq=False)
class Matched:
    """Two series' rows, each as a chart of one series."""

    before: Cells
    after: Cells
    dropped: int = 0
    """Scored checks that the other side has no verdict for."""
    one_sided: int = 0
    """Checks that count as kept, since the rule came up there only for the other side."""

    def observed(self, measure: Measure) -> tuple[Observed, Observed]:
        return measure.observed(self.before), measure.observed(self.after)


def match(cells: Cells, before: int, after: int, *, same_checks: bool) -> Matched:
    """With `same_checks`, as between setups, keep only turns and rules answered on both sides.

    Otherwise one side could look better merely for having failed to answer the hard turns. Where a
    rule came up for one side alone, the other did not break it: a bot that has stopped bringing up
    its rivals has mended that rule, although no verdict says so.
    """
    series = cells.cell // cells.width
    a, b = (
        replace(side, cell=side.cell % cells.width, size=cells.width)
        for side in (cells.take(series == each) for each in (before, after))
    )
    if not same_checks:
        return Matched(a.take(a.rows.scored), b.take(b.rows.scored))
    table = cells.rows.table
    call = np.concatenate([a.rows.call, b.rows.call])
    check = np.concatenate([a.rows.check, b.rows.check])
    twin = table.twin_of_case[table.calls.case]
    asked = combine(twin, table.calls.turn)[0][call]
    if table.whole_of_check.any():
        asked = np.where(table.whole_of_check[check], twin[call], asked)
    key, some = combine(asked, table.wording_of_check[check])
    keys = key[: len(a.rows)], key[len(a.rows) :]

    def among(key: Ints, rows: Mask) -> Mask:
        found = np.zeros(len(some), dtype=np.bool_)
        found[key[rows]] = True
        return found

    scored = [among(k, side.rows.scored) for k, side in zip(keys, (a, b), strict=True)]
    idle = [
        among(k, ~side.rows.missing) & ~among(k, side.rows.missing | side.rows.scored)
        for k, side in zip(keys, (a, b), strict=True)
    ]
    both = (scored[0] & (scored[1] | idle[1])) | (idle[0] & scored[1])
    sides, dropped, one_sided = [], 0, 0
    for k, side, unasked in zip(keys, (a, b), idle, strict=True):
        rows = side.rows
        dropped += int((rows.scored & ~both[k]).sum())
        at = np.flatnonzero((both & unasked)[k])
        if len(at):
            at = at[combine(k[at], rows.thread[at])[1]]
            status, value = rows.status.copy(), rows.value.copy()
            status[at], value[at] = SCORED, 1
            side = replace(side, rows=replace(rows, status=status, value=value))
            one_sided += len(at)
        sides.append(side.take(side.rows.scored & both[k]))
    return Matched(sides[0], sides[1], dropped, one_sided)
