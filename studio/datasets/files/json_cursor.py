"""Stepping through JSON of any size, a value at a time, knowing the line of each."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from studio.core.errors import HoldfastError
from studio.core.language.text import well_formed
from studio.datasets import limits
from studio.datasets.files.encoding import chunks

if TYPE_CHECKING:
    from studio.datasets.reading import FileReading

_CONTENT = re.compile(r"[^\s\ufeff\x1a\x1e]")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class Number(float):
    """A JSON fraction that remembers its spelling, so that the id 1.10 stays 1.10."""

    spelling: str

    def __new__(cls, spelling: str) -> "Number":
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


class TooLarge(HoldfastError):
    """The value cannot be taken whole, though its members may be."""


class _Refused(ValueError):
    pass


def _refuse(constant: str) -> None:
    raise _Refused(f"{constant} is not a number that can be used.")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made = dict(pairs)
    if len(made) < len(pairs):
        for key, value in pairs:
            if made[key] != value:
                raise _Refused(f"the field “{key}” is given twice. Remove one.")
    return made


class JsonCursor:
    """The standard decoder over a moving window, which also reads JSON Lines."""

    def __init__(
        self,
        reading: "FileReading",
        doing: str = "Reading",
        *,
        quiet: bool = False,
        nan_is_null: bool = True,
    ) -> None:
        self._reading, self._quiet = reading, quiet
        encoding = reading.layout.encoding or "utf-8"
        self._chunks = chunks(reading.source, encoding, reading.state.progress, doing)
        self._decode = json.JSONDecoder(
            parse_float=Number,
            parse_constant=(lambda _: None) if nan_is_null else _refuse,
            object_pairs_hook=_unique,
            strict=False,
        ).raw_decode
        self._text, self._at = "", 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while (found := _CONTENT.search(self._text, self._at)) is None:
            self._advance(len(self._text))
            if not self._fill(1):
                return ""
        self._advance(found.start())
        return found[0]

    def value(self, longest: int | None = None) -> Any:
        """Take the next value. Raises TooLarge, and takes nothing, if it runs on for too long."""
        longest = longest or limits.LINE_CHARACTERS
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
                # A number at the edge of the window may go on beyond it.
                if len(self._text) - end > 2 or isinstance(value, dict | list) or not self._fill(1):
                    break
            except json.JSONDecodeError as error:
                held = len(self._text) - self._at
                cut_short = error.pos > len(self._text) - 12 or "Unterminated" in error.msg
                if cut_short and held >= longest:
                    raise TooLarge(
                        f"{self._reading.at(f'line {self.line:,}')}: one value is longer than the "
                        f"limit of {longest:,} characters."
                    ) from None
                if not (cut_short and self._fill(min(3 * held, longest - held))):
                    last = len(self._text.rstrip())
                    self._advance(min(error.pos, last))
                    ended = error.pos >= last or "Unterminated" in error.msg
                    raise self._invalid("it ends too soon" if ended else error.msg) from None
            except RecursionError:
                raise self._too_deep() from None
            except _Refused as error:
                raise self._error(str(error)) from None
            except ValueError:
                raise self._error("a number here is too long to read.") from None
        value = self._checked(value, self._text[self._at : end])
        self._advance(end)
        return value

    def items(self) -> Iterator[int]:
        """Stops before each item of an array, for the caller to take it."""
        return self._members("]")

    def fields(self) -> Iterator[str]:
        """Stops before each value of an object, for the caller to take it."""
        for _ in self._members("}"):
            key = self.value() if self.peek() == '"' else None
            if key is None or self.peek() != ":":
                raise self._invalid("a field's name and a colon are expected")
            self._at += 1
            yield key

    def skip_comma(self) -> None:
        if self.peek() == ",":
            self._at += 1

    def _too_deep(self) -> HoldfastError:
        return self._error(f"this is nested deeper than the limit of {limits.NESTING} levels.")

    def _members(self, closing: str) -> Iterator[int]:
        self.peek()
        self._at += 1
        index = 0
        while self.peek() != closing:
            if not self.peek():
                raise self._invalid("it ends too soon")
            yield index
            index += 1
            if self.peek() not in (",", closing, ""):
                raise self._invalid(f"a comma or {closing} is expected")
            self.skip_comma()
        self._at += 1

    def _checked(self, value: Any, spelling: str) -> Any:
        if (
            spelling.count("{") + spelling.count("[") > limits.NESTING
            and depth_of(value) > limits.NESTING
        ):
            raise self._too_deep()
        if _SURROGATE.search(spelling):
            decoded = json.dumps(value, ensure_ascii=False)
            if (mended := well_formed(decoded)) != decoded:
                if not self._quiet:
                    self._reading.note("Broken characters, replaced by �", f"line {self.line:,}")
                return self._decode(mended)[0]
        return value

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _fill(self, wanted: int) -> bool:
        pieces, got = [self._text[self._at :]], 0
        while got < max(wanted, 1) and (piece := next(self._chunks, "")):
            pieces.append(piece)
            got += len(piece)
        if got:
            self._text, self._at = "".join(pieces), 0
        return got > 0

    def _invalid(self, reason: str) -> HoldfastError:
        return self._error(f"this is not valid JSON ({reason[0].lower()}{reason[1:]}).")

    def _error(self, problem: str) -> HoldfastError:
        return self._reading.error(f"line {self.line:,}", problem)


def depth_of(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
    return depth
