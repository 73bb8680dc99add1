"""What each setup costs: its size, and its money and time for a reply, extra calls included."""

import numpy as np

from studio.core.results.table import Floats, Purpose, ScoreTable


def parameters(table: ScoreTable) -> list[float | None]:
    return [line.setup.model.parameters or None for line in table.lines]


def dollars_per_thousand(table: ScoreTable) -> list[float | None]:
    return _per_reply(table, table.calls.cost * 1000)


def seconds_per_reply(table: ScoreTable) -> list[float | None]:
    return _per_reply(table, table.calls.seconds)


def latency(table: ScoreTable) -> list[float | None]:
    """Unknown where replies shared a batch, whose time is not what one user would wait."""
    pairs = zip(table.lines, seconds_per_reply(table), strict=True)
    return [None if line.setup.batched else seconds for line, seconds in pairs]


def _per_reply(table: ScoreTable, amounts: Floats) -> list[float | None]:
    """Over the turns whose every call has a known amount, so that a failed call is not free."""
    calls, step = table.calls, table.step_of_call
    work = calls.purpose != Purpose.ASIDE
    of_turn = np.bincount(step[work], amounts[work], minlength=len(step))[step]
    replies = calls.final & (calls.purpose == Purpose.REPLY) & ~np.isnan(of_turn)
    totals = np.bincount(calls.line[replies], of_turn[replies], minlength=len(table.lines))
    counts = np.bincount(calls.line[replies], minlength=len(table.lines))
    return [
        float(total / count) if count and line.setup.model.live else None
        for line, total, count in zip(table.lines, totals, counts, strict=True)
    ]
