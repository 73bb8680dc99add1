"""Going over a run's stored replies again, to judge them or to apply changed rules."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from studio.core.call import REPLY, Call
from studio.core.conversation import Conversation
from studio.core.model import Setup
from studio.core.progress import Progress
from studio.core.rule import Rule
from studio.core.run import Run
from studio.core.score import Score, Status
from studio.core.transcript import Transcript
from studio.running.judging import Judging
from studio.running.scoring import BATCH, ScoringItem, entries
from studio.running.stop import Stop
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from studio.store.content import conversations
from studio.store.content.rules import StoredRules
from studio.store.database import Database
from studio.store.execution import calls, runs
from studio.store.execution.calls import ThreadRows
from studio.store.verdicts import scores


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

        def keep(found: Sequence[scores.Entry]) -> None:
            nonlocal changed
            fresh = [
                (call_id, row, score)
                for call_id, row, score in found
                # A plugin that is missing here must not wipe out what it scored elsewhere.
                if (old := before.get((call_id, row))) is None
                or (old != score and row not in lacking and not self._stands(old, score))
            ]
            if fresh:
                scores.append(self.db, self.run.id, fresh)
            changed += len(fresh)

        def count(items: Sequence[ScoringItem]) -> None:
            nonlocal done
            done += _turns(items)
            progress.report(label, done, total)

        def keep_judged(item: ScoringItem, found: Sequence[tuple[Rule, Score]]) -> None:
            """As each reply's verdicts come in, so that a pause shows what was paid for."""
            chat = item.job.transcript.id
            keep([(item.call.id, self.rules.row(chat, rule.id), score) for rule, score in found])
            if not any(rule.scope.whole for rule, _ in found):
                count([item])

        progress.report(label, done, total)
        for passes in self._batches():
            items = [item for each in passes for item in each]
            chats = {item.job.transcript.id: item.job.rules for item in items}
            rows = {self.rules.row(chat, rule.id) for chat in chats for rule in chats[chat]}
            before = scores.last_by_machine(self.db, [item.call.id for item in items], rows)
            if only_unjudged:
                waiting = {key[0] for key, s in before.items() if s.status is Status.UNJUDGED}
                passes = [each for each in passes if any(i.call.id in waiting for i in each)]
                done += _turns(items)
                items = [item for each in passes for item in each]
                done -= _turns(items)
            if self.judging:
                judge = partial(self.judging.score, grader=self.grader, keep=keep_judged)
                await self.stop.all_of(*map(judge, passes))
            else:
                keep(entries(self.rules, items, self.grader.grade([item.job for item in items])))
                count(items)
            await asyncio.sleep(0)
        progress.report(label, done, total)
        return changed

    def _stands(self, old: Score, new: Score) -> bool:
        """Editing one rule changes the request about all, but must not shake the others."""
        same_judge = old.author == new.author and old.author.kind == "judge"
        afresh = self.judging is not None and self.judging.afresh
        return same_judge and old.status is not Status.UNJUDGED and not afresh

    def _batches(self) -> Iterator[list[list[ScoringItem]]]:
        """Of whole passes through a conversation."""
        batch, size = [], 0
        for items in filter(None, self._passes()):
            batch.append(items)
            if (size := size + len(items)) >= BATCH:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _passes(self) -> Iterator[list[ScoringItem]]:
        plan = self.run.plan
        rows = runs.setup_rows(self.db, self.run.id)
        setups = [replace(each, system=None) if plan.blind else each for each in plan.setups]
        every = conversations.read(self.db, self.run.conversations_version, plan.limit)
        for stored in islice(every, self.share[0], None, self.share[1]):
            rules = self.rules.rules.of(stored.conversation.id)
            for setup in setups:
                place = ThreadRows(self.run.id, rows[setup.name], stored.row)
                for repeat in range(1, plan.repeats + 1):
                    yield stored_pass(self.db, place, repeat, setup, stored.conversation, rules)


def stored_pass(
    db: Database,
    place: ThreadRows,
    repeat: int,
    setup: Setup,
    conversation: Conversation,
    rules: tuple[Rule, ...],
) -> list[ScoringItem]:
    """What there is to score of one pass through a conversation."""
    made = calls.of_thread(db, place, repeat)
    said = Transcript.of(conversation, setup, made)
    return [ScoringItem(place, call, Job.of(call, said, rules)) for call in _scorable(made)]


def _turns(items: Sequence[ScoringItem]) -> int:
    return sum(item.call.final and item.call.key.purpose == REPLY for item in items)


def _scorable(made: Sequence[Call]) -> list[Call]:
    """Final calls, and the drafts of finished turns. Resuming sees to the rest."""
    finished = {call.key.turn for call in made if call.final}
    return [c for c in made if c.final or (c.key.purpose == REPLY and c.key.turn in finished)]
