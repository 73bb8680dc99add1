"""Giving the judge its model, so that no request is made twice while that model stays the same."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from studio.core.call import JUDGING, REPLY, Call, CallKey
from studio.core.codec import digest, to_json
from studio.core.engine import Finish, Outcome, Request
from studio.core.errors import Cancelled, Halt, HoldfastError
from studio.core.model import Model
from studio.core.rule import Rule
from studio.core.score import Score
from studio.running.scoring import ScoringItem
from studio.running.session import NotLoaded, Session
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from studio.scoring.judge.judge import Judge
from studio.scoring.judge.screening import together
from studio.store.database import Database
from studio.store.execution import calls

T = TypeVar("T")
Keep = Callable[[ScoringItem, Sequence[tuple[Rule, Score]]], None]
"""Handed some of a reply's scores, as soon as they are known."""

_NOT_ALLOWED = Outcome(
    finish=Finish.ERROR, error="This run came in a bundle. Choose a judge of your own."
)


class Judging:
    def __init__(
        self,
        db: Database,
        model: Model,
        connect: Callable[[], Session] | None,
        *,
        afresh: bool = False,
    ) -> None:
        """`connect` is called when the first new request is due. None allows no new request.

        With `afresh`, no answer from before is reused.
        """
        self.afresh = afresh
        self._db = db
        self._model = model
        self._connect = connect
        self._passes: asyncio.Semaphore | None = None
        self._asking: dict[str, asyncio.Lock] = {}
        self._new: set[str] = set()
        """The requests that have been answered since this began."""
        self._on_branches: dict[str, Outcome] = {}
        """The store offers only a run's own calls for reuse, so a what-if's are remembered."""
        self._serving: set[str] = set()
        self._finding_out: asyncio.Future[None] | None = None

    def judge_for(self, item: ScoringItem) -> Judge:
        return Judge(self._model, partial(self._ask, item))

    async def score(self, items: Sequence[ScoringItem], grader: Grader, keep: Keep) -> None:
        """Score the replies of one pass through a conversation, under all their rules."""
        judges = [self.judge_for(item) for item in items]
        async with await self._room(items) or nullcontext():
            jobs = await self._each(
                [partial(judge.decide, item.job) for judge, item in zip(judges, items, strict=True)]
            )
            rows = grader.grade(jobs)

            def hand_in(at: int, row: Sequence[Score], *, whole: bool) -> None:
                pairs = zip(jobs[at].scored_rules, row, strict=True)
                keep(items[at], [pair for pair in pairs if pair[0].scope.whole == whole])

            async def review(at: int) -> None:
                hand_in(at, await judges[at].review(jobs[at], rows[at]), whole=False)

            await self._each([partial(review, at) for at in range(len(items))])
            if any(rule.scope.whole for rule in jobs[0].rules):
                for at, row in enumerate(await self._whole(items, jobs, rows)):
                    hand_in(at, row, whole=True)

    async def _whole(
        self, items: Sequence[ScoringItem], jobs: Sequence[Job], rows: Sequence[Sequence[Score]]
    ) -> list[Sequence[Score]]:
        """Once the conversation has ended. A draft is no part of it."""
        said = [at for at, i in enumerate(items) if i.call.final and i.call.key.purpose == REPLY]
        if not said or jobs[said[-1]].turn < len(jobs[0].transcript.turns):
            return list(rows)
        judge = self.judge_for(items[said[-1]])
        found = await judge.review_whole([jobs[at] for at in said], [rows[at] for at in said])
        judged = dict(zip(said, found, strict=True))
        return [judged.get(at, row) for at, row in enumerate(rows)]

    async def _each(self, work: Sequence[Callable[[], Awaitable[T]]]) -> list[T]:
        """A local judge goes turn by turn, so that it reads each message once."""
        if self._model.local:
            return [await each() for each in work]
        return await together([each() for each in work])

    async def _room(self, items: Sequence[ScoringItem]) -> asyncio.Semaphore | None:
        """More passes at a time than a local engine has caches would drive each other out."""
        if self._model.local and any(rule.needs_judge for rule in items[0].job.rules):
            with suppress(Halt):
                await self._connected()
        return self._passes

    async def _connected(self) -> Session | None:
        if self._connect is None:
            return None
        session = self._connect()
        try:
            await session.open()
        except Cancelled:
            raise
        except HoldfastError as error:
            raise NotLoaded(self._model, error) from error
        if self._model.local:
            self._passes = self._passes or asyncio.Semaphore(session.engine.capacity)
        return session

    async def _ask(self, item: ScoringItem, request: Request) -> Outcome:
        model, place, at = self._model, item.place, item.call.key
        asked = digest(model.kind, model.source, *model.base_urls, to_json(request))
        request = replace(request, thread=f"{place.setup}/{place.conversation}/{at.thread.repeat}")
        key = CallKey(at.thread, at.turn, at.round, JUDGING, asked)
        try:
            async with self._asking.setdefault(asked, asyncio.Lock()):
                outcome = self._on_branches.get(asked) or await self._answer(item, key, request)
                if at.thread.branch:
                    self._on_branches[asked] = outcome
                return outcome
        finally:
            # Whoever comes later finds the answer in the store.
            self._asking.pop(asked, None)

    async def _answer(self, item: ScoringItem, key: CallKey, request: Request) -> Outcome:
        if found := calls.judge_call(self._db, item.place.run, key.slot):
            call, own = found
            if not own:
                await self._learn_who_serves(call, item, key, request)
            if self._still_holds(call):
                if not own:
                    # A copy, at no cost, keeps this run whole if it is shared or the other deleted.
                    calls.add(self._db, item.place, key, call.outcome, request.messages, cost=0.0)
                return call.outcome
            if own and not key.thread.branch:
                calls.supersede(self._db, item.place.run, call.id)
        if (session := await self._connected()) is None:
            return _NOT_ALLOWED
        try:
            outcome = await self._call(session, item, key, request)
        except Exception as error:
            # At once: the failure only travels up when this reply's other verdicts are in.
            session.work.stop.set(error)
            raise
        self._new.add(key.slot)
        return outcome

    def _still_holds(self, call: Call) -> bool:
        """Whether the model that gave a stored answer may be the one behind that name now."""
        if call.key.slot in self._new or self._connect is None:
            return True
        served = call.outcome.served
        return not self.afresh and (not served or not self._serving or served in self._serving)

    async def _learn_who_serves(
        self, call: Call, item: ScoringItem, key: CallKey, request: Request
    ) -> None:
        """Before another run's answers are taken over. That costs one request in all."""
        if call.outcome.served and not self._serving and not self.afresh:
            self._finding_out = self._finding_out or asyncio.ensure_future(
                self._find_out(item, key, request)
            )
            await self._finding_out

    async def _find_out(self, item: ScoringItem, key: CallKey, request: Request) -> None:
        """Only an answer tells. A judge that cannot be reached leaves stored answers standing."""
        with suppress(Halt):
            if session := await self._connected():
                await self._call(session, item, calls.set_aside(key), request)

    async def _call(
        self, session: Session, item: ScoringItem, key: CallKey, request: Request
    ) -> Outcome:
        outcome = (await session.call(item.place, key, request)).outcome
        if outcome.served:
            self._serving.add(outcome.served)
        return outcome
