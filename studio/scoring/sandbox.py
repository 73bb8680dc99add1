"""Running a user's plugins in a child process, so that one that hangs or crashes stops nothing."""

import json
import pickle
import queue
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from studio.core.errors import HoldfastError
from studio.core.scorer import Context, ScorerInfo, Verdict
from studio.scoring.plugin_host import FLAG

Case = tuple[Mapping[str, Any], str, Context]
"""A rule's parameters, a reply and its context."""


@dataclass(frozen=True, slots=True)
class Limits:
    """Seconds, but for `strikes`."""

    load: float = 20
    check: float = 10
    after_hang: float = 1
    """The least that a scorer gets for a reply once it has hung."""
    strikes: int = 4
    """After this many hangs or crashes in a row, a scorer is left out for a rest."""
    rest: float = 60


class _Lost(HoldfastError):
    """The child was stopped, or ended by itself."""


@dataclass(slots=True)
class _Record:
    hung: bool = False
    slowest: float = 0
    strikes: int = 0
    last_strike: float = 0
    cause: str = ""

    def strike(self, error: HoldfastError) -> None:
        self.hung, self.cause = True, str(error)
        self.strikes, self.last_strike = self.strikes + 1, time.monotonic()


class Sandbox:
    """Thread-safe. The child starts when it is first needed, and again after it is lost."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._lock = threading.RLock()
        self._child: _Child | None = None
        self._records: dict[tuple[Path, str], _Record] = {}

    def load(self, path: Path) -> list[ScorerInfo]:
        with self._lock:
            found = self._ready(path).loaded[path]
        return [ScorerInfo(**{**each, "path": path}) for each in found]

    def describe(self, scorer: ScorerInfo, params: Mapping[str, Any]) -> str:
        request = ("describe", scorer.path, scorer.name, dict(params))
        with self._lock:
            return str(self._ready(scorer.path).ask_one(request, self._limits.check))

    def counts_cut_off(
        self, scorer: ScorerInfo, reply: str, params: Mapping[str, Any], verdict: Verdict
    ) -> bool:
        request = ("cut_off", scorer.path, scorer.name, dict(params), reply, verdict)
        with self._lock:
            record = self._records.setdefault((scorer.path, f"{scorer.name} cut off"), _Record())
            if self._rests(record):
                raise HoldfastError(record.cause)
            try:
                counts = self._ready(scorer.path).ask_one(request, self._limit(record))
            except _Lost as error:
                record.strike(error)
                raise
            record.strikes = 0
            return bool(counts)

    def check(self, scorer: ScorerInfo, cases: Sequence[Case]) -> list[Verdict | HoldfastError]:
        results: list[Verdict | HoldfastError] = []
        with self._lock:
            record = self._records.setdefault((scorer.path, scorer.name), _Record())
            while len(results) < len(cases):
                if self._rests(record):
                    skipped = HoldfastError(
                        f"The scorer “{scorer.name}” was left out after failing {record.strikes} "
                        f"times in a row. {record.cause} Mend {scorer.path.name}, then rescore."
                    )
                    return results + [skipped] * (len(cases) - len(results))
                try:
                    for result in self._checked(scorer, cases[len(results) :], record):
                        results.append(result)
                except HoldfastError as error:
                    record.strike(error)
                    results.append(HoldfastError(f"The scorer “{scorer.name}” failed. {error}"))
        return results

    def close(self) -> None:
        """Stop the child, and forget what its plugins did."""
        with self._lock:
            if self._child:
                self._child.stop()
            self._records.clear()

    def _rests(self, record: _Record) -> bool:
        recent = time.monotonic() - record.last_strike < self._limits.rest
        return recent and record.strikes >= self._limits.strikes

    def _limit(self, record: _Record) -> float:
        shortened = max(self._limits.after_hang, 5 * record.slowest)
        return min(self._limits.check, shortened) if record.hung else self._limits.check

    def _checked(
        self, scorer: ScorerInfo, cases: Sequence[Case], record: _Record
    ) -> Iterator[Verdict | HoldfastError]:
        child, limit = self._ready(scorer.path), self._limit(record)
        requests = [("check", scorer.path, scorer.name, dict(p), *rest) for p, *rest in cases]
        started = time.monotonic()
        for answer in child.ask(requests, limit):
            now = time.monotonic()
            record.slowest, record.strikes, started = max(record.slowest, now - started), 0, now
            if isinstance(answer, HoldfastError):
                yield answer
            else:
                value, reason, spans, *rest = answer
                yield Verdict(value, reason, tuple(map(tuple, spans)), *rest)

    def _ready(self, path: Path) -> "_Child":
        if not (self._child and self._child.alive):
            self._child = _Child()
        if path not in self._child.loaded:
            self._child.loaded[path] = self._child.ask_one(("load", path), self._limits.load)
        return self._child


class _Child:
    def __init__(self) -> None:
        frozen = getattr(sys, "frozen", False)
        # -P keeps the user's current folder from shadowing a module.
        arguments = [FLAG] if frozen else ["-P", "-m", "studio.scoring.plugin_host"]
        try:
            self._process = subprocess.Popen(
                [sys.executable, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise _Lost(f"The process for plugins could not start: {error}.") from error
        self.loaded: dict[Path, list[dict[str, Any]]] = {}
        self.stop = weakref.finalize(self, _end, self._process)
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        pipe = self._process.stdout
        threading.Thread(target=_relay, args=(pipe, self._lines), daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask_one(self, request: tuple[Any, ...], limit: float) -> Any:
        (answer,) = self.ask([request], limit)
        if isinstance(answer, HoldfastError):
            raise answer
        return answer

    def ask(self, requests: Sequence[tuple[Any, ...]], limit: float) -> Iterator[Any]:
        """Each request's result or HoldfastError, waiting at most `limit` seconds for each."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(pickle.dumps((limit, requests)))
            self._process.stdin.flush()
        try:
            for _ in requests:
                answer = self._next(limit)
                if "error" in answer:
                    yield HoldfastError(answer["error"], answer["details"])
                else:
                    yield answer["result"]
        except BaseException:
            # Answers left in the pipe would be taken for those of the next requests.
            self.stop()
            raise

    def _next(self, limit: float) -> Any:
        try:
            return json.loads(self._lines.get(timeout=limit))
        except queue.Empty:
            raise _Lost(f"It did not finish in {limit:.3g} s, and was stopped.") from None
        except ValueError:
            raise _Lost("It crashed, or ended its process.") from None


def _relay(pipe: IO[bytes], lines: "queue.SimpleQueue[bytes]") -> None:
    with pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    if process.stdin:
        with suppress(OSError):
            process.stdin.close()
