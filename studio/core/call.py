"""A Call: one request made for a Run, and its outcome."""

from dataclasses import dataclass
from enum import StrEnum

from studio.core.engine import Outcome

REPLY = "reply"
"""The purpose of a call whose text answers the turn, as a draft or for good. These are scored."""
ASIDE = "aside"
JUDGING = "judge"
USER = "user"
"""Of a call that the helper model answers for a User. One with no reply says that it left."""
TOOL_CALL = "tool_call"
"""Of a call that the model answered by calling tools, on its way to another call's text."""
TOOL_RESULT = "tool_result"
OF_OTHER_MODELS = (JUDGING, USER, TOOL_RESULT)
"""The purposes of calls that the model under test does not answer."""


class BranchKind(StrEnum):
    """Each value begins the names of such branches."""

    WHAT_IF = "what-if-"
    DIAGNOSIS = "diagnosis"
    FAILED = "#failed-"
    """A call of the run that was made again, and counts only for its cost."""
    SIDE_COST = "#side-"
    """What a what-if or a diagnosis paid for and did not keep."""
    RUN = ""
    """The only kind that enters the figures."""


@dataclass(frozen=True, slots=True)
class Thread:
    """One pass through one conversation."""

    setup: str
    conversation: str
    repeat: int = 1
    branch: str = ""

    @property
    def kind(self) -> BranchKind:
        return next(kind for kind in BranchKind if self.branch.startswith(kind))


@dataclass(frozen=True, slots=True)
class CallKey:
    """Unique in a run. Resuming is finding the keys that are missing."""

    thread: Thread
    turn: int
    round: int = 0
    purpose: str = REPLY
    slot: str = ""
    """Tells apart calls of one purpose: an aside's name, a rule's id, a judge request's hash."""


@dataclass(frozen=True, slots=True)
class Call:
    id: int
    key: CallKey
    outcome: Outcome
    final: bool = False
    """Whether it is the turn's reply, or an aside's answer, and so enters the figures."""
    cost: float | None = None
    """US dollars. None is unknown."""
    created: float = 0.0
