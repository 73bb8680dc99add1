"""The conversations behind a figure."""

from dataclasses import dataclass

import numpy as np

from studio.analysis.tables.rows import Rows
from studio.core.call import Thread
from studio.core.results.table import STATUSES, combine
from studio.core.score import Status


@dataclass(frozen=True, slots=True)
class Exhibit:
    """One pass through a conversation, at its first break among the selected checks.

    With no break it stands at its first missing verdict, or else at its first check.
    """

    run: str
    thread: Thread
    line: str
    colour: int
    turn: int
    rule: str
    label: str
    status: Status
    checks: int
    breaks: int
    call: int
    position: int
    reason: str = ""
    excerpt: str = ""


@dataclass(frozen=True, slots=True)
class Evidence:
    exhibits: tuple[Exhibit, ...] = ()
    """Those that broke come first, the earliest break leading. There may be more than these."""
    total: int = 0
    broken: int = 0
    distinct: int = 0
    """How many different conversations the total is made of."""
    unscored: int = 0
    """How many of the total have no verdict at all, and so neither held nor broke."""


def evidence(rows: Rows, limit: int = 200) -> Evidence:
    rows = rows.take(rows.scored | rows.missing)
    if not len(rows):
        return Evidence()
    table, count = rows.table, len(rows)
    thread, some = combine(rows.thread)
    kind = np.where(rows.broken, 0, np.where(rows.missing, 1, 2))
    urgency = kind * (int(rows.turn.max()) + 1) + rows.turn
    first = np.full(len(some), np.iinfo(np.intp).max)
    np.minimum.at(first, thread, urgency * count + np.arange(count))
    first %= count
    checks, breaks = np.bincount(thread, rows.scored), np.bincount(thread, rows.broken)
    exhibits = [
        exhibit(rows, int(first[each]), int(checks[each]), int(breaks[each]))
        for each in np.lexsort((rows.case[first], -breaks, urgency[first]))[:limit].tolist()
    ]
    distinct = len(np.unique(table.twin_of_case[rows.case[some]]))
    broken, unscored = int((breaks > 0).sum()), int((checks == 0).sum())
    return Evidence(tuple(exhibits), len(some), broken, distinct, unscored)


def exhibit(rows: Rows, row: int, checks: int, breaks: int) -> Exhibit:
    table, call = rows.table, rows.call[row]
    line, check = table.lines[rows.line[row]], table.checks[rows.check[row]]
    return Exhibit(
        run=line.run,
        thread=Thread(
            line.setup.name, table.cases[rows.case[row]].id, int(table.calls.repeat[call])
        ),
        line=line.name,
        colour=line.colour,
        turn=int(rows.turn[row]),
        rule=check.text,
        label=check.label,
        status=STATUSES[rows.status[row]],
        checks=checks,
        breaks=breaks,
        call=int(table.calls.id[call]),
        position=int(table.scores.position[rows.index[row]]),
    )
