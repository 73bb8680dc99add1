"""A list of messages under any key: OpenAI's, ShareGPT's, and every other of that kind."""

from collections.abc import Iterator
from typing import Any

from studio.core.conversation import Conversation
from studio.datasets import vocabulary
from studio.datasets.assembly import assemble, conversation
from studio.datasets.layout import Unclear
from studio.datasets.messages import parts, tools
from studio.datasets.messages.lists import USUAL_KEYS, message_lists, said
from studio.datasets.messages.parts import text_of
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, keys_among
from studio.datasets.vocabulary import first_named

NAME = "messages"
TITLE = "Lists of messages (OpenAI, ShareGPT and others)"


def matches(record: Record) -> bool:
    return bool(message_lists(record.data))


def read(record: Record, reading: FileReading) -> list[Conversation]:
    key, items = _messages(record, reading)
    place, layout = record.place, reading.layout
    heard = list(said(reading, items, place))
    keys = tuple(record.data)
    if beside := keys_among(keys, parts.ATTACHED):
        heard[-1:-1] = [("assistant", part, len(items)) for part in parts.attached(record.data)]
    system, turns = assemble(reading, heard, lambda n: f"{place} message {n}")

    def field(chosen: str | None, usual: tuple[str, ...]) -> str:
        return record.key(usual) if chosen is None else chosen

    own = record.id_key(but=key) if layout.id_column is None else layout.id_column
    prompt = field(layout.system_column, vocabulary.SYSTEM)
    group = field(layout.group_column, vocabulary.GROUP)
    stated = text_of(record.data.get(prompt))
    if stated and stated != system:
        system = f"{stated}\n\n{system}" if system else stated
    reading.state.audit.compare(record.data, place, turns, system)
    offered = tools.tools_in(record.data)
    read = {key, own, prompt, group, *(beside if turns and turns[-1].steps else ())}
    tags = record.tags(read.union(keys_among(keys, tools.KEYS) if offered else ()))
    *above, filed = record.path or ("",)
    category = above[-1] if above else ""
    if category:
        tags.setdefault("category", category)
    name = record.text(own).strip() or filed
    return conversation(
        reading, place, name, turns, system, tags, record.text(group), category, offered
    )


def speakers(record: Record, reading: FileReading) -> Iterator[list[str]]:
    if matches(record):
        yield [who for who, *_ in said(reading, _messages(record, reading)[1], record.place)]


def _messages(record: Record, reading: FileReading) -> tuple[str, list[Any]]:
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
