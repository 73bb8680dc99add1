"""The report as a PDF, set by Qt in a process of its own.

Qt needs an application object on a main thread, which a script or a command does not have.
"""

import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from studio.core.errors import HoldfastError
from studio.core.progress import Progress
from studio.sharing.outgoing import Outgoing
from studio.sharing.report.content import gather

FLAG = "--write-pdf"


def write(leaving: Outgoing, path: Path, progress: Progress) -> tuple[str, ...]:
    content, task = gather(leaving, progress), path.with_suffix(".pickle")
    task.write_bytes(pickle.dumps((content, leaving.sender)))
    start = [] if getattr(sys, "frozen", False) else ["-P", "-m", "studio"]
    with subprocess.Popen(
        [sys.executable, *start, FLAG, task],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as child:
        try:
            pdf, errors = _output(child, progress)
        finally:
            child.kill()
    if child.returncode:
        said = errors.decode(errors="replace").strip()
        cause = said.rpartition("\n")[2]
        raise HoldfastError(f"The PDF could not be made, but a web report can. {cause}", said)
    made, notes = pickle.loads(pdf)
    path.write_bytes(made)
    return tuple(notes)


def _output(child: "subprocess.Popen[bytes]", progress: Progress) -> tuple[bytes, bytes]:
    while True:
        progress.report("Writing the pages")
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(timeout=0.2)
