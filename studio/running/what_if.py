"""Replaying a conversation from some turn on a branch, with its replies streamed."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

from studio.core.branch import Branch, WhatIf
from studio.core.call import REPLY, Call, CallKey
from studio.core.conversation import Conversation, Message
from studio.core.engine import Engine, Finish, Meter, Outcome, Request
from studio.core.errors import HoldfastError
from studio.core.model import Model, Setup
from studio.core.progress import Progress
from studio.core.rule import Rule
from studio.core.run import Run
from studio.core.score import Score
from studio.engines.keys import Keys
from studio.engines.registry import create_engine
from studio.running.caller import Caller
from studio.running.judging import Judging
from studio.running.scoring import Item, Scorekeeper
from studio.running.spend import Budget
from studio.running.stop import Stop
from studio.running.thread import Walk
from studio.scoring.grader import Grader
from studio.store import calls, scores
from studio.store.calls import Place
from studio.store.database import Database
from studio.store.rules import StoredRules

Listener = Callable[[Branch, int, str], None]
"""Told the branch, a turn, and that turn's reply so far, on the thread that does the work."""


def shared_start(
    setup: Setup, conversation: Conversation, made: Sequence[Call], change: WhatIf
) -> list[Call]:
    """The run's calls that a what-if builds on, holding the replies that its model was shown."""
    turns = conversation.turns
    if not 1 <= change.turn <= len(turns):
        raise HoldfastError(f"“{conversation.id}” has turns 1 to {len(turns)}, not {change.turn}.")
    if change.user is not None and not change.user.strip():
        raise HoldfastError("The user's message is blank. Write one, or leave it as it was.")
    if (change.model or setup.model).kind == "recorded":
        raise HoldfastError("Recorded replies cannot answer anything new. Choose a model to ask.")
    for number, turn in enumerate(change.edit(conversation).turns[: change.turn], 1):
        if turn.user is None and (number > 1 or change.turn == 1):
            raise HoldfastError(f"Turn {number} has no user message, so no model can be asked.")

    start = [call for call in made if call.final and call.key.turn < change.turn]
    if setup.history.replies == "recorded":
        start = [_as_recorded(call, conversation) for call in start]
    answered = {c.key.turn for c in start if c.key.purpose == REPLY and c.outcome.answered}
    for number in range(2 if turns[0].user is None else 1, change.turn):
        if number not in answered:
            raise HoldfastError(
                f"Turn {number} has no reply to build on. Replay from turn {number} or earlier."
            )
    return start


def _as_recorded(call: Call, conversation: Conversation) -> Call:
    if call.key.purpose != REPLY:
        return call
    text = conversation.turns[call.key.turn - 1].reply
    return replace(call, outcome=Outcome(finish=Finish.NO_REPLY) if text is None else Outcome(text))


class _Streaming:
    """An Engine that hands each piece of text to whoever is listening now."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.listener: Callable[[str], None] | None = None

    @property
    def capacity(self) -> int:
        return self._engine.capacity

    async def open(self, progress: Progress) -> Mapping[str, str]:
        return await self._engine.open(progress)

    async def complete(
        self,
        request: Request,
        on_text: Callable[[str], None] | None = None,
        meter: Meter | None = None,
    ) -> Outcome:
        return await self._engine.complete(request, on_text or self.listener, meter)

    async def close(self) -> None:
        await self._engine.close()


class _BranchWalk(Walk):
    before_call: Callable[[CallKey], None]

    async def call(
        self, key: CallKey, messages: Sequence[Message], choices: Sequence[str] = ()
    ) -> Call:
        self.before_call(key)
        return await super().call(key, messages, choices)


@dataclass(frozen=True, slots=True)
class Branching:
    db: Database
    keys: Keys
    grader: Grader
    run: Run
    rules: StoredRules
    place: Place
    branch: Branch
    progress: Progress
    listener: Listener | None

    async def play(self, setup: Setup, conversation: Conversation, start: Sequence[Call]) -> None:
        """`setup` and `conversation` are the run's. What is answered before a stop is kept."""
        stop = Stop()
        budget = Budget(self.db, self.run)
        watcher = asyncio.create_task(stop.watch(self.progress))
        change = self.branch.change
        try:
            walk = await self._answer(
                change.adjust(setup), change.edit(conversation), start, budget, stop
            )
            if self.run.plan.judge and not self.run.foreign:
                await self._judge(self.run.plan.judge, walk, budget, stop)
        finally:
            watcher.cancel()

    async def _answer(
        self,
        setup: Setup,
        conversation: Conversation,
        start: Sequence[Call],
        budget: Budget,
        stop: Stop,
    ) -> Walk:
        thread, first = self.branch.thread, self.branch.change.turn
        engine = _Streaming(create_engine(setup.model, self.keys, repeatable=setup.repeatable))
        keeper = Scorekeeper(self.db, self.run.id, self.rules, self.grader, stop)
        caller = Caller(self.db, setup.model, engine, budget, stop)
        known = [replace(call, key=replace(call.key, thread=thread)) for call in start]
        walk = _BranchWalk(caller, keeper, setup, conversation, self.place, thread.repeat, known)

        def before_call(key: CallKey) -> None:
            total = len(conversation.turns) - first + 1
            self.progress.report("Answering", key.turn - first, total)
            engine.listener = self._stream(key.turn) if key.purpose == REPLY else None

        walk.thread, walk.before_call = thread, before_call
        try:
            await stop.all_of(engine.open(self.progress))
            await stop.all_of(walk.run())
        finally:
            await keeper.flush()
            await engine.close()
        if stop.cause:
            raise stop.cause
        return walk

    def _stream(self, turn: int) -> Callable[[str], None] | None:
        if (listener := self.listener) is None:
            return None
        text = ""

        def hear(piece: str) -> None:
            nonlocal text
            text += piece
            listener(self.branch, turn, text)

        hear("")
        return hear

    async def _judge(self, model: Model, walk: Walk, budget: Budget, stop: Stop) -> None:
        thread = self.branch.thread
        made = calls.of_thread(self.db, self.place, thread.repeat, thread.branch)
        items = [Item(self.place, call, walk.job(call)) for call in made if call.final]
        async with AsyncExitStack() as stack:

            async def connect() -> Caller:
                engine = create_engine(model, self.keys)
                stack.push_async_callback(engine.close)
                await engine.open(self.progress)
                return Caller(self.db, model, engine, budget, stop)

            def keep(item: Item, judged: Sequence[tuple[Rule, Score]]) -> None:
                call, chat = item.call, item.job.conversation.id
                before = scores.last_by_machine(self.db, [call.id])
                found = ((call.id, self.rules.row(chat, rule.id), s) for rule, s in judged)
                scores.append(self.db, self.run.id, [e for e in found if before.get(e[:2]) != e[2]])

            if items:
                self.progress.report("Judging")
                await stop.all_of(Judging(self.db, model, connect).score(items, self.grader, keep))
