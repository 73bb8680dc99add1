"""A Source: the bytes of a file, of a file inside another, or of pasted text."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from studio.core.errors import HoldfastError
from studio.core.language.text import well_formed
from studio.core.progress import Progress
from studio.datasets import limits


@dataclass(frozen=True, slots=True)
class Pasted:
    """Text to be read as though it were a file."""

    text: str
    name: str = "Pasted text"


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    size: int
    path: Path | None = None
    data: bytes = b""
    pieces: Callable[[], Iterator[bytes]] | None = None
    """Unpacks it afresh, where it lies inside another file."""
    encoding: str = ""
    """Where it is known for certain."""

    @classmethod
    def of(cls, given: Path | Pasted, name: str = "") -> "Source":
        if isinstance(given, Pasted):
            data = well_formed(given.text).encode()
            return cls(given.name, len(data), data=data, encoding="utf-8")
        name = well_formed(name or given.name)
        with _explained(name):
            size = given.stat().st_size
            if not given.is_file():
                with given.open("rb") as stream:
                    return cls.piped(name, stream)
        if size > limits.FILE_BYTES:
            raise HoldfastError(
                f"{name} is {size / 1e9:.1f} GB, and the limit is "
                f"{limits.FILE_BYTES / 1e9:.0f} GB. Split it into smaller files."
            )
        return cls(name, size, given)

    @classmethod
    def piped(cls, name: str, stream: BinaryIO) -> "Source":
        """Held in memory, since a pipe can be read only once and guessing takes several passes."""
        data = stream.read(limits.LINE_CHARACTERS + 1)
        if len(data) > limits.LINE_CHARACTERS:
            raise HoldfastError(f"{name} gives too much at once. Save it to a file first.")
        return cls(name, len(data), data=data)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with _explained(self.name):
            if self.pieces:
                stream: BinaryIO = io.BufferedReader(_Unpacking(self.pieces()))
            else:
                stream = self.path.open("rb") if self.path else io.BytesIO(self.data)
            with stream:
                yield stream

    def seekable(self) -> "Source":
        """For the kinds of file that are read from their end."""
        if not self.pieces:
            return self
        return Source(self.name, self.size, data=b"".join(self.pieces()))

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def report(self, progress: Progress, stream: BinaryIO, doing: str = "Reading") -> None:
        done = min(stream.tell(), self.size)
        progress.report(f"{doing} {self.name}", done, self.size, in_bytes=True)


class _Unpacking(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._rest, self._given = pieces, memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._given

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(filter(None, self._pieces), b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        self._given += count
        return count


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise HoldfastError(f"There is no file or folder named {name}.") from None
    except OSError as error:
        raise HoldfastError(f"{name} cannot be read: {error.strerror or error}.") from None
