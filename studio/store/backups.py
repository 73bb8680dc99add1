"""Copying the whole workspace to a file, and putting such a copy back."""

import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from studio.core.errors import HoldfastError
from studio.core.files import Kind, writing
from studio.core.progress import Progress
from studio.store import schema, work
from studio.store.database import Database

_STEPS = 200_000
"""Of SQLite's own, between two looks at the progress."""
_TRIES = 3
# A dataset is known by when it was made. The sample's run is the same in every workspace.
_OWN_WORK = "SELECT created FROM datasets UNION SELECT uid FROM runs WHERE NOT is_foreign"


def back_up(db: Database, path: Path, progress: Progress, *, force: bool = False) -> None:
    kind = Kind("backup of this workspace", partial(is_backup_of, db), private=True)
    with writing(path, kind, force=force) as draft:
        _copy(db.path, draft, "Backing up", progress)


def is_backup_of(db: Database, path: Path) -> bool:
    """Whether the workspace still has one of its datasets or runs, or it has none."""
    if not schema.applied(path.resolve()):
        return False
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        held = set(connection.execute(_OWN_WORK))
    return not held or not held.isdisjoint(db.rows(_OWN_WORK))


def restore(db: Database, path: Path, progress: Progress) -> Path:
    """Replace all of the workspace in one transaction. Returns the copy of what was there."""
    if not path.is_file():
        raise HoldfastError(f"There is no backup at {path}.")
    with ExitStack() as stack:
        stack.enter_context(work.kept_out(db))
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=db.path.parent))
        incoming = stack.enter_context(closing(_checked(path, Path(folder) / "next.db", progress)))
        kept = _free_name(db.path)
        for _ in range(_TRIES):
            copied = db.revision()
            back_up(db, kept, progress)
            _outdate_caches(db, incoming)
            progress.report("Restoring")
            # An edit that was saved meanwhile would be in neither the workspace nor the copy.
            if db.revision() == copied:
                db.replace_with(incoming)
                return kept
    raise HoldfastError("Nothing was restored, since another program keeps changing the workspace.")


def _checked(path: Path, copy: Path, progress: Progress) -> Database:
    """An up-to-date copy of the backup, which is itself left as it is."""
    unfit = f"{path.name} is not a whole backup of a Holdfast workspace. Nothing was changed."
    try:
        if not schema.applied(path.resolve()):
            raise HoldfastError(unfit)
        # This reads every row, so it also finds damage.
        _copy(path, copy, "Checking the backup", progress)
    except sqlite3.DatabaseError as error:
        raise HoldfastError(unfit, str(error)) from error
    return Database(copy)


def _copy(source: Path, target: Path, label: str, progress: Progress) -> None:
    size = source.stat().st_size

    def look() -> bool:
        if not progress.cancelled:
            done = target.stat().st_size if target.exists() else 0
            progress.report(label, min(done, size), size, in_bytes=True)
        return progress.cancelled

    # Made here so that a folder which cannot be written is reported as that.
    target.write_bytes(b"")
    address = f"{source.resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True, timeout=60)) as connection:
        connection.set_progress_handler(look, _STEPS)
        try:
            connection.execute("VACUUM INTO ?", [str(target)])
        except sqlite3.OperationalError as error:
            progress.check()
            raise HoldfastError(f"{source.name} could not be copied: {error}.") from error


def _free_name(workspace: Path) -> Path:
    stem = f"{workspace.stem}.before-restore-{time.strftime('%Y%m%d-%H%M%S')}"
    while (path := workspace.with_name(f"{stem}.db")).exists():
        stem += "+"
    return path


def _outdate_caches(present: Database, incoming: Database) -> None:
    """An open window remembers runs by id and edition, so neither may be seen again."""
    edition = present.value("SELECT coalesce(max(edition), 0) + 1 FROM runs")
    with incoming.transaction():
        incoming.write("DELETE FROM packed_rows")
        incoming.write("UPDATE runs SET edition = edition + ?", [edition])
        for name, last in present.rows("SELECT name, seq FROM sqlite_sequence"):
            query = "UPDATE sqlite_sequence SET seq = max(seq, ?2) WHERE name = ?1"
            if not incoming.write(query, [name, last]).rowcount:
                incoming.write("INSERT INTO sqlite_sequence VALUES (?, ?)", [name, last])
