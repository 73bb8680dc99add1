"""Which of the open models are loaded. Those that do not fit in memory together take turns.

A model keeps its place for as long as it has work. So where each conversation needs two models,
all of them get their answers from one before the other is loaded.
"""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

LINGER = 0.3
"""Seconds for which a model with nothing to do waits for more, before it gives way."""
LONGEST_WAIT = 120.0
"""Seconds after which a model that is never idle takes no new work, while another waits."""
_POLL = 0.05


@dataclass(eq=False, slots=True)
class Resident:
    device: str
    need: int
    """Bytes."""
    room: Callable[[], int]
    """The bytes that models may take of its device, asked while none is loaded there."""
    unload: Callable[[], Awaitable[None]]
    """Called only while it has no work, from any event loop."""
    asking: int = 0
    arrived: float = 0.0
    used: float = 0.0
    leaving: bool = False


class Residence:
    """Safe to share between threads. Each resident has one call of `enter` waiting at most."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loaded: list[Resident] = []
        self._waiting: dict[Resident, float] = {}
        self._room: dict[str, int] = {}

    async def enter(self, resident: Resident, waiting: Callable[[], None]) -> None:
        """Returns once it may be loaded and asked. It then keeps its place until `leave`."""
        try:
            while True:
                with self._lock:
                    if self._admit(resident):
                        return
                    idle = self._in_the_way(resident)
                if idle:
                    try:
                        await idle.unload()
                    finally:
                        self.remove(idle)
                else:
                    waiting()
                    await asyncio.sleep(_POLL)
        finally:
            with self._lock:
                self._waiting.pop(resident, None)

    def leave(self, resident: Resident) -> None:
        with self._lock:
            resident.asking -= 1
            resident.used = time.monotonic()

    def remove(self, resident: Resident) -> None:
        """Its memory is free."""
        with self._lock:
            self._loaded = [each for each in self._loaded if each is not resident]
            resident.leaving = False

    def _admit(self, resident: Resident) -> bool:
        now, device = time.monotonic(), resident.device
        if resident in self._loaded:
            waits = (since for each, since in self._waiting.items() if each.device == device)
            overdue = any(now - max(since, resident.arrived) > LONGEST_WAIT for since in waits)
            if resident.leaving or overdue:
                return False
        else:
            self._waiting.setdefault(resident, now)
            others = [each.need for each in self._loaded if each.device == device]
            if not others:
                self._room[device] = resident.room()
            fits = not others or sum(others) + resident.need <= self._room[device]
            if not (fits and self._is_next(resident)):
                return False
            self._loaded.append(resident)
            resident.arrived = now
        resident.asking += 1
        return True

    def _is_next(self, resident: Resident) -> bool:
        queue = (each for each in self._waiting if each.device == resident.device)
        return next(queue, None) is resident

    def _in_the_way(self, resident: Resident) -> Resident | None:
        for each in self._loaded if self._is_next(resident) else ():
            idle = not each.asking and time.monotonic() - each.used >= LINGER
            if each.device == resident.device and idle and not each.leaving:
                each.leaving = True
                return each
        return None


RESIDENCE = Residence()
"""Of this process: its runs, its chat box and its helper model all share the one memory."""
