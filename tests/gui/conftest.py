"""A real window over a real workspace, on qasync's loop, driven by plain synchronous tests."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
import shiboken6
from PySide6.QtCore import QEvent
from qasync import QEventLoop

from studio.gui import tasks, theme
from studio.gui.context import WindowContext
from tests.gui.driver import Driver


@pytest.fixture
def drive(qapp, qtbot, workspace, caplog):
    """The loop, the theme and the aids. A fault that the window only reported fails the test."""
    qapp.setQuitOnLastWindowClosed(False)
    theme.appearance().set_mode("light")
    loop = QEventLoop(qapp, already_running=True)
    threads = ThreadPoolExecutor(8)
    loop.set_default_executor(threads)
    driver = Driver(qtbot)
    yield driver
    try:
        for widget in qapp.topLevelWidgets():
            widget.hide()
        driver.until(lambda: not [task.cancel() for task in tasks.unfinished()])
        threads.shutdown()
        for widget in driver.shown:
            widget.deleteLater()
        qapp.processEvents()
        qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    finally:
        # `stop()` would also tell the application, which later tests share, to exit.
        loop._QEventLoop__is_running = False
        asyncio._set_running_loop(None)
        loop.close()
        # Left to the collector, it could be freed on another thread with timers still pending.
        shiboken6.delete(loop._timer)
    records = caplog.get_records("call")
    faults = [r for r in records if r.name.startswith("studio.gui") and r.levelno >= logging.ERROR]
    assert not faults, [logging.Formatter().format(fault) for fault in faults]


@pytest.fixture
def context(drive, workspace):
    """For a screen on its own. `context.visited` lists the places that it asked to go to."""
    made = WindowContext(workspace)
    made.visited = []
    made.going.connect(made.visited.append)
    return made


@pytest.fixture
def window(drive, workspace):
    from studio.gui.window.main_window import MainWindow

    made = drive.show(MainWindow(workspace))
    yield made
    drive.wait(made.wind_down())
