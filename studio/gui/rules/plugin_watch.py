"""Noticing plugins as they are dropped in, and listing those that failed to load."""

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from studio.core.errors import HoldfastError
from studio.core.language.text import counted
from studio.core.scorer import LoadFailure, ScorerInfo
from studio.gui.dialogs import ErrorDialog
from studio.gui.tasks import Loader
from studio.gui.widgets.controls import Button
from studio.gui.widgets.panels import Banner

if TYPE_CHECKING:
    from studio.workspace import Workspace

_Plugins = tuple[tuple[ScorerInfo, ...], tuple[LoadFailure, ...]]


class PluginWatch(Banner):
    """Hidden while every plugin loads. Looks at the folders only while `owner` is on show."""

    found = Signal(tuple)

    def __init__(self, workspace: "Workspace", owner: QWidget) -> None:
        super().__init__("", "bad", Button("Details", self._details, kind="quiet"))
        self._workspace = workspace
        self._seen: _Plugins = ((), ())
        self._loader = Loader(self)
        self._timer = QTimer(self, interval=1500)
        self._timer.timeout.connect(lambda: self._loader.reload() if owner.isVisible() else None)

    def start(self) -> None:
        if not self._timer.isActive():
            rules = self._workspace.rules
            self._loader.load(lambda: (rules.scorers(), rules.plugin_failures()), self._show)
            self._timer.start()

    async def open_folder(self) -> None:
        folder = await asyncio.to_thread(self._workspace.rules.plugin_folder)
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(folder)):
            raise HoldfastError(f"No file manager would open. Put your plugins in {folder}.")

    def _show(self, plugins: _Plugins) -> None:
        if plugins == self._seen:
            return
        scorers, failures = self._seen = plugins
        lines = [f"{each.path.name} did not load: {each.message[:200]}" for each in failures[:2]]
        if len(failures) > 2:
            lines.append(f"Nor did {counted(len(failures) - 2, 'other plugin')}.")
        self.say("\n".join(lines))
        self.found.emit(scorers)

    def _details(self) -> None:
        failures = self._seen[1]
        message = "\n".join(f"{each.path.name}: {each.message}" for each in failures)
        details = "\n\n".join(f"{each.path}\n{each.details}" for each in failures)
        ErrorDialog(self, message, details).open()
