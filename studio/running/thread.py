"""Taking one setup through one conversation, turn by turn, reusing the calls already stored."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.core.call import ASIDE, REPLY, Call, CallKey, Thread
from studio.core.codec import digest
from studio.core.conversation import Aside, Conversation, Message
from studio.core.engine import Finish, Outcome, Request
from studio.core.model import Setup
from studio.core.reasoning import recorded_replies
from studio.core.rule import Rule
from studio.core.score import Score
from studio.running import strategies
from studio.running.caller import Caller
from studio.running.history import messages_for, system_prompt
from studio.running.scoring import Item, Scorekeeper
from studio.scoring.job import Job
from studio.scoring.scopes import in_force
from studio.store import calls
from studio.store.calls import Place

_GIVEN = "given"
_USER_NOT_SAVED = Outcome(
    finish=Finish.NO_REPLY, error="The user's message was not saved, so no model can be asked."
)
_HISTORY_INCOMPLETE = Outcome(
    finish=Finish.NO_REPLY, error="An earlier turn has no recorded reply to show the model."
)
_ASIDE_NOT_RECORDED = Outcome(
    finish=Finish.NO_REPLY, error="A recorded conversation cannot be asked a side question."
)


def asked_turns(setup: Setup, conversation: Conversation) -> range:
    """A live model is shown an opening greeting, but is not scored on it."""
    greeted = conversation.turns[0].user is None and setup.model.live
    return range(2 if greeted else 1, len(conversation.turns) + 1)


def final_calls(setup: Setup, conversation: Conversation) -> int:
    """How many final calls a finished thread has."""
    return sum(1 + len(conversation.turns[n - 1].asides) for n in asked_turns(setup, conversation))


class _TurnFailed(Exception):
    def __init__(self, call: Call) -> None:
        self.call = call


class Walk:
    def __init__(
        self,
        caller: Caller,
        keeper: Scorekeeper,
        setup: Setup,
        conversation: Conversation,
        place: Place,
        repeat: int,
        stored: Sequence[Call],
    ) -> None:
        self.setup = setup
        self.conversation = conversation
        self.keeper = keeper
        self.rules = keeper.rules.rules.of(conversation.id)
        self.thread = Thread(setup.name, conversation.id, repeat)
        self._caller = caller
        self._place = place
        self._calls = {call.key: call for call in stored}
        self._replies = recorded_replies(conversation)
        self._blocked: Outcome | None = None

    async def run(self) -> None:
        done = {c.key.turn: c for c in self._calls.values() if c.final and c.key.purpose == REPLY}
        for number in asked_turns(self.setup, self.conversation):
            reply = done.get(number) or await self._answer(number)
            if self.setup.history.replies == "live":
                self._replies[number - 1] = reply.outcome.text if reply.outcome.answered else None
                if not reply.outcome.answered:
                    self._blocked = self._blocked or _passed_on(reply)
            for aside in self.conversation.turns[number - 1].asides:
                await self._ask_aside(number, aside, reply)
            # A recorded or stored reply never waits, and would keep the loop to itself.
            await asyncio.sleep(0)

    async def _answer(self, number: int) -> Call:
        key = CallKey(self.thread, number)
        drafts: list[Call] = []
        if not self.setup.model.live:
            reply = await self.call(key, ())
        elif isinstance(messages := self._messages(number), Outcome):
            reply = self.give(key, messages)
        else:
            turn = _OpenTurn(self, number, messages, drafts)
            try:
                reply = await strategies.named(self.setup.strategy).answer(turn)
            except _TurnFailed as failed:
                reply = failed.call
                if reply.key.purpose != REPLY:
                    reply = turn.give(reply.outcome, round=reply.key.round)
        others = {draft.id: draft for draft in drafts if draft.id != reply.id}
        for call in (*others.values(), reply):
            await self._hand_in(call, final=call is reply)
        return reply

    async def _ask_aside(self, number: int, aside: Aside, reply: Call) -> None:
        key = CallKey(self.thread, number, purpose=ASIDE, slot=aside.name)
        if key in self._calls and self._calls[key].final:
            return
        if not self.setup.model.live:
            call = self.give(key, _ASIDE_NOT_RECORDED)
        elif not reply.outcome.answered:
            call = self.give(key, _passed_on(reply))
        elif isinstance(before := self._messages(number), Outcome):
            call = self.give(key, before)
        else:
            after = (Message("assistant", reply.outcome.text), Message("user", aside.text))
            call = await self.call(key, before + after, aside.choices)
        await self._hand_in(call, final=True)

    def _messages(self, number: int) -> tuple[Message, ...] | Outcome:
        """What to send, or why nothing can be."""
        if self._blocked:
            return self._blocked
        if any(turn.user is None for turn in self.conversation.turns[1:number]):
            return _USER_NOT_SAVED
        found = messages_for(self.setup, self.conversation, self._replies, number)
        return found or _HISTORY_INCOMPLETE

    async def _hand_in(self, call: Call, *, final: bool) -> None:
        await self.keeper.add(Item(self._place, call, self.job(call)), final=final)

    def job(self, call: Call) -> Job:
        return Job(
            self.conversation,
            self.rules,
            call.key.turn,
            call.outcome,
            tuple(self._replies),
            system_prompt(self.setup, self.conversation),
            call.key.slot if call.key.purpose == ASIDE else "",
        )

    async def call(
        self, key: CallKey, messages: Sequence[Message], choices: Sequence[str] = ()
    ) -> Call:
        if key not in self._calls:
            request = Request(
                tuple(messages),
                replace(self.setup.sampling, seed=_seed(self.setup.sampling.seed, key)),
                tuple(choices),
                f"{self._place.setup}/{self._place.conversation}/{self.thread.repeat}",
                self.conversation.turns[key.turn - 1].reply,
            )
            self._calls[key] = await self._caller.call(self._place, key, request)
        return self._calls[key]

    def give(self, key: CallKey, outcome: Outcome) -> Call:
        """Store an outcome for which nothing was sent, so nothing was used or paid."""
        if key not in self._calls:
            unsent = replace(outcome, completion_tokens=None, cached_tokens=None, seconds=0.0)
            self._calls[key] = calls.add(self._caller.db, self._place, key, unsent, cost=0.0)
        return self._calls[key]


def _seed(base: int, key: CallKey) -> int:
    """Differs between repeats and calls, and not between setups, which keeps them paired."""
    parts = (base, key.thread.conversation, key.thread.repeat, key.turn, key.round, key.purpose)
    return int(digest(*map(str, parts), key.slot)[:8], 16) >> 1


def _passed_on(failed: Call) -> Outcome:
    outcome = failed.outcome
    return Outcome(
        finish=outcome.finish,
        cause=outcome.cause,
        error=f"Not asked, since turn {failed.key.turn} got no reply. {outcome.error}".strip(),
    )


@dataclass(frozen=True, slots=True)
class _OpenTurn:
    """The OpenTurn protocol over a Walk."""

    walk: Walk
    number: int
    messages: tuple[Message, ...]
    drafts: list[Call]

    @property
    def rules(self) -> tuple[Rule, ...]:
        applies = in_force(self.walk.conversation, self.walk.rules, self.number)
        return tuple(
            rule
            for rule in self.walk.rules
            if rule.counts
            and not rule.scope.aside
            and rule.given <= self.number
            and applies[rule.id] is not False
        )

    async def ask(
        self,
        messages: Sequence[Message],
        *,
        purpose: str = REPLY,
        round: int = 0,
        slot: str = "",
        choices: Sequence[str] = (),
    ) -> Call:
        key = CallKey(self.walk.thread, self.number, round, purpose, slot)
        call = await self.walk.call(key, messages, choices)
        if not call.outcome.answered:
            raise _TurnFailed(call)
        if purpose == REPLY:
            self.drafts.append(call)
        return call

    def give(self, outcome: Outcome, *, round: int = 0) -> Call:
        return self.walk.give(CallKey(self.walk.thread, self.number, round, REPLY, _GIVEN), outcome)

    async def check(self, call: Call) -> tuple[tuple[Rule, Score], ...]:
        job = self.walk.job(call)
        [scores] = await asyncio.to_thread(self.walk.keeper.grader.grade, [job])
        told = {rule.id for rule in self.rules}
        pairs = zip(job.scored_rules, scores, strict=True)
        return tuple((rule, score) for rule, score in pairs if rule.id in told)
