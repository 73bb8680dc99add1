"""Any log of calls to a model, with what was sent beside what came back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from studio.core.conversation import Turn
from studio.datasets import vocabulary
from studio.datasets.formats.exports import ANY_SESSION, Export, exchanged
from studio.datasets.messages import finding, parts
from studio.datasets.messages.finding import is_envelope, messages_in
from studio.datasets.messages.lists import USUAL_KEYS, is_message, message_lists
from studio.datasets.paths import opened
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, as_text, keys_among

TIME = ("timestamp", "created_at", "start_time", "time", "created", "turn")
_REPLIES = tuple(each for each in finding.ANSWERED if not each.startswith("reference"))


@dataclass(frozen=True)
class CallLog(Export):
    def matches(self, record: Record) -> bool:
        if not keys_among(tuple(record.data), _REPLIES) or is_message(record.data):
            return False
        given, returned = _sides(record.data)
        if not messages_in(returned, "assistant"):
            return False
        found = messages_in(given, "user") or []
        if not found and record.key(("chosen",)):
            return False
        if message_lists(given):
            return finding.ends_with_user(found)
        wrapped = (opened(given[key]) for key in keys_among(tuple(given), finding.ASKED))
        is_nested = isinstance(returned, dict) or any(isinstance(each, dict) for each in wrapped)
        return is_envelope(returned) or (is_nested and bool(found))

    def messages(self, data: Any, reading: FileReading, place: str) -> tuple[list[Any], list[Any]]:
        given, returned = _sides(data)
        asked = messages_in(given, "user") or []
        # Beside a question that had to be unwrapped, the reply is wrapped too.
        wrapped = not message_lists(given) and isinstance(opened(returned), dict)
        return asked, exchanged(None, returned, wrapped=wrapped)[1]

    def held(self, data: Any, turns: tuple[Turn, ...]) -> Any:
        return data

    def used(self, record: Record) -> set[str]:
        keys = tuple(record.data)
        asked = tuple(each for each in finding.ASKED if each not in vocabulary.PEOPLE)
        read = keys_among(keys, (*asked, *USUAL_KEYS, *vocabulary.SYSTEM, *parts.CONTENT))
        return {*super().used(record), *read, *keys_among(keys, _REPLIES)[:1]}


CALLS = CallLog(
    "calls",
    "Requests and responses",
    marks=(),
    asked=(),
    id=("id", "custom_id", "request_id"),
    group=("group",),
    session=ANY_SESSION,
    time=TIME,
)


def repeat_their_history(sample: Iterable[Record]) -> bool:
    """Whether its lists of messages are successive calls. One with an id of its own is none."""
    earlier: dict[tuple[str, str], list[Any]] = {}
    total = grown = 0
    for record in sample:
        lists = message_lists(record.data)
        for name in keys_among(tuple(lists), USUAL_KEYS)[:1]:
            items = lists[name]
            key = (record.text(record.id_key(but=name)), _opening(items))
            shorter, longer = sorted((earlier.get(key, items), items), key=len)
            grown += len(longer) - len(shorter) > 1 and longer[: len(shorter)] == shorter
            earlier[key] = items
            total += 1
    return 10 * grown > total


def _opening(items: list[Any]) -> str:
    return as_text(next((each for each in items if finding.ends_with_user([each])), None))


def _sides(data: Mapping[str, Any]) -> tuple[dict[str, Any], Any]:
    keys = keys_among(tuple(data), _REPLIES)
    given = {key: value for key, value in data.items() if key not in keys and key != "rejected"}
    return given, next((data[key] for key in keys if data[key] not in (None, "")), None)
