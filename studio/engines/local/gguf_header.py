"""Reads what a GGUF file says of itself, and checks that all of it is there.

The `gguf` package's reader takes seconds over a vocabulary, which this one steps across.
"""

import math
import mmap
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from studio.core.errors import HoldfastError

_FORMATS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_STRING, _ARRAY = 8, 9
_MOST_ENTRIES = 100_000
_MOST_STRINGS = 2_000_000
_LONGEST_KEPT = 1024
_LONGEST_STRING = 2**26


@dataclass(frozen=True, slots=True)
class GgufHeader:
    values: Mapping[str, Any]
    """Without lists of text, and long lists of numbers."""
    parameters: int


class _Cursor:
    def __init__(self, data: mmap.mmap) -> None:
        self.data = data
        self.at = 4

    def number(self, form: str) -> Any:
        (value,) = struct.unpack_from(f"<{form}", self.data, self.at)
        self.at += struct.calcsize(f"<{form}")
        return value

    def count(self, most: int, form: str = "Q") -> int:
        if (value := self.number(form)) > most:
            raise ValueError(f"a count of {value:,} is over the limit of {most:,}")
        return int(value)

    def text(self) -> str:
        size = self.count(_LONGEST_STRING)
        self.at += size
        return self.data[self.at - size : self.at].decode(errors="replace")

    def value(self, kind: int) -> Any:
        if kind != _ARRAY:
            return self.text() if kind == _STRING else self.number(_FORMATS[kind])
        kind = self.number("I")
        if kind == _STRING:
            data, at, size_at = self.data, self.at + 8, struct.Struct("<Q").unpack_from
            for _ in range(self.count(_MOST_STRINGS)):
                at += 8 + size_at(data, at)[0]
            self.at = at
            return None
        count = self.number("Q")
        if count <= _LONGEST_KEPT:
            return [self.number(_FORMATS[kind]) for _ in range(count)]
        self.at += count * struct.calcsize(f"<{_FORMATS[kind]}")
        return None


def read_header(file: Path) -> GgufHeader:
    with file.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise HoldfastError(f"{file} is not a GGUF file.")
        with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
            size = len(data)
            try:
                header, end = _parse(_Cursor(data))
            except (struct.error, ValueError, LookupError, ArithmeticError, TypeError) as error:
                raise HoldfastError(
                    f"{file} is damaged or incomplete. Download it again.", repr(error)
                ) from error
    if size < end:
        raise incomplete(file, size, end)
    return header


def incomplete(file: Path, size: int, end: int) -> HoldfastError:
    return HoldfastError(
        f"{file} is incomplete: it has {size:,} of {end:,} bytes. Download it again."
    )


def _parse(cursor: _Cursor) -> tuple[GgufHeader, int]:
    from gguf.constants import GGML_QUANT_SIZES

    if (version := cursor.number("I")) not in (2, 3):
        raise ValueError(f"version {version} of the format")
    tensors, entries = cursor.count(_MOST_ENTRIES), cursor.count(_MOST_ENTRIES)
    values = {cursor.text(): cursor.value(cursor.number("I")) for _ in range(entries)}
    parameters = end = 0
    for _ in range(tensors):
        cursor.text()
        count = math.prod(cursor.number("Q") for _ in range(cursor.count(8, "I")))
        # Of a type newer than this table, only the start can be checked.
        block, block_bytes = GGML_QUANT_SIZES.get(cursor.number("I"), (1, 0))
        end = max(end, cursor.number("Q") + count // block * block_bytes)
        parameters += count
    padding = -cursor.at % int(values.get("general.alignment", 32)) if tensors else 0
    return GgufHeader(values, parameters), cursor.at + padding + end
