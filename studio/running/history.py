"""What a model is shown of a conversation so far."""

from collections.abc import Sequence
from functools import cache

from studio.core import variables
from studio.core.conversation import Conversation, Message
from studio.core.model import Setup
from studio.core.strategy import Briefing
from studio.running import strategies


def system_prompt(setup: Setup, conversation: Conversation) -> str | None:
    """A reworded prompt takes its variables from the conversation's tags, as the first one did."""
    if setup.system is None:
        return conversation.system
    return variables.filled(setup.system, conversation.tags)


@cache
def _briefing(name: str) -> str:
    strategy = strategies.named(name)
    return strategy.briefing if isinstance(strategy, Briefing) else ""


def messages_for(
    setup: Setup, conversation: Conversation, replies: Sequence[str | None], turn: int
) -> tuple[Message, ...] | None:
    """Up to the user's message of `turn`. None where a reply that should be shown is missing."""
    system = system_prompt(setup, conversation)
    if briefing := _briefing(setup.strategy):
        system = f"{system}\n\n{briefing}" if system else briefing
    messages = [Message("system", system)] if system else []
    shown = setup.history.last_turns
    for index in range(0 if shown is None else max(0, turn - 1 - shown), turn):
        user = conversation.turns[index].user
        if user is not None:
            messages.append(Message("user", user))
        if index < turn - 1:
            reply = replies[index]
            if reply is None:
                return None
            messages.append(Message("assistant", reply))
    return tuple(messages)
