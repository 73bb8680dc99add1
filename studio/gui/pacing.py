"""Tuning the interpreter so that work on other threads does not stall the window."""

import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer

_SWEEP_MS = 200
_GROWTH = 40_000
"""So many more blocks of memory call for a full collection."""
_SHARE = 0.01
"""The most of the time that full collections may take."""
_NEW_MODULES = 100
_LONG_SECONDS = 0.04
_MANY = 100_000
"""A long collection is put down to what it leaves alive if that grew by so many blocks."""


def favour_the_window(app: QObject) -> None:
    # Showing a screen, the UI thread gives up the GIL hundreds of times, in calls to Qt and back,
    # and waits this long for it each time.
    sys.setswitchinterval(0.0002)

    # A full collection stops every thread while it walks each module ever imported, for over
    # 100 ms. What is alive after a large import is mostly its modules, so it is set aside for
    # good. So is what outlives a long one, mostly a very large run's tables. Those hold no cycles,
    # so they are still freed. Any cycle caught at that moment is not, so this must stay rare.
    modules, fewest, began = len(sys.modules), sys.getallocatedblocks(), 0.0
    gc.freeze()

    def set_aside(phase: str, collection: dict[str, int]) -> None:
        nonlocal modules, fewest, began
        if phase == "start":
            began = time.thread_time()
        elif collection["generation"]:
            blocks, long = sys.getallocatedblocks(), time.thread_time() - began > _LONG_SECONDS
            fewest = min(fewest, blocks)
            if len(sys.modules) >= modules + _NEW_MODULES or (long and blocks > fewest + _MANY):
                modules, fewest = len(sys.modules), blocks
                gc.freeze()

    gc.callbacks.append(set_aside)

    # Python collects when allocations outrun frees. A run frees as fast as it allocates, so
    # garbage would pile up and then be cleared in one long pause.
    settled, rested = sys.getallocatedblocks(), 0.0

    def sweep() -> None:
        nonlocal settled, rested
        blocks = sys.getallocatedblocks()
        settled = min(settled, blocks)
        if blocks < settled + _GROWTH or time.monotonic() < rested:
            gc.collect(1)
            return
        start = time.thread_time()
        gc.collect()
        settled = sys.getallocatedblocks()
        rested = time.monotonic() + (time.thread_time() - start) / _SHARE

    timer = QTimer(app, interval=_SWEEP_MS)
    timer.timeout.connect(sweep)
    timer.start()
