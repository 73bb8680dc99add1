"""The Engine for GGUF files and Hugging Face folders, which run in a supervised worker."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from studio.core.attention import Attention
from studio.core.codec import digest
from studio.core.conversation import Message
from studio.core.engine import Finish, Meter, Outcome, Request
from studio.core.errors import Cancelled, Halt, HoldfastError
from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.local import fetching, fingerprint, machine, sources
from studio.engines.local.profile import read_profile
from studio.engines.local.supervisor import Supervisor, WorkerCrash
from studio.engines.worker.protocol import Attend, Generate, Load, Render

RESTARTED = "The model's process ended unexpectedly. It was restarted, and this turn asked again."
_POLL = 0.1


class LocalEngine:
    def __init__(
        self, model: Model, *, repeatable: bool = False, ceiling: int | None = None
    ) -> None:
        self._model = model
        self._repeatable = repeatable
        self._ceiling = ceiling
        self._supervisor: Supervisor | None = None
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
            await asyncio.to_thread(read_profile, path)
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
            answer, crashes = await self._opened().ask(question, show)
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
        text, _ = await self._opened().ask(Render(tuple(messages)))
        return str(text)

    async def attend(self, messages: Sequence[Message]) -> Attention:
        """Where the model looks while it is taken through the last message, as its own reply."""
        found, _ = await self._opened().ask(Attend(tuple(messages)))
        assert isinstance(found, Attention)
        return found

    async def close(self) -> None:
        if self._supervisor:
            await self._supervisor.stop()

    def _opened(self) -> Supervisor:
        if self._supervisor is None:
            raise Halt(f"{self._model.name} is not loaded.")
        return self._supervisor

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
