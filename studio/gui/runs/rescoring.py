"""Scoring earlier runs again, when their spend caps left room only for the first scoring."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QWidget

from studio.core.errors import Halt
from studio.core.language.text import dollars
from studio.core.progress import Progress
from studio.core.run import Run
from studio.gui.dialogs import confirm, with_progress

if TYPE_CHECKING:
    from studio.workspace import Workspace

T = TypeVar("T")
_AT_THE_CAP = "could pass the spend cap"


async def rescore_run(owner: QWidget, workspace: "Workspace", name: str) -> int | None:
    """How many scores changed, or None if the person would not spend more."""
    runs = workspace.runs
    return await _past_caps(owner, workspace, partial(runs.rescore, name), partial(runs.get, name))


async def rescore_prompt(
    owner: QWidget, workspace: "Workspace", name: str, *, latest: bool = False
) -> None:
    prompts = workspace.prompts
    work = partial(prompts.rescore, name, latest=latest)
    await _past_caps(owner, workspace, work, lambda: prompts.to_rescore(name, latest=latest)[0])


async def _past_caps(
    owner: QWidget, workspace: "Workspace", work: Callable[[Progress], T], halted: Callable[[], Run]
) -> T | None:
    while True:
        try:
            return await with_progress(owner, "Scoring again", work)
        except Halt as halt:
            run = await asyncio.to_thread(halted)
            if not (cap := run.plan.spend_cap) or _AT_THE_CAP not in str(halt):
                raise
        words = (
            f"“{run.name}” has reached its spend cap of {dollars(cap)}. The judge has more to "
            "read before that run is scored under today's rules."
        )
        if not await confirm(owner, f"Spend up to {dollars(cap)} more?", words, "Go on"):
            return None
        plan = replace(run.plan, spend_cap=2 * cap)
        await asyncio.to_thread(workspace.runs.extend, run.name, plan)
