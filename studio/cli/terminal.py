"""Talking to a terminal or a pipe: results on stdout, progress and warnings on stderr."""

import json
import re
import shlex
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from studio.core.progress import Progress, ProgressStep
from studio.core.run import OUTDATED

if TYPE_CHECKING:
    from studio.workspace import Workspace

# Text from users and models must not steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LOG_SECONDS = 10.0


def open_workspace() -> "Workspace":
    # Imported here so that --help need not wait for it.
    from studio.workspace import Workspace

    return Workspace()


def inert(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    print(inert(text))


def warn(text: str) -> None:
    print(inert(text), file=sys.stderr)


def warn_if_outdated(workspace: "Workspace", runs: Iterable[str]) -> None:
    for run in filter(workspace.runs.outdated, runs):
        warn(f"“{run}”: {OUTDATED} To apply the new: holdfast rescore {shlex.quote(run)}")


def say_json(rows: Iterable[Mapping[str, object]]) -> None:
    """A JSON line for each."""
    for row in rows:
        print(json.dumps(row, allow_nan=False))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(Text(inert(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(inert(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 400).print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere a line now and then, fit for a log."""
    if not sys.stderr.isatty():
        yield Progress(_Log().note)
        return

    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[amount]}", markup=False),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        tasks: dict[str, bars.TaskID] = {}

        def show(step: ProgressStep) -> None:
            if step.label not in tasks:
                for old in list(tasks):
                    bar.remove_task(tasks.pop(old))
                tasks[step.label] = bar.add_task(inert(step.label), total=step.total, amount="")
            bar.update(tasks[step.label], completed=step.done, total=step.total, amount=step.amount)

        yield Progress(show)


class _Log:
    def __init__(self) -> None:
        self._due = time.monotonic() + 1

    def note(self, step: ProgressStep) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _LOG_SECONDS
            warn(f"{step.label} {step.amount}".strip())
