"""Private folders for unfinished files, each on a list so that a killed process leaves none."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from studio.core.system.paths import data_folder

_PREFIX = ".holdfast-draft-"


@contextmanager
def folder_in(parent: Path) -> Iterator[Path]:
    folder = parent.absolute() / f"{_PREFIX}{uuid.uuid4().hex}"
    note = _notes() / f"{folder.name}.note"
    lock = FileLock(note.with_suffix(".lock"))
    # With the user's own disk full, a file can still be written to another.
    with suppress(OSError):
        lock.acquire()
        note.write_bytes(os.fsencode(folder.parent))
    try:
        folder.mkdir(0o700)
        yield folder
    finally:
        lock.release()
        _remove(folder, note)


def sweep() -> None:
    """Remove the folders of processes that were killed."""
    for note in _notes().glob(f"{_PREFIX}*.note"):
        with suppress(OSError, Timeout):
            with FileLock(note.with_suffix(".lock")).acquire(blocking=False):
                parent = Path(os.fsdecode(note.read_bytes()))
            # A drive that is unplugged now is swept when it is back.
            if parent.exists():
                _remove(parent / note.stem, note)


def _notes() -> Path:
    return data_folder() / "drafts"


def _remove(folder: Path, note: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for each in (note, note.with_suffix(".lock")):
        with suppress(OSError):
            each.unlink()
