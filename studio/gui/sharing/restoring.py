"""Putting a backup in place of the workspace, whether that is open or too damaged to open."""

import asyncio
import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from studio.core.errors import Cancelled, Damaged, HoldfastError
from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import (
    ErrorDialog,
    PromptDialog,
    ask,
    choose_file,
    confirm,
    explain,
    with_progress,
)
from studio.gui.widgets.layout import column
from studio.gui.widgets.text import Label
from studio.workspace import recovery

BACKUPS = "Holdfast workspaces (*.db);;All files (*)"
_REPLACES = (
    "It takes the place of every dataset, model and run that is here now. Those are kept in a "
    "file of their own, so you can go back."
)


class RestoreDialog(PromptDialog):
    def __init__(self, parent: QWidget, title: str, text: str, automatic: list[Path]) -> None:
        self._automatic, self._group = automatic, QButtonGroup()
        for words in (*map(_made, automatic), "A backup file of my own…"):
            self._group.addButton(QRadioButton(words), len(self._group.buttons()))
        self._group.button(0).setChecked(True)
        choices = column(*self._group.buttons())
        said = Label(text, "muted", wrap=True)
        super().__init__(parent, title, said, choices, accept="Restore", width=500)
        self._group.setParent(self)

    @property
    def chosen(self) -> Path | None:
        """None for a file that is still to be picked."""
        return (*self._automatic, None)[self._group.checkedId()]


def _made(backup: Path) -> str:
    when = time.strftime("%d %b %Y at %H:%M", time.localtime(backup.stat().st_mtime))
    return f"The automatic backup of {when.lstrip('0')}"


async def restore(context: WindowContext, parent: QWidget) -> None:
    path = None
    if automatic := await asyncio.to_thread(recovery.automatic_backups, context.workspace.path):
        dialog = RestoreDialog(parent, "Restore a backup", _REPLACES, automatic)
        if not await ask(dialog):
            return
        path = dialog.chosen
    if path is None:
        path = await choose_file(parent, "Restore a backup", BACKUPS)
        if not path or not await confirm(
            parent, f"Restore {path.name}?", _REPLACES, "Restore", danger=True
        ):
            return
    kept = await with_progress(
        parent, "Restoring", partial(context.workspace.sharing.restore, path)
    )
    context.go(places.Home())
    await _tell(parent, f"What it replaced is kept in {kept}")


async def offer_recovery(damage: Damaged) -> bool:
    """Before there is a window. Says whether a backup was put in place."""
    owner = QWidget()
    text = (
        f"{damage.path} cannot be read. Choose a backup to go on from. The damaged file is kept "
        "beside it, and nothing is deleted."
    )
    while True:
        automatic = recovery.automatic_backups(damage.path)
        dialog = RestoreDialog(owner, "Your workspace is damaged", text, automatic)
        dialog.reject_button.setText("Quit")
        if not await ask(dialog):
            return False
        if path := dialog.chosen or await choose_file(owner, "Restore a backup", BACKUPS):
            try:
                work = partial(recovery.recover, damage.path, path)
                kept = await with_progress(owner, "Restoring", work)
            except Cancelled:
                continue
            except HoldfastError as error:
                await ask(ErrorDialog(owner, *explain(error)))
            else:
                await _tell(owner, f"The damaged file is kept as {kept}")
                return True


async def _tell(owner: QWidget, where: str) -> None:
    said = Label(where, "muted", wrap=True, selectable=True)
    await ask(PromptDialog(owner, "The backup is restored", said, reject=""))
