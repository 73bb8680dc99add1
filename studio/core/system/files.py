"""The one way in which a file is written for a person: whole or not at all, and never by a slip."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from studio.core.errors import HoldfastError, WouldReplace
from studio.core.system import drafts
from studio.core.system.paths import default_workspace

APPLICATION_ID = 0x486F6C64  # "Hold"
_HEAD_BYTES = 16_384
_SIDE_FILE = re.compile(r"-(wal|shm|journal)$")


@dataclass(frozen=True, slots=True)
class OutputKind:
    """A kind of output."""

    title: str
    """As in "chats.csv is not an earlier table of scores"."""
    recognises: Callable[[Path], bool]
    """Whether a file is an earlier output of this kind. It may raise on one that is not."""
    private: bool = False
    """Only its owner may read it."""


def head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def begins(pattern: bytes) -> Callable[[Path], bool]:
    """Recognises a file by a regular expression for its start."""
    return lambda path: re.match(pattern, head(path), re.DOTALL) is not None


@contextmanager
def writing(path: Path, kind: OutputKind, *, force: bool = False) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the writing ends well.

    Its folder is private, and may be used for scratch files.
    """
    try:
        check(path, kind, force=force)
        target = path.resolve()
        with drafts.folder_in(target.parent) as folder:
            draft = folder / target.name
            draft.touch(0o600 if kind.private else 0o666)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            check(path, kind, force=force)
            if target.exists() and not kind.private:
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise HoldfastError(f"{path} cannot be written: {error.strerror or error}.") from error


def check(path: Path, kind: OutputKind, *, force: bool = False) -> None:
    """Raises what `writing` would, so that it can be known before long or paid work."""
    if path.is_dir():
        raise HoldfastError(f"{path} is a folder. Name a file.")
    if path.exists() and not path.is_file():
        raise HoldfastError(f"{path} is a device or a pipe. Name a file.")
    main = Path(_SIDE_FILE.sub("", str(path.resolve())))
    if main == default_workspace().resolve() or _is_workspace(main):
        raise HoldfastError(f"{path} is a workspace, which is never replaced. Choose another file.")
    if not force and path.exists() and path.stat().st_size and not _recognised(path, kind):
        raise WouldReplace(f"{path} is not an earlier {kind.title}")


def _is_workspace(path: Path) -> bool:
    """A backup has the same id in its header, but is not in SQLite's WAL mode."""
    start = head(path) if path.is_file() else b""
    return start[68:72] == APPLICATION_ID.to_bytes(4) and start[18] == 2


def _recognised(path: Path, kind: OutputKind) -> bool:
    try:
        return kind.recognises(path)
    except Exception:  # The file may be anything, and each library fails on it in its own way.
        return False
