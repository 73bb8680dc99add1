"""Trying a model by hand: one Session kept open on a thread of its own. No text is stored."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from typing import Any, Self, TypeVar

from studio.core.conversation import Message
from studio.core.engine import Outcome, Request
from studio.core.errors import Cancelled, Halt
from studio.core.model import Model, Sampling
from studio.core.progress import Progress
from studio.running.blocking import run_blocking
from studio.running.session import Session, Sessions
from studio.workspace.services import Services

T = TypeVar("T")


async def cancellable(work: Awaitable[T], progress: Progress | None) -> T:
    """Raises Cancelled as soon as the progress is, having stopped the work."""
    task = asyncio.ensure_future(work)
    try:
        while not task.done():
            if progress:
                progress.check()
            await asyncio.wait([task], timeout=0.1)
        return task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


class Chat:
    """Its methods block, and may be called from any thread. The first one opens the model."""

    def __init__(self, services: Services, model: Model) -> None:
        self.facts: Mapping[str, str] = {}
        """What the engine said of itself, once it is open."""
        self._services, self._model = services, model
        self._sessions: Sessions | None = None
        self._turn = threading.Lock()
        self._progress = Progress()
        self._closed = False
        self._loop: asyncio.AbstractEventLoop | None = None
        self._ending = asyncio.Event()

    def send(
        self,
        messages: Sequence[Message],
        on_text: Callable[[str], None] | None = None,
        progress: Progress | None = None,
        sampling: Sampling | None = None,
    ) -> Outcome:
        """The reply to a whole history. `on_text` is called on another thread."""
        request = Request(tuple(messages), sampling or Sampling(), thread="chat")
        return self._use(lambda session: session.ask(request, on_text), progress)

    def prompt(self, messages: Sequence[Message], progress: Progress | None = None) -> str | None:
        """The messages after the model's chat template. None where a server applies that."""

        async def render(session: Session) -> str | None:
            method = getattr(session.engine, "render", None)
            return str(await method(messages)) if method else None

        return self._use(render, progress)

    def close(self) -> None:
        self._closed = True
        self._progress.cancel()
        with self._turn:
            if self._loop:
                self._run(self._close_session())
                self._loop.call_soon_threadsafe(self._ending.set)
                self._loop = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _use(self, work: Callable[[Session], Awaitable[T]], progress: Progress | None) -> T:
        with self._turn:
            self._progress = progress or Progress()
            if self._closed:
                raise Cancelled
            return self._run(cancellable(self._with_session(work), self._progress))

    async def _with_session(self, work: Callable[[Session], Awaitable[T]]) -> T:
        opened = self._sessions is not None
        try:
            self._sessions = self._sessions or self._services.sessions(
                [self._model], self._progress
            )
            session = self._sessions.of(self._model)
            self.facts, opened = await session.open(), True
            return await work(session)
        except BaseException as error:
            # The next message starts afresh, with whatever the person has put right by then.
            if not opened or isinstance(error, Halt):
                await self._close_session()
            raise

    async def _close_session(self) -> None:
        sessions, self._sessions = self._sessions, None
        if sessions:
            await sessions.close()

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        if self._loop is None:
            started = threading.Event()

            async def keep_going() -> None:
                self._loop = asyncio.get_running_loop()
                started.set()
                await self._ending.wait()

            threading.Thread(target=lambda: run_blocking(keep_going()), daemon=True).start()
            started.wait()
        assert self._loop is not None
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()
