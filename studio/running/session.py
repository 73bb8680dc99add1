"""The one way to ask a model: opened when first needed, under a cap, and stored as it answers."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import astuple, dataclass, replace
from typing import TypeVar

from studio.core.call import Call, CallKey
from studio.core.conversation import Step
from studio.core.engine import Engine, Finish, Outcome, Request, Usage
from studio.core.errors import Halt, HoldfastError
from studio.core.language.text import well_formed
from studio.core.model import Model
from studio.core.progress import Progress
from studio.core.tools import ToolCall
from studio.engines.keys import Keys
from studio.engines.prices import cost_of
from studio.engines.registry import create_engine
from studio.running.spend import Budget, worst_case
from studio.running.stop import Stop
from studio.store.database import Database
from studio.store.execution import calls, errands
from studio.store.execution.calls import ThreadRows

T = TypeVar("T")
OnText = Callable[[str], None]
_PAID_CALL_GRACE_SECONDS = 20.0


class NotLoaded(Halt):
    """One of several models will not open, and the message says which."""

    def __init__(self, model: Model, cause: HoldfastError) -> None:
        said = str(cause) if model.name in str(cause) else f"“{model.name}”: {cause}"
        super().__init__(said, cause.details)


class Sessions:
    """The models that one piece of work asks. They share its cap, and stop together."""

    def __init__(self, db: Database, keys: Keys, budget: Budget, progress: Progress) -> None:
        self.db, self.keys, self.budget, self.progress = db, keys, budget, progress
        self.stop = Stop()
        self._by_model: dict[Model, Session] = {}

    def of(
        self, model: Model, *, repeatable: bool = False, ceiling: int | None = None
    ) -> "Session":
        """The options of the first to ask for a model stand until `close`."""
        if model not in self._by_model:
            engine = create_engine(model, self.keys, repeatable=repeatable, ceiling=ceiling)
            self._by_model[model] = Session(self, model, engine)
        return self._by_model[model]

    async def close(self) -> None:
        """Let go of the models, so that they are unloaded before any other is loaded."""
        self.stop.grace = 0.0
        while self._by_model:
            await self._by_model.popitem()[1].close()

    @asynccontextmanager
    async def watched(self) -> AsyncIterator[Stop]:
        """Stops at once when the person cancels, and closes the models at the end."""
        watcher = asyncio.create_task(self.stop.watch(self.progress))
        try:
            yield self.stop
        finally:
            watcher.cancel()
            await self.close()


class Session:
    def __init__(self, work: Sessions, model: Model, engine: Engine) -> None:
        self.work, self.model, self.engine = work, model, engine
        self._opening: asyncio.Future[Mapping[str, str]] | None = None
        self._slots: asyncio.Semaphore | None = None

    async def open(self) -> Mapping[str, str]:
        """What the engine says of itself. Asking anything opens it too."""
        self._opening = self._opening or asyncio.ensure_future(self.engine.open(self.work.progress))
        facts = await self._opening
        if self.model.base_urls:
            self.work.stop.grace = _PAID_CALL_GRACE_SECONDS
        return facts

    async def close(self) -> None:
        if self._opening:
            self._opening.cancel()
            await asyncio.gather(self._opening, return_exceptions=True)
        await self.engine.close()

    async def call(
        self,
        place: ThreadRows,
        key: CallKey,
        request: Request,
        on_text: OnText | None = None,
        filing: Callable[[Outcome], tuple[CallKey, Outcome]] | None = None,
    ) -> Call:
        """Ask for a run. `filing` gives what to store, where that depends on the answer."""

        def store(outcome: Outcome, cost: float | None, bound: float | None, kept: bool) -> Call:
            under, sent = (key, request.messages) if kept else (calls.set_aside(key), ())
            if kept and filing:
                under, outcome = filing(outcome)
            return calls.add(self.work.db, place, under, outcome, sent, cost=cost, cost_bound=bound)

        return await self._complete(request, on_text, store)

    async def ask(self, request: Request, on_text: OnText | None = None, key: str = "") -> Outcome:
        """Ask outside any run. Under a `key` the answer is kept, and given again until dropped."""
        db = self.work.db

        def store(outcome: Outcome, cost: float | None, bound: float | None, kept: bool) -> Outcome:
            errands.add(db, self.model, key if outcome.answered else "", outcome, cost, bound)
            return outcome

        return errands.answer(db, key) or await self._complete(request, on_text, store)

    async def _complete(
        self,
        request: Request,
        on_text: OnText | None,
        store: Callable[[Outcome, float | None, float | None, bool], T],
    ) -> T:
        if self._slots is None:
            await self.open()
            self._slots = self._slots or asyncio.Semaphore(self.engine.capacity)
        async with self._slots:
            self.work.stop.check()
            meter, answered = _Meter(self, store, worst_case(self.model, request)), False
            try:
                await meter.reserve()
                outcome = _storable(await self.engine.complete(request, on_text, meter))
                answered = outcome.answered
                return store(outcome, meter.cost(outcome), meter.bound, True)
            finally:
                meter.release(answered=answered)


@dataclass(slots=True)
class _Meter:
    """Holds room under the cap for one attempt at a time."""

    session: Session
    store: Callable[[Outcome, float | None, float | None, bool], object]
    bound: float | None
    reserved: float | None = None
    usage: Usage | None = None

    async def reserve(self) -> None:
        if self.reserved is None:
            self.reserved = await self.session.work.budget.reserve(self.session.model, self.bound)
            self.session.work.stop.check()

    def used(self, usage: Usage | None) -> None:
        self.usage = usage

    def wasted(self, usage: Usage | None, cause: str) -> None:
        usage = usage or Usage()
        cost = cost_of(self.session.model, usage)
        if cost == 0:
            return
        outcome = Outcome(
            finish=Finish.ERROR,
            cause=cause,
            prompt_tokens=usage.prompt_tokens,
            completion_tokens=usage.completion_tokens,
            cached_tokens=usage.cached_tokens,
        )
        self.store(outcome, cost, self.bound, False)
        self.release(answered=False)

    def cost(self, outcome: Outcome) -> float | None:
        """Of the attempt that was kept. None where the price, or a reply's usage, is unknown."""
        usage = self.usage or Usage(outcome.prompt_tokens, outcome.completion_tokens)
        if not (outcome.answered or self.usage or outcome.completion_tokens):
            return 0.0
        return cost_of(self.session.model, usage)

    def release(self, *, answered: bool) -> None:
        reserved, self.reserved = self.reserved, None
        self.session.work.budget.release(self.session.model, reserved or 0.0, answered=answered)


def _storable(outcome: Outcome) -> Outcome:
    """JSON from a server can carry a lone surrogate, which SQLite refuses."""
    if outcome.calls or outcome.steps:
        outcome = replace(
            outcome,
            calls=tuple(ToolCall(*map(well_formed, astuple(each))) for each in outcome.calls),
            steps=tuple(
                Step(
                    well_formed(s.tool),
                    well_formed(s.arguments),
                    s.result and well_formed(s.result),
                )
                for s in outcome.steps
            ),
        )
    texts = (outcome.text, outcome.reasoning, outcome.error, outcome.cause)
    if all(text.isascii() for text in texts):
        return outcome
    text, reasoning, error, cause = map(well_formed, texts)
    return replace(outcome, text=text, reasoning=reasoning, error=error, cause=cause)
