"""MT-Bench: the user's turns as strings, perhaps with reference answers, and its answer files."""

from itertools import zip_longest
from typing import Any

from studio.core.conversation import Conversation, Turn
from studio.datasets import vocabulary
from studio.datasets.assembly import EMPTY, conversation
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, as_text

NAME = "mt-bench"
TITLE = "MT-Bench"
_TURNS = vocabulary.words("turns user_turns prompts questions")


def matches(record: Record) -> bool:
    return bool(_strings(record.structure(record.key(_TURNS))) or _answers(record))


def read(record: Record, reading: FileReading) -> list[Conversation]:
    key, own = record.key(_TURNS), record.id_key()
    system, group = record.key(vocabulary.SYSTEM), record.key(vocabulary.GROUP)
    asked = _strings(record.structure(key))
    replies: list[str | None] = [*_answers(record)]
    references = _strings(record.structure("reference"))
    used = {key, own, system, group, "choices"}
    if not replies and 0 < len(references) <= len(asked):
        replies = [each or None for each in references]
        used.add("reference")
        reading.note("Conversations whose replies are reference answers", record.place)
    if not all(asked):
        reading.note(EMPTY, record.place)
    turns = tuple(Turn(user, reply) for user, reply in zip_longest(asked, replies))
    reading.state.audit.compare(record.data, record.place, turns, record.text(system))
    return conversation(
        reading,
        record.place,
        record.text(own).strip(),
        turns,
        record.text(system) or None,
        record.tags(used),
        record.text(group),
    )


def _strings(value: Any) -> list[str]:
    if isinstance(value, list) and not any(isinstance(each, dict | list) for each in value):
        return [as_text(each) for each in value]
    return []


def _answers(record: Record) -> list[str]:
    match record.data.get("choices"):
        case [{"turns": turns}]:
            return _strings(turns)
    return []
