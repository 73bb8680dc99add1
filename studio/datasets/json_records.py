"""The records of a JSON file, whether they are lines, an array, or filed under names."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from studio.datasets import formats, limits, vocabulary
from studio.datasets.files.json_cursor import JsonCursor, TooLarge
from studio.datasets.formats.exports import Export
from studio.datasets.layout import NoConversations
from studio.datasets.messages.lists import USUAL_KEYS, is_message_list, message_lists
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, as_text, flattened, key_among
from studio.datasets.tables.table import BLANK, SAMPLE_ROWS, Row, Table
from studio.datasets.vocabulary import plain

Path = tuple[str, ...]
_SMALL_ARRAY = 1_000_000


class JsonRecords:
    """Can be gone through many times. Only a pass that is `final` makes notes."""

    def __init__(self, reading: FileReading) -> None:
        self._reading = reading
        self._final = False

    def read(self, final: bool) -> Iterator[Record]:
        self._final = final
        cursor = JsonCursor(self._reading, "Reading" if final else "Checking", quiet=not final)
        first = True
        while opening := cursor.peek():
            place = f"line {cursor.line:,}"
            try:
                value = cursor.value(_SMALL_ARRAY if first and opening == "[" else None)
            except TooLarge:
                if not first or opening not in "[{":
                    raise
                yield from self._streamed(cursor, ())
            else:
                cursor.skip_comma()
                if first and not cursor.peek():
                    yield from self._document(value, ())
                else:
                    yield from self._item(value, place)
            first = False

    def table(self) -> Table:
        """Flat records as rows, with a column for every field that any of them has."""
        reading = self._reading
        names: dict[str, None] = {}
        for record in self.read(False):
            names.update((name, None) for name, _ in flattened(record.data))
            if len(names) > limits.COLUMNS:
                raise NoConversations(f"{reading.at('')} has over {limits.COLUMNS:,} fields.")
        if not names:
            raise NoConversations(f"{reading.at('')} holds no conversations.")

        def rows(final: bool) -> Iterator[Row]:
            for number, record in enumerate(self.read(final), 1):
                cells = dict(flattened(record.data))
                yield number, [BLANK if (v := cells.get(n)) == "" else as_text(v) for n in names]

        reading.columns = tuple(names)
        return Table(tuple(names), list(islice(rows(False), SAMPLE_ROWS)), rows, "item")

    def _streamed(self, cursor: JsonCursor, path: Path) -> Iterator[Record]:
        if len(path) > 3:
            raise self._reading.error(f"line {cursor.line:,}", "one value is over the size limit.")
        if cursor.peek() == "[":
            for _ in cursor.items():
                cursor.peek()
                place = f"line {cursor.line:,}"
                yield from self._item(cursor.value(), place)
            return
        for key in cursor.fields():
            opening = cursor.peek()
            try:
                value = cursor.value(_SMALL_ARRAY if opening == "[" else None)
            except TooLarge:
                if opening not in "[{":
                    raise
                yield from self._streamed(cursor, (*path, key))
            else:
                yield from self._document(value, (*path, key))

    def _document(self, value: Any, path: Path) -> Iterator[Record]:
        place = " › ".join(path) or "line 1"
        if isinstance(value, dict):
            record = Record(value, place, path)
            if _is_whole(record):
                yield record
            else:
                for key, inner in value.items():
                    yield from self._document(inner, (*path, key))
        elif path and is_message_list(value) and not _spans_conversations(value):
            yield Record({"messages": value}, place, path)
        elif isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield from self._item(
                    item, f"{place} item {number:,}" if path else f"item {number:,}"
                )
        elif self._final:
            self._reading.note("Fields outside any conversation, skipped", place)
            self._reading.state.audit.compare({".".join(path): value}, place, ())

    def _item(self, value: Any, place: str) -> Iterator[Record]:
        if isinstance(value, dict):
            yield Record(value, place)
        elif isinstance(value, list):
            yield Record({"messages" if is_message_list(value) else "turns": value}, place)
        elif self._final:
            self._reading.skip(value, place)


def _is_whole(record: Record) -> bool:
    """Whether an object is one conversation or row, and not a wrapper around several."""
    if isinstance(formats.matching(record), Export):
        return True
    lists = message_lists(record.data)
    if not lists:
        nested = any(
            isinstance(value, dict)
            or (isinstance(value, list) and value and isinstance(value[0], dict | list))
            for value in record.data.values()
        )
        spoken = isinstance(record.data.get(record.key(vocabulary.USER + vocabulary.TEXT)), str)
        return spoken or formats.matching(record) is not None or not (nested or record.path)
    if any(map(_spans_conversations, lists.values())):
        return False
    if any(plain(name) in USUAL_KEYS for name in lists) or record.key(vocabulary.SYSTEM):
        return True
    only_lists = all(isinstance(value, dict | list) for value in record.data.values())
    return len(lists) == 1 and not only_lists


def _spans_conversations(messages: list[Any]) -> bool:
    """A wrapped table, whose rows each name their conversation."""
    first = messages[0]
    return isinstance(first, dict) and bool(key_among(tuple(first), vocabulary.CONVERSATION_ID))
