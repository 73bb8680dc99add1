"""Reshaping a history for a server that is strict about who speaks when."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from studio.core.conversation import Message

SYSTEM_FOLDED = "The model takes no system prompt, so it was put before the first user message."
GREETING_PROMPTED = "The model needs the user to begin, so “Hello.” was put before the greeting."
BLANK_FILLED = "The model takes no empty message, so one in the history was sent as “…”."
JOINED = "The model needs the speakers to alternate, so messages of one speaker were joined."

_ROLES = r"\broles?\b|alternat"


@dataclass(frozen=True, slots=True)
class Reshaping:
    note: str
    complaint: re.Pattern[str]
    """What a server says when it needs this."""
    apply: Callable[[Sequence[Message]], list[Message]]


def _fill_blanks(messages: Sequence[Message]) -> list[Message]:
    return [
        each if each.text.strip() or each.calls else replace(each, text="…") for each in messages
    ]


def _prompt_greeting(messages: Sequence[Message]) -> list[Message]:
    first = next((at for at, each in enumerate(messages) if each.role != "system"), None)
    if first is None or messages[first].role == "user":
        return list(messages)
    return [*messages[:first], Message("user", "Hello."), *messages[first:]]


def _join(messages: Sequence[Message]) -> list[Message]:
    joined: list[Message] = []
    for each in messages:
        if joined and joined[-1].role == each.role != "tool":
            joined[-1] = replace(each, text=f"{joined[-1].text}\n\n{each.text}")
        else:
            joined.append(each)
    return joined


def _fold_system(messages: Sequence[Message]) -> list[Message]:
    if all(each.role != "system" for each in messages):
        return list(messages)
    return _join([Message("user", m.text) if m.role == "system" else m for m in messages])


def _saying(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


NO_SYSTEM = _saying(
    r"system (role|messages?|prompts?) (is |are )?not supported|does not support 'system'",
    "developer instruction is not enabled",
)
RESHAPINGS = (
    Reshaping(BLANK_FILLED, _saying(r"empty|blank|\bcontent\b|at least 1 char"), _fill_blanks),
    Reshaping(
        GREETING_PROMPTED,
        _saying(_ROLES, r"\b(first|start|begin)\b.*\buser\b|\buser\b.*\bfirst\b"),
        _prompt_greeting,
    ),
    Reshaping(JOINED, _saying(_ROLES, "consecutive|successive"), _join),
    Reshaping(SYSTEM_FOLDED, _saying(_ROLES, NO_SYSTEM.pattern), _fold_system),
)
"""In the order in which they are tried and applied: what changes the test least comes first."""


def needed(complaint: str, sent: Sequence[Message]) -> Reshaping | None:
    """The next thing to try, after a server refused these messages with these words."""
    fitting = RESHAPINGS[-1:] if NO_SYSTEM.search(complaint) else RESHAPINGS
    return next(
        (r for r in fitting if r.complaint.search(complaint) and r.apply(sent) != list(sent)), None
    )
