"""SQLite's failures in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studio.core.errors import Damaged, Halt
from studio.core.system.files import head


class Unwritable(Halt):
    """The disk is full or read-only, so what is saved may still be read."""


_UNWRITABLE = {
    sqlite3.SQLITE_FULL: (
        "The disk that holds {path} is full. All that was saved is safe: free some space and go on."
    ),
    sqlite3.SQLITE_IOERR: (
        "{path} could not be written or read; the disk may be full or gone. "
        "All that was saved is safe: check the disk and go on."
    ),
    sqlite3.SQLITE_READONLY: "{path} is read-only. Copy it to a folder that you can write to.",
    sqlite3.SQLITE_CANTOPEN: "{path} cannot be opened. Check its folder's permissions.",
}
_OTHERS = {
    sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY: (
        "What this belongs to was deleted, or replaced by a backup, while it was under way."
    ),
    sqlite3.SQLITE_BUSY: "Another program is keeping {path} locked. Close it and try again.",
    sqlite3.SQLITE_NOTADB: "{path} is not a Holdfast workspace. It was left as it is.",
}


def locks_of(path: Path) -> Path:
    """The folder beside a workspace, which also shows that a ruined file once was one."""
    return path.with_name(f"{path.name}.locks")


def backups_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.backups")


def _was_a_workspace(path: Path) -> bool:
    return locks_of(path).is_dir() or head(path).startswith((bytes(16), b"SQLite format 3"))


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0)
        # The low byte is the kind, and the rest its particular cause.
        kind = code & 0xFF
        unreadable = kind == sqlite3.SQLITE_NOTADB or "unsupported file format" in str(error)
        if kind == sqlite3.SQLITE_CORRUPT or (unreadable and _was_a_workspace(path)):
            raise Damaged(path, str(error)) from error
        if kind in _UNWRITABLE:
            raise Unwritable(_UNWRITABLE[kind].format(path=path), str(error)) from error
        if trouble := _OTHERS.get(code) or _OTHERS.get(kind):
            raise Halt(trouble.format(path=path), str(error)) from error
        raise
