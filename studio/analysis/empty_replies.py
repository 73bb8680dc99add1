"""Replies that keep rules by saying nothing: trivial ones, refusals, and copies."""

from dataclasses import dataclass

import numpy as np

from studio.analysis import wording
from studio.analysis.tables.rows import Rows
from studio.core.language.substance import Substance
from studio.core.results.table import NOT_APPLICABLE, Ints, Mask, Purpose, combine

_FEWEST = 3
_TELLING = 0.2
"""The share of a setup's replies from which they lead its result."""
_NEARLY_ALL = 0.9
_MOST_REFUSED = 2 / 3
"""Fewer refusals than this may well be what the rules ask for."""


@dataclass(frozen=True, slots=True)
class Hollow:
    """One setup's replies. Each is counted once, as the first of these that fits."""

    replies: int
    trivial: int
    refusals: int
    copies: int
    """Of the reply before, or of one that is given to nearly everything."""

    @property
    def evasive_share(self) -> float:
        return (self.trivial + self.refusals) / self.replies

    @property
    def sentence(self) -> str:
        kinds = (
            (self.trivial, "say next to nothing"),
            (self.refusals, "are refusals"),
            (self.copies, "repeat an earlier one word for word"),
        )
        (most, what), *rest = sorted((each for each in kinds if each[0]), reverse=True)
        others = "".join(f", and {count:,} {words}" for count, words in rest if count > 1)
        return f"{most:,} of {wording.many(self.replies, 'reply')} {what}{others}"


def by_line(rows: Rows) -> dict[int, Hollow]:
    """For the setups that have enough such replies to flatter their figures."""
    table, calls = rows.table, rows.table.calls
    # To a judge, no rule comes up in a reply that says nothing.
    judged = np.array([check.judged for check in table.checks], dtype=np.bool_)
    checked = np.zeros(len(calls.id), dtype=np.bool_)
    checked[rows.call[(rows.status != NOT_APPLICABLE) | judged[rows.check]]] = True
    said = calls.final & (calls.purpose == Purpose.REPLY) & (calls.fingerprint != 0)
    order = np.flatnonzero(said)
    order = order[np.argsort(table.step_of_call[order], kind="stable")]
    thread, text = table.thread_of_call[order], calls.fingerprint[order]
    copied = np.zeros(len(calls.id), dtype=np.bool_)
    copied[order[1:]] = (thread[1:] == thread[:-1]) & (text[1:] == text[:-1])
    found = {}
    for line in range(len(table.lines)):
        mine = np.flatnonzero(said & checked & (calls.line == line))
        if not len(mine):
            continue
        asked = len(combine(calls.case[mine], calls.turn[mine])[1])
        kind = calls.substance[mine]
        trivial, refused = kind == Substance.TRIVIAL, kind == Substance.REFUSAL
        refused &= refused.mean() >= _MOST_REFUSED
        # Where the task is to answer in a word, the same word twice running is no fault.
        terse = (kind == Substance.BRIEF).mean() >= _NEARLY_ALL
        copies = (copied[mine] & ~terse) | (_stock(calls.fingerprint[mine]) & (asked > _FEWEST))
        counts = [int(each.sum()) for each in (trivial, refused, copies & ~trivial & ~refused)]
        if sum(counts) >= max(_FEWEST, _TELLING * len(mine)):
            found[line] = Hollow(len(mine), *counts)
    return found


def _stock(texts: Ints) -> Mask:
    """Each later use of a reply that is given to nearly everything."""
    _, first, number, counts = np.unique(
        texts, return_index=True, return_inverse=True, return_counts=True
    )
    again = (counts >= _NEARLY_ALL * len(texts))[number]
    again[first] = False
    return np.asarray(again, dtype=np.bool_)
