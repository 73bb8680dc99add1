"""The open workspace file: a connection for each thread, transactions, and plain errors."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlite_utils
from filelock import FileLock

from studio.core.errors import Halt, HoldfastError
from studio.store import schema

Parameters = Sequence[Any] | Mapping[str, Any]
Row = tuple[Any, ...]

_BUSY_SECONDS = 60


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.locks = self.path.parent / f"{self.path.name}.locks"
        self._local = threading.local()
        self._opened: weakref.WeakSet[sqlite_utils.Database] = weakref.WeakSet()
        self._opening = threading.Lock()
        self._watching = threading.Lock()
        self._writing = threading.RLock()
        self._closed = False
        self.is_new = False
        try:
            with self._plain_errors():
                self._prepare()
                self._watcher = self._connect()
        except OSError as error:
            raise HoldfastError(
                f"The workspace {self.path} cannot be opened: {error.strerror or error}."
            ) from error

    @property
    def db(self) -> sqlite_utils.Database:
        """This thread's connection."""
        found: sqlite_utils.Database | None = getattr(self._local, "db", None)
        if found is None:
            found = self._local.db = self._connect()
        return found

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self._plain_errors():
            return self.db.conn.execute(sql, parameters).fetchall()

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        found = self.rows(sql, parameters)
        return found[0] if found else None

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        found = self.row(sql, parameters)
        return found[0] if found else None

    def write(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        """Run one statement, committed at once unless a transaction is open."""
        with self._writing, self._plain_errors():
            return self.db.conn.execute(sql, parameters)

    def write_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self.transaction():
            self.db.conn.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One inside another joins it. Never await inside one."""
        connection = self.db.conn
        if connection.in_transaction:
            yield
            return
        # Threads queue on a lock, which wakes them at once; SQLite's own waiting sleeps and polls.
        with self._writing, self._plain_errors():
            # Taking the write lock first makes a second process wait, where upgrading would fail.
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                connection.execute("COMMIT")
            except BaseException:
                connection.rollback()
                raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """This thread's reads all see one moment, whatever others write. Do not write inside."""
        self.db.conn.execute("BEGIN")
        try:
            yield
        finally:
            self.db.conn.rollback()

    def revision(self) -> int:
        """A number that changes whenever any thread or process commits."""
        with self._watching, self._plain_errors():
            return int(self._watcher.conn.execute("PRAGMA data_version").fetchone()[0])

    def lock(self, name: str) -> FileLock:
        """A lock between the processes that share this file. It dies with its holder."""
        return FileLock(self.locks / f"{name}.lock", thread_local=False)

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy, even while others write."""
        self.write("VACUUM INTO ?", [str(path)])

    def replace_with(self, other: "Database") -> None:
        """Take all of the other's content, in one transaction that other connections then see."""
        with self._writing, self._plain_errors():
            other.db.conn.backup(self.db.conn)

    def close(self) -> None:
        with self._opening:
            self._closed = True
            for db in list(self._opened):
                db.close()

    def _prepare(self) -> None:
        if self.path.is_dir():
            raise HoldfastError(f"{self.path} is a folder. A workspace is a file.")
        if schema.up_to_date(schema.applied(self.path)):
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.lock("schema"):
            had = schema.applied(self.path)
            self.is_new = not had
            if had and not schema.up_to_date(had):
                stamp = time.strftime("%Y%m%d-%H%M%S")
                self.copy_to(self.path.with_name(f"{self.path.stem}.before-upgrade-{stamp}.db"))
            schema.migrate(self.db)

    def _connect(self) -> sqlite_utils.Database:
        with self._opening:
            if self._closed:
                raise HoldfastError("This workspace has been closed.")
            connection = sqlite3.connect(
                self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = NORMAL")
            # Each checkpoint waits for the disk, and holds up every call in flight.
            connection.execute("PRAGMA wal_autocheckpoint = 8000")
            connection.execute("PRAGMA cache_size = -32000")
            db = sqlite_utils.Database(connection, execute_plugins=False)
            self._opened.add(db)
            # A connection refers to itself, so only a garbage collection would close it.
            weakref.finalize(db, connection.close).atexit = False
            return db

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0)
            # The low byte is the kind, and the rest its particular cause.
            trouble = _TROUBLES.get(code) or _TROUBLES.get(code & 0xFF)
            if trouble is None:
                raise
            raise Halt(trouble.format(path=self.path), str(error)) from error


_TROUBLES = {
    sqlite3.SQLITE_FULL: (
        "The disk that holds {path} is full. All that was saved is safe: free some space and go on."
    ),
    sqlite3.SQLITE_IOERR: (
        "{path} could not be written or read; the disk may be full or gone. "
        "All that was saved is safe: check the disk and go on."
    ),
    sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY: (
        "What this belongs to was deleted, or replaced by a backup, while it was under way."
    ),
    sqlite3.SQLITE_BUSY: "Another program is keeping {path} locked. Close it and try again.",
    sqlite3.SQLITE_READONLY: "{path} is read-only. Copy it to a folder that you can write to.",
    sqlite3.SQLITE_CANTOPEN: "{path} cannot be opened. Check its folder's permissions.",
    sqlite3.SQLITE_NOTADB: "{path} is not a Holdfast workspace. It was left as it is.",
    sqlite3.SQLITE_CORRUPT: "{path} is damaged. Restore a backup of it.",
}
