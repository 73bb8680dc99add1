"""Executing a Run: one model at a time, conversations in parallel, the judge last."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from studio.core.call import JUDGING, Thread
from studio.core.errors import Cancelled, Halt, HoldfastError
from studio.core.model import Model, Setup
from studio.core.progress import Progress, ProgressStep
from studio.core.rule import Rule
from studio.core.run import Run, State, Tally
from studio.core.score import Score
from studio.engines.keys import Keys
from studio.running import parallel_rescoring, until_clear
from studio.running.conversation import ConversationRunner, final_calls
from studio.running.garbage import collected_less_often
from studio.running.judging import Judging
from studio.running.rescoring import Rescoring
from studio.running.scoring import Scorekeeper, ScoringItem
from studio.running.session import NotLoaded, Session, Sessions
from studio.running.spend import Budget
from studio.running.thread_calls import ThreadCalls
from studio.scoring.catalog import Catalog
from studio.scoring.grader import Grader
from studio.store.arrays.score_table import TableReader
from studio.store.content import conversations, rules
from studio.store.content.conversations import StoredConversation
from studio.store.database import Database
from studio.store.execution import calls, runs
from studio.store.execution.calls import ThreadRows

_WATCH_SECONDS = 0.2
_CLOCK_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class _Pending:
    setup: Setup
    stored: StoredConversation
    repeat: int
    begun: bool


class Execution:
    """One spell of work on a run, whose lock the caller holds."""

    def __init__(
        self,
        db: Database,
        run: Run,
        keys: Keys,
        catalog: Catalog,
        grader: Grader,
        progress: Progress,
    ) -> None:
        self._db = db
        self._run = run
        self._catalog = catalog
        self._grader = grader
        self._outer = progress
        self._progress = Progress(self._forward)
        self._sessions = Sessions(db, keys, Budget(db, run), self._progress)
        self._stop = self._sessions.stop
        self._setup_rows = runs.setup_rows(db, run.id)
        self._wished = State.PAUSED
        self._on_tick: Callable[[], None] | None = None

    async def complete(self) -> None:
        """Make the missing calls and score them. Raises what made it pause, unless a person did."""
        stored = rules.load(self._db, self._run.rules_version)
        tally, whole = calls.tally(self._db, self._run.id), self._run
        looks = until_clear.looks(self._db, whole) if whole.plan.until_clear else []
        async with self._running(ends=State.FINISHED):
            keeper = Scorekeeper(self._db, whole.id, stored, self._grader, self._stop)
            reader, resumed = TableReader(self._db), tally.turns_done > 0
            # Each stretch is finished before a look, so a quick conversation counts no sooner.
            for limit in (*looks, whole.plan.limit):
                self._run = replace(whole, plan=replace(whole.plan, limit=limit))
                await self._stretch(keeper, tally, resumed=resumed)
                resumed = False
                if limit in looks and until_clear.is_clear(reader, whole):
                    plan = replace(self._run.plan, until_clear=False, stopped_early=True)
                    total = conversations.turns_total(self._db, whole.conversations_version, plan)
                    runs.set_plan(self._db, whole.id, plan, total)
                    break

    async def _stretch(self, keeper: Scorekeeper, tally: Tally, *, resumed: bool) -> None:
        """Answer and judge up to the plan's limit."""
        unloaded: list[HoldfastError] = []
        for setups in _by_engine(self._run.plan.setups):
            try:
                await self._answer(setups, keeper, tally.turns_done, tally.turns_total)
            except NotLoaded as refusal:
                unloaded.append(refusal)
        # Earlier scores may come from another version of a plugin, or half a rescoring.
        # And which turn was the last is known only once a simulated customer has left.
        stale = resumed or self._run.plan.helper is not None
        if stale or self._run.plan.judge:
            await self._sweep(self._run.rules_version, only_unjudged=not stale)
            await self._sessions.close()
        if unloaded:
            said, details = map(str, unloaded), (each.details for each in unloaded)
            raise Halt(" ".join(dict.fromkeys(said)), "\n".join(filter(None, details)))

    async def rescore(self, rules_version: str, *, afresh: bool = False) -> int | None:
        """Return how many scores changed, or None if stopped. New rules take effect at the end."""
        changed = None
        async with self._running(ends=self._run.state, reason=self._run.reason, timed=False):
            calls.set_failures_aside(self._db, self._run.id, purpose=JUDGING)
            changed = await self._sweep(rules_version, only_unjudged=False, afresh=afresh)
            runs.set_rules(self._db, self._run.id, rules_version)
        return changed

    async def explain(self, items: Sequence[ScoringItem], rule: Rule, score: Score) -> Score:
        """Have the judge give its reason for a verdict on the last of these replies."""
        judging = self._judging(1)
        assert judging is not None
        self._sessions.progress = self._outer
        async with self._sessions.watched() as stop:
            asked = judging.judge_for(items[-1]).explain([each.job for each in items], rule, score)
            return (await stop.all_of(asked))[0]

    async def _answer(
        self, setups: Sequence[Setup], keeper: Scorekeeper, done_before: int, total: int
    ) -> None:
        missing = self._missing(setups)
        first = next(missing, None)
        if first is None:
            return
        queue = chain([first], missing)

        plan = self._run.plan
        session = self._session(setups[0].model, setups[0].repeatable, self._passes(setups))

        async def work() -> None:
            for each in queue:
                self._stop.check()
                setup, script = each.setup, each.stored.conversation
                place = ThreadRows(self._run.id, self._setup_rows[setup.name], each.stored.row)
                made = calls.of_thread(self._db, place, each.repeat) if each.begun else ()
                asking = ThreadCalls(session, setup, script, place, made, plan.helper)
                thread = Thread(setup.name, script.id, each.repeat)
                await ConversationRunner(asking, keeper, thread).run()

        def report() -> None:
            self._forward(ProgressStep("Answering", done_before + keeper.turns_scored, total))

        try:
            [facts] = await self._stop.all_of(_opened(session))
            if isinstance(facts, NotLoaded):
                raise facts
            for setup in setups:
                self._check_weights(setup, facts)
                runs.set_facts(self._db, self._setup_rows[setup.name], facts)
            self._on_tick = report
            width = min(session.engine.capacity, plan.concurrency or 1 << 30)
            await self._stop.all_of(*(work() for _ in range(width)))
        finally:
            await keeper.flush()
            self._on_tick = None
            report()
            await self._sessions.close()
        if self._stop.cause:
            raise self._stop.cause

    def _check_weights(self, setup: Setup, facts: Mapping[str, str]) -> None:
        """A checkpoint that was trained on between two spells must not share its line."""
        before = self._run.facts.get(setup.name, {}).get("sha256")
        changed = before is not None and before != facts.get("sha256")
        if changed and calls.finals_by_thread(self._db, self._setup_rows[setup.name]):
            raise Halt(
                f"The files of “{setup.model.name}” have changed since this run began, so its "
                "replies would come from two models. Put the old files back, or start a new run."
            )

    def _missing(self, setups: Sequence[Setup]) -> Iterator[_Pending]:
        plan = self._run.plan
        finals = [calls.finals_by_thread(self._db, self._setup_rows[s.name]) for s in setups]
        for stored in conversations.read(self._db, self._run.conversations_version, plan.limit):
            for setup, found in zip(setups, finals, strict=True):
                wanted = final_calls(setup, stored.conversation)
                for repeat in range(1, plan.repeats + 1):
                    if found.get((stored.row, repeat), 0) < wanted:
                        yield _Pending(setup, stored, repeat, (stored.row, repeat) in found)

    async def _sweep(self, rules_version: str, *, only_unjudged: bool, afresh: bool = False) -> int:
        plan, stored = self._run.plan, rules.load(self._db, rules_version)
        judging = self._judging(self._passes(plan.setups), afresh=afresh)
        rescoring = Rescoring(
            self._db, self._run, stored, self._catalog, self._grader, judging, self._stop
        )
        if judging is None:
            return await parallel_rescoring.sweep(rescoring, rules_version, self._progress)
        return await rescoring.sweep(self._progress, only_unjudged=only_unjudged)

    def _judging(self, passes: int, *, afresh: bool = False) -> Judging | None:
        plan = self._run.plan
        if (judge := plan.judge) is None:
            return None
        connect = partial(self._session, judge, any(s.repeatable for s in plan.setups), passes)
        return Judging(self._db, judge, None if self._run.foreign else connect, afresh=afresh)

    def _passes(self, setups: Sequence[Setup]) -> int:
        plan = self._run.plan
        return min(self._run.conversation_count, plan.limit or 1 << 30) * len(setups) * plan.repeats

    def _session(self, model: Model, repeatable: bool, passes: int) -> Session:
        # A local engine sets memory aside for as many conversations as it may be given.
        limits = (self._run.plan.concurrency, passes if model.local else None)
        ceiling = min(filter(None, limits), default=None)
        return self._sessions.of(model, repeatable=repeatable, ceiling=ceiling)

    @asynccontextmanager
    async def _running(
        self, *, ends: State, reason: str = "", timed: bool = True
    ) -> AsyncIterator[None]:
        runs.set_state(self._db, self._run.id, State.RUNNING)
        watcher = asyncio.create_task(self._watch(timed))
        try:
            with collected_less_often():
                yield
        except Cancelled:
            ends, reason = self._wished, ""
        except BaseException as error:
            ends = State.PAUSED
            reason = str(error) if isinstance(error, HoldfastError) else runs.INTERRUPTED
            raise
        finally:
            await self._sessions.close()
            watcher.cancel()
            await asyncio.wait([watcher])
            # On a full disk this fails too, and the run then reads as interrupted.
            with suppress(HoldfastError):
                runs.set_state(self._db, self._run.id, ends, reason)

    async def _watch(self, timed: bool) -> None:
        """Pass on a pause or a cancel from any process, report progress, and keep the clock."""
        since = time.monotonic()

        def keep_time() -> None:
            nonlocal since
            since, before = time.monotonic(), since
            if timed:
                with suppress(HoldfastError):
                    runs.add_seconds(self._db, self._run.id, since - before)

        try:
            while True:
                wish = runs.wish(self._db, self._run.id)
                if wish or self._outer.cancelled:
                    self._wished = wish or State.PAUSED
                    self._progress.cancel()
                    self._stop.set(Cancelled(), at_once=wish is State.CANCELLED)
                if self._on_tick:
                    self._on_tick()
                if time.monotonic() - since > _CLOCK_SECONDS:
                    keep_time()
                await asyncio.sleep(_WATCH_SECONDS)
        finally:
            keep_time()

    def _forward(self, step: ProgressStep) -> None:
        try:
            self._outer.report(step.label, step.done, step.total, in_bytes=step.in_bytes)
        except Cancelled:
            self._progress.cancel()


async def _opened(session: Session) -> Mapping[str, str] | NotLoaded:
    """A local model that will not load must not cost the others their night's work."""
    try:
        return await session.open()
    except HoldfastError as error:
        if isinstance(error, Cancelled) or not session.model.local:
            raise
        # Raised in here, it would stop the whole run.
        return NotLoaded(session.model, error)


def _by_engine(setups: Sequence[Setup]) -> list[list[Setup]]:
    """Setups that one loaded model can serve go together."""
    groups: dict[tuple[Model, bool], list[Setup]] = {}
    for setup in setups:
        groups.setdefault((setup.model, setup.repeatable), []).append(setup)
    return list(groups.values())
