"""Whether rules fade as a conversation goes on, which ones, and from when."""

from collections.abc import Iterator

import numpy as np

from studio.analysis import wording
from studio.analysis.charts import like_for_like
from studio.analysis.findings.contract import FEWEST_GROUPS, Finding, Subject
from studio.analysis.measures.contract import Cells
from studio.analysis.statistics import paired, trend
from studio.analysis.statistics.intervals import ALPHA, Observed
from studio.analysis.tables.rows import Rows
from studio.core.results.table import Floats
from studio.core.results.view import Filter

_WITHIN = "Each conversation and rule is compared with itself, so a changing mix cannot cause it"
_MOST = 2


def find(subject: Subject) -> Iterator[Finding]:
    rows, width = subject.scored, len(subject.rules)
    if not rows.broken.any() or rows.turn.min() == rows.turn.max():
        return
    lines = len(rows.table.lines)
    by_rule = trend.slopes(rows, rows.line * width + rows.rule, lines * width)
    overall = trend.slopes(rows, rows.line, lines)
    # One correction over every test, so that pure noise yields any claim in 5% of runs at most.
    if subject.rule_count > 1:
        p, p_rule = np.split(
            paired.holm(np.concatenate([_tested(overall), _tested(by_rule)])), [lines]
        )
    else:
        p, p_rule = paired.holm(_tested(overall)), paired.holm(_tested(by_rule))
    fading = np.flatnonzero((p_rule < ALPHA) & (by_rule.mean < 0))
    named: set[int] = set()
    for cell in fading[np.argsort(by_rule.mean[fading], kind="stable")].tolist():
        line, rule = divmod(cell, width)
        if rule not in named and len(named) < _MOST:
            yield _fading(subject, line, rule, leads=not named)
            named.add(rule)
    yield from _overall(subject, overall, p, bool(len(fading)))


def _tested(found: paired.Differences) -> Floats:
    """A rule that hardly ever changes can raise no false alarm, and so is no test."""
    could = (found.groups >= FEWEST_GROUPS) & (found.moved >= paired.FEWEST_CHANGES)
    return np.where(could, found.p, np.nan)


def _overall(
    subject: Subject, found: paired.Differences, p: Floats, some_fade: bool
) -> Iterator[Finding]:
    tested = np.flatnonzero(found.groups >= FEWEST_GROUPS)
    if not len(tested):
        return
    changing = tested[p[tested] < ALPHA]
    falling = changing[found.mean[changing] < 0]
    among = (
        falling
        if len(falling)
        else changing
        if len(changing) == len(tested)
        else tested[p[tested] >= ALPHA]
    )
    line = int(among[np.argmin(found.mean[among])])
    pace = wording.figure(abs(found.mean[line]), "points").removeprefix("+")
    pace = "1 point" if pace == "1 points" else pace
    way = "more" if found.mean[line] > 0 else "less"
    text = f"as a conversation goes on, the same rules are kept {pace} {way} often each turn"
    if len(falling):
        title, text = "A real decline", f"{text}. That is more than noise."
        if len(tested) > 1:
            text += f" It is clear in {len(falling)} of the {len(tested)} compared."
    elif line in changing:
        title, text = "Better with time", f"{text}. That is more than noise."
    else:
        title = "No clear decline overall" if some_fade else "No clear decline"
        text += ", but that could be noise."
        if pace == "0 points":
            text = "how often the same rules are kept shows no trend as a conversation goes on."
    yield Finding(
        kind="decline",
        title=title,
        text=subject.about(line, text),
        tone="bad" if len(falling) else "neutral",
        method=f"{_WITHIN}; the test allows for the number of models and rules looked at.",
        view=subject.chart(),
        filters=(subject.setup(line),),
        rank=30 if len(falling) else 45,
    )


def _fading(subject: Subject, line: int, rule: int, *, leads: bool) -> Finding:
    rows = subject.scored.take((subject.scored.line == line) & (subject.scored.rule == rule))
    size = int(rows.turn.max()) + 1
    curve = like_for_like.estimates(Cells(rows, rows.turn, size, size))
    start = int(np.argmax(curve.groups > 0))
    # The end is chosen by how many conversations reach it, never by how low it is.
    reached = np.flatnonzero(curve.groups >= max(FEWEST_GROUPS, curve.groups[start] / 4))
    label = subject.rules[rule]
    filters: tuple[Filter, ...] = (subject.setup(line),)
    if len(reached) and curve.mean[end := int(reached[-1])] < curve.mean[start]:
        was, now = wording.percent(curve.mean[start]), wording.percent(curve.mean[end])
        verb = "scores" if (rows.value % 1 > 0).any() else "holds in"
        opening = f"of replies at turn {start}" if start > 1 else "of first replies"
        if verb == "scores":
            opening = f"at turn {start}"
        text = f"{wording.quoted(label)} {verb} {was} {opening} and {now} by turn {end}"
        text += "." if curve.n[start] == curve.n[end] else ", comparing like with like."
        change = paired.difference(*_against_turn(rows.take(trend.followed(rows)), start), size)
        change.p[start] = np.nan
        clear = np.flatnonzero((paired.holm(change.p) < ALPHA) & (change.mean < 0))
        if len(clear) and clear[0] < end:
            text += f" The drop is clear from turn {clear[0]}."
        filters += (Filter("turn", (str(end),)),)
    else:
        text = f"{wording.quoted(label)} is kept less often as a conversation goes on."
    return Finding(
        kind="fading",
        title="Where it lets go",
        text=subject.about(line, text),
        tone="bad",
        method=f"{_WITHIN}; the test allows for the number of models and rules looked at.",
        view=subject.chart(Filter("rule", (label,))),
        filters=filters,
        rank=15 if leads else 55,
        rule=label,
    )


def _against_turn(rows: Rows, start: int) -> tuple[Observed, Observed]:
    """By turn: each thread's score at the start and at that turn, where it has both."""
    opening = rows.turn == start
    size = int(rows.thread.max()) + 1
    count = np.bincount(rows.thread[opening], minlength=size)
    total = np.bincount(rows.thread[opening], rows.value[opening], size)
    rows = rows.take(count[rows.thread] > 0)
    first = total[rows.thread] / count[rows.thread]
    return Observed(rows.turn, rows.group, first), Observed(rows.turn, rows.group, rows.value)
