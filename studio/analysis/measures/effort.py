"""What a reply took, with all the calls that a strategy made for it."""

import numpy as np

from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics.intervals import ALPHA, Estimates, Observed, jackknife, t_quantile
from studio.analysis.tables.rows import Rows
from studio.core.results.table import Floats, Purpose, combine


class Amount(Measure):
    """A measure with no upper limit, so Student's interval stands in for Wilson's."""

    def estimates(self, cells: Cells, alpha: float = ALPHA) -> Estimates:
        mean, variance, n, groups = jackknife(self.observed(cells).by_group(), cells.size)
        half = np.where(groups > 1, t_quantile(groups, alpha) * np.sqrt(variance), np.nan)
        return Estimates(mean, np.maximum(mean - half, 0), mean + half, n, groups)


def _of_turn(rows: Rows, amounts: Floats) -> Floats:
    """For each row, the sum over its turn's calls; by round, over those made up to that draft."""
    calls, step = rows.table.calls, rows.table.step_of_call
    amounts = np.where(calls.purpose == Purpose.ASIDE, 0, amounts)
    if rows.round is None:
        return np.bincount(step, amounts)[rows.step].astype(np.float64)
    # Opinions of a draft carry its round, but are made for the next.
    needed_from = calls.round + ((calls.purpose == Purpose.OTHER) & (calls.id > _draft_ids(rows)))
    totals = np.zeros(len(rows))
    for number in np.unique(rows.round).tolist():
        at = rows.round == number
        totals[at] = np.bincount(step, amounts * (needed_from <= number))[rows.step[at]]
    return totals


def _draft_ids(rows: Rows) -> Floats:
    """For each call, the id of the draft of its turn and round."""
    calls = rows.table.calls
    number = combine(rows.table.step_of_call, calls.round)[0]
    ids, drafts = np.full(len(number), np.inf), calls.purpose == Purpose.REPLY
    ids[number[drafts]] = calls.id[drafts]
    return ids[number]


def _observed(cells: Cells, values: Floats) -> Observed:
    return Observed(cells.cell, cells.rows.group, values, ceiling=float(values.max(initial=1e-9)))


def _calls(cells: Cells) -> Observed:
    once = np.zeros(len(cells.rows), dtype=np.bool_)
    once[combine(cells.cell, cells.rows.step)[1]] = True
    replies = cells.take(once)
    # A reply for which nothing was sent, such as a fallback, took no time.
    sent = (cells.rows.table.calls.seconds > 0).astype(np.float64)
    return _observed(replies, _of_turn(replies.rows, sent))


def _seconds(cells: Cells) -> Observed:
    rows = cells.rows
    shared_by = np.maximum(rows.table.in_force_of_call[rows.call], 1)
    return _observed(cells, _of_turn(rows, rows.table.calls.seconds) / shared_by)


CALLS = Amount(
    "calls",
    "Calls for each reply",
    "How many calls to the model a reply took, with a strategy's drafts and opinions.",
    "reply",
    _calls,
    unit="number",
    monotone=False,
    better="lower",
)
SECONDS = Amount(
    "seconds",
    "Seconds for each rule or task",
    "The time that a reply's calls took, shared among the rules or tasks that it answers.",
    "check",
    _seconds,
    unit="number",
    monotone=False,
    better="lower",
)
