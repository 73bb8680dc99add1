"""Keeping the window's memory from creeping up over a long sitting."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before any thread starts.

    glibc gives each thread a heap of its own, and each keeps what its largest job freed. The
    window's threads take turns at every kind of job, so they would hold 150 MB for nothing. They
    also take turns at the GIL, so they seldom wait for a shared heap.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
