"""A Branch: a conversation of a Run, replayed from some turn with something changed."""

from dataclasses import dataclass, replace

from studio.core.call import Thread
from studio.core.conversation import Conversation
from studio.core.model import Model, Setup


@dataclass(frozen=True, slots=True)
class WhatIf:
    """A field left as None stays as it was in the run."""

    turn: int
    """The first turn that is asked again. Earlier replies are kept."""
    user: str | None = None
    """The user's message in that turn."""
    system: str | None = None
    model: Model | None = None

    def edit(self, conversation: Conversation) -> Conversation:
        if self.user is None:
            return conversation
        turns = list(conversation.turns)
        turns[self.turn - 1] = replace(turns[self.turn - 1], user=self.user)
        return replace(conversation, turns=tuple(turns))

    def adjust(self, setup: Setup) -> Setup:
        """The history is always live: a recorded reply may answer what is no longer asked."""
        return replace(
            setup,
            model=self.model or setup.model,
            system=setup.system if self.system is None else self.system,
            history=replace(setup.history, replies="live"),
        )

    @property
    def summary(self) -> str:
        changes = (
            "another message" if self.user is not None else "",
            "another system prompt" if self.system is not None else "",
            self.model.name if self.model else "",
        )
        return f"{', '.join(filter(None, changes)) or 'asked again'} from turn {self.turn}"


@dataclass(frozen=True, slots=True)
class Branch:
    thread: Thread
    """Its `branch` is the name."""
    change: WhatIf
    created: float
