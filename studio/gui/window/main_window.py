"""The window: it holds the parts together and watches the workspace for changes."""

import asyncio
import logging
import time
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QByteArray, QMimeData, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow

from studio.core.system.paths import data_folder
from studio.gui.context import WindowContext
from studio.gui.parts import SECTIONS, is_bundle, open_path
from studio.gui.places import Home, Place
from studio.gui.tasks import Loader, perform, spawn, unfinished
from studio.gui.theme import app_icon, appearance
from studio.gui.widgets.keyboard import tab_within
from studio.gui.widgets.layout import boxed, row, scrolling_if_cramped
from studio.gui.window.menus import Menus, saved_mode
from studio.gui.window.navigator import Navigator
from studio.gui.window.sidebar import Sidebar
from studio.gui.window.toast import Toast
from studio.workspace import Workspace

_FRAME = QSize(8, 40)
"""Room for the title bar and the borders, whose size is unknown until the window is shown."""
_POLL_MS = 400
_NARROW = 1150
_BREATH = 0.005
_log = logging.getLogger(__name__)


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._settings = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)
        appearance().set_mode(saved_mode(self._settings))
        self.setWindowTitle("Holdfast")
        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)

        self.context = WindowContext(workspace, self)
        self.navigator = Navigator(self.context)
        self.menus = Menus(self, self.context, self.navigator, self._settings)
        self.sidebar = Sidebar(self.menus.back, self.menus.forward, self.menus.switch_theme)
        screens = scrolling_if_cramped(row(self.navigator))
        self.setCentralWidget(boxed(row(self.sidebar, (screens, 1), spacing=0)))
        self.setMinimumSize(640, 400)
        self.toast = Toast(self)
        self._opening = Loader(self)
        self._unvisited: dict[type[Place], str] = {}

        self.context.going.connect(self._go)
        self.context.noticed.connect(self.toast.say)
        self.sidebar.chosen.connect(lambda index: self._go(next(iter(SECTIONS[index].screens))()))
        self.navigator.arrived.connect(self._arrived)

        self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize() - _FRAME))
        if isinstance(geometry := self._settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

        self._revision: object = workspace.revision()
        watch = Loader(self)
        watch.load(workspace.revision, self._notice)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(watch.reload)
        self._poll.start()
        self._go(Home())
        self.navigator.setFocus()

    def welcome(self) -> None:
        """Once on show: give a new workspace the sample result, and get the other screens ready."""
        if self.context.workspace.is_new:
            spawn(self, asyncio.to_thread(self.context.workspace.add_sample))
        self._unvisited = {kind: name for each in SECTIONS for kind, name in each.screens.items()}
        del self._unvisited[Home]
        spawn(self, _import_screens(list(self._unvisited.values())))

    async def wind_down(self) -> None:
        """Stop all that the window started, so that the workspace can be closed."""
        self._poll.stop()
        for hook in self.context.quit_hooks:
            try:
                await hook()
            except Exception:
                _log.exception("A screen failed to stop")
        tasks = set(unfinished()) - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _go(self, place: Place) -> None:
        if name := self._unvisited.get(type(place)):
            self._opening.load(partial(resolve_name, name), lambda _: self._open(place))
        else:
            self._opening.cancel()
            perform(self, partial(self.navigator.go, place))

    def _open(self, place: Place) -> None:
        """A screen is imported, built and shown in separate steps, with input heard between."""
        self.navigator.build(place)
        del self._unvisited[type(place)]
        self._opening.load(partial(time.sleep, _BREATH), lambda _: self._go(place))

    def _arrived(self, section: int) -> None:
        self.sidebar.mark(section)
        self.menus.back.setEnabled(bool(self.navigator.behind))
        self.menus.forward.setEnabled(bool(self.navigator.ahead))

    def _notice(self, revision: object) -> None:
        if revision != self._revision:
            self._revision = revision
            self.context.changed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._settings.setValue("geometry", self.saveGeometry())
        self._settings.sync()
        super().closeEvent(event)
        self.closed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.toast.settle()
        self.sidebar.set_narrow(self.width() < _NARROW)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return tab_within(self, forward)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.BackButton:
            self.menus.back.trigger()
        elif event.button() == Qt.MouseButton.ForwardButton:
            self.menus.forward.trigger()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = _paths(event.mimeData())
        if paths:
            event.acceptProposedAction()
            if is_bundle(paths[0]) or not self.navigator.current.take_file(paths[0]):
                perform(self, partial(open_path, self.context, paths[0], self))
        if len(paths) > 1:
            self.context.toast(f"Opened {paths[0].name} only. Drop files one at a time.")


async def _import_screens(names: list[str]) -> None:
    """On a thread, so that the first visit to each is quick."""
    await asyncio.sleep(1)
    for name in names:
        await asyncio.to_thread(resolve_name, name)


def _paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
