"""What the walk looks out for: faults, Qt's warnings, stalls and steady growth."""

import gc
import logging
import pickle
import sys
import threading
import time
import traceback
import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import chain, pairwise, starmap
from statistics import median

import psutil
import shiboken6
from PySide6.QtCore import QObject, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

STALL_MS = 250
MOST_GROWTH = {"QObjects": 20, "Python blocks": 5000, "resident MB": 10, "open files": 2}
"""In a thousand steps."""


def _fixed_work():
    """Its CPU time tells a slow moment of the machine's from one of the window's."""
    start = time.thread_time()
    sum(range(500_000))
    return time.thread_time() - start


class Watch(logging.Handler):
    def __init__(self, timed):
        super().__init__(logging.ERROR)
        self._timed = timed
        self.found = set()
        self.trail = []
        self.turns = Counter()
        """How many turns of the event loop took each number of milliseconds."""
        self._mark = None
        self._collecting = 0.0
        self._usual = median(_fixed_work() for _ in range(9))

    def start(self):
        gc.callbacks.append(self._collection)
        logging.getLogger().addHandler(self)
        qInstallMessageHandler(self._from_qt)
        threading.excepthook = lambda raised: self.caught(raised.exc_value)
        sys.unraisablehook = lambda raised: self.caught(raised.exc_value)
        warnings.showwarning = lambda text, _, file, line, *__: self.note(
            "Python warning", f"{text} at {file}:{line}"
        )

    def note(self, kind, text):
        """Said at once, with the steps that led to it, since a long walk takes many minutes."""
        if (kind, text) not in self.found:
            self.found.add((kind, text))
            print(f"FOUND {kind}: {text}", *self.trail[-6:], sep="\n    ", flush=True)

    def caught(self, error):
        self.note("exception", "".join(traceback.format_exception(error)))

    def emit(self, record):
        """The window logs each fault that it shows, and asyncio each that nobody awaited."""
        if record.exc_info:
            self.caught(record.exc_info[1])
        else:
            self.note("exception", record.getMessage())

    def _from_qt(self, kind, _context, text):
        # The platform that is used with no display says this of every window.
        if kind != QtMsgType.QtDebugMsg and "This plugin does not support" not in text:
            self.note("Qt warning", text)

    def _collection(self, phase, _):
        if threading.current_thread() is threading.main_thread():
            self._collecting += time.thread_time() * (1 if phase == "stop" else -1)

    def clock_on(self):
        self._mark, self._collecting = time.thread_time(), 0.0

    def clock_off(self):
        """Count the UI thread's CPU time since `clock_on`, which leaves out the walk's own."""
        if self._mark is not None:
            spent, self._mark = round((time.thread_time() - self._mark) * 1000), None
            self.turns[spent] += 1
            if spent > STALL_MS and self._timed:
                garbage, slowness = self._collecting * 1000, _fixed_work() / self._usual
                self.note(
                    "stall",
                    f"{spent} ms, {garbage:.0f} collecting garbage; "
                    f"fixed work then took {slowness:.1f} times its usual",
                )


@dataclass(frozen=True)
class Census:
    step: int
    sizes: dict
    packed: bytes
    """In one block, so that keeping counts is not itself growth."""

    @property
    def kinds(self):
        """Of QObjects."""
        return pickle.loads(self.packed)[0]

    @property
    def objects(self):
        """Of Python's."""
        return pickle.loads(self.packed)[1]


def _within(top):
    """PySide's `findChildren` would tie each wrapper to `top` for good, and so be a leak itself."""
    for child in top.children():
        yield child
        yield from _within(child)


def take_census(step):
    gc.collect()
    wrapped = [each for each in shiboken6.getAllValidWrappers() if isinstance(each, QObject)]
    roots = {each for each in (*wrapped, *QApplication.topLevelWidgets()) if not each.parent()}
    every = [each for top in roots for each in (top, *_within(top))]
    every = filter(shiboken6.isValid, every)
    kinds = Counter(f"{type(x).__name__} in {type(x.parent()).__name__}" for x in every)
    process = psutil.Process()
    resident, files = process.memory_info().rss / 2**20, len(process.open_files())
    sizes = (kinds.total(), sys.getallocatedblocks(), resident, files)
    # In one call that no thread interrupts: a tuple that another is building must not be held.
    types = list(map(type, chain.from_iterable(starmap(gc.get_objects, [()]))))
    objects = Counter(each.__name__ for each in types)
    return Census(step, dict(zip(MOST_GROWTH, sizes, strict=True)), pickle.dumps((kinds, objects)))


def growth(counts, size):
    """In a thousand steps, once caches have had the first half of the walk to fill.

    Steady growth shows from most counts to the next, which a jump such as a late import does not.
    It also shows from end to end, which a count that saws up and down does not.
    """
    late = counts[(len(counts) - 1) // 2 :]

    def slope(a, b):
        return 1000 * (size(b) - size(a)) / (b.step - a.step)

    return min(median(starmap(slope, pairwise(late))), slope(late[0], late[-1]))
