"""A model's calls of the tools that it is offered. Holdfast never executes one."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: str = "{}"
    """As the model spelled them, which need not be sound JSON."""
    id: str = ""
    """What the Message with its result names."""
    provider_state: str = ""
    """JSON that must go back with the call, such as Gemini's signature of its reasoning."""


def call_id(*place: object) -> str:
    """For a call that came without one. Mistral takes only nine letters and digits."""
    return hashlib.sha256(ascii(place).encode()).hexdigest()[:9]


def with_ids(calls: Sequence[ToolCall], place: int) -> tuple[ToolCall, ...]:
    """Each with an id of its own. `place` is their message's in the conversation."""
    ids = [each.id for each in calls]
    return tuple(
        each if each.id and ids.count(each.id) == 1 else replace(each, id=call_id(place, at))
        for at, each in enumerate(calls)
    )
