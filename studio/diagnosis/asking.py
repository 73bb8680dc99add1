"""Diagnostic calls: stored on their own branch, never made twice, and priced before they are."""

import asyncio
from dataclasses import replace

from studio.core.call import BranchKind, Call, CallKey
from studio.core.codec import digest, to_json
from studio.core.engine import Finish, Outcome, Request
from studio.core.model import Model
from studio.diagnosis.cases import DiagnosisCase
from studio.diagnosis.report import Bill
from studio.running.estimating.sizes import tokens_in
from studio.running.session import Sessions
from studio.store.execution import calls
from studio.store.execution.calls import ThreadRows


class Asking:
    """With a `total` of 0 it contacts no model, and only adds up what is still to ask."""

    def __init__(self, sessions: Sessions, ceiling: int | None, total: int) -> None:
        self.sessions = sessions
        self.to_ask = self.asked = Bill()
        self._ceiling, self._done, self._total = ceiling, 0, total
        self._stored: dict[tuple[ThreadRows, int], list[Call]] = {}
        self._answers: dict[CallKey, asyncio.Future[Outcome | None]] = {}

    async def ask(
        self,
        case: DiagnosisCase,
        model: Model,
        purpose: str,
        request: Request,
        answer_tokens: float,
    ) -> Outcome | None:
        """None where it has not been asked, and may not be now. `answer_tokens` prices it then."""
        # A bundle may respell where the setup's own model lies, so that is left out of the hash.
        who = () if model == case.setup.model else (model.kind, model.source, *model.base_urls)
        slot = digest(*who, to_json(replace(request, thread="")))
        thread = replace(case.call.key.thread, branch=BranchKind.DIAGNOSIS)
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
        waiting, self._answers = list(self._answers.values()), {}
        for each in waiting:
            each.cancel()
        await asyncio.gather(*waiting, return_exceptions=True)
        await self.sessions.close()

    async def _answer(
        self,
        case: DiagnosisCase,
        model: Model,
        key: CallKey,
        request: Request,
        answer_tokens: float,
    ) -> Outcome | None:
        where = (case.place, key.thread.repeat)
        if where not in self._stored:
            self._stored[where] = calls.of_thread(self.sessions.db, *where, BranchKind.DIAGNOSIS)
        # A call that failed is made again, in the next round.
        tried = [each for each in self._stored[where] if replace(each.key, round=0) == key]
        call = tried[-1] if tried else None
        if self._total and (call is None or call.outcome.finish is Finish.ERROR):
            repeatable, report = case.setup.repeatable, self.sessions.progress.report
            session = self.sessions.of(model, repeatable=repeatable, ceiling=self._ceiling)
            await session.open()
            report("Asking", self._done, max(self._done, self._total))
            call = await session.call(case.place, replace(key, round=len(tried)), request)
            self._done += 1
            report("Asking", self._done, max(self._done, self._total))
        if call is None or call.outcome.finish is Finish.ERROR:
            prompt = sum(tokens_in(each.text) for each in request.messages)
            self.expect(model, prompt, min(answer_tokens, request.sampling.max_tokens))
        else:
            self.asked = self.asked.plus(call.cost)
        return call.outcome if call else None
