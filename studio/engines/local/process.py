"""One worker process, and the threads that carry its messages to and from an event loop."""

import asyncio
import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import studio
from studio.engines.local import machine
from studio.engines.worker import protocol

_KILLED = -9


@dataclass(frozen=True, slots=True)
class Ended:
    """The last message from every worker."""

    code: int
    log: str

    @property
    def killed(self) -> bool:
        return self.code == _KILLED

    @property
    def reason(self) -> str:
        if self.killed:
            return "was killed, perhaps by the system for want of memory"
        if self.code < 0:
            return f"crashed ({signal.strsignal(-self.code) or f'signal {-self.code}'})"
        return f"stopped with exit code {self.code}"


def command() -> list[str]:
    if machine.frozen():
        return [sys.executable, protocol.WORKER_FLAG]
    # -P keeps the current folder, which may be a model's, off the import path.
    home = str(Path(studio.__file__).resolve().parent.parent)
    start = f"import sys; sys.path.append({home!r}); import studio.engines.worker.__main__"
    return [sys.executable, "-P", "-c", start]


def _environment(load: protocol.Load) -> dict[str, str]:
    # OpenMP's threads spin while they wait. A short spin keeps the speed of an idle machine, and
    # does not burn the time slices of a busy one.
    defaults = {"KMP_BLOCKTIME": "1", "PYTORCH_ENABLE_MPS_FALLBACK": "1"}
    if "OMP_WAIT_POLICY" not in os.environ:
        defaults["GOMP_SPINCOUNT"] = "3000"
    inherited = {k: v for k, v in os.environ.items() if not k.endswith(("_API_KEY", "HF_TOKEN"))}
    return {
        **defaults,
        **inherited,
        **machine.library_path(load.kind),
        "OMP_NUM_THREADS": str(load.threads),
        "TOKENIZERS_PARALLELISM": "false",
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }


class WorkerProcess:
    """Made on an event loop, on which `deliver` is then called with each message."""

    def __init__(self, load: protocol.Load, deliver: Callable[[object], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._deliver = deliver
        self._outbox: queue.SimpleQueue[object | None] = queue.SimpleQueue()
        self._log: deque[bytes] = deque(maxlen=40)
        # Threads and plain pipes work on every kind of event loop; asyncio's subprocesses do not.
        self._process = subprocess.Popen(
            command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=_environment(load),
            # Ctrl-C is for the app, which then pauses its run and closes the worker.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.pid = self._process.pid
        self.send(load)
        self._logger = threading.Thread(target=self._keep_log, daemon=True)
        self._logger.start()
        for work in (self._write, self._read):
            threading.Thread(target=work, daemon=True).start()

    def send(self, message: object) -> None:
        self._outbox.put(message)

    async def stop(self) -> None:
        """Returns once its memory is free for the next model."""
        self._outbox.put(None)
        self._process.kill()
        await asyncio.to_thread(self._process.wait)

    def _write(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            while (message := self._outbox.get()) is not None:
                protocol.send(pipe, message)

    def _keep_log(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            for line in pipe:
                self._log.append(line[-500:])

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while (message := protocol.receive(pipe)) is not None:
                self._post(message)
        code = self._process.wait()
        self._outbox.put(None)
        self._logger.join(1)
        self._post(Ended(code, b"".join(list(self._log)).decode(errors="replace")))

    def _post(self, message: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._deliver, message)
