"""The fields that a person chose for the user's text and the reply, at any depth."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from studio.core.conversation import Conversation, Turn
from studio.datasets import vocabulary
from studio.datasets.formats.calls import TIME
from studio.datasets.formats.exports import ANY_SESSION, Export
from studio.datasets.layout import Layout, NoConversations
from studio.datasets.paths import Route, first, paths_like, select, spelled
from studio.datasets.reading import FileReading
from studio.datasets.record import Record, as_text, flattened
from studio.datasets.vocabulary import plain

NAME = "fields"
TITLE = "Fields that you chose"
_SEVERAL = re.compile(r"\[(?!-?\d+\])")
_ROWS = "rows"


@dataclass(frozen=True)
class ChosenFields(Export):
    def matches(self, record: Record) -> bool:
        return True

    def read_all(self, records: Iterable[Record], reading: FileReading) -> Iterator[Conversation]:
        if self.asked[0].startswith(f"{_ROWS}[") and (reading.layout.user_field or "")[:1] == "[":
            records = _gathered(records)
        found = False
        for each in super().read_all(records, reading):
            found = True
            yield each
        if not found:
            paths = " or ".join(f"“{each}”" for each in (*self.asked, *self.answered) if each)
            raise NoConversations(f"{reading.at('')} has no text under {paths}.")

    def messages(self, data: Any, reading: FileReading, place: str) -> tuple[list[Any], list[Any]]:
        paths = {"user": self.asked[0], "assistant": self.answered[0]}
        said = [
            (at, {"role": role, "content": text if isinstance(text, list) else as_text(text)})
            for role, path in paths.items()
            for at, text in (select(data, path) if path else ())
            if text is not None
        ]
        if all(map(_SEVERAL.search, paths.values())):
            said.sort(key=lambda each: each[0])
        reading.scripted = not paths["assistant"]
        return [message for _, message in said], []

    def held(self, data: Any, turns: tuple[Turn, ...]) -> Any:
        return data

    def used(self, record: Record) -> set[str]:
        """Fields beside the chosen ones stay as tags, at whatever depth."""
        starts = {plain(path.partition("[")[0]) for path in (*self.asked, *self.answered)}
        tops = {path.partition(".")[0] for path in (*self.asked, *self.answered)}
        names = [name for name, _ in flattened(record.data)]
        chosen = {name for name in names if plain(name) in starts or name in tops}
        return chosen | {record.id_key(), record.key(vocabulary.SYSTEM)}


def chosen_fields(layout: Layout) -> ChosenFields:
    user, reply = (
        _ROWS + path if path.startswith("[") else path
        for path in (layout.user_field or "", layout.reply_field or "")
    )
    return ChosenFields(
        NAME,
        TITLE,
        marks=(),
        asked=(user,),
        answered=(reply,),
        system=vocabulary.SYSTEM,
        session=ANY_SESSION,
        id=("id", "uuid", "key"),
        time=TIME,
    )


def fields_like(records: Sequence[Any], user: Route, reply: Route | None) -> tuple[str, str]:
    """The paths for one example of each side. A route starts with its record's index."""
    own = records[int(user[0])]
    if reply is None or user[0] == reply[0]:
        return paths_like(own, user[1:], reply and reply[1:])
    if spelled(user) != spelled(reply) and select(own, spelled(reply[1:])):
        return spelled(user[1:]), spelled(reply[1:])
    return paths_like(list(records), user, reply)


def _gathered(records: Iterable[Record]) -> Iterator[Record]:
    """Where each record is one message, those of a conversation are its list."""
    lists: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        own = first(record.data, vocabulary.CONVERSATION_ID)
        within = record.place.rpartition(" item ")[0]
        lists.setdefault((as_text(own), within), []).append(record)
    for (own, _), rows in lists.items():
        yield Record({"id": own, _ROWS: [each.data for each in rows]}, rows[0].place)
