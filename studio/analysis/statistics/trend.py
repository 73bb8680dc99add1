"""Whether keeping a rule changes from turn to turn within the same conversations and rules."""

import numpy as np

from studio.analysis.statistics.intervals import Observed
from studio.analysis.statistics.paired import Differences, against_zero
from studio.analysis.tables.rows import Rows
from studio.core.results.table import SCORED, Ints, Mask, ScoreTable, combine

_FEWEST_LEAVING = 3
_LONGEST_GOODBYE = 3
"""The most turns that are set aside at the end of a conversation."""
_TELLING = 2.33
"""The normal quantile that chance passes once in a hundred times."""


def followed(scored: Rows) -> Mask:
    """The checks that can show a trend."""
    return ~parting(scored.table)[scored.call] & ~scored.table.whole_of_check[scored.check]


def parting(table: ScoreTable) -> Mask:
    """The calls that close a conversation, in setups where a break may be why it closed.

    If users leave after a break, last replies are the broken ones although nothing declines. The
    replies before them are alike again. That holds for conversations that ran to the end too, since
    theirs is the only last reply that nobody had the chance to leave after.
    """
    calls, scores, thread = table.calls, table.scores, table.thread_of_call
    found = np.zeros(len(thread), dtype=np.bool_)
    length = np.zeros(int(thread.max(initial=-1)) + 1, dtype=np.intp)
    np.maximum.at(length, thread, calls.turn)
    if len(length) == 0 or length.min() == length.max():
        return found
    to_go, ended = length[thread] - calls.turn, table.ended_of_call & calls.final
    broke = np.zeros(len(thread), dtype=np.bool_)
    breaks = (scores.status == SCORED) & (scores.value < 1) & table.counts_of_check[scores.check]
    broke[scores.call[breaks]] = True
    for line in range(len(table.lines)):
        mine = np.flatnonzero(ended & (calls.line == line))
        turn, left, broken = calls.turn[mine], to_go[mine], broke[mine]
        room = turn.max(initial=0) - turn
        depth = int(((left == 0) & (room > 0) & broken).sum() >= _FEWEST_LEAVING)
        for lag in range(1, _LONGEST_GOODBYE):
            could = (left >= lag) & (room > lag)
            if _go_together(broken[could], left[could] == lag, turn[could]):
                depth = lag + 1
        found[mine] = left < depth
    return found


def _go_together(one: Mask, other: Mask, stratum: Ints) -> bool:
    """By Cochran, Mantel and Haenszel's test, in one direction."""
    n = np.maximum(np.bincount(stratum), 2)
    a, b, both = (np.bincount(stratum, each) for each in (one, other, one & other))
    variance = (a * (n - a) * b * (n - b) / (n**2 * (n - 1.0))).sum()
    return bool((both - a * b / n).sum() > _TELLING * np.sqrt(variance) + 0.5)


def tracks(scored: Rows, series: Ints) -> tuple[Ints, Ints]:
    """Numbers each rule of each pass through a conversation, as `combine` does.

    Rules that are checked only once, such as a quiz's questions, go with the others of their kind.
    """
    position = scored.table.scores.position[scored.index]
    track, some = combine(series, scored.thread, position)
    once = (np.bincount(track) == 1)[track]
    if not once.any():
        return track, some
    by_kind = np.where(once, position.max() + 1 + scored.rule, position)
    return combine(series, scored.thread, by_kind)


def slopes(scored: Rows, cell: Ints, size: int) -> Differences:
    """By cell, the change in score for each further turn.

    A track is compared only with itself, so harder rules or conversations that join later, or
    easier ones that leave, cannot look like a decline.
    """
    keep = followed(scored)
    scored, cell = scored.take(keep), cell[keep]
    track, some = tracks(scored, cell)
    count = np.bincount(track)
    offset = scored.turn - (np.bincount(track, scored.turn) / count)[track]
    spread = np.bincount(track, offset**2).astype(np.float64)
    varies = spread > 1e-9
    row, spread = some[varies], spread[varies]
    slope = np.bincount(track, offset * scored.value)[varies] / spread
    # A rule that goes from always kept to never, over the turns seen, falls about this fast.
    steep = np.sqrt(count[varies].sum() / spread.sum()) / 2 if varies.any() else 1
    found = Observed(cell[row], scored.group[row], slope, spread, steep)
    return against_zero(found.by_group(), size, bounded=False)
