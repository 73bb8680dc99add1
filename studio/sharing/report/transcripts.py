"""The conversations of a report: the most broken first, with the offending words marked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from studio.analysis import wording
from studio.analysis.tables.selection import counts_cut_offs, select
from studio.core.call import ASIDE
from studio.core.conversation import Conversation, Step
from studio.core.engine import Finish
from studio.core.language.text import listed
from studio.core.results.table import SetupInfo
from studio.core.results.view import BY_TURN
from studio.core.rule import Rule
from studio.core.run import Wording
from studio.core.score import Scored, Span, Status
from studio.sharing.outgoing import Outgoing

Piece = tuple[str, tuple[int, ...]]
"""Some of a reply, with the places among its breaks of those that mark it."""


class Pass(NamedTuple):
    """One setup's way through one conversation, under the names that a report shows."""

    setup: str
    conversation: str
    repeat: int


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
    reply: tuple[Piece, ...]
    blank: str = ""
    """Said in place of a reply that has no text."""
    breaks: tuple[Break, ...] = ()
    kept: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    """The labels of the rules that count and held, and of those that got no verdict."""
    why_unchecked: tuple[str, ...] = ()
    rest: str = ""
    """What became of the other rules."""
    cut_off: bool = False
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True, slots=True)
class Excerpt:
    conversation: Conversation
    line: SetupInfo
    repeat: int
    repeated: bool
    system: str | None
    exchanges: tuple[Exchange, ...]

    @property
    def key(self) -> Pass:
        return Pass(self.line.name, self.conversation.id, self.repeat)

    @property
    def kept(self) -> int:
        return sum(len(each.kept) for each in self.exchanges)

    @property
    def unchecked(self) -> int:
        return sum(len(each.unchecked) for each in self.exchanges)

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
                    thread.repeat,
                    run.plan.repeats > 1,
                    chat.system if line.setup.system is None else line.setup.system,
                    tuple(_exchanges(chat, made, run.wording is Wording.OMITTED)),
                )
            )
        yield found


def _as_it_stands(reply: Scored) -> Scored:
    """With its cut-off checks counted, as they are in a base model's figures."""
    return replace(reply, scores=tuple((at, rule, s.as_it_stands) for at, rule, s in reply.scores))


def _exchanges(chat: Conversation, made: list[Scored], omitted: bool) -> Iterator[Exchange]:
    if made[0].call.key.turn > 1 and (greeting := chat.turns[0].reply):
        yield Exchange(1, False, None, ((greeting, ()),))
    for each in made:
        key, outcome = each.call.key, each.call.outcome
        turn, aside = chat.turns[key.turn - 1], key.purpose == ASIDE
        asked = (
            next((a.text for a in turn.asides if a.name == key.slot), "")
            if aside
            else outcome.user or turn.user
        )
        broken = [(rule, score) for _, rule, score in each.scores if score.broken]
        others: dict[Status, list[Rule]] = {}
        for _, rule, score in each.scores:
            if rule.counts and not score.broken:
                others.setdefault(score.status, []).append(rule)
        kept, idle = others.pop(Status.SCORED, []), others.pop(Status.NOT_APPLICABLE, [])
        rest = (
            f"{wording.many(len(kept), 'rule')} kept" if kept else "",
            wording.left_out({Status.NOT_APPLICABLE: len(idle)}) if idle else "",
        )
        blank = "Text left out" if omitted else "An empty reply"
        yield Exchange(
            key.turn,
            aside,
            asked,
            pieces(outcome.text, [score.spans for _, score in broken]),
            blank if outcome.answered else f"No reply. {outcome.cause}",
            tuple(
                Break(rule.label, rule.text, s.reason, rule.counts, s.spans) for rule, s in broken
            ),
            tuple(rule.label for rule in kept),
            tuple(rule.label for rules in others.values() for rule in rules),
            tuple(
                f"No verdict ({wording.STATUS_WORDS[status]}): "
                + listed([rule.text for rule in rules], most=3)
                for status, rules in others.items()
            ),
            ", ".join(filter(None, rest)),
            outcome.finish is Finish.CUT_OFF,
            outcome.steps,
        )


def pieces(text: str, spans: Sequence[Sequence[Span]]) -> tuple[Piece, ...]:
    """Given each break's spans, which may overlap, and in a bundle may lie anywhere."""
    ends = {min(max(at, 0), len(text)) for own in spans for span in own for at in span}

    def marking(part: Span) -> tuple[int, ...]:
        return tuple(n for n, own in enumerate(spans) if any(a <= part[0] < b for a, b in own))

    parts = groupby(pairwise(sorted({0, len(text), *ends})), marking)
    return tuple(("".join(text[a:b] for a, b in same), marks) for marks, same in parts)
