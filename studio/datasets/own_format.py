"""Holdfast's own text format: indented JSON with a message to a line, which loses nothing."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import ValidationError

from studio.core.codec import from_json, stray_field, to_plain
from studio.core.conversation import Conversation
from studio.core.dataset import About, Content
from studio.core.errors import HoldfastError
from studio.core.rule import Rule
from studio.core.system.files import OutputKind, head
from studio.datasets import editing
from studio.datasets.assembly import conversation
from studio.datasets.files.json_cursor import JsonCursor
from studio.datasets.reading import FileReading
from studio.datasets.record import as_text

NAME = "holdfast"
TITLE = "Holdfast dataset"
VERSION = 1
_MARK = "holdfast-dataset"
_MARKED = re.compile(rf'(?<!\\)"format"\s*:\s*"{_MARK}"')
T = TypeVar("T")


def looks_like(start: str) -> bool:
    return bool(_MARKED.search(start))


DATASET_FILE = OutputKind(
    "Holdfast dataset file", lambda path: looks_like(head(path).decode(errors="ignore"))
)


def write(content: Content) -> Iterator[str]:
    """The file's text, in pieces."""
    opening = {
        "format": _MARK,
        "version": VERSION,
        "about": to_plain(content.about),
        "rules": [to_plain(rule) for rule in content.rules.shared],
    }
    yield _dumped(opening).removesuffix("\n}") + ',\n  "conversations": ['
    comma = ""
    for each in content.conversations:
        plain = to_plain(each)
        if each.group == each.id:
            del plain["group"]
        plain["turns"] = plain.pop("turns")
        if own := content.rules.own.get(each.id):
            plain["rules"] = [to_plain(rule) for rule in own]
        yield f"{comma}\n    " + _dumped(plain).replace("\n", "\n    ")
        comma = ","
    yield "\n  ]\n}\n"


def _dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def read_own(reading: FileReading) -> Iterator[Conversation]:
    reading.settle(format=NAME)
    cursor, state = JsonCursor(reading, nan_is_null=False), reading.state
    shared: tuple[Rule, ...] = ()
    made: list[str] = []
    if cursor.peek() != "{":
        raise reading.error("line 1", "a Holdfast dataset is one JSON object.")
    for key in cursor.fields():
        place = f"line {cursor.line:,}"
        if key == "conversations" and cursor.peek() == "[":
            for _ in cursor.items():
                cursor.peek()
                for each in _conversation(reading, f"line {cursor.line:,}", cursor.value()):
                    made.append(each.id)
                    yield each
            continue
        value = cursor.value()
        if key == "version" and as_text(value) not in (f"{VERSION}", f"{VERSION}.0"):
            raise reading.error(
                place,
                f"this is version {value} of the format, and this Holdfast reads version "
                f"{VERSION}. Update Holdfast.",
            )
        if key == "about":
            state.about = _typed(About, value, reading, place)
        elif key == "rules":
            shared = _rules(value, reading, place)
        elif key not in ("format", "version"):
            reading.note(f"Unknown field “{key}”, skipped", place)
    if cursor.peek():
        raise reading.error(f"line {cursor.line:,}", "there is more text after the dataset's end.")
    if not reading.part:
        state.shared = shared
    elif shared:
        # Among other files, its rules are for its own conversations alone.
        state.own.update((name, shared + state.own.get(name, ())) for name in made)


def _conversation(reading: FileReading, place: str, value: Any) -> list[Conversation]:
    rules = _rules(value.pop("rules", None) if isinstance(value, dict) else None, reading, place)
    given = _typed(Conversation, value, reading, place)
    group = "" if given.group == given.id else given.group
    made = conversation(
        reading, place, given.id, given.turns, given.system, given.tags, group, tools=given.tools
    )
    if given.scenario and made:
        made = [replace(made[0], scenario=given.scenario)]
        try:
            editing.check(made[0])
        except HoldfastError as error:
            raise reading.error(place, str(error)) from None
    reading.state.own.update((each.id, rules) for each in made if rules)
    return made


def _rules(value: Any, reading: FileReading, place: str) -> tuple[Rule, ...]:
    if not isinstance(value, list | None):
        raise reading.error(place, "“rules” must be a list.")
    return tuple(_typed(Rule, each, reading, place) for each in value or ())


def _typed(kind: type[T], value: Any, reading: FileReading, place: str) -> T:
    try:
        made = from_json(kind, json.dumps(value))
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"])) or kind.__name__.lower()
        raise reading.error(place, f"“{field}” is wrong: {fault['msg'].lower()}.") from None
    if stray := stray_field(made, value):
        raise reading.error(place, stray)
    return made
