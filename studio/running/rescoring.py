"""Going over a run's stored replies again, to judge them or to apply changed rules."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from studio.core.call import ASIDE, REPLY, Call
from studio.core.conversation import Conversation
from studio.core.model import Setup
from studio.core.progress import Progress
from studio.core.reasoning import recorded_replies
from studio.core.run import Run
from studio.core.score import Score, Status
from studio.running.history import system_prompt
from studio.running.judging import Judging
from studio.running.scoring import BATCH, Item, entries
from studio.running.stop import Stop
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from studio.scoring.judge import Judge
from studio.store import calls, conversations, runs, scores
from studio.store.calls import Place
from studio.store.database import Database
from studio.store.rules import StoredRules


@dataclass(frozen=True, slots=True)
class Rescoring:
    """Appends only the scores that differ from the last, and never calls the model under test."""

    db: Database
    run: Run
    rules: StoredRules
    catalog: Catalog
    grader: Grader
    judging: Judging | None
    stop: Stop
    share: tuple[int, int] = (0, 1)
    """(k, n) takes every nth conversation, from the kth."""

    async def sweep(self, progress: Progress, *, only_unjudged: bool = False) -> int:
        """Return how many scores changed."""
        label = "Judging" if self.judging else "Scoring"
        total = calls.tally(self.db, self.run.id).turns_done
        known = {scorer.name for scorer in self.catalog.scorers()}
        lacking = {row for row, rule in self.rules.by_row.items() if rule.scorer not in known}
        done = changed = 0
        before: dict[tuple[int, int], Score] = {}

        def keep(items: Sequence[Item], graded: Sequence[Sequence[Score]]) -> None:
            nonlocal done, changed
            fresh = [
                (call_id, row, score)
                for call_id, row, score in entries(self.rules, items, graded)
                # A plugin that is missing here must not wipe out what it scored elsewhere.
                if (old := before.get((call_id, row))) is None
                or (old != score and row not in lacking)
            ]
            if fresh:
                scores.append(self.db, self.run.id, fresh)
            changed += len(fresh)
            done += _turns(items)
            progress.report(label, done, total)

        progress.report(label, done, total)
        stream = self._items()
        while items := list(islice(stream, BATCH)):
            chats = {item.job.conversation.id: item.job.rules for item in items}
            rows = {self.rules.row(chat, rule.id) for chat in chats for rule in chats[chat]}
            before = scores.last_by_machine(self.db, [item.call.id for item in items], rows)
            if only_unjudged:
                waiting = {key[0] for key, s in before.items() if s.status is Status.UNJUDGED}
                done += _turns([item for item in items if item.call.id not in waiting])
                items = [item for item in items if item.call.id in waiting]
            if self.judging and items:
                await self._judge(self.judging, items, keep)
            else:
                keep(items, self.grader.grade([item.job for item in items]))
            await asyncio.sleep(0)
        return changed

    async def _judge(
        self,
        judging: Judging,
        items: Sequence[Item],
        keep: Callable[[Sequence[Item], Sequence[Sequence[Score]]], None],
    ) -> None:
        """Each reply is kept as its verdicts come in, so a pause shows what was paid for."""
        judges = [judging.judge_for(item) for item in items]
        jobs = await self.stop.all_of(
            *(judge.decide(item.job) for judge, item in zip(judges, items, strict=True))
        )

        async def review(item: Item, judge: Judge, job: Job, row: Sequence[Score]) -> None:
            keep([item], [await judge.review(job, row)])

        await self.stop.all_of(*map(review, items, judges, jobs, self.grader.grade(jobs)))

    def _items(self) -> Iterator[Item]:
        plan = self.run.plan
        rows = runs.setup_rows(self.db, self.run.id)
        every = conversations.read(self.db, self.run.conversations_version, plan.limit)
        for stored in islice(every, self.share[0], None, self.share[1]):
            conversation = stored.conversation
            rules = self.rules.rules.of(conversation.id)
            for setup in plan.setups:
                place = Place(self.run.id, rows[setup.name], stored.row)
                system = system_prompt(setup, conversation)
                for repeat in range(1, plan.repeats + 1):
                    made = calls.of_thread(self.db, place, repeat)
                    replies = _replies(setup, conversation, made)
                    for call in _scorable(made):
                        job = Job(conversation, rules, call.key.turn, call.outcome, replies, system)
                        if call.key.purpose == ASIDE:
                            job = replace(job, aside=call.key.slot)
                        yield Item(place, call, job)


def _turns(items: Sequence[Item]) -> int:
    return sum(item.call.final and item.call.key.purpose == REPLY for item in items)


def _scorable(made: Sequence[Call]) -> list[Call]:
    """Final calls, and the drafts of finished turns. Resuming sees to the rest."""
    finished = {call.key.turn for call in made if call.final}
    return [c for c in made if c.final or (c.key.purpose == REPLY and c.key.turn in finished)]


def _replies(
    setup: Setup, conversation: Conversation, made: Sequence[Call]
) -> tuple[str | None, ...]:
    replies = recorded_replies(conversation)
    if setup.history.replies == "live":
        for call in made:
            if call.final and call.key.purpose == REPLY:
                replies[call.key.turn - 1] = call.outcome.text if call.outcome.answered else None
    return tuple(replies)
