"""Reading the verdicts of listed runs, after the list itself is on show."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from studio.core.errors import HoldfastError
from studio.core.run import Run, State

if TYPE_CHECKING:
    from studio.analysis.summary import RunVerdict
    from studio.workspace import Workspace


def read_verdicts(workspace: "Workspace", runs: Sequence[Run]) -> "dict[int, RunVerdict]":
    """By id. A run under way has its progress in place of one."""
    found = {}
    for run in runs:
        # It may have been renamed or deleted a moment ago; the next refresh has it right.
        with suppress(HoldfastError):
            if run.state is not State.RUNNING and (verdict := workspace.fixes.verdict(run.name)):
                found[run.id] = verdict
    return found
