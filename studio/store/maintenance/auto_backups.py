"""The few backups that Holdfast keeps by itself, in a folder beside the workspace."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from studio.core.progress import Progress
from studio.store.database import Database
from studio.store.failures import backups_of
from studio.store.maintenance import backups

KEPT = 3
MOST_BYTES = 1_000_000_000
"""Of them all together."""
QUICK_BYTES = 32_000_000
"""A workspace of this size is copied too quickly to notice. A larger one is copied once a day."""
_DAY = 24 * 3600


def every(workspace: Path) -> list[Path]:
    """The newest first."""
    return sorted(backups_of(workspace).glob("[0-9]*.db"), reverse=True)


def take_if_due(db: Database, *, changed: bool) -> None:
    older, size = every(db.path), db.size()
    if older and not changed:
        return
    if older and size > QUICK_BYTES and time.time() - older[0].stat().st_mtime < _DAY:
        return
    if size <= MOST_BYTES and db.value("SELECT 1 FROM datasets UNION SELECT 1 FROM runs"):
        _prune(db, _take(db), older)


def renew(db: Database) -> None:
    """After a deletion: one fresh backup takes the place of all that held what was deleted."""
    older = every(db.path)
    if db.size() <= MOST_BYTES:
        _take(db)
        upgraded = f"{db.path.stem}.before-upgrade-"
        older += [each for each in db.path.parent.glob("*.db") if each.name.startswith(upgraded)]
    for each in older:
        each.unlink(missing_ok=True)


def _take(db: Database) -> Path:
    folder = backups_of(db.path)
    folder.mkdir(0o700, exist_ok=True)
    path = backups.free_name(folder, "")
    backups.back_up(db, path, Progress())
    return path


def _prune(db: Database, newest: Path, older: list[Path]) -> None:
    """Keep the last of each day, as far as the number and the size allow."""
    kept, room = [newest], MOST_BYTES - newest.stat().st_size
    for each in older:
        size, superseded = each.stat().st_size, each.name[:8] == newest.name[:8]
        with suppress(sqlite3.Error):
            # A workspace begun afresh must not push out the backup of the one that was lost.
            superseded = superseded and backups.is_backup_of(db, each)
        if superseded or len(kept) == KEPT or size > room:
            each.unlink()
        else:
            kept.append(each)
            room -= size
