"""What a model is shown of a conversation so far."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from studio.core.conversation import Message, Step
from studio.core.model import Setup
from studio.core.strategy import Briefing
from studio.core.tools import ToolCall, call_id
from studio.core.transcript import Transcript
from studio.running import strategies
from studio.running.tool_results import arguments_of

Rounds = Mapping[int, Sequence[Sequence[ToolCall]]]
"""By turn, the tool calls that the model made together."""


@cache
def _briefing(name: str) -> str:
    strategy = strategies.named(name)
    return strategy.briefing if isinstance(strategy, Briefing) else ""


def messages_for(
    setup: Setup, said: Transcript, turn: int, rounds: Rounds | None = None
) -> tuple[Message, ...] | None:
    """Up to the user's message of `turn`. None where a reply that should be shown is missing.

    Earlier steps are shown where there are `rounds`, in which a turn may be missing.
    """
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
            if rounds is not None:
                messages += _steps_again(each.steps, rounds.get(index + 1, ()), index)
            messages.append(Message("assistant", each.reply))
    return tuple(messages)


def tool_messages(text: str, calls: Sequence[ToolCall], steps: Iterable[Step]) -> list[Message]:
    """The assistant's calls, and a result for each."""
    # A server refuses a history in which arguments are no JSON object.
    sound = (c if arguments_of(c.arguments) else replace(c, arguments="{}") for c in calls)
    results = zip(calls, steps, strict=False)
    return [
        Message("assistant", text, tuple(sound)),
        *(Message("tool", step.result or "", call_id=call.id) for call, step in results),
    ]


def _steps_again(
    steps: Sequence[Step], rounds: Sequence[Sequence[ToolCall]], place: int
) -> list[Message]:
    """As the model made them where that is known, since a provider may want its own state back."""
    if sum(map(len, rounds)) != len(steps):
        rounds = [
            [ToolCall(s.tool, s.arguments, call_id(place, "step", n))] for n, s in enumerate(steps)
        ]
    left = iter(steps)
    return [message for calls in rounds for message in tool_messages("", calls, left)]
