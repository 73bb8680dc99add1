"""The Engine for GGUF files and Hugging Face folders, which run in a supervised worker."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from studio.core.codec import digest
from studio.core.conversation import Message
from studio.core.engine import Finish, Meter, Outcome, Request
from studio.core.errors import Cancelled, Halt, HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.results.attention import Attention
from studio.engines.local import fetching, fingerprint, machine, ollama_store, sources
from studio.engines.local.fit import bytes_needed
from studio.engines.local.profile import Profile, read_profile
from studio.engines.local.residence import RESIDENCE, Resident
from studio.engines.local.supervisor import Supervisor, WorkerCrash
from studio.engines.worker.protocol import Attend, Generate, Load, Question, Render

RESTARTED = "The model's process ended unexpectedly. It was restarted, and this turn asked again."
_POLL = 0.1
_SHARED_MEMORY = 0.85
_USUAL_BATCH, _USUAL_TOKENS = 8, 2048
"""Two models are loaded together only where each has room for so many conversations so long."""


class LocalEngine:
    def __init__(
        self, model: Model, *, repeatable: bool = False, ceiling: int | None = None
    ) -> None:
        self._model = model
        self._repeatable = repeatable
        self._ceiling = ceiling
        self._supervisor: Supervisor | None = None
        self._resident: Resident | None = None
        self._path = Path()
        self._queue = asyncio.Lock()
        self._served = ""

    @property
    def capacity(self) -> int:
        return self._supervisor.capacity if self._supervisor else 1

    @property
    def pid(self) -> int | None:
        """Of the worker process."""
        process = self._supervisor.process if self._supervisor else None
        return process.pid if process else None

    async def open(self, progress: Progress) -> Mapping[str, str]:
        model = self._model
        try:
            # Nobody should compile an engine for a file that is gone, or download without one.
            path = await asyncio.to_thread(sources.locate, model)
            machine.require_engine(model.kind)
            path = path or await asyncio.to_thread(fetching.obtain, model, progress)
            # A file that is cut short is named as such here; an engine might crash on it.
            profile = await asyncio.to_thread(read_profile, path)
            if advice := ollama_store.misread(path, profile.template):
                raise HoldfastError(advice)
            self._path, self._resident = path, await asyncio.to_thread(self._claim, profile)
            async with self._turn(progress):
                progress.report(f"Loading {model.name}")
                self._supervisor = Supervisor(model.name, self._load(path))
                started = self._supervisor.start()
                files = await asyncio.to_thread(fingerprint.of, path, progress)
                while not started.done():
                    progress.check()
                    await asyncio.wait([started], timeout=_POLL)
            facts = {**started.result(), **files}
            self._served = digest(files["sha256"])[:12]
            if warning := await asyncio.to_thread(machine.unused_gpu, model.kind, facts["device"]):
                facts.setdefault("warning", warning)
        except BaseException as error:
            await self.close()
            if isinstance(error, HoldfastError) and not isinstance(error, Halt | Cancelled):
                raise Halt(str(error), error.details) from error
            raise
        return facts

    async def complete(
        self,
        request: Request,
        on_text: Callable[[str], None] | None = None,
        meter: Meter | None = None,
    ) -> Outcome:
        shown = ""

        def show(so_far: str) -> None:
            # After a restart the reply begins again, and what was shown is not shown twice.
            nonlocal shown
            if on_text and len(so_far) > len(shown) and so_far.startswith(shown):
                new, shown = so_far[len(shown) :], so_far
                on_text(new)

        question = Generate(replace(request, recorded=None), stream=on_text is not None)
        try:
            answer, crashes = await self._ask(question, show)
        except Halt:
            raise
        except HoldfastError as error:
            cause = (
                "Crashed the model"
                if isinstance(error, WorkerCrash)
                else "Cannot be put to the model"
            )
            return Outcome(finish=Finish.ERROR, cause=cause, error=str(error))
        outcome: Outcome = replace(answer, served=self._served)
        show(outcome.text)
        return replace(outcome, notes=(*outcome.notes, RESTARTED)) if crashes else outcome

    async def render(self, messages: Sequence[Message]) -> str:
        """The prompt exactly as the model would be given it."""
        text, _ = await self._ask(Render(tuple(messages)))
        return str(text)

    async def attend(self, messages: Sequence[Message]) -> Attention:
        """Where the model looks while it is taken through the last message, as its own reply."""
        found, _ = await self._ask(Attend(tuple(messages)))
        assert isinstance(found, Attention)
        return found

    async def close(self) -> None:
        resident, self._resident = self._resident, None
        try:
            await self._unload()
        finally:
            if resident:
                RESIDENCE.remove(resident)

    async def _unload(self) -> None:
        if self._supervisor:
            await self._supervisor.stop()

    async def _ask(
        self, question: Question, on_text: Callable[[str], None] | None = None
    ) -> tuple[Any, int]:
        async with self._turn(Progress()):
            assert self._supervisor
            if self._supervisor.stopped:
                self._reload(self._supervisor)
            return await self._supervisor.ask(question, on_text)

    def _reload(self, supervisor: Supervisor) -> None:
        """After another model has had its turn in memory."""
        try:
            same = digest(fingerprint.of(self._path, Progress())["sha256"])[:12] == self._served
        except HoldfastError as error:
            raise Halt(str(error)) from error
        if not same:
            raise Halt(f"The files of “{self._model.name}” have changed since it was first loaded.")
        supervisor.resume()

    @asynccontextmanager
    async def _turn(self, progress: Progress) -> AsyncIterator[None]:
        def waiting() -> None:
            if self._resident is None:
                raise Halt(f"{self._model.name} is not loaded.")
            progress.report("Waiting for another model to make room")

        async with self._queue:
            if (resident := self._resident) is None:
                raise Halt(f"{self._model.name} is not loaded.")
            await RESIDENCE.enter(resident, waiting)
        try:
            if self._resident is None:
                RESIDENCE.remove(resident)
                waiting()
            yield
        finally:
            RESIDENCE.leave(resident)

    def _claim(self, profile: Profile) -> Resident:
        kind, gpu = self._model.kind, machine.usable_gpu(self._model.kind)
        width, own = 4 if kind == "torch" and not gpu else 2, gpu.memory if gpu else None
        batch = 1 if self._repeatable else min(_USUAL_BATCH, self._ceiling or _USUAL_BATCH)
        return Resident(
            "gpu" if own else "main",
            bytes_needed(kind, profile, width, _USUAL_TOKENS, batch),
            lambda: int(_SHARED_MEMORY * (own or machine.free_memory())),
            self._unload,
        )

    def _load(self, path: Path) -> Load:
        return Load(
            self._model.kind,
            str(path),
            memory=machine.free_memory(),
            threads=machine.threads(),
            repeatable=self._repeatable,
            ceiling=1 if self._repeatable else self._ceiling,
            context=self._model.context_length,
            device=machine.chosen_device(),
        )
