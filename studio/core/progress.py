"""The line between long work and whoever waits for it: progress one way, cancelling the other."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from studio.core.errors import Cancelled


@dataclass(frozen=True, slots=True)
class ProgressStep:
    label: str
    done: int = 0
    total: int | None = None
    in_bytes: bool = False

    @property
    def amount(self) -> str:
        """For example "120 of 240" or "12 of 724 MB"; empty where there is nothing to count."""
        scale, unit = (1_000_000, " MB") if self.in_bytes else (1, "")
        if self.in_bytes and (self.total or self.done) < scale:
            return ""
        if self.total is None:
            return f"{self.done // scale:,}{unit}" if self.done else ""
        return f"{self.done // scale:,} of {self.total // scale:,}{unit}"


class Progress:
    """Safe to share between threads. The listener is called on the thread that does the work."""

    def __init__(self, listener: Callable[[ProgressStep], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = threading.Event()
        self.step: ProgressStep | None = None

    def report(
        self, label: str, done: int = 0, total: int | None = None, *, in_bytes: bool = False
    ) -> None:
        """Say how far the work is. Raises Cancelled once `cancel` has been called."""
        self.step = ProgressStep(label, done, total, in_bytes)
        if self._listener:
            self._listener(self.step)
        self.check()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()
