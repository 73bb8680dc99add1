"""Opens the window on qasync's event loop, and shuts it down cleanly."""

import asyncio
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtWidgets import QApplication
from qasync import QEventLoop

from studio.core.errors import Damaged, HoldfastError
from studio.gui.dialogs import ErrorDialog, ask, explain, show_error
from studio.gui.sharing.handover import Handover
from studio.gui.sharing.restoring import offer_recovery
from studio.gui.theme import appearance
from studio.gui.window.main_window import MainWindow
from studio.workspace import Workspace

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def main(file: str | None = None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        # Qt would abort the process.
        print(
            "There is no display to open the window on. `holdfast --help` lists the commands "
            "that work without one.",
            file=sys.stderr,
        )
        return 1
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Holdfast")
    app.setDesktopFileName("holdfast")
    app.setQuitOnLastWindowClosed(False)
    with asyncio.Runner(loop_factory=lambda: QEventLoop(app)) as runner:
        return runner.run(_live(Handover(app, file)))


async def open_workspace() -> Workspace | None:
    while True:
        try:
            return Workspace()
        except (HoldfastError, OSError) as error:
            appearance().set_mode("system")
            print(error, file=sys.stderr)
            if not isinstance(error, Damaged):
                await ask(ErrorDialog(None, *explain(error)))
                return None
            if not await offer_recovery(error):
                return None


async def _live(handover: Handover) -> int:
    loop = asyncio.get_running_loop()
    threads = ThreadPoolExecutor(16, "holdfast-window")
    loop.set_default_executor(threads)
    workspace = await open_workspace()
    if workspace is None:
        return 1

    try:
        window = MainWindow(workspace)
        closed = asyncio.Event()
        window.closed.connect(closed.set)
        sys.excepthook = lambda _kind, error, _trace: show_error(window, error)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: loop.call_soon_threadsafe(window.close))
        window.show()
        window.welcome()
        handover.deliver(window.context, window)
        await closed.wait()
        await window.wind_down()
        # Its timers would go on asking for work of threads and a workspace that are closing.
        sys.excepthook = sys.__excepthook__
        window.deleteLater()
        await loop.run_in_executor(ThreadPoolExecutor(1), threads.shutdown)
    finally:
        sys.excepthook = sys.__excepthook__
        # This pauses live runs, so that they can be resumed.
        await loop.run_in_executor(ThreadPoolExecutor(1), workspace.close)
    return 0
