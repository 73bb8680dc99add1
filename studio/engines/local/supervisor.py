"""Keeps a worker alive: restarts it after a crash, and finds the question that kills it."""

import asyncio
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from studio.core.errors import Halt, HoldfastError
from studio.engines.local.process import Ended, WorkerProcess
from studio.engines.worker import protocol

_SUSPECT = 2
"""A question that was under way in this many crashes is next asked alone."""
_HOPELESS = 3
"""So many fatal questions in a row mean that the fault is not theirs."""


class WorkerCrash(HoldfastError):
    """This question kills the worker even when asked alone."""


@dataclass(slots=True)
class _Open:
    question: protocol.Question
    answer: asyncio.Future[tuple[Any, int]]
    on_text: Callable[[str], None] | None
    crashes: int = 0
    sent: bool = False


class Supervisor:
    def __init__(self, name: str, load: protocol.Load) -> None:
        self.capacity = 1
        self.stopped = False
        self.process: WorkerProcess | None = None
        self._name = name
        self._load = load
        self._started: asyncio.Future[Mapping[str, str]] | None = None
        self._ready = False
        self._halt: Halt | None = None
        self._open: dict[int, _Open] = {}
        self._ids = itertools.count(1)
        self._fatal_in_a_row = 0

    def start(self) -> asyncio.Future[Mapping[str, str]]:
        """Resolves to the worker's facts once the model is loaded."""
        self._started = asyncio.get_running_loop().create_future()
        self._spawn()
        return self._started

    async def ask(
        self, question: protocol.Question, on_text: Callable[[str], None] | None = None
    ) -> tuple[Any, int]:
        """The answer, and the number of crashes that it lived through."""
        if self._halt:
            raise self._halt
        id = next(self._ids)
        asked = _Open(question, asyncio.get_running_loop().create_future(), on_text)
        self._open[id] = asked
        self._dispatch()
        try:
            return await asked.answer
        finally:
            if self._open.pop(id, None):
                if asked.sent and self.process:
                    self.process.send(protocol.Withdraw(id))
                self._dispatch()

    def resume(self) -> None:
        """Load the model again after `stop`. Questions wait until it is ready."""
        self.stopped, self._halt = False, None
        self._spawn()

    async def stop(self) -> None:
        """While no question is open, this may be called from another event loop."""
        # One that has given up for a reason of its own is not to be resumed.
        self.stopped = self.stopped or self._halt is None
        if self._started:
            self._started.cancel()
        self._give_up(Halt(f"{self._name} has been unloaded."))
        if self.process:
            await self.process.stop()

    def _spawn(self) -> None:
        def receive(message: object) -> None:
            # The end of a worker that was stopped may be heard of after the next has begun.
            if self.process is process:
                self._receive(message)

        try:
            self.process = process = WorkerProcess(self._load, receive)
        except OSError as error:
            self._give_up(Halt(f"The process for {self._name} could not be started: {error}"))

    def _dispatch(self) -> None:
        if not self._ready or not self.process:
            return
        suspects = [(id, each) for id, each in self._open.items() if each.crashes >= _SUSPECT]
        for id, each in suspects[:1] or self._open.items():
            if not each.sent:
                each.sent = True
                self.process.send(protocol.Ask(id, each.question))

    def _receive(self, message: object) -> None:
        if self._halt:
            return
        match message:
            case protocol.Ready(facts, capacity):
                self._ready, self.capacity = True, capacity
                if self._started and not self._started.done():
                    self._started.set_result(facts)
                self._dispatch()
            case protocol.Resized(capacity):
                self.capacity = capacity
            case protocol.PartialText(id, so_far):
                if (asked := self._open.get(id)) and asked.on_text:
                    asked.on_text(so_far)
            case protocol.WorkerAnswer(id, value):
                self._fatal_in_a_row = 0
                self._settle(id, value)
            case protocol.Refusal(0, reason, details):
                self._give_up(Halt(f"{self._name} could not be loaded. {reason}", details))
            case protocol.Refusal(id, reason, details, halts):
                self._settle(id, (Halt if halts else HoldfastError)(reason, details))
            case Ended():
                self._recover(message)

    def _settle(self, id: int, value: object) -> None:
        asked = self._open.pop(id, None)
        if asked and not asked.answer.done():
            if isinstance(value, Exception):
                asked.answer.set_exception(value)
            else:
                asked.answer.set_result((value, asked.crashes))
        if asked and asked.crashes:
            self._dispatch()

    def _recover(self, ended: Ended) -> None:
        what = f"The process running {self._name} {ended.reason}"
        if not self._ready:
            advice = "Close other programs and try again, or use a smaller model."
            self._give_up(Halt(f"{what} while it was loading. {advice}", ended.log))
            return
        self._ready = False
        under_way = [(id, each) for id, each in self._open.items() if each.sent]
        if ended.killed and len(under_way) > 1:
            self._load = replace(self._load, ceiling=max(1, self.capacity // 2))
        for id, each in under_way:
            each.sent = False
            each.crashes += 1
            if each.crashes > _SUSPECT:
                self._fatal_in_a_row += 1
                if self._fatal_in_a_row >= _HOPELESS:
                    advice = "It does so whatever it is asked. Try another model or device."
                    self._give_up(Halt(f"{what}. {advice}", ended.log))
                    return
                self._settle(
                    id, WorkerCrash(f"{what} each time it was given this turn.", ended.log)
                )
        self._spawn()

    def _give_up(self, halt: Halt) -> None:
        self._halt, self._ready = self._halt or halt, False
        if self._started and not self._started.done():
            self._started.set_exception(halt)
        for id in list(self._open):
            self._settle(id, halt)
