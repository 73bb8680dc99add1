"""What a person does with what-ifs: asking for one, keeping it as a test, and deleting it."""

import asyncio
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.core.branch import Branch
from studio.core.results.playback import Playback
from studio.engines.registry import abilities
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import ask, confirm, with_progress
from studio.gui.replay.scene import Scene, Wanted
from studio.gui.replay.what_if import WhatIfBar, WhatIfDialog
from studio.gui.widgets.controls import IconButton


class WhatIfControl(QObject):
    began = Signal(Wanted, int)
    """What to show, and the turn at which it parts from the original."""
    busy = Signal(bool)
    deleted = Signal(Wanted)
    """What is left to show."""

    def __init__(self, context: WindowContext, screen: QWidget) -> None:
        super().__init__(screen)
        self._context, self._workspace, self._screen = context, context.workspace, screen
        self._wanted, self._run = Wanted(), ""
        self.bar = WhatIfBar(self._workspace)
        self.bar.began.connect(self._follow)
        self.buttons = (
            IconButton("floppy-disk", "Keep as a test conversation", self._keep_shown),
            IconButton("trash", "Delete this what-if", self._delete_shown),
        )

    def show_scene(self, scene: Scene) -> None:
        self._wanted = scene.wanted
        for button in self.buttons:
            button.setVisible(scene.sides[-1].branch is not None and not self.bar.running)

    async def start(self, played: Playback, turn: int) -> None:
        workspace = self._workspace
        own = [] if played.run.foreign else [setup.model for setup in played.run.plan.setups]
        saved = await asyncio.to_thread(
            lambda: [*workspace.models.all(), *workspace.local_models.offered()]
        )
        models = [m for m in dict.fromkeys([*own, *saved]) if abilities(m).any_prompt]
        dialog = WhatIfDialog(self._screen, played, min(turn, len(played.turns)), models)
        if not await ask(dialog):
            return
        self._run = played.run.name
        self.busy.emit(True)
        try:
            await self.bar.run(played, dialog.change())
        except Exception:
            self._end()
            raise
        self._end()
        if branch := self.bar.branch:
            keep = partial(self._keep, played.run.name, branch.thread.branch)
            self._context.toast("The what-if is complete.", "Keep as a test", keep)

    def _end(self) -> None:
        self.bar.finish()
        self.busy.emit(False)

    def _follow(self, branch: Branch) -> None:
        wanted = Wanted(self._run, replace(branch.thread, branch=""), branch.thread)
        self.began.emit(wanted, branch.change.turn)

    async def _keep_shown(self) -> None:
        if beside := self._wanted.beside:
            await self._keep(self._wanted.run, beside.branch)

    async def _keep(self, run: str, branch: str) -> None:
        keep = self._workspace.replay.keep
        dataset, added = await with_progress(
            self._screen, "Keeping it", lambda _: keep(run, branch)
        )
        show = partial(self._context.go, places.Datasets(dataset, added))
        self._context.toast(f"Added “{added}” to “{dataset}”.", "Show", show)

    async def _delete_shown(self) -> None:
        wanted, text = self._wanted, "Its replies are deleted. The run is not touched."
        if wanted.beside and await confirm(
            self._screen, "Delete this what-if?", text, "Delete", danger=True
        ):
            delete = self._workspace.replay.delete_branch
            await asyncio.to_thread(delete, wanted.run, wanted.beside.branch)
            self.deleted.emit(replace(wanted, beside=None))
