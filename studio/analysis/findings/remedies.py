"""What each strategy gained and cost, and how well a model judged its own drafts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from studio.analysis import costs, wording
from studio.analysis.charts import axes
from studio.analysis.comparing import comparison
from studio.analysis.comparing.gap import Gap
from studio.analysis.comparing.matching import match
from studio.analysis.findings.contract import Finding, Subject
from studio.analysis.measures.checks import ALL_KEPT
from studio.analysis.measures.contract import Cells
from studio.analysis.measures.effort import CALLS
from studio.analysis.measures.opinions import opinions
from studio.analysis.statistics.intervals import ALPHA, Observed, estimate
from studio.analysis.tables.selection import select
from studio.core.language.text import dollars
from studio.core.results.table import Purpose, ScoreTable
from studio.core.strategy import SHOWN_THE_CHECKS


def find(subject: Subject) -> Iterator[Finding]:
    table = subject.rows.table
    if all(line.setup.strategy == "plain" for line in subject.lines):
        return
    present = np.unique(subject.scored.line).tolist()
    tried = [line for line in present if table.lines[line].setup.strategy != "plain"]
    for line in tried:
        plain = next((other for other in present if is_plain_twin(table, other, line)), None)
        yield _gain(subject, line, plain, ALPHA / len(tried))
        yield from _own_opinion(subject, line)


def is_plain_twin(table: ScoreTable, other: int, line: int) -> bool:
    theirs, mine = table.lines[other].setup, table.lines[line].setup
    return theirs == replace(mine, name=theirs.name, strategy="plain")


def _gain(subject: Subject, line: int, plain: int | None, alpha: float) -> Finding:
    rows, table = subject.rows, subject.rows.table
    strategy, by_round = table.lines[line].setup.strategy, axes.spelling(table, "round")
    has_rounds = table.calls.round[table.calls.line == line].any()
    cells = Cells(rows, rows.line, 1, len(table.lines))
    text = ""
    if plain is not None:
        text = _change(_gap(cells, plain, line, alpha), "plain")
    elif has_rounds:
        drafts = select(table, replace(subject.view, x=by_round, series="setup"))
        assert drafts.round is not None
        ends = (drafts.round == 0) | (drafts.round == drafts.round.max())
        sides = Cells(drafts, np.sign(drafts.round), 1, 2).take(ends & (drafts.line == line))
        text = _change(_gap(sides, 0, 1, alpha), "in the first draft")
    text = text or "there is no plain run of this model to measure a gain against."
    text += f" It makes {CALLS.estimates(cells).mean[line]:.1f} calls a reply"
    price = costs.dollars_per_thousand(table)
    if mine := price[line]:
        text += f", at {dollars(mine)} for 1,000 replies"
        if plain is not None and (theirs := price[plain]):
            text += f" against {dollars(theirs)}"
    text += "." + _fallbacks(subject, line)
    if strategy in SHOWN_THE_CHECKS:
        text += f" This {SHOWN_THE_CHECKS[strategy]}."
    return Finding(
        kind="strategy",
        title=f"What {strategy} gains",
        text=subject.about(line, text),
        tone="caution" if strategy in SHOWN_THE_CHECKS else "neutral",
        method="Paired on the turns scored both ways, allowing for the number of strategies tried.",
        view=subject.chart(x=by_round if has_rounds else "setup", measure="all_kept"),
        filters=(subject.setup(line),),
        rank=12,
    )


def _gap(cells: Cells, before: int, after: int, alpha: float) -> Gap:
    matched = match(cells, before, after, same_checks=True)
    return comparison.overall(cells, matched, ALL_KEPT, before, after, alpha)


def _change(gap: Gap, baseline: str) -> str:
    if gap.before is None or gap.after is None:
        return "no turn was scored both with and without it."
    text = (
        f"{wording.percent(gap.after)} of replies keep every rule, against "
        f"{wording.percent(gap.before)} {baseline}: {gap_in_words(gap)}."
    )
    if gap.worst is not None:
        text += f" The missing verdicts allow {wording.span(gap.worst, gap.best, 'points')}."
    return text


def gap_in_words(gap: Gap) -> str:
    likely = f"likely {wording.span(gap.low, gap.high, 'points')}"
    size = wording.figure(gap.difference, "points")
    return f"{size} ({likely})" if gap.clear else f"no clear difference ({likely})"


def _fallbacks(subject: Subject, line: int) -> str:
    calls = subject.rows.table.calls
    replies = np.unique(subject.scored.call[subject.scored.line == line])
    replies = replies[calls.purpose[replies] == Purpose.REPLY]
    unsent = (calls.seconds[replies] == 0) & (calls.round[replies] > 0)
    return f" {wording.percent(unsent.mean())} of its replies are the fallback." * bool(
        unsent.any()
    )


def _own_opinion(subject: Subject, line: int) -> Iterator[Finding]:
    rows = subject.scored.take(subject.scored.line == line)
    found = opinions(Cells(rows, rows.line * 0, 1, 1))
    if not len(found.cell):
        return
    right = estimate(found.right, 1)
    text = (
        f"its opinion of its own draft was right in {wording.percent(right.mean[0])} of "
        f"{wording.many(len(found.cell), 'check')} (likely "
        f"{wording.span(right.low[0], right.high[0], 'share')}). It said that it kept "
        f"{_percent(found.share(found.said_kept))} of the rules, and really kept "
        f"{_percent(found.share(found.kept))}."
    )
    if not found.kept.all():
        text += f" It noticed {_percent(found.share(~found.said_kept, ~found.kept))} of its breaks."
    yield Finding(
        kind="opinion",
        title="Judging itself",
        text=subject.about(line, text),
        tone="neutral",
        method="Each verdict that it gave on a scored draft, against that draft's strict score.",
        view=subject.chart(x="rule", measure="opinion_right"),
        filters=(subject.setup(line),),
        rank=22,
    )


def _percent(observed: Observed) -> str:
    return wording.percent(float(observed.value.mean()))
