"""Which of a table's scores a View is about."""

from collections.abc import Iterable, Sequence

import numpy as np

from studio.analysis.charts import axes
from studio.analysis.tables.rows import Rows
from studio.core.results.table import CUT_OFF, SCORED, Ints, Mask, Purpose, ScoreTable, combine
from studio.core.results.view import Filter, View


def select(table: ScoreTable, view: View) -> Rows:
    """The final replies' scores under the counting rules, narrowed by the view's filters."""
    scores = table.scores
    used = {axes.find(table, name) for name in (view.x, view.series)}
    used |= {axes.find(table, each.axis) for each in view.filters}
    calls, checks, rest = _coarsely(table, view.filters)
    rounds = None
    if axes.AXES["round"] in used:
        index, rounds = _by_round(table)
        keep = calls[scores.call[index]] & checks[scores.check[index]]
        index, rounds = index[keep], rounds[keep]
    else:
        keep = (calls & table.calls.final)[scores.call]
        index = np.flatnonzero(keep if checks.all() else keep & checks[scores.check])
    status = scores.status[index]
    value = (scores.lenient if view.lenient else scores.value)[index]
    counted = counts_cut_offs(table, view)
    if counted.any():
        cut = (status == CUT_OFF) & counted[table.calls.line][scores.call[index]]
        status = np.where(cut & ~np.isnan(value), SCORED, status)
    return narrow(Rows(table, index, status, value, rounds, counted), rest)


def _coarsely(table: ScoreTable, filters: Sequence[Filter]) -> tuple[Mask, Mask, list[Filter]]:
    """The calls and the checks that are wanted, and the filters that need single scores.

    Settling a filter once for each thread or check spares fetching the scores that it drops.
    """
    named = {value for f in filters if f.axis == "rule" and not f.exclude for value in f.values}
    checks = np.array([c.counts or c.label in named for c in table.checks], dtype=np.bool_)
    of_threads: list[Filter] = []
    rest: list[Filter] = []
    for each in filters:
        axis = axes.find(table, each.axis)
        if axis is axes.AXES["rule"]:
            values = set(each.values)
            checks &= np.array([c.label in values for c in table.checks], np.bool_) != each.exclude
        else:
            (of_threads if axis.level in ("setup", "conversation") else rest).append(each)
    if not of_threads:
        return np.ones(len(table.calls.id), dtype=np.bool_), checks, rest
    some, scores = table.score_of_thread[table.score_of_thread >= 0], table.scores
    samples = Rows(table, some, scores.status[some], scores.value[some])
    threads = np.zeros(len(table.score_of_thread), dtype=np.bool_)
    threads[narrow(samples, of_threads).thread] = True
    return threads[table.thread_of_call], checks, rest


def narrow(rows: Rows, filters: Iterable[Filter]) -> Rows:
    for each in filters:
        coding = axes.find(rows.table, each.axis).code(rows)
        values = set(each.values)
        # The last entry is for the code -1.
        matches = np.array([*(label in values for label in coding.labels), False])
        rows = rows.take(matches[coding.codes] != each.exclude)
    return rows


def counts_cut_offs(table: ScoreTable, view: View) -> Mask:
    """For each line."""
    return np.array(
        [
            line.setup.model.counts_cut_offs if view.cut_offs is None else view.cut_offs
            for line in table.lines
        ],
        dtype=np.bool_,
    )


def _by_round(table: ScoreTable) -> tuple[Ints, Ints]:
    """Each turn's reply as it stood after each round. One that stopped early is carried on."""
    calls, step = table.calls, table.step_of_call
    is_scored = np.bincount(table.scores.call, minlength=len(step)) > 0
    replies = (calls.purpose == Purpose.REPLY) & is_scored
    final_of_step = np.full(len(step), -1)
    final_of_step[step[replies & calls.final]] = np.flatnonzero(replies & calls.final)
    drafts = np.flatnonzero(replies & (final_of_step[step] >= 0))
    last_round = np.zeros(len(step), dtype=np.intp)
    np.maximum.at(last_round, step[drafts], calls.round[drafts])
    # Of several drafts in one round, the last made stands for it.
    drafts = drafts[combine(calls.round[drafts], drafts)[1]]
    standing = np.full(len(step), -1)
    indexes, rounds = [np.empty(0, dtype=np.intp)], [np.empty(0, dtype=np.intp)]
    for number in range(int(last_round.max(initial=0)) + 1):
        made = drafts[calls.round[drafts] == number]
        standing[step[made]] = made
        shown = np.where(last_round <= number, final_of_step, standing)
        chosen = np.zeros(len(step), dtype=np.bool_)
        chosen[shown[shown >= 0]] = True
        indexes.append(np.flatnonzero(chosen[table.scores.call]))
        rounds.append(np.full(len(indexes[-1]), number))
    return np.concatenate(indexes), np.concatenate(rounds)
