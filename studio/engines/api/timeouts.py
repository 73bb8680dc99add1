"""Telling a stalled call from a slow one."""

import asyncio
import math
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from studio.core.errors import Halt

VARIABLE = "HOLDFAST_API_TIMEOUT"
_KEPT_ALIVE = 10
"""How many allowances a call may spend on keep-alives alone."""


class AdaptiveTimeout:
    """A call that is given up on may still be billed, so the wait errs on the long side."""

    def __init__(self, fixed: float | None = None) -> None:
        self._fixed = fixed or _from_environment()
        self._slowest: float | None = None

    def seconds(self, max_tokens: int) -> float:
        if self._fixed:
            return self._fixed
        if self._slowest is None:
            # The server may be loading the model.
            return max(120.0, max_tokens / 10)
        return max(30.0, max_tokens / 50, 5 * self._slowest)

    @asynccontextmanager
    async def watching(self, max_tokens: int, stalls: int) -> AsyncIterator[Callable[[bool], None]]:
        """Raises TimeoutError after too long a silence. Gives a function for signs of life,
        which is told whether the reply grew.

        The allowance is worked out afresh as time passes, so that calls in a server's queue
        gain time as those ahead of them finish.
        """
        loop = asyncio.get_running_loop()
        started = loop.time()
        async with asyncio.timeout(None) as timeout:
            watch = _SilenceTimer(timeout, lambda: self.seconds(max_tokens), min(2**stalls, 4))
            try:
                yield watch.hear
            finally:
                watch.timer.cancel()
        self._slowest = max(self._slowest or 0.0, loop.time() - started)


class _SilenceTimer:
    """Not a closure that calls itself: that leaves a cycle, and collecting stalls the window."""

    def __init__(
        self, timeout: asyncio.Timeout, allowance: Callable[[], float], factor: int
    ) -> None:
        self._loop, self._timeout, self._allowance = asyncio.get_running_loop(), timeout, allowance
        self._factor = factor
        self._heard = self._grew = self._loop.time()
        self.timer = self._loop.call_later(min(allowance(), 10), self._look)

    def hear(self, grew: bool) -> None:
        self._heard = self._loop.time()
        if grew:
            self._grew = self._heard

    def _look(self) -> None:
        allowance = self._allowance()
        deadline = min(self._heard + allowance * self._factor, self._grew + allowance * _KEPT_ALIVE)
        left = deadline - self._loop.time()
        if left > 0:
            self.timer = self._loop.call_later(min(left, 10), self._look)
        else:
            self._timeout.reschedule(0)


def _from_environment() -> float | None:
    text = os.environ.get(VARIABLE, "").strip()
    if not text:
        return None
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise Halt(f"{VARIABLE} must be a number of seconds above zero.")
    return seconds
