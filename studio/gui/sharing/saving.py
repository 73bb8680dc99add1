"""Writing a file that a person has named, with a question before it replaces another kind."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from studio.core.errors import Cancelled, WouldReplace
from studio.gui.dialogs import confirm, with_progress

T = TypeVar("T")


async def save_as(owner: QWidget, path: Path, write: Callable[..., T]) -> T:
    """`write` takes the keywords `progress` and `force`."""
    title = f"Saving {path.name}"
    try:
        return await with_progress(owner, title, lambda progress: write(progress=progress))
    except WouldReplace as refusal:
        words = f"{refusal.why}. If you replace it, what it holds is gone for good."
    if not await confirm(owner, f"Replace {path.name}?", words, "Replace it", danger=True):
        raise Cancelled
    return await with_progress(owner, title, lambda progress: write(progress=progress, force=True))
