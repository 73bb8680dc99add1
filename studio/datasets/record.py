"""A Record: one object from a file, with its place, and ways to take text and tags from it."""

import ast
import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from studio.datasets import limits, vocabulary
from studio.datasets.files.json_cursor import Number, depth_of

_PACKED = re.compile(r'\s*"?[\[{]')
_PYTHON = re.compile(r"\s*(?:\[?\{'|\[[(\[]'|\['[^']*'[,\]])")


@dataclass(frozen=True, slots=True)
class Record:
    data: Mapping[str, Any]
    place: str
    path: tuple[str, ...] = ()
    """The names under which it was filed, as in {category: {id: record}}."""

    def key(self, wanted: tuple[str, ...]) -> str:
        return key_among(tuple(self.data), wanted)

    def id_key(self, but: str = "") -> str:
        """The field with its id. One named "conversation" may hold that, or the messages."""
        plain = (key for key, value in self.data.items() if not isinstance(value, dict | list))
        return key_among(tuple(key for key in plain if key != but), vocabulary.ID)

    def text(self, key: str) -> str:
        return as_text(self.data.get(key))

    def structure(self, key: str) -> Any:
        return unpacked(self.data.get(key))

    def tags(self, used: Collection[str], *, lists: bool = True) -> dict[str, str]:
        """Every other field. Those of a nested object are named like "meta.language"."""
        return {
            name.removeprefix("tags."): text
            for name, value in flattened(self.data, used)
            if (not isinstance(value, list) or (lists and value))
            and (text := vocabulary.label(as_text(value)))
        }


@lru_cache(maxsize=1024)
def key_among(keys: tuple[str, ...], wanted: tuple[str, ...]) -> str:
    return vocabulary.first_named(keys, wanted)


@lru_cache(maxsize=1024)
def keys_among(keys: tuple[str, ...], wanted: tuple[str, ...]) -> tuple[str, ...]:
    """All of them, the surest first."""
    spelled = {vocabulary.plain(key): key for key in reversed(keys)}
    return tuple(spelled[each] for each in dict.fromkeys(wanted) if each in spelled)


def field(data: Mapping[str, Any], wanted: tuple[str, ...]) -> Any:
    """The value under the surest of the wanted names, however the file spells it."""
    key = key_among(tuple(data), wanted)
    return data[key] if key else None


def as_text(value: Any) -> str:
    """As the file spelled it."""
    if isinstance(value, str):
        return value
    if isinstance(value, Number):
        return value.spelling
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def unpacked(value: Any) -> Any:
    """A list or an object that a table had to keep as JSON text; anything else as it is."""
    return _unpacked(value) if isinstance(value, str) and _PACKED.match(value) else value


@lru_cache(maxsize=8)
def _unpacked(text: str) -> Any:
    try:
        if _PYTHON.match(text) and len(text) < limits.PYTHON_CHARACTERS:
            # A data frame writes Python's spelling, and NumPy leaves out the commas.
            made = json.loads(json.dumps(ast.literal_eval(text.strip().replace("}\n {", "},{"))))
        else:
            made = json.loads(text, strict=False)
        json.dumps(made, ensure_ascii=False).encode()
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
    made = unpacked(made)
    return made if isinstance(made, dict | list) and depth_of(made) <= limits.NESTING else text


def unquoted(text: str) -> str:
    """A text that was written as JSON and then stored as text; any other as it is."""
    if not (text.startswith('"') and text.rstrip().endswith('"')):
        return text
    try:
        return str(json.loads(text, strict=False).encode().decode())
    except ValueError:
        return text


def flattened(
    data: Mapping[str, Any], used: Collection[str] = (), prefix: str = ""
) -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if prefix + key in used:
            continue
        if isinstance(value, dict):
            yield from flattened(value, used, f"{prefix}{key}.")
        else:
            yield prefix + key, value
