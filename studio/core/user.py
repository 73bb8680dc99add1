"""The User protocol: who writes the next message."""

from collections.abc import Sequence
from typing import Protocol

from studio.core.conversation import Conversation, Message
from studio.core.engine import Outcome
from studio.core.model import Sampling
from studio.core.transcript import Transcript


class Spoiled(Exception):
    """A User has nothing fit to send. The chat stops there, which counts against nobody."""


class AskHelper(Protocol):
    async def __call__(
        self, messages: Sequence[Message], sampling: Sampling, slot: str = ""
    ) -> Outcome:
        """Call the run's helper model, or on resuming, get the stored answer under this slot.

        Where the call fails, so does the turn, which then counts against nobody.
        """


class User(Protocol):
    """Must say the same whenever it gets the same outcomes: that is how a run resumes."""

    def plays(self, script: Conversation) -> bool:
        """Whether it is the User of this conversation."""

    async def next_message(self, said: Transcript, turn: int, ask: AskHelper) -> str | None:
        """None leaves the conversation, whose script's length is the most turns that it has."""
