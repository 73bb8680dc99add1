"""Hashes of a model's files, so that a run records exactly which weights answered."""

import contextlib
import hashlib
from pathlib import Path

from studio.core.errors import HoldfastError
from studio.core.progress import Progress
from studio.core.system.paths import data_folder
from studio.engines.local.sources import weight_files

_CHUNK = 2**22


def of(path: Path, progress: Progress) -> dict[str, str]:
    """Facts for the record. They name files, never folders, since results are shared."""
    try:
        lines = [f"{sha256(file, progress)}  {file.name}" for file in weight_files(path)]
    except OSError as error:
        raise HoldfastError(f"{error.filename} cannot be read: {error.strerror}.") from error
    facts = {"sha256": "\n".join(lines)}
    folder = path if path.is_dir() else path.parent
    if folder.parent.name == "snapshots":
        facts["revision"] = folder.name
    return facts


def sha256(file: Path, progress: Progress) -> str:
    """Remembered for as long as the file is unchanged."""
    found = file.stat()
    stamp = f"{file.resolve()} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    memo = data_folder() / "hashes" / hashlib.sha256(stamp.encode(errors="replace")).hexdigest()
    state = hashlib.sha256()
    with contextlib.suppress(OSError, ValueError):
        if len(known := memo.read_text()) == 2 * state.digest_size:
            return known
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            progress.check()
            state.update(chunk)
    with contextlib.suppress(OSError):
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(state.hexdigest())
    return state.hexdigest()
