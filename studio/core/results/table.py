"""The effective scores of one Run or several, as columns: built by the store, read by analysis."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from studio.core.model import Setup
from studio.core.score import Status

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

STATUSES = tuple(Status)
"""A status column holds indexes into this."""
SCORED = STATUSES.index(Status.SCORED)
NOT_APPLICABLE = STATUSES.index(Status.NOT_APPLICABLE)
CUT_OFF = STATUSES.index(Status.CUT_OFF)

_BLOCK = 65_536
"""Rows worked on at once. A very long scratch array costs more to map than to fill."""


class Purpose(IntEnum):
    REPLY = 0
    ASIDE = 1
    OTHER = 2
    """A strategy's own work, which costs time and money but is not scored."""


@dataclass(frozen=True, slots=True)
class SetupInfo:
    """One setup of one run."""

    name: str
    """The setup's name, with the run's where two runs in the table share it."""
    run: str
    setup: Setup
    colour: int = 0
    finished: bool = True
    rules_version: str = ""
    created: float = 0.0
    """When its run was made."""
    stops_when_clear: bool = False
    """Its run may end on the strength of its own figures, and intervals must allow for that."""

    @property
    def history(self) -> str:
        if not self.setup.model.live:
            return "recorded replies"
        return f"{self.setup.history.replies} history"


@dataclass(frozen=True, slots=True)
class ConversationInfo:
    """What analysis needs of a Conversation."""

    id: str
    group: str
    tags: Mapping[str, str]
    turns: int
    script: str = ""
    """Tells apart conversations of different runs that share an id but not the user's words."""


@dataclass(frozen=True, slots=True)
class RuleInfo:
    """What analysis needs of a Rule."""

    label: str
    text: str
    given: int = 1
    counts: bool = True
    must_never_break: bool = False
    judged: bool = False
    whole: bool = False
    """It has one verdict for a whole conversation, whose turn says nothing about a trend."""
    id: str = ""
    test: str = ""
    """Its scorer, parameters and scope. This and `id` are empty for a conversation's own rule."""
    floors: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class CallArrays:
    """The calls to the models under test, what-ifs left out. NaN is unknown."""

    id: Ints
    line: Ints
    case: Ints
    repeat: Ints
    turn: Ints
    round: Ints
    purpose: Ints
    final: Mask
    cut_off: Mask
    prompt_tokens: Floats
    seconds: Floats
    cost: Floats
    substance: Ints
    """A Substance."""
    fingerprint: Ints
    """The same for replies with the same text. 0 where there is none."""


@dataclass(frozen=True, eq=False)
class Scores:
    call: Ints
    check: Ints
    position: Ints
    status: Ints
    value: Floats
    lenient: Floats
    label: Ints
    opinion: Floats
    """Where a strategy asked the model itself: 1 if it said kept, 0 if broken. Else NaN."""


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """A column named after a tuple's noun, or `call`, holds indexes into it."""

    lines: tuple[SetupInfo, ...]
    cases: tuple[ConversationInfo, ...]
    checks: tuple[RuleInfo, ...]
    labels: tuple[str, ...]
    calls: CallArrays
    scores: Scores

    @property
    def stops_when_clear(self) -> bool:
        return any(line.stops_when_clear for line in self.lines)

    @cached_property
    def tags(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for case in self.cases for name in case.tags))

    @cached_property
    def group_of_case(self) -> Ints:
        return numbered(case.group for case in self.cases)

    @cached_property
    def twin_of_case(self) -> Ints:
        """The same for conversations that are one and the same in different runs."""
        # A tuple for each would set off the garbage collector, which stops every thread.
        return numbered(f"{case.script} {case.id}" for case in self.cases)

    @cached_property
    def turns_of_case(self) -> Ints:
        return np.array([case.turns for case in self.cases], dtype=np.intp)

    @cached_property
    def rule_labels(self) -> list[str]:
        """As `label_of_check` numbers them."""
        return list(dict.fromkeys(check.label for check in self.checks))

    @cached_property
    def label_of_check(self) -> Ints:
        return numbered(check.label for check in self.checks)

    @cached_property
    def wording_of_check(self) -> Ints:
        """The same for rules that are one and the same in different runs."""
        return numbered((check.label, check.text, check.test) for check in self.checks)

    @cached_property
    def counts_of_check(self) -> Mask:
        return np.array([check.counts for check in self.checks], dtype=np.bool_)

    @cached_property
    def whole_of_check(self) -> Mask:
        return np.array([check.whole for check in self.checks], dtype=np.bool_)

    @cached_property
    def thread_of_call(self) -> Ints:
        return combine(self.calls.line, self.calls.case, self.calls.repeat)[0]

    @cached_property
    def step_of_call(self) -> Ints:
        """One number for each turn of each thread, rising with the thread and then the turn."""
        return combine(self.thread_of_call, self.calls.turn)[0]

    @cached_property
    def score_of_thread(self) -> Ints:
        """Any one of each thread's scores, or -1."""
        found = np.full(self.thread_of_call.max(initial=-1) + 1, -1)
        found[self.thread_of_call[self.scores.call]] = np.arange(len(self.scores.call))
        return found

    @cached_property
    def in_force_of_call(self) -> Ints:
        """How many counting rules apply to the call's turn, whatever became of their scores."""
        scores, step = self.scores, self.step_of_call
        applies = self.counts_of_check[scores.check] & (scores.status != NOT_APPLICABLE)
        applies &= self.calls.final[scores.call]
        return np.bincount(step[scores.call[applies]], minlength=len(step))[step]

    @cached_property
    def ended_of_call(self) -> Mask:
        """Whether the call's thread has gone as far as it ever will."""
        calls, thread = self.calls, self.thread_of_call
        finished = np.array([line.finished for line in self.lines], dtype=np.bool_)
        ended = np.zeros(len(thread), dtype=np.bool_)
        ended[thread[calls.final & (calls.turn == self.turns_of_case[calls.case])]] = True
        return ended[thread] | finished[calls.line]

    @cached_property
    def group_noun(self) -> str:
        """What the independent units are, in the user's words."""
        alone = len({case.group for case in self.cases}) == len({case.id for case in self.cases})
        return "conversation" if alone else "scenario"


def numbered(keys: Iterable[Hashable]) -> Ints:
    """A number from 0 for each distinct key, in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=np.intp)


def combine(*columns: Ints) -> tuple[Ints, Ints]:
    """Number the distinct combinations of non-negative columns, in sorted order.

    Returns each row's number, and for each number one of the rows that have it.
    """
    key = columns[0].astype(np.intp)
    if not len(key):
        return key, key
    for column in columns[1:]:
        width = int(column.max()) + 1
        if (int(key.max()) + 1) * width >= 2**62:
            key = combine(key)[0]
        key *= width
        key += column
    size = int(key.max()) + 1
    if size > 8 * len(key) + 65_536:
        _, rows, numbers = np.unique(key, return_index=True, return_inverse=True)
        return numbers, rows
    # Marking a dense range is several times quicker than sorting.
    present = np.zeros(size, dtype=np.bool_)
    present[key] = True
    used = np.flatnonzero(present)
    lookup = np.empty(size, dtype=np.intp)
    lookup[used] = np.arange(len(used))
    rows = np.empty(len(used), dtype=np.intp)
    for start in range(0, len(key), _BLOCK):
        numbers = key[start : start + _BLOCK]
        numbers[:] = lookup[numbers]
        rows[numbers] = np.arange(start, start + len(numbers))
    return key, rows
