"""Where a model's attention goes while it writes one reply."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studio.core.conversation import Message
from studio.core.score import Span

SINK, TEMPLATE = -2, -1
"""Parts that are no message: the very first token, and the chat template's own tokens."""
CAUTION = (
    "Attention is a clue, and no proof: a model can use what it hardly looks at, and look at what "
    "it then ignores."
)


@dataclass(frozen=True, slots=True)
class Token:
    part: int
    """The index of its message, or SINK, or TEMPLATE."""
    span: Span
    """In that message's text."""
    share: float


@dataclass(frozen=True, eq=False)
class Attention:
    """Every share is a mean over the positions that wrote the reply's tokens."""

    messages: tuple[Message, ...]
    """The reply is the last."""
    tokens: tuple[Token, ...]
    heads: NDArray[np.float64]
    """Shaped (layer, head, part). The parts are the messages, then SINK and TEMPLATE."""
    turns: tuple[int, ...] = ()
    """Of each message. The system prompt's is 0."""
    rule: tuple[tuple[int, Span], ...] = ()
    """Where the wording of the rule in question stands: a message's index, and a span of it."""
    notes: tuple[str, ...] = ()

    @property
    def parts(self) -> tuple[int, ...]:
        return (*range(len(self.messages)), SINK, TEMPLATE)

    def share(self, part: int) -> float:
        return float(self.heads[:, :, part].mean())

    def share_of(self, places: tuple[tuple[int, Span], ...]) -> float:
        return sum(
            token.share
            for token in self.tokens
            if any(
                token.part == at and token.span[0] < b and a < token.span[1]
                for at, (a, b) in places
            )
        )

    def name(self, part: int) -> str:
        if part < 0:
            return "First token (the sink)" if part == SINK else "Chat template"
        if part == len(self.messages) - 1:
            return "The reply so far"
        role = self.messages[part].role
        return "System prompt" if role == "system" else f"{role.title()} · turn {self.turns[part]}"
