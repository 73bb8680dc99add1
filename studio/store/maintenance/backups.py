"""Copying the whole workspace to a file, and putting such a copy back."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from studio.core.errors import Damaged, HoldfastError
from studio.core.progress import Progress
from studio.core.system import drafts
from studio.core.system.files import OutputKind, writing
from studio.store import schema, work
from studio.store.address import address_of
from studio.store.database import Database, side_files
from studio.store.failures import plain_errors

_STEPS = 200_000
"""Of SQLite's own, between two looks at the progress."""
_TRIES = 3
_FAR_AHEAD = 1_000_000
# A dataset is known by when it was made. The sample's run is the same in every workspace.
_OWN_WORK = "SELECT created FROM datasets UNION SELECT uid FROM runs WHERE NOT is_foreign"


def back_up(db: Database, path: Path, progress: Progress, *, force: bool = False) -> None:
    kind = OutputKind("backup of this workspace", partial(is_backup_of, db), private=True)
    with (
        writing(path, kind, force=force) as draft,
        plain_errors(db.path),
        closing(sqlite3.connect(db.address, uri=True, timeout=60)) as connection,
    ):
        try:
            _copy(connection, draft, "Backing up", progress)
        except sqlite3.OperationalError as error:
            raise HoldfastError(f"{path} cannot be written: {error}.") from error
        except sqlite3.IntegrityError as error:
            raise Damaged(db.path, str(error)) from error


def is_backup_of(db: Database, path: Path) -> bool:
    """Whether the workspace still has one of its datasets or runs, or it has none."""
    if not schema.applied(path.resolve()):
        return False
    with closing(_reading(path)) as connection:
        held = set(connection.execute(_OWN_WORK))
    return not held or not held.isdisjoint(db.rows(_OWN_WORK))


def restore(db: Database, path: Path, progress: Progress) -> Path:
    """Replace all of the workspace in one transaction. Returns the copy of what was there."""
    db.check_writable()
    with work.kept_out(db), _checked(path, db.path, progress) as incoming:
        if _is_sound(db):
            return _replace(db, incoming, progress)
        with db.reopening():
            return _swap(db.path, incoming)


def recover(workspace: Path, path: Path, progress: Progress) -> Path:
    """Restore over a workspace too damaged to open. Returns where that file has been moved."""
    with _checked(path, workspace, progress) as incoming:
        return _swap(workspace, incoming)


def free_name(folder: Path, start: str) -> Path:
    """With the time in it. Of two made in one second, the later sorts last."""
    stem = start + time.strftime("%Y%m%d-%H%M%S")
    if taken := [each.stem for each in folder.glob("*.db") if each.stem.startswith(stem)]:
        stem = max(taken) + "_"
    return folder / f"{stem}.db"


def _is_sound(db: Database) -> bool:
    """Asked afresh, since an open connection may remember pages that the file has lost."""
    try:
        with closing(_reading(db.path)) as connection:
            return connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


def _replace(db: Database, incoming: Database, progress: Progress) -> Path:
    kept = free_name(db.path.parent, f"{db.path.stem}.before-restore-")
    for _ in range(_TRIES):
        copied = db.revision()
        back_up(db, kept, progress, force=True)
        _outdate_caches(db, incoming)
        progress.report("Restoring")
        # An edit that was saved meanwhile would be in neither the workspace nor the copy.
        if db.revision() == copied:
            db.replace_with(incoming)
            return kept
    raise HoldfastError("Nothing was restored, since another program keeps changing the workspace.")


def _swap(workspace: Path, incoming: Database) -> Path:
    # The ids and editions that an open window remembers cannot be read from the damaged file.
    incoming.write("DELETE FROM packed_rows")
    incoming.write("UPDATE runs SET edition = edition + ?", [_FAR_AHEAD])
    incoming.write("UPDATE sqlite_sequence SET seq = seq + ? WHERE name = 'runs'", [_FAR_AHEAD])
    incoming.close()
    kept = free_name(workspace.parent, f"{workspace.stem}.damaged-")
    moves = zip((workspace, *side_files(workspace)), (kept, *side_files(kept)), strict=True)
    try:
        for old, new in moves:
            if old.exists():
                old.rename(new)
        incoming.path.replace(workspace)
    except OSError as error:
        raise HoldfastError(
            f"{workspace} could not be replaced: {error.strerror}. Close any other Holdfast."
        ) from error
    return kept


@contextmanager
def _checked(path: Path, workspace: Path, progress: Progress) -> Iterator[Database]:
    """An up-to-date copy of the backup, which is itself left as it is."""
    if not path.is_file():
        raise HoldfastError(f"There is no backup at {path}.")
    unfit = f"{path.name} is not a whole backup of a Holdfast workspace. Nothing was changed."
    with drafts.folder_in(workspace.parent) as folder:
        copy, source = folder / "next.db", path.resolve()
        copy.touch(0o600)
        try:
            if not schema.applied(source):
                raise HoldfastError(unfit)
            # This reads every row, so it also finds damage.
            with closing(_reading(source)) as connection:
                _copy(connection, copy, "Checking the backup", progress)
        except sqlite3.OperationalError as error:
            raise HoldfastError(f"{path.name} could not be copied: {error}.") from error
        except (sqlite3.DatabaseError, Damaged) as error:
            raise HoldfastError(unfit, str(error)) from error
        with closing(Database(copy)) as incoming:
            yield incoming


def _reading(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{address_of(path.resolve())}?mode=ro", uri=True, timeout=60)


def _copy(source: sqlite3.Connection, target: Path, label: str, progress: Progress) -> None:
    [(size,)] = source.execute(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    )

    def look() -> bool:
        if not progress.cancelled:
            progress.report(label, min(target.stat().st_size, size), size, in_bytes=True)
        return progress.cancelled

    source.set_progress_handler(look, _STEPS)
    try:
        source.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.OperationalError:
        progress.check()
        raise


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
