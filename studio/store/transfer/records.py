"""A run with nothing that ties it to one workspace. These are the rows of a bundle.

They are read from files that anyone may have written, so their types carry their bounds.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from studio.core.branch import Branch
from studio.core.call import CallKey
from studio.core.conversation import Conversation, Role
from studio.core.dataset import About
from studio.core.engine import Outcome
from studio.core.results.view import View
from studio.core.rule import Rule
from studio.core.run import Plan, State, Wording
from studio.core.score import Author, Span, Status
from studio.core.tools import ToolCall

Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, le=1e11)]
Index = Annotated[int, Field(ge=0)]


@dataclass(frozen=True, slots=True)
class SavedView:
    view: View
    others: tuple[str, ...] = ()
    """The uids of the other runs that it draws."""


@dataclass(frozen=True, slots=True)
class RunRecord:
    uid: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    name: str
    dataset: str
    about: About
    plan: Plan
    state: State
    reason: str
    facts: Mapping[str, Mapping[str, str]]
    app_version: str
    created: Amount
    changed: Amount
    """When a model, scorer or judge last added to it."""
    seconds: Amount
    wording: Wording
    present_rules: Mapping[str, tuple[Index, ...]]
    """By conversation id, or "" for all of them: indexes into the rules."""
    authors: tuple[Author, ...]
    views: tuple[SavedView, ...]
    branches: tuple[Branch, ...]


class ScoreRecord(NamedTuple):
    rule: Index
    author: Index
    status: Status
    value: Share | None
    lenient: Share | None
    label: str
    reason: str
    spans: tuple[Span, ...]
    overrides: bool
    """True of a person's score that has not been withdrawn."""
    created: Amount


@dataclass(frozen=True, slots=True)
class CallRecord:
    key: CallKey
    outcome: Outcome
    created: Amount
    final: bool = False
    cost: Amount | None = None
    cost_bound: Amount | None = None
    prompt: str | None = None
    """The id of the last message sent."""
    scores: tuple[ScoreRecord, ...] = ()
    """The whole history, the oldest first."""


@dataclass(frozen=True, slots=True)
class MessageRecord:
    id: str
    parent: str | None
    role: Role
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""


@dataclass(frozen=True, slots=True)
class Package:
    """One run. The iterables are streams, read once."""

    run: RunRecord
    rules: tuple[Rule, ...]
    """Every version of a rule that is present or has a score."""
    conversations: Iterable[Conversation]
    messages: Iterable[MessageRecord]
    calls: Iterable[CallRecord]
