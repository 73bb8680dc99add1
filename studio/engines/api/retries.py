"""When a failed call is tried again, and how soon."""

import random
from dataclasses import dataclass

from studio.engines.api.faults import Fault, FaultKind

FATAL = (
    *(FaultKind.KEY, FaultKind.CREDIT, FaultKind.MODEL),
    *(FaultKind.ADDRESS, FaultKind.CERTIFICATE, FaultKind.NO_TOOLS),
)
"""Every other call would fail in the same way."""
FINAL = (FaultKind.OVERFLOW, FaultKind.FILTERED, FaultKind.REJECTED)
"""This call would fail in the same way again."""


@dataclass(frozen=True, slots=True)
class Retries:
    attempts: int = 12
    """Where three attempts in ten fail at random, two calls in a million then fail for good."""
    stalls: int = 6
    """How many of those may be timeouts."""
    first_wait: float = 0.25
    longest_wait: float = 4.0
    longest_busy_wait: float = 30.0
    """Longer, so that the attempts outlast a limit that is counted by the minute."""
    longest_asked_wait: float = 300.0
    """A server that asks for more than this pauses the run."""
    timeout: float | None = None
    """Seconds of silence to allow. None finds out from the server's pace."""

    def wait(self, fault: Fault, failures: int) -> float:
        """Never less than the server asked for, and spread so that calls do not return at once."""
        busy = fault.kind is FaultKind.BUSY
        longest = self.longest_busy_wait if busy and not fault.wait else self.longest_wait
        backoff = min(self.first_wait * 2.0 ** (failures - 1), longest) * random.uniform(0.5, 1)
        return max(backoff, (fault.wait or 0.0) * random.uniform(1, 1.2))


RUN_RETRIES = Retries()
INTERACTIVE_RETRIES = Retries(attempts=2, stalls=1, longest_asked_wait=5, timeout=60)
"""For when a person is waiting for the answer."""
