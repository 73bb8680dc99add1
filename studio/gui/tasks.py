"""Keeping slow work off the UI thread: coroutines tied to a widget, and latest-wins loading."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

T = TypeVar("T")

BUSY_AFTER_MS = 333
"""Work that takes longer than this shows that it is under way."""

error_presenters: list[Callable[[QWidget, BaseException], object]] = []
"""Told of each failure. The error dialog adds itself, since its own buttons need this module."""

# The loop holds its tasks only weakly.
_tasks: set[asyncio.Task[Any]] = set()
_performing: dict[asyncio.Task[Any], object] = {}


def spawn(owner: QWidget, work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
    """Run a coroutine. What it raises is shown, and it is cancelled if `owner` is deleted."""
    task = asyncio.get_running_loop().create_task(work)
    _tasks.add(task)
    watch = owner.destroyed.connect(lambda: task.cancel())

    def finish(_: object) -> None:
        _tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if isValid(owner):
            QObject.disconnect(watch)
            if error is not None:
                _show(owner, error)

    task.add_done_callback(finish)
    return task


def perform(owner: QWidget, action: Callable[[], object]) -> None:
    """Call a plain function or a coroutine function, and show what it raises.

    One that is still under way is not begun again, so a double click pays for one run.
    """
    # Two partials of the same function and arguments are not equal.
    what = (action.func, action.args, action.keywords) if isinstance(action, partial) else action
    if any(not task.done() and each == what for task, each in _performing.items()):
        return
    # A button may be deleted by a refresh while its action still runs.
    window = owner.window()
    try:
        result = action()
    except Exception as error:
        _show(window, error)
    else:
        if isinstance(result, Coroutine):
            task = spawn(window, _outliving(owner, result))
            _performing[task] = what
            task.add_done_callback(_performing.pop)


async def _outliving(owner: QWidget, work: Coroutine[Any, Any, object]) -> None:
    try:
        await work
    except RuntimeError as error:
        # Its work is done, and the card on which it would have said so has gone.
        if isValid(owner) or "already deleted" not in str(error):
            raise


def unfinished() -> tuple[asyncio.Task[Any], ...]:
    return tuple(_tasks)


def _show(owner: QWidget, error: BaseException) -> None:
    if not error_presenters:
        raise error
    for present in error_presenters:
        present(owner, error)


_Request = tuple[Callable[[], Any], Callable[[Any], object], Callable[[Exception], object] | None]


class Loader(QObject):
    """Reads on a thread, one read at a time, and delivers only what is still wanted."""

    busy = Signal(bool)
    """True once a `load` has kept the person waiting, and False when it ends."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
        self._request: _Request | None = None
        self._due = False
        self._task: asyncio.Task[Any] | None = None
        self._complaint = ""
        self._busy_timer = QTimer(self, singleShot=True, interval=BUSY_AFTER_MS)
        self._busy_timer.timeout.connect(lambda: self.busy.emit(True))

    @property
    def loading(self) -> bool:
        return self._task is not None and not self._task.done()

    def load(
        self,
        work: Callable[[], T],
        then: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Call `work` on a thread and `then` here, dropping the result of any earlier load."""
        self._request = (work, then, failed)
        self._complaint = ""
        self._busy_timer.start()
        self.reload()

    def reload(self) -> None:
        """Repeat the last load. One under way is still delivered, so live updates never starve."""
        self._due = self._request is not None
        if self._due and not self.loading:
            self._task = spawn(self._owner, self._work())

    def cancel(self) -> None:
        self._request = None
        self._due = False
        self._settle()

    def _settle(self) -> None:
        self._busy_timer.stop()
        self.busy.emit(False)

    async def _work(self) -> None:
        while self._due and (request := self._request):
            self._due = False
            work, then, failed = request
            try:
                result = await asyncio.to_thread(work)
                if request is self._request:
                    self._settle()
                    then(result)
            except Exception as error:
                if request is not self._request:
                    continue
                self._settle()
                if failed:
                    failed(error)
                elif str(error) != self._complaint:
                    # Once, however often a live run has the screen reload.
                    self._complaint = str(error)
                    _show(self._owner, error)
