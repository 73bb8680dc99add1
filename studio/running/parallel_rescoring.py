"""Sharing out a large rescoring among processes, which Python's threads could not speed up."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

from studio.core.progress import Progress, ProgressStep
from studio.core.system.paths import user_plugin_folders
from studio.running.blocking import run_blocking
from studio.running.rescoring import Rescoring
from studio.running.stop import Stop
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.store.content import rules
from studio.store.database import Database
from studio.store.execution import calls, runs

FLAG = "--rescore-share"
TURNS_WORTH_A_PROCESS = 5000
"""Starting one takes about as long as scoring half as many."""

_MOST_PROCESSES = 4


async def sweep(rescoring: Rescoring, rules_version: str, progress: Progress) -> int:
    """As `Rescoring.sweep`, for a run with no judge."""
    total = calls.tally(rescoring.db, rescoring.run.id).turns_done
    size = min(_MOST_PROCESSES, os.cpu_count() or 1, total // TURNS_WORTH_A_PROCESS)
    if size < 2:
        return await rescoring.sweep(progress)
    task = [str(rescoring.db.path), rescoring.run.uid, rules_version, size]
    workers: list[_Worker] = []
    try:
        for share in range(size):
            workers.append(_Worker([*task, share]))
        while any(worker.listener.is_alive() for worker in workers):
            progress.report("Scoring", sum(worker.done for worker in workers), total)
            await asyncio.sleep(0.05)
    finally:
        for worker in workers:
            worker.end()
    changed = sum(worker.changed or 0 for worker in workers)
    for share, worker in enumerate(workers):
        if worker.changed is None:
            # Done again here, a share either succeeds or fails with its real cause.
            changed += await replace(rescoring, share=(share, size)).sweep(progress)
    return changed


class _Worker:
    def __init__(self, task: list[object]) -> None:
        self.done = 0
        self.changed: int | None = None
        start = [] if getattr(sys, "frozen", False) else ["-P", "-m", "studio"]
        self._process = subprocess.Popen(
            [sys.executable, *start, FLAG, json.dumps(task)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.listener = threading.Thread(target=self._listen, daemon=True)
        self.listener.start()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                match line.split():
                    case [b"done", count]:
                        self.done = int(count)
                    case [b"changed", count]:
                        self.changed = int(count)

    def end(self) -> None:
        self._process.kill()
        self._process.wait()


def main(task: str) -> None:
    """One process's share. It ends at its next report once the process that started it is gone."""

    def tell(step: ProgressStep) -> None:
        os.write(1, b"done %d\n" % step.done)

    path, uid, rules_version, size, share = json.loads(task)
    db, catalog = Database(Path(path)), Catalog(user_plugin_folders())
    run = runs.with_uid(db, uid)
    assert run
    stored = rules.load(db, rules_version)
    rescoring = Rescoring(db, run, stored, catalog, Grader(catalog), None, Stop(), (share, size))
    os.write(1, b"changed %d\n" % run_blocking(rescoring.sweep(Progress(tell))))
