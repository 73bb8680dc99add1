"""Opening a bundle, and backing up and restoring the workspace."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.gui import places
from studio.gui.context import Context
from studio.gui.dialogs import Prompt, ask, choose_file, choose_save_path, confirm, with_progress
from studio.gui.sharing.saving import save_as
from studio.gui.widgets.text import Label
from studio.sharing.formats import BUNDLE

_BACKUPS = "Holdfast workspaces (*.db);;All files (*)"


async def choose_bundle(context: Context, parent: QWidget) -> None:
    if path := await choose_file(parent, "Open a shared result", f"Holdfast bundles (*{BUNDLE})"):
        await open_bundle(context, parent, path)


async def open_bundle(context: Context, parent: QWidget, path: Path) -> None:
    work = partial(context.workspace.sharing.open_bundle, path)
    opened = await with_progress(parent, f"Opening {path.name}", work)
    context.go(places.Results(opened.runs[0].name))
    context.toast(str(opened))


async def back_up(context: Context, parent: QWidget) -> None:
    name = f"Holdfast backup {time.strftime('%Y-%m-%d')}.db"
    if path := await choose_save_path(parent, "Back up the workspace", name, _BACKUPS):
        await save_as(parent, path, partial(context.workspace.sharing.backup, path))
        context.toast(f"Backed up to {path.name}.")


async def restore(context: Context, parent: QWidget) -> None:
    path = await choose_file(parent, "Restore a backup", _BACKUPS)
    words = (
        "It takes the place of every dataset, model and run that is here now. Those are backed up "
        "first, so you can go back."
    )
    if path and await confirm(parent, f"Restore {path.name}?", words, "Restore", danger=True):
        work = partial(context.workspace.sharing.restore, path)
        kept = await with_progress(parent, "Restoring", work)
        context.go(places.Home())
        where = Label(f"What it replaced is kept in {kept}", "muted", wrap=True, selectable=True)
        await ask(Prompt(parent, f"Restored {path.name}", where, reject=""))
