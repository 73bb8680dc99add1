"""The open workspace file: a connection for each thread, transactions, and plain errors."""

import os
import sqlite3
import sys
import threading
import time
import uuid
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlite_utils
from filelock import FileLock

from studio.core.errors import HoldfastError
from studio.core.system import drafts
from studio.store import schema
from studio.store.address import address_of
from studio.store.failures import Unwritable, locks_of, plain_errors
from studio.store.verdicts.precedence import precedence

Parameters = Sequence[Any] | Mapping[str, Any]
Row = tuple[Any, ...]

_BUSY_SECONDS = 60


def side_files(path: Path) -> list[Path]:
    return [path.with_name(f"{path.name}-{part}") for part in ("wal", "shm")]


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.locks = locks_of(self.path)
        self._local = threading.local()
        self._opened: weakref.WeakSet[sqlite_utils.Database] = weakref.WeakSet()
        self._opening = threading.Lock()
        self._watching = threading.Lock()
        self._writing = threading.RLock()
        self._closed = False
        self._sealed = False
        self._reopenings = 0
        self.is_new = False
        self.read_only = False
        """Its disk is full or read-only, so this is a copy in memory."""
        self.address = address_of(self.path)
        try:
            self._open()
        except BaseException:
            self.close()
            raise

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
        self.check_writable()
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
        self.check_writable()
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
            (version,) = self._watcher.conn.execute("PRAGMA data_version").fetchone()
            return int(version) + (self._reopenings << 32)

    def lock(self, name: str) -> FileLock:
        """A lock between the processes that share this file. It dies with its holder."""
        return FileLock(self.locks / f"{name}.lock", thread_local=False)

    def size(self) -> int:
        """In bytes, less its free pages."""
        pages = self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")
        return int(pages * self.value("PRAGMA page_size"))

    def empty_log(self) -> bool:
        """Of the old pages that it holds. False where a reader still needs them."""
        self.write("PRAGMA busy_timeout = 500")
        try:
            return not self.write("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            self.write(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    def seal(self) -> None:
        """Once it is upgraded, a copy in memory takes no change, since that would be lost."""
        self._sealed = self.read_only

    def check_writable(self) -> None:
        if self._sealed:
            raise Unwritable(
                f"The disk that holds {self.path} is full or read-only, so results can be read and "
                "exported but nothing can be saved. Free some space or copy the workspace "
                "elsewhere, and open it again."
            )

    @contextmanager
    def reopening(self) -> Iterator[None]:
        """Let go of the file while another takes its place."""
        with self._writing, self._watching:
            self._disconnect()
            self._reopenings += 1
            try:
                yield
            finally:
                self._open()

    def replace_with(self, other: "Database") -> None:
        """Take all of the other's content, in one transaction that other connections then see."""
        with self._writing, self._plain_errors():
            other.db.conn.backup(self.db.conn)

    def close(self) -> None:
        self._closed = True
        self._disconnect()

    def _open(self) -> None:
        if self.path.is_dir():
            raise HoldfastError(f"{self.path} is a folder. A workspace is a file.")
        try:
            with self._plain_errors():
                self._prepare()
                self._watcher = self._connect()
                # A backup that is opened as a workspace becomes one.
                self._watcher.execute("PRAGMA journal_mode = WAL")
        except (OSError, Unwritable) as error:
            if self.path.is_file() and self.path.stat().st_size and os.access(self.path, os.R_OK):
                return self._open_a_copy()
            if isinstance(error, Unwritable):
                raise
            raise HoldfastError(
                f"The workspace {self.path} cannot be opened: {error.strerror or error}."
            ) from error

    def _prepare(self) -> None:
        if schema.up_to_date(schema.applied(self.path)):
            return
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.locks.mkdir(0o700, exist_ok=True)
        with self.lock("schema"):
            had = schema.applied(self.path)
            self.is_new = not had
            if not self.path.exists():
                self._create()
            self._keep_private()
            if had and not schema.up_to_date(had):
                self._copy_before_upgrade()
            schema.migrate(self.db)

    def _create(self) -> None:
        """With its header in it from the start, since an empty file may be a ruined one."""
        with drafts.folder_in(self.path.parent) as folder:
            (folder / "new.db").touch(0o600)
            with closing(sqlite3.connect(folder / "new.db")) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            for stale in side_files(self.path):
                stale.unlink(missing_ok=True)
            (folder / "new.db").replace(self.path)

    def _keep_private(self) -> None:
        for each in (self.path, *side_files(self.path), self.locks):
            # It may be another user's, or on a disk that has no permissions.
            with suppress(OSError):
                each.chmod(each.stat().st_mode & 0o700)

    def _copy_before_upgrade(self) -> None:
        name = f"{self.path.stem}.before-upgrade-{time.strftime('%Y%m%d-%H%M%S')}.db"
        with drafts.folder_in(self.path.parent) as folder:
            (folder / name).touch(0o600)
            self.write("VACUUM INTO ?", [str(folder / name)])
            (folder / name).replace(self.path.with_name(name))

    def _open_a_copy(self) -> None:
        """In memory, where it can be upgraded, so that results can be read and exported."""
        self._disconnect()
        self.read_only = True
        self.address = f"file:{uuid.uuid4().hex}?mode=memory&cache=shared"
        with self._plain_errors():
            self._watcher = self._connect()
            _load(self.path, self._watcher.conn)
            if not schema.up_to_date(schema.applied_to(self._watcher.conn, self.path)):
                schema.migrate(self._watcher)

    def _disconnect(self) -> None:
        with self._opening:
            for db in list(self._opened):
                db.close()
            self._local = threading.local()

    def _connect(self) -> sqlite_utils.Database:
        with self._opening:
            if self._closed:
                raise HoldfastError("This workspace has been closed.")
            connection = sqlite3.connect(
                self.address,
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA synchronous = NORMAL")
            # Each checkpoint waits for the disk, and holds up every call in flight.
            connection.execute("PRAGMA wal_autocheckpoint = 8000")
            connection.execute("PRAGMA cache_size = -32000")
            connection.create_function("precedence", 2, precedence, deterministic=True)
            db = sqlite_utils.Database(connection, execute_plugins=False)
            self._opened.add(db)
            # A connection refers to itself, so only a garbage collection would close it.
            weakref.finalize(db, connection.close).atexit = False
            return db

    def _plain_errors(self) -> AbstractContextManager[None]:
        return plain_errors(self.path)


def _load(path: Path, into: sqlite3.Connection) -> None:
    """Read a file beside which nothing can be written, with whatever its log holds."""
    log = path.with_name(f"{path.name}-wal")
    unlocked = "win32-none" if sys.platform == "win32" else "unix-none"
    how = f"mode=ro&vfs={unlocked}" if log.exists() and log.stat().st_size else "immutable=1"
    with closing(sqlite3.connect(f"{address_of(path)}?{how}", uri=True)) as connection:
        # This keeps the log's index in memory, and not in a file.
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.backup(into)
