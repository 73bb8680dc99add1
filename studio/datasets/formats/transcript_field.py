"""A row or record for each conversation, with all of it as "User:" text in one field."""

import re
from collections.abc import Iterator

from studio.core.conversation import Conversation
from studio.datasets import transcript, vocabulary
from studio.datasets.assembly import conversation
from studio.datasets.reading import FileReading
from studio.datasets.record import Record
from studio.datasets.speakers import SURE

NAME = "transcript-field"
TITLE = "A whole transcript in each row"
_FIELDS = vocabulary.words(
    "transcript chat_transcript conversation chat dialogue dialog messages chat_log log history"
)
_BAR = re.compile(r"[ \xa0]?\|\|?[ \xa0]?(?=([^\W\d_][\w-]{1,11}) ?:)")


def matches(record: Record) -> bool:
    return bool(_field(record))


def read(record: Record, reading: FileReading) -> list[Conversation]:
    key = _field(record)
    own, prompt = record.id_key(but=key), record.key(vocabulary.SYSTEM)
    system, turns = transcript.one_conversation(reading, _lines(record.text(key)), record.place)
    tags = record.tags({key, own, prompt})
    system = system or record.text(prompt) or None
    reading.state.audit.compare(record.data, record.place, turns, system, record.text(key))
    return conversation(reading, record.place, record.text(own).strip(), turns, system, tags)


def speakers(record: Record, reading: FileReading) -> Iterator[list[str]]:
    if key := _field(record):
        yield transcript.speakers_in(reading, _lines(record.text(key)))


def _field(record: Record) -> str:
    """One that is named so. With no field for a reply, any in which both sides speak."""
    texts = {k: v for k, v in record.data.items() if isinstance(v, str) and ":" in v[:500]}
    for key, value in texts.items():
        if vocabulary.plain(key) in _FIELDS and transcript.looks_like(value):
            return key
    if record.key(vocabulary.REPLY) not in ("", "chosen") or (
        record.key(vocabulary.ROLE) and record.key(vocabulary.TEXT)
    ):
        return ""
    prompt = record.key(vocabulary.USER + vocabulary.SYSTEM)
    return next(
        (k for k, v in texts.items() if k != prompt and transcript.is_dialogue(_lines(v))), ""
    )


def _lines(text: str) -> str:
    """A cell may hold it all on one line, with a bar between the messages."""
    return _BAR.sub(lambda bar: "\n" if vocabulary.plain(bar[1]) in SURE else bar[0], text)
