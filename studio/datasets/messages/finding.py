"""The messages in what a model was sent, or in what it gave back, however they are nested."""

from collections.abc import Mapping
from typing import Any, Literal

from studio.datasets import vocabulary
from studio.datasets.messages.authors import speaker_of
from studio.datasets.messages.lists import (
    USUAL_KEYS,
    is_message,
    is_message_list,
    is_pair_list,
    unwrapped,
)
from studio.datasets.messages.parts import CONTENT, is_working, text_of
from studio.datasets.paths import opened
from studio.datasets.record import as_text, field, keys_among, unquoted
from studio.datasets.speakers import known_side
from studio.datasets.vocabulary import PEOPLE, plain, words

Side = Literal["user", "assistant"]
_AROUND = words("body payload data kwargs args params value")
_ENVELOPES = words("messages choices candidates generations")
ASKED = (*vocabulary.USER[:-1], *words("inputs request_body new_message"))
ANSWERED = (
    *(each for each in vocabulary.REPLY[:-1] if each not in vocabulary.PEOPLE),
    *words("outputs response_body response_object choices candidates generations"),
)
_INSIDE = {
    "user": (*ASKED, "message", *CONTENT, *_AROUND),
    "assistant": (
        *_ENVELOPES,
        "message",
        *ANSWERED,
        *words("result output_text generated_text final_output"),
        *CONTENT,
        *_AROUND,
    ),
}
_SYSTEM = (*vocabulary.SYSTEM, "instructions")


def messages_in(value: Any, side: Side) -> list[Any] | None:
    """None where it has no text in any usual place. Bare text is that side's message."""
    value = opened(value)
    if isinstance(value, dict):
        return _in_object(value, side)
    if not isinstance(value, list):
        return [{"role": side, "content": value}] if isinstance(value, str) else None
    if is_message_list(value) and not (side == "assistant" and _are_choices(value)):
        return value
    if value and all(map(_is_part, value)):
        return [{"role": side, "content": value}]
    # A batch, or several answers to choose from: the first is the one that was used.
    several = side != "user" and all(isinstance(each, dict | list) for each in value)
    return messages_in(value[0], side) if value and (len(value) == 1 or several) else None


def is_envelope(value: Any) -> bool:
    """Whether it is an API's wrapping for a reply, and cannot be a reply that is itself JSON."""
    value = opened(value)
    if isinstance(value, list):
        return bool(value) and (all(map(_is_part, value)) or is_envelope(value[0]))
    if not isinstance(value, dict):
        return False
    if is_message(value) or isinstance(field(value, _ENVELOPES), list):
        return True
    inside = keys_among(tuple(value), ("message", "output", "content", "response", *_AROUND))
    return any(is_envelope(value[key]) for key in inside)


def is_encoded(value: Any) -> bool:
    """Whether it is a text that was written as JSON, and then stored as text."""
    return isinstance(value, str) and unquoted(value) != value


def _in_object(data: Mapping[str, Any], side: Side) -> list[Any] | None:
    if is_message(data) and not field(data, _ENVELOPES):
        return [data]
    keys = tuple(data)
    listed = (opened(data[key]) for key in keys_among(keys, USUAL_KEYS))
    history = next(filter(None, map(_history, listed)), [])
    inside = [key for key in keys_among(keys, _INSIDE[side]) if data[key] not in (None, "")]
    if history:
        inside = [key for key in inside if side == "user" and key in keys_among(keys, ASKED)]
    elif not inside:
        # A wrapper of any name: the only field, or the only one that holds an object.
        inside = [key for key in keys if len(keys) == 1 or isinstance(data[key], dict)]
        inside = inside if len(inside) == 1 else []
    # Beside a question, `user` is the name of whoever asked it.
    inside = [key for key in inside if plain(key) not in PEOPLE or not (history or inside[1:])]
    latest = next(filter(None, (messages_in(data[key], side) for key in inside)), [])
    if not (history or latest):
        return None
    if history and (ends_with_user(history) or _text(latest[:1]) == _text(history[-2:-1])):
        latest = []
    config = field(data, ("config",))
    system = field(data, _SYSTEM) or (isinstance(config, dict) and field(config, _SYSTEM))
    if system and text_of(system) != _text([*history, *latest]):
        return [{"role": "system", "content": system}, *history, *latest]
    return [*history, *latest]


def _are_choices(items: list[Any]) -> bool:
    return isinstance(items[0], dict) and "role" not in items[0] and "index" in items[0]


def _history(value: Any) -> list[Any]:
    match value:
        case [list(batch)] if is_message_list(batch):
            return batch
    return value if is_message_list(value) or is_pair_list(value) else []


def ends_with_user(messages: list[Any]) -> bool:
    """Or with a tool's result: either waits for a reply."""
    last: Any = unwrapped(messages[-1]) if messages else None
    speaker = speaker_of(last) if isinstance(last, dict) else last[0] if is_message(last) else ""
    return known_side(speaker or "") in ("user", "tool")


def _text(messages: list[Any]) -> str:
    """Of the first."""
    return (
        text_of(field(messages[0], CONTENT)) if messages and isinstance(messages[0], dict) else ""
    )


def _is_part(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    kind = as_text(item.get("type"))
    return (
        is_working(item) or kind.endswith(("text", "image", "image_url")) or item.keys() == {"text"}
    )
