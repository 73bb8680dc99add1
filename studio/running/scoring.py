"""Scoring replies as a run produces them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from studio.core.call import REPLY, Call
from studio.core.score import Score
from studio.running.stop import Stop
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from studio.store.content.rules import StoredRules
from studio.store.database import Database
from studio.store.execution import calls
from studio.store.execution.calls import ThreadRows
from studio.store.verdicts import scores

BATCH = 250
_GATHERING_SECONDS = 0.3


@dataclass(frozen=True, slots=True)
class ScoringItem:
    place: ThreadRows
    call: Call
    job: Job


def entries(
    rules: StoredRules, items: Sequence[ScoringItem], graded: Sequence[Sequence[Score]]
) -> list[scores.Entry]:
    return [
        (item.call.id, rules.row(item.job.transcript.id, rule.id), score)
        for item, row in zip(items, graded, strict=True)
        for rule, score in zip(item.job.scored_rules, row, strict=True)
    ]


class Scorekeeper:
    """Scores in batches, off the event loop.

    A call becomes final in the transaction that stores its scores, so after a crash no final
    call lacks them, and resuming hands in the others again.
    """

    def __init__(
        self, db: Database, run_id: int, rules: StoredRules, grader: Grader, stop: Stop
    ) -> None:
        self.rules = rules
        self.grader = grader
        self.turns_scored = 0
        self._db = db
        self._run_id = run_id
        self._stop = stop
        self._waiting: list[tuple[ScoringItem, bool]] = []
        self._failed = False
        self._due = asyncio.Event()
        self._draining: asyncio.Task[None] | None = None

    async def add(self, item: ScoringItem, *, final: bool) -> None:
        self._waiting.append((item, final))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        if len(self._waiting) >= 4 * BATCH:
            await self.flush()

    async def flush(self) -> None:
        if self._draining and not self._draining.done():
            self._due.set()
            await asyncio.shield(self._draining)

    async def _drain(self) -> None:
        while self._waiting and not self._failed:
            if len(self._waiting) < BATCH:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._due.wait(), _GATHERING_SECONDS)
            batch, self._waiting = self._waiting[:BATCH], self._waiting[BATCH:]
            try:
                await asyncio.to_thread(self._score, batch)
            except Exception as error:
                self._failed = True
                self._stop.set(error)
        self._due.clear()

    def _score(self, batch: list[tuple[ScoringItem, bool]]) -> None:
        items = [item for item, _ in batch]
        found = entries(self.rules, items, self.grader.grade([item.job for item in items]))
        finals = [item.call for item, final in batch if final]
        with self._db.transaction():
            scores.append(self._db, self._run_id, found)
            calls.mark_final(self._db, (call.id for call in finals))
        self.turns_scored += sum(call.key.purpose == REPLY for call in finals)
