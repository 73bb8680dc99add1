import platform
import subprocess
import sys

import pytest

THREADS = """
import ctypes, sys, threading
from studio.gui.heap import share_one_heap

if sys.argv[1] == "shared":
    share_one_heap()
together = threading.Barrier(4)
threads = [threading.Thread(target=lambda: [bytearray(9999), together.wait()]) for _ in range(4)]
for each in threads:
    each.start()
for each in threads:
    each.join()
ctypes.CDLL(None).malloc_stats()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has these heaps")
@pytest.mark.parametrize(("how", "heaps"), [("apart", 1 + 4), ("shared", 1)])
def test_threads_share_one_heap(how, heaps):
    ended = subprocess.run([sys.executable, "-c", THREADS, how], capture_output=True, env={})
    assert ended.stderr.count(b"Arena ") == heaps, ended.stderr
