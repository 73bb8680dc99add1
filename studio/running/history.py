"""What a model is shown of a conversation so far."""

from functools import cache

from studio.core.conversation import Message
from studio.core.model import Setup
from studio.core.strategy import Briefing
from studio.core.transcript import Transcript
from studio.running import strategies


@cache
def _briefing(name: str) -> str:
    strategy = strategies.named(name)
    return strategy.briefing if isinstance(strategy, Briefing) else ""


def messages_for(setup: Setup, said: Transcript, turn: int) -> tuple[Message, ...] | None:
    """Up to the user's message of `turn`. None where a reply that should be shown is missing."""
    system = said.system
    if briefing := _briefing(setup.strategy):
        system = f"{system}\n\n{briefing}" if system else briefing
    messages = [Message("system", system)] if system else []
    shown = setup.history.last_turns
    for index in range(0 if shown is None else max(0, turn - 1 - shown), turn):
        each = said.turns[index]
        if each.user is not None:
            messages.append(Message("user", each.user))
        if index < turn - 1:
            if each.reply is None:
                return None
            messages.append(Message("assistant", each.reply))
    return tuple(messages)
