"""The conversations of a report: the most broken first, with the offending words marked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from studio.analysis import wording
from studio.analysis.tables.selection import counts_cut_offs, select
from studio.core.call import ASIDE
from studio.core.conversation import Conversation, Step
from studio.core.engine import Finish
from studio.core.results.table import SetupInfo
from studio.core.results.view import BY_TURN
from studio.core.run import Wording
from studio.core.score import Score, Scored, Span, Status
from studio.sharing.outgoing import Outgoing


@dataclass(frozen=True, slots=True)
class Break:
    rule: str
    """Its label, as in the charts."""
    text: str
    reason: str
    counts: bool
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Exchange:
    turn: int
    aside: bool
    user: str | None
    reply: tuple[tuple[str, bool], ...]
    """In pieces, each with whether it is marked."""
    blank: str
    """Said in place of a reply that has no text."""
    breaks: tuple[Break, ...]
    rest: str
    """What became of the other rules."""
    cut_off: bool = False
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True, slots=True)
class Excerpt:
    conversation: Conversation
    line: SetupInfo
    repeat: int
    """0 where the run has no repeats."""
    system: str | None
    exchanges: tuple[Exchange, ...]
    scored: tuple[int, ...]
    """The turns at which a rule that counts has a verdict."""

    @property
    def unscored(self) -> list[int]:
        return sorted({each.turn for each in self.exchanges}.difference(self.scored))

    @property
    def breaks(self) -> list[tuple[int, str]]:
        """The turn and label of each break of a rule that counts."""
        return [(e.turn, b.rule) for e in self.exchanges for b in e.breaks if b.counts]


def ranked(leaving: Outgoing) -> list[int]:
    """The table's cases, by how many of their checks broke and then in the dataset's order."""
    table = leaving.table()
    rows = select(table, BY_TURN)
    broken = np.bincount(rows.case, rows.broken, len(table.cases))
    return [int(case) for case in np.argsort(-broken, kind="stable")]


def of_cases(leaving: Outgoing, cases: Iterable[int]) -> Iterator[list[Excerpt]]:
    """For each case, its pass through every setup and repeat."""
    table, ids = leaving.table(), leaving.own_ids()
    lines = {(line.run, line.setup.name): line for line in table.lines}
    as_they_stand = dict(zip(lines, counts_cut_offs(table, BY_TURN), strict=True))
    line_of_case = np.zeros(len(table.cases), dtype=np.intp)
    line_of_case[table.calls.case] = table.calls.line
    runs = {
        shown.name: (own, shown) for own, shown in zip(leaving.runs, leaving.released, strict=True)
    }
    for case in cases:
        own, run = runs[table.lines[line_of_case[case]].run]
        chat, replies = leaving.transcript(own, ids[case])
        found = []
        for thread, turns in groupby(replies, lambda each: each.call.key.thread):
            line, made = lines[run.name, thread.setup], list(turns)
            if as_they_stand[run.name, thread.setup]:
                made = [_as_it_stands(each) for each in made]
            found.append(
                Excerpt(
                    chat,
                    line,
                    thread.repeat * (run.plan.repeats > 1),
                    chat.system if line.setup.system is None else line.setup.system,
                    tuple(_exchanges(chat, made, run.wording is Wording.OMITTED)),
                    tuple(sorted({each.call.key.turn for each in made if _verdicts(each)})),
                )
            )
        yield found


def _as_it_stands(reply: Scored) -> Scored:
    """With its cut-off checks counted, as they are in a base model's figures."""
    return replace(reply, scores=tuple((at, rule, s.as_it_stands) for at, rule, s in reply.scores))


def _verdicts(reply: Scored) -> list[Score]:
    return [s for _, rule, s in reply.scores if rule.counts and s.status is Status.SCORED]


def _exchanges(chat: Conversation, made: list[Scored], omitted: bool) -> Iterator[Exchange]:
    if made[0].call.key.turn > 1 and (greeting := chat.turns[0].reply):
        yield Exchange(1, False, None, ((greeting, False),), "", (), "")
    for each in made:
        key, outcome = each.call.key, each.call.outcome
        turn, aside = chat.turns[key.turn - 1], key.purpose == ASIDE
        asked = (
            next((a.text for a in turn.asides if a.name == key.slot), "")
            if aside
            else outcome.user or turn.user
        )
        broken = [(rule, score) for _, rule, score in each.scores if score.broken]
        statuses = [s.status for _, _, s in each.scores if not s.broken]
        unscored = {s: statuses.count(s) for s in wording.STATUS_WORDS if s in statuses}
        kept = sum(not score.broken for score in _verdicts(each))
        rest = (f"{wording.many(kept, 'rule')} kept" if kept else "", wording.left_out(unscored))
        blank = "Text left out" if omitted else "An empty reply"
        yield Exchange(
            key.turn,
            aside,
            asked,
            pieces(outcome.text, [span for _, score in broken for span in score.spans]),
            blank if outcome.answered else f"No reply. {outcome.cause}",
            tuple(
                Break(rule.label, rule.text, s.reason, rule.counts, s.spans) for rule, s in broken
            ),
            ", ".join(filter(None, rest)),
            outcome.finish is Finish.CUT_OFF,
            outcome.steps,
        )


def pieces(text: str, spans: Iterable[Span]) -> tuple[tuple[str, bool], ...]:
    """Spans may overlap, and those from a bundle may lie anywhere."""
    found, done = [], 0
    for start, end in sorted(spans):
        start = max(start, done)
        if start < end:
            found += [(text[done:start], False), (text[start:end], True)]
            done = end
    return tuple(piece for piece in (*found, (text[done:], False)) if piece[0])
