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
            for file in db.locks.glob("work.*.lock"):
                try:
                    with db.lock(file.stem).acquire(blocking=False):
                        pass
                except Timeout:
                    busy = _REFUSALS.get(file.name.split(".")[1], "Another Holdfast is busy.")
                    raise HoldfastError(f"Nothing was restored. {busy}") from None
                # Its process was killed.
                with suppress(OSError):
                    file.unlink()
        yield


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
