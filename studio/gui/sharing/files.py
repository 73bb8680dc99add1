"""Opening a bundle, and backing up the workspace."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.gui import places
from studio.gui.context import WindowContext
from studio.gui.dialogs import choose_file, choose_save_path, with_progress
from studio.gui.sharing.restoring import BACKUPS
from studio.gui.sharing.saving import save_as
from studio.sharing.formats import BUNDLE


async def choose_bundle(context: WindowContext, parent: QWidget) -> None:
    if path := await choose_file(parent, "Open a shared result", f"Holdfast bundles (*{BUNDLE})"):
        await open_bundle(context, parent, path)


async def open_bundle(context: WindowContext, parent: QWidget, path: Path) -> None:
    work = partial(context.workspace.sharing.open_bundle, path)
    opened = await with_progress(parent, f"Opening {path.name}", work)
    context.go(places.Results(opened.runs[0].name))
    context.toast(str(opened))


async def back_up(context: WindowContext, parent: QWidget) -> None:
    name = f"Holdfast backup {time.strftime('%Y-%m-%d')}.db"
    if path := await choose_save_path(parent, "Back up the workspace", name, BACKUPS):
        await save_as(parent, path, partial(context.workspace.sharing.backup, path))
        context.toast(f"Backed up to {path.name}.")
