"""A list of messages under any key: OpenAI's, ShareGPT's, and every other of that kind."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from studio.core.conversation import Conversation
from studio.datasets import vocabulary
from studio.datasets.assembly import assemble, conversation
from studio.datasets.layout import Unclear
from studio.datasets.message_lists import USUAL_KEYS, message_lists, said
from studio.datasets.parts import text_of
from studio.datasets.reading import Haul, Reading
from studio.datasets.record import Record
from studio.datasets.vocabulary import first_named

NAME = "messages"
TITLE = "Lists of messages (OpenAI, ShareGPT and others)"


def matches(record: Record) -> bool:
    return bool(message_lists(record.data))


def read(record: Record, reading: Reading) -> list[Conversation]:
    key, items = _messages(record, reading)
    place, layout = record.place, reading.layout
    system, turns = assemble(reading, said(reading, items, place), lambda n: f"{place} message {n}")

    def field(chosen: str | None, usual: tuple[str, ...]) -> str:
        return record.key(usual) if chosen is None else chosen

    own = record.id_key(but=key) if layout.id_column is None else layout.id_column
    prompt = field(layout.system_column, vocabulary.SYSTEM)
    group = field(layout.group_column, vocabulary.GROUP)
    stated = text_of(record.data.get(prompt))
    if stated and stated != system:
        system = f"{stated}\n\n{system}" if system else stated
    tags = record.tags({key, own, prompt, group})
    *above, filed = record.path or ("",)
    category = above[-1] if above else ""
    if category:
        tags.setdefault("category", category)
    name = record.text(own).strip() or filed
    return conversation(reading, place, name, turns, system, tags, record.text(group), category)


def is_script(sample: Iterable[Record], reading: Reading) -> bool:
    """Whether the assistant says nothing in any of them."""
    unheard = replace(reading, haul=Haul(), speakers={})
    return not any(
        unheard.side(speaker) == "assistant"
        for record in sample
        for items in message_lists(record.data).values()
        for speaker, *_ in said(unheard, items, record.place)
    )


def _messages(record: Record, reading: Reading) -> tuple[str, list[Any]]:
    lists = message_lists(record.data)
    if not reading.message_keys:
        reading.message_keys = tuple(lists)
    chosen = reading.layout.messages_key
    if chosen and chosen not in lists:
        raise Unclear(
            f"{reading.at(record.place)} has no messages under “{chosen}”. They are under: "
            f"{', '.join(lists)}."
        )
    key = chosen or (next(iter(lists)) if len(lists) == 1 else first_named(lists, USUAL_KEYS))
    if not key:
        raise Unclear(
            f"{reading.at(record.place)} has several lists of messages. Which is the "
            f"conversation: {' or '.join(lists)}?",
            "Name it with --messages-key.",
        )
    return key, lists[key]
