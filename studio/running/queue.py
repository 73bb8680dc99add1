"""Runs waiting their turn in this process, executed one after another in the background."""

import threading
from collections import deque
from collections.abc import Callable

from studio.core.progress import Progress, ProgressStep
from studio.core.run import Run


class Queue:
    def __init__(self, execute: Callable[[Run, Progress], None]) -> None:
        """`execute` must record its own failures, and raise none."""
        self._execute = execute
        self._lock = threading.Lock()
        self._waiting: deque[Run] = deque()
        self._current: tuple[Run, Progress] | None = None
        self._thread: threading.Thread | None = None

    def add(self, run: Run) -> None:
        with self._lock:
            if all(each.id != run.id for each in self._waiting):
                self._waiting.append(run)
            if self._thread is None:
                # Started first, since `wait` may join it as soon as it is known.
                thread = threading.Thread(target=self._work, name="runs")
                thread.start()
                self._thread = thread

    def remove(self, run: Run) -> None:
        with self._lock:
            self._waiting = deque(each for each in self._waiting if each.id != run.id)

    def holds(self, run: Run) -> bool:
        with self._lock:
            return any(each.id == run.id for each in self._waiting)

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def step(self, run: Run) -> ProgressStep | None:
        """What the run is doing, if it is the one being executed."""
        current = self._current
        return current[1].step if current and current[0].id == run.id else None

    def wait(self) -> None:
        while thread := self._thread:
            thread.join()

    def stop(self) -> list[Run]:
        """Pause the current run, wait for it, and return those that never started."""
        with self._lock:
            left, self._waiting = list(self._waiting), deque()
            if self._current:
                self._current[1].cancel()
        self.wait()
        return left

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._current = self._thread = None
                    return
                current = self._current = (self._waiting.popleft(), Progress())
            self._execute(*current)
