"""Long work on the workspace, kept apart from a restore, in this process or any other.

Such work holds row ids from one transaction to the next. After a restore, they are other rows'.
"""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, Timeout

from studio.core.errors import HoldfastError
from studio.store.database import Database

Kind = Literal["run", "what-if", "diagnosis", "dataset", "bundle", "export"]

_REFUSALS = {
    "run": "A run is being worked on, here or in another Holdfast. Pause it first.",
    "what-if": "A what-if is being played. Stop it, or let it finish first.",
    "diagnosis": "A diagnosis is being made. Stop it, or let it finish first.",
    "dataset": "A dataset is being saved. Let that finish first.",
    "bundle": "A bundle is being opened. Let that finish first.",
    "export": "An export is being written. Let that finish first.",
}
_POLL = 0.002


@contextmanager
def under_way(db: Database, kind: Kind) -> Iterator[None]:
    """Any number may be, one inside another too. Refused while a backup is being restored."""
    if kind != "export":
        db.check_writable()
    own = db.lock(f"work.{kind}.{uuid.uuid4().hex}")
    # Where no lock can be made, nothing can be restored either, and an export still works.
    with suppress(OSError), _gate(db):
        _restoring(db).release()
        own.acquire()
    try:
        yield
    finally:
        own.release()
        with suppress(OSError):
            Path(own.lock_file).unlink()


@contextmanager
def kept_out(db: Database) -> Iterator[None]:
    """For a restore. Refused while any work is under way, and none begins inside it."""
    with ExitStack() as held:
        with _gate(db):
            held.callback(_restoring(db).release)
            if kind := _kind_under_way(db):
                busy = _REFUSALS.get(kind, "Another Holdfast is busy.")
                raise HoldfastError(f"Nothing was restored. {busy}")
        yield


@contextmanager
def if_idle(db: Database) -> Iterator[bool]:
    """Whether nothing is under way. Work that would begin waits until the block ends."""
    with _gate(db):
        _restoring(db).release()
        yield not _kind_under_way(db)


def note_erasure(db: Database) -> None:
    """Before deleting what people said, so that its traces go even if this process is killed."""
    # On a full disk, deleting is what makes room.
    with suppress(OSError):
        db.locks.mkdir(0o700, exist_ok=True)
        (db.locks / f"erase.{uuid.uuid4().hex}").touch()


def erasures_due(db: Database) -> list[Path]:
    return list(db.locks.glob("erase.*"))


def left_traces(db: Database) -> bool:
    """Whether something was deleted, or there is work whose process may have been killed."""
    return bool(erasures_due(db)) or any(db.locks.glob("work.*.lock"))


def _kind_under_way(db: Database) -> str:
    """Inside the gate."""
    killed = []
    for file in db.locks.glob("work.*.lock"):
        try:
            with db.lock(file.stem).acquire(blocking=False):
                killed.append(file)
        except Timeout:
            return file.name.split(".")[1]
    for file in killed:
        with suppress(OSError):
            file.unlink()
    return ""


@contextmanager
def _gate(db: Database) -> Iterator[None]:
    """Held for an instant, so that a look at a lock is never taken for work."""
    with db.lock("gate").acquire(poll_interval=_POLL):
        yield


def _restoring(db: Database) -> BaseFileLock:
    lock = db.lock("restore")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise HoldfastError(
            "A backup is being restored, here or in another Holdfast. Try again once it has been."
        ) from None
    return lock
