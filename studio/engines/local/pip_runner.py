"""Runs pip, or another step of an installation, with progress and a way to cancel it."""

import contextlib
import queue
import re
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from typing import IO

from studio.core.errors import HoldfastError
from studio.core.progress import Progress

_POLL = 0.1
_PIP = ("-m", "pip", "--disable-pip-version-check", "--no-input", "--retries", "2")
_DOWNLOADING = re.compile(r"\s*Downloading (?:\S*/)?([\w.]+?)-\d")
_BYTES = re.compile(r"Progress (\d+) of (\d+)")
_SIGN_IN = re.compile(r"(?<=://)[^/\s]+@")
UNREACHABLE = "it could not be downloaded"


class StepFailed(HoldfastError):
    """Its details are the end of what the program said."""


def pip(
    command: str, arguments: Sequence[str], label: str, progress: Progress, env: Mapping[str, str]
) -> None:
    python([*_PIP, command, "--progress-bar", "raw", *arguments], label, progress, env)


def python(arguments: Sequence[str], label: str, progress: Progress, env: Mapping[str, str]) -> str:
    """Returns the end of its output."""
    progress.report(label)
    lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    log: deque[str] = deque(maxlen=40)
    process = subprocess.Popen(
        [sys.executable, "-P", "-u", "-X", "utf8", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=env,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    threading.Thread(target=_read, args=(process.stdout, lines), daemon=True).start()
    fetching, writing = label, False
    try:
        while True:
            # Stopped while it writes, pip would leave a package in pieces.
            if not writing:
                progress.check()
            try:
                if (line := lines.get(timeout=_POLL)) is None:
                    break
            except queue.Empty:
                continue
            if found := _BYTES.match(line):
                progress.report(fetching, int(found[1]), int(found[2]) or None, in_bytes=True)
                continue
            log.append(_SIGN_IN.sub("", line))
            if found := _DOWNLOADING.match(line):
                fetching = f"Downloading {found[1].replace('_', '-')}"
            elif line.startswith(("Installing collected packages", "Building wheel")):
                writing = line.startswith("Installing")
                progress.report(label)
    except BaseException:
        if not writing:
            _end(process.pid)
        raise
    finally:
        code = process.wait()
    if code:
        raise StepFailed(_cause("".join(log)), "".join(log))
    return "".join(log)


def _read(pipe: IO[bytes], lines: queue.SimpleQueue[str | None]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line.decode(errors="replace"))
    lines.put(None)


def _end(pid: int) -> None:
    """With the compilers that it has started."""
    import psutil

    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        for each in (*process.children(recursive=True), process):
            with contextlib.suppress(psutil.Error):
                each.kill()


def _cause(log: str) -> str:
    causes = {
        "No space left|not enough space": "the disk is full",
        "externally-managed": "this Python belongs to the system, so use a virtual environment",
        "Permission denied|Access is denied": "its files are in use, or not yours to change",
        "Retrying|ConnectionError|timed out": UNREACHABLE,
        "No matching distribution": "it is not published for this system and Python",
        "ResolutionImpossible": "no version was found that pip's settings allow",
        "Failed (to build|building)": "it did not compile",
        "Traceback": "it does not run on this computer",
    }
    return next((cause for signs, cause in causes.items() if re.search(signs, log)), "it failed")
