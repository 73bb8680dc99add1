"""Taking one setup through one conversation, turn by turn, reusing the calls already stored."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from studio.core.call import ASIDE, REPLY, USER, Call, CallKey, Thread
from studio.core.codec import digest
from studio.core.conversation import Aside, Conversation, Message, Turn
from studio.core.engine import Finish, Outcome, Request
from studio.core.errors import Halt
from studio.core.model import Model, Sampling, Setup
from studio.core.rule import Rule
from studio.core.score import Score
from studio.core.transcript import Transcript, as_played
from studio.running import strategies, users
from studio.running.history import messages_for
from studio.running.scoring import Item, Scorekeeper
from studio.running.session import OnText, Session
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
    if setup.history.only_last:
        return range(len(conversation.turns), len(conversation.turns) + 1)
    greeted = conversation.turns[0].user is None and setup.model.live
    return range(2 if greeted else 1, len(conversation.turns) + 1)


def final_calls(setup: Setup, conversation: Conversation) -> int:
    """How many final calls a finished thread has."""
    return sum(1 + len(conversation.turns[n - 1].asides) for n in asked_turns(setup, conversation))


class _TurnFailed(Exception):
    def __init__(self, call: Call) -> None:
        self.call = call


class ConversationRunner:
    def __init__(
        self,
        session: Session,
        keeper: Scorekeeper,
        setup: Setup,
        script: Conversation,
        place: Place,
        thread: Thread,
        stored: Sequence[Call],
        helper: Model | None = None,
        listen: Callable[[CallKey], OnText | None] | None = None,
    ) -> None:
        """`listen` is told of each call before it is made, and may ask for its text as it comes."""
        self.keeper, self.thread = keeper, thread
        self.rules = keeper.rules.rules.of(script.id)
        self.said = Transcript.of(script, setup)
        self._session, self._helper, self._listen = session, helper, listen
        self._setup, self._script, self._place = setup, script, place
        self._calls = {call.key: call for call in stored}
        self._blocked: Outcome | None = None

    async def run(self) -> None:
        done = {c.key.turn: c for c in self._calls.values() if c.final and c.key.purpose == REPLY}
        live = self._setup.history.replies == "live"
        for number in asked_turns(self._setup, self._script):
            if (reply := done.get(number) or await self._answer(number)) is None:
                return
            turn = self.said.turns[number - 1]
            self.said = self.said.with_turn(number, as_played(turn, reply.outcome, live=live))
            if live and not reply.outcome.answered:
                self._blocked = self._blocked or _passed_on(reply)
            for aside in turn.asides:
                await self._ask_aside(number, aside, reply)
            # A recorded or stored reply never waits, and would keep the loop to itself.
            await asyncio.sleep(0)

    async def _answer(self, number: int) -> Call | None:
        """None where the user has left."""
        key = CallKey(self.thread, number)
        drafts: list[Call] = []
        try:
            if not self._setup.model.live:
                reply = await self.call(key, ())
            elif not await self._hear_user(number):
                return None
            elif isinstance(messages := self._messages(number), Outcome):
                reply = self.give(key, messages)
            else:
                turn = _OpenTurn(self, number, messages, drafts)
                reply = await strategies.named(self._setup.strategy).answer(turn)
        except _TurnFailed as failed:
            reply = failed.call
            if reply.key.purpose != REPLY:
                reply = self.give(replace(key, round=reply.key.round, slot=_GIVEN), reply.outcome)
        others = {draft.id: draft for draft in drafts if draft.id != reply.id}
        for call in (*others.values(), reply):
            await self._hand_in(call, final=call is reply)
        return reply

    async def _hear_user(self, number: int) -> bool:
        """Put the user's next message into the transcript, and say whether the user goes on."""
        turn, key = self.said.turns[number - 1], CallKey(self.thread, number, purpose=USER)
        if self._blocked or turn.user is None:
            return True
        ask = partial(self._ask_helper, key)
        message = await users.of(self._script).next_message(self.said, number, ask)
        if message is None:
            self.give(replace(key, slot=_GIVEN), Outcome(finish=Finish.NO_REPLY))
        elif message != turn.user:
            self.said = self.said.with_turn(number, Turn(message, asides=turn.asides))
        return message is not None

    async def _ask_helper(
        self, key: CallKey, messages: Sequence[Message], sampling: Sampling, slot: str = ""
    ) -> Outcome:
        key = replace(key, slot=key.slot + slot)
        if key not in self._calls:
            if self._helper is None:
                raise Halt("This run needs a helper model. Choose one in Models.")
            request = self._request(key, messages, sampling, thread=key.purpose)
            session = self._session.work.of(self._helper)
            self._calls[key] = await session.call(self._place, key, request)
        if not self._calls[key].outcome.answered:
            raise _TurnFailed(self._calls[key])
        return self._calls[key].outcome

    async def _ask_aside(self, number: int, aside: Aside, reply: Call) -> None:
        key = CallKey(self.thread, number, purpose=ASIDE, slot=aside.name)
        if key in self._calls and self._calls[key].final:
            return
        if not self._setup.model.live:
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
        if any(turn.user is None for turn in self.said.turns[1:number]):
            return _USER_NOT_SAVED
        return messages_for(self._setup, self.said, number) or _HISTORY_INCOMPLETE

    async def _hand_in(self, call: Call, *, final: bool) -> None:
        await self.keeper.add(self.item(call), final=final)

    def item(self, call: Call) -> Item:
        return Item(self._place, call, Job.of(call, self.said, self.rules))

    async def call(
        self, key: CallKey, messages: Sequence[Message], choices: Sequence[str] = ()
    ) -> Call:
        if key not in self._calls:
            request = self._request(key, messages, self._setup.sampling, choices)
            on_text = self._listen(key) if self._listen else None
            self._calls[key] = await self._session.call(
                self._place, key, request, on_text, lambda got: (key, self._in_turn(key, got))
            )
        return self._calls[key]

    def give(self, key: CallKey, outcome: Outcome) -> Call:
        """Store an outcome for which nothing was sent, so nothing was used or paid."""
        if key not in self._calls:
            unsent = replace(outcome, completion_tokens=None, cached_tokens=None, seconds=0.0)
            db = self._session.work.db
            self._calls[key] = calls.add(db, self._place, key, self._in_turn(key, unsent), cost=0.0)
        return self._calls[key]

    def _request(
        self,
        key: CallKey,
        messages: Sequence[Message],
        sampling: Sampling,
        choices: Sequence[str] = (),
        thread: str = "",
    ) -> Request:
        return Request(
            tuple(messages),
            replace(sampling, seed=_seed(self._setup.sampling.seed, key)),
            tuple(choices),
            f"{self._place.setup}/{self._place.conversation}/{self.thread.repeat}{thread}",
            self._script.turns[key.turn - 1].reply,
        )

    def _in_turn(self, key: CallKey, outcome: Outcome) -> Outcome:
        """A reply carries the message that it answers, where the script does not have it."""
        user = self.said.turns[key.turn - 1].user
        if key.purpose != REPLY or user == self._script.turns[key.turn - 1].user:
            return outcome
        return replace(outcome, user=user)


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
    """The OpenTurn protocol over a ConversationRunner."""

    runner: ConversationRunner
    number: int
    messages: tuple[Message, ...]
    drafts: list[Call]

    @property
    def rules(self) -> tuple[Rule, ...]:
        applies = in_force(self.runner.said, self.runner.rules, self.number)
        return tuple(
            rule
            for rule in self.runner.rules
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
        key = CallKey(self.runner.thread, self.number, round, purpose, slot)
        call = await self.runner.call(key, messages, choices)
        if not call.outcome.answered:
            raise _TurnFailed(call)
        if purpose == REPLY:
            self.drafts.append(call)
        return call

    def give(self, outcome: Outcome, *, round: int = 0) -> Call:
        return self.runner.give(
            CallKey(self.runner.thread, self.number, round, REPLY, _GIVEN), outcome
        )

    async def check(self, call: Call) -> tuple[tuple[Rule, Score], ...]:
        job = self.runner.item(call).job
        [scores] = await asyncio.to_thread(self.runner.keeper.grader.grade, [job])
        told = {rule.id for rule in self.rules}
        pairs = zip(job.scored_rules, scores, strict=True)
        return tuple((rule, score) for rule, score in pairs if rule.id in told)
