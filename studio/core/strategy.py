"""The Strategy protocol: how one turn is answered."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from studio.core.call import REPLY, Call
from studio.core.conversation import Message
from studio.core.engine import Outcome
from studio.core.rule import Rule
from studio.core.score import Score

SHOWN_THE_CHECKS = {
    "checker-feedback": "is an upper bound: the checks that score it also told it what to mend",
    "verify-retry": "is scored by the same checks that chose its replies",
}
"""The strategies whose figures are not the model's unaided work, and what a chart says of each."""


class OpenTurn(Protocol):
    """The turn that a Strategy is answering, and what it may do about it."""

    @property
    def messages(self) -> tuple[Message, ...]:
        """The system prompt, the history, and last the user's message."""

    @property
    def rules(self) -> tuple[Rule, ...]:
        """The rules that the model has been told and that may apply to this turn."""

    async def ask(
        self,
        messages: Sequence[Message],
        *,
        purpose: str = REPLY,
        round: int = 0,
        slot: str = "",
        choices: Sequence[str] = (),
    ) -> Call:
        """Call the model, or on resuming, get the stored call with the same key."""

    def give(self, outcome: Outcome, *, round: int = 0) -> Call:
        """Record a reply that the strategy put together itself, such as a fallback."""

    async def check(self, call: Call) -> tuple[tuple[Rule, Score], ...]:
        """The real scorers' opinion of a draft, under each of `rules`."""


class Strategy(Protocol):
    """Must make the same calls whenever it gets the same outcomes: that is how a run resumes."""

    @property
    def name(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def description(self) -> str: ...

    def most_calls(self, rules: int) -> int:
        """The most calls that it makes for a turn with this many rules, for estimates."""

    async def answer(self, turn: OpenTurn) -> Call:
        """Return the call whose reply the user would see. Its purpose must be REPLY."""


@runtime_checkable
class Stopping(Protocol):
    """A Strategy that stops short of its most calls once it is content with a reply."""

    def fewest_calls(self, rules: int) -> int: ...


@runtime_checkable
class Briefing(Protocol):
    """A Strategy that adds to the system prompt: for replies and asides, but not for the judge."""

    @property
    def briefing(self) -> str: ...
