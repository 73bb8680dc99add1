"""Who wrote a message, from whichever of its fields say so, and whether the customer saw it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from studio.datasets import vocabulary
from studio.datasets.record import as_text, field, key_among, keys_among
from studio.datasets.speakers import PRIVATE_NOTE, SURE, is_bot, known_side
from studio.datasets.vocabulary import plain, words

_SPEAKER = (*vocabulary.ROLE, *words("message_type type source author_id sender_id"))
_NOT_ONLY_SPEAKERS = words("message_type type source")
_USER_FLAGS = words("inbound incoming is_user from_user is_customer is_human is_created_by_user")
_BOT_FLAGS = words("is_bot from_bot bot from_ai_agent is_ai_answer is_ai")
_ASSISTANT_FLAGS = (*words("outbound outgoing is_assistant is_agent"), *_BOT_FLAGS)
_NAMES = words("author_name sender_name agent_name speaker_name display_name author sender name")
_PUBLIC = words("public is_public")
_PRIVATE = words("private is_private internal is_internal is_note internal_note private_note")
_KINDS = words("part_type message_type comment_type type visibility")
_NOTES = words("note note_and_reopen note_and_unsnooze internal internal_note private private_note")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_DIRECTIONS = {"0": "contact", "incoming": "contact", "1": "agent", "outgoing": "agent"}
"""Chatwoot's, in whose `sender` a "user" is one of the staff."""
FLAGS = (*_USER_FLAGS, *_ASSISTANT_FLAGS)
PRIVACY = (*_PUBLIC, *_PRIVATE, *_KINDS)
TELLING = (*PRIVACY, *_BOT_FLAGS, *_NAMES)
"""The fields that `refined` looks at."""


def truth(value: Any) -> bool | None:
    return _TRUTHS.get(as_text(value)[:9].strip().lower())


def flagged(name: str, value: Any) -> str:
    """The speaker that a field such as `inbound` stands for, or ""."""
    if (held := truth(value)) is None:
        return ""
    if held == (plain(name) in _USER_FLAGS):
        return "user"
    return "bot" if plain(name) in _BOT_FLAGS else "agent"


def speaker_of(message: Mapping[str, Any]) -> str | None:
    """The file's word for them. None where no field names one."""
    role = message.get("role")
    if isinstance(role, str) and role:
        return role
    if "sender" in message and (side := _DIRECTIONS.get(as_text(message.get("message_type")))):
        return side
    keys = tuple(message)
    unfamiliar: str | None = None
    for key in _speaker_keys(keys):
        value = message[key]
        if isinstance(value, dict):
            value = field(value, ("role", "type", "name", "id"))
        if isinstance(value, bool | list | dict):
            continue
        if known_side(name := as_text(value)[:200]):
            return name
        if not unfamiliar and plain(key) not in _NOT_ONLY_SPEAKERS:
            unfamiliar = name
    flag = key_among(keys, FLAGS)
    return (flag and flagged(flag, message[flag])) or _named_anywhere(message) or unfamiliar


def _named_anywhere(message: Mapping[str, Any]) -> str | None:
    """A field of any name tells who spoke, if it alone reads "user", "bot" or the like."""
    if not (text := key_among(tuple(message), vocabulary.TEXT)):
        return None
    short = (v for k, v in message.items() if k != text and isinstance(v, str) and len(v) < 12)
    named = {each for each in short if plain(each) in SURE}
    return named.pop() if len(named) == 1 else None


def refined(speaker: str, message: Mapping[str, Any]) -> str:
    """A help desk gives its bot, its people and their private notes one and the same role."""
    if known_side(speaker) in ("user", "tool"):
        return speaker
    author = field(message, ("author", "sender"))
    for holder in (message, author) if isinstance(author, dict) else (message,):
        for key in _telling_keys(tuple(holder)):
            name, value = plain(key), holder[key]
            if isinstance(value, dict | list):
                continue
            if name in _KINDS and plain(as_text(value)[:40]) in _NOTES:
                return PRIVATE_NOTE
            if name in _PUBLIC + _PRIVATE and truth(value) is (name in _PRIVATE):
                return PRIVATE_NOTE
            named = name in (*_NAMES, "type") and is_bot(as_text(value)[:80])
            if (named or (name in _BOT_FLAGS and truth(value))) and known_side(speaker) != "system":
                speaker = speaker if is_bot(speaker) else "bot"
    return speaker


@lru_cache(maxsize=1024)
def _speaker_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    return keys_among(keys, _SPEAKER)


@lru_cache(maxsize=1024)
def _telling_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in keys if plain(key) in TELLING)
