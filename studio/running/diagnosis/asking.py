"""Diagnostic calls: stored on their own branch, never made twice, and priced before they are."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Any

from studio.core.call import Call, CallKey
from studio.core.codec import digest, to_json
from studio.core.diagnosis import DIAGNOSIS, Bill
from studio.core.engine import Finish, Outcome, Request
from studio.core.model import Model
from studio.core.progress import Progress
from studio.engines.keys import Keys
from studio.engines.registry import create_engine
from studio.running.caller import Caller
from studio.running.diagnosis.cases import Case
from studio.running.estimate import tokens_in
from studio.running.spend import Budget
from studio.running.stop import Stop
from studio.store import calls
from studio.store.calls import Place
from studio.store.database import Database


class Asking:
    """With no budget it contacts no model, and only adds up what is still to ask."""

    def __init__(
        self,
        db: Database,
        keys: Keys,
        ceiling: int | None,
        budget: Budget | None,
        progress: Progress,
        total: int,
    ) -> None:
        self.stop = Stop()
        self.to_ask = self.asked = Bill()
        self._db, self._keys, self._ceiling, self._budget = db, keys, ceiling, budget
        self._progress, self._done, self._total = progress, 0, total
        self._engines = AsyncExitStack()
        self._callers: dict[Model, asyncio.Future[tuple[Caller, asyncio.Semaphore]]] = {}
        self._stored: dict[tuple[Place, int], list[Call]] = {}
        self._answers: dict[CallKey, asyncio.Future[Outcome | None]] = {}

    async def ask(
        self, case: Case, model: Model, purpose: str, request: Request, answer_tokens: float
    ) -> Outcome | None:
        """None where it has not been asked, and may not be now. `answer_tokens` prices it then."""
        # A bundle may respell where the setup's own model lies, so that is left out of the hash.
        who = () if model == case.setup.model else (model.kind, model.source, *model.base_urls)
        slot = digest(*who, to_json(replace(request, thread="")))
        thread = replace(case.call.key.thread, branch=DIAGNOSIS)
        key = CallKey(thread, case.turn, 0, purpose, slot)
        if key not in self._answers:
            answering = self._answer(case, model, key, request, answer_tokens)
            self._answers[key] = asyncio.ensure_future(answering)
        return await self._answers[key]

    def expect(self, model: Model, prompt_tokens: float, answer_tokens: float) -> None:
        price = model.price
        cost = price.of(prompt_tokens, answer_tokens) if price else None
        self.to_ask = self.to_ask.plus(0.0 if model.local else cost)

    async def release(self) -> None:
        """Let go of the models, so that one setup's is unloaded before the next is loaded."""
        waiting: list[asyncio.Future[Any]] = [*self._answers.values(), *self._callers.values()]
        for each in waiting:
            each.cancel()
        await asyncio.gather(*waiting, return_exceptions=True)
        self._answers, self._callers = {}, {}
        await self._engines.aclose()

    async def _answer(
        self, case: Case, model: Model, key: CallKey, request: Request, answer_tokens: float
    ) -> Outcome | None:
        where = (case.place, key.thread.repeat)
        if where not in self._stored:
            self._stored[where] = calls.of_thread(self._db, *where, DIAGNOSIS)
        # A call that failed is made again, in the next round.
        tried = [each for each in self._stored[where] if replace(each.key, round=0) == key]
        call = tried[-1] if tried else None
        if self._budget and (call is None or call.outcome.finish is Finish.ERROR):
            if model not in self._callers:
                connecting = self._connect(model, self._budget, case.setup.repeatable)
                self._callers[model] = asyncio.ensure_future(connecting)
            caller, slots = await self._callers[model]
            async with slots:
                call = await caller.call(case.place, replace(key, round=len(tried)), request)
            self._done += 1
            self._progress.report("Asking", self._done, max(self._done, self._total))
        if call is None or call.outcome.finish is Finish.ERROR:
            prompt = sum(tokens_in(each.text) for each in request.messages)
            self.expect(model, prompt, min(answer_tokens, request.sampling.max_tokens))
        else:
            self.asked = self.asked.plus(call.cost)
        return call.outcome if call else None

    async def _connect(
        self, model: Model, budget: Budget, repeatable: bool
    ) -> tuple[Caller, asyncio.Semaphore]:
        engine = create_engine(model, self._keys, repeatable=repeatable, ceiling=self._ceiling)
        self._engines.push_async_callback(engine.close)
        await engine.open(self._progress)
        self._progress.report("Asking", self._done, self._total)
        caller = Caller(self._db, model, engine, budget, self.stop)
        return caller, asyncio.Semaphore(engine.capacity)
