"""What spoiled the test: missing verdicts, too few conversations, a run that is not over."""

from collections.abc import Iterator

import numpy as np

from studio.analysis import empty_replies, wording
from studio.analysis.charts import axes, figures, notes
from studio.analysis.findings.contract import FEWEST_GROUPS, Finding, Subject
from studio.analysis.measures.contract import Cells
from studio.analysis.tables.selection import counts_cut_offs
from studio.core.results.table import NOT_APPLICABLE, STATUSES, Purpose, combine
from studio.core.results.view import Filter
from studio.core.score import Status

ENOUGH_GROUPS = 30

_TROUBLES = {
    Status.CUT_OFF: (
        "Replies cut off",
        "the reply hit the token limit",
        "A higher limit would score them, or Holdfast can count them in.",
    ),
    Status.OVERFLOW: (
        "Context overflows",
        "the conversation outgrew the model's context",
        "Use a longer context, or keep only the last turns.",
    ),
    Status.ERROR: ("Failures", "of an error", "The run's page gives the causes."),
    Status.NO_REPLY: ("Missing replies", "there was no reply", ""),
    Status.UNJUDGED: (
        "Not judged",
        "there is no verdict yet",
        "They need a working judge or scorer.",
    ),
}


def find(subject: Subject) -> Iterator[Finding]:
    yield from _hollow(subject)
    yield from _missing(subject)
    yield from _cut_before_asides(subject)
    yield from _few(subject)
    if not all(line.finished for line in subject.lines):
        yield Finding(
            kind="unfinished",
            title="Not finished",
            text="The run has not finished, so these figures will still move.",
            tone="caution",
            method="The ranges assume one look at the end; stopping when it looks good flatters.",
            view=subject.chart(),
            rank=48,
        )


def _hollow(subject: Subject) -> Iterator[Finding]:
    for line, found in empty_replies.by_line(subject.rows).items():
        text = f"{found.sentence}. Read the replies before trusting the figures."
        yield Finding(
            kind="hollow",
            title="Saying nothing",
            text=subject.about(line, text),
            tone="caution",
            method="Counts replies that are only punctuation or filler, that repeat the one "
            "before, or that nearly always refuse, and is told from a fifth of them.",
            view=subject.chart(),
            filters=(subject.setup(line),),
            rank=2,
        )


def _missing(subject: Subject) -> Iterator[Finding]:
    rows = subject.rows
    statuses = figures.count_statuses(Cells(rows, rows.line, 1, len(rows.table.lines)))
    applied = statuses.sum(axis=1) - statuses[:, NOT_APPLICABLE]
    for status, (title, why, advice) in _TROUBLES.items():
        counts = statuses[:, STATUSES.index(status)]
        if not counts.any():
            continue
        shares = counts / np.maximum(applied, 1)
        line, hit = int(np.argmax(shares)), int(np.count_nonzero(counts))
        if status is Status.UNJUDGED and not rows.table.lines[line].finished:
            advice = "A judge, if the run has one, starts once every reply is in."
        text = (
            f"{counts[line]:,} of {wording.many(applied[line], 'check')} "
            f"({wording.percent(shares[line])}) went unscored because {why}."
        )
        rules = np.flatnonzero(np.bincount(rows.rule[rows.status == STATUSES.index(status)]))
        if len(rules) == 1 < len(subject.rules):
            text += f" All concern {wording.quoted(subject.rules[rules[0]], 45)}."
        checked = notes.coverage(rows.take(rows.line == line))
        if checked and status is Status.UNJUDGED:
            text = f"{checked}. {text}"
        if hit > 1:
            text += f" It also affects {wording.many(hit - 1, 'other model')}."
        yield Finding(
            kind=status.value,
            title=title,
            text=subject.about(line, f"{text} {advice}".rstrip()),
            tone="caution",
            method="An unscored check counts as neither kept nor broken. Past 5% missing, "
            "a figure also shows its best and worst case.",
            view=subject.chart(),
            filters=(Filter(axes.spelling(rows.table, "status"), (status.value,)),),
            rank=5
            if shares[line] > 0.5
            else 25
            if checked or shares[line] > figures.TOLERATED
            else 65,
        )


def _cut_before_asides(subject: Subject) -> Iterator[Finding]:
    """An aside gets its verdict whatever became of the reply, so no missing check shows this."""
    table, calls = subject.rows.table, subject.rows.table.calls
    is_aside = calls.purpose == Purpose.ASIDE
    if not is_aside.any() or not calls.cut_off.any():
        return
    scored, step = subject.scored, table.step_of_call
    replies = calls.final & (calls.purpose == Purpose.REPLY)
    replies &= np.isin(step, scored.step[is_aside[scored.call]])
    replies &= ~counts_cut_offs(table, subject.view)[calls.line]
    made = np.bincount(calls.line[replies], minlength=len(table.lines))
    cut = np.bincount(calls.line[replies & calls.cut_off], minlength=len(table.lines))
    shares = cut / np.maximum(made, 1)
    line, hit = int(np.argmax(shares)), int(np.count_nonzero(shares > figures.TOLERATED))
    if not hit:
        return
    text = (
        f"{cut[line]:,} of {wording.many(made[line], 'reply')} ({wording.percent(shares[line])}) "
        "hit the token limit. The side questions after them count, but follow an unfinished reply."
    )
    if hit > 1:
        text += f" It also affects {wording.many(hit - 1, 'other model')}."
    yield Finding(
        kind="cut_before_asides",
        title="Asked after a cut-off",
        text=subject.about(line, f"{text} A higher limit may change the figures."),
        tone="caution",
        method="Counts the replies that a side question follows, and is told past 5% of them.",
        view=subject.chart(),
        filters=(subject.setup(line),),
        rank=5 if shares[line] > 0.5 else 25,
    )


def _few(subject: Subject) -> Iterator[Finding]:
    scored = subject.scored
    groups = np.bincount(scored.line[combine(scored.line, scored.group)[1]])
    if not groups.any() or (fewest := int(groups[groups > 0].min())) >= ENOUGH_GROUPS:
        return
    text = f"only {subject.groups(fewest)} scored, so read the figures as rough"
    if fewest < FEWEST_GROUPS:
        text += f"; a trend or a limit needs {FEWEST_GROUPS}"
    text += f". The ranges are dependable from {ENOUGH_GROUPS} up."
    line = int(np.flatnonzero(groups == fewest)[0])
    alike = (groups[groups > 0] == fewest).all()
    yield Finding(
        kind="few",
        title=f"Too few {scored.table.group_noun}s",
        text=text[0].upper() + text[1:] if alike else subject.about(line, text),
        tone="caution",
        method="Turns of one conversation rise and fall together, so conversations are what count.",
        view=subject.chart(),
        rank=26 if fewest < FEWEST_GROUPS else 42,
    )
