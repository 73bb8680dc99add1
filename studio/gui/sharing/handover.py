"""Files that the desktop hands to Holdfast, by a double click, and that Holdfast hands to it."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QUrl
from PySide6.QtGui import QDesktopServices, QFileOpenEvent
from PySide6.QtWidgets import QApplication, QWidget

from studio.gui.context import WindowContext
from studio.gui.sharing.files import open_bundle
from studio.gui.tasks import spawn

_LIBRARIES = "LD_LIBRARY_PATH"


class Handover(QObject):
    """Holds bundles until there is a window to open them in."""

    def __init__(self, app: QApplication, file: str | None) -> None:
        super().__init__(app)
        self._waiting = [] if file is None else [Path(file)]
        self._to: tuple[WindowContext, QWidget] | None = None
        if sys.platform == "darwin":
            # Only there does the file come as an event, and a filter slows every other event.
            app.installEventFilter(self)

    def deliver(self, context: WindowContext, window: QWidget) -> None:
        self._to = context, window
        while self._waiting:
            spawn(window, open_bundle(context, window, self._waiting.pop(0)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file().lower().endswith(".holdfast"):
            return False
        self._waiting.append(Path(event.file()))
        if self._to:
            self.deliver(*self._to)
        return True


def hand_to_desktop(path: Path) -> None:
    """Open it in the person's own program, which must not load the frozen app's libraries."""
    ours = os.environ.get(_LIBRARIES) if getattr(sys, "frozen", False) else None
    if ours:
        os.environ[_LIBRARIES] = os.environ.get(f"{_LIBRARIES}_ORIG", "")
    try:
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))
    finally:
        if ours:
            os.environ[_LIBRARIES] = ours
