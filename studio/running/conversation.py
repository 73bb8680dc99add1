"""Taking one setup through one conversation, turn by turn, reusing the calls already stored."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from studio.core.call import ASIDE, OF_OTHER_MODELS, REPLY, USER, Call, CallKey, Thread
from studio.core.conversation import Aside, Conversation, Message, Turn
from studio.core.engine import Finish, Outcome, SessionLost
from studio.core.model import Setup
from studio.core.rule import Rule
from studio.core.score import Score
from studio.core.tools import ToolCall
from studio.core.transcript import as_played
from studio.core.user import Spoiled
from studio.engines.registry import abilities
from studio.running import strategies, users
from studio.running.history import messages_for
from studio.running.scoring import Scorekeeper, ScoringItem
from studio.running.thread_calls import ThreadCalls, TurnFailed
from studio.scoring.job import Job
from studio.scoring.scopes import in_force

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
_ASIDE_REMEMBERED = Outcome(
    finish=Finish.NO_REPLY, error="The bot would remember a side question, so it was not asked."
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


def rules_told(said: Conversation, rules: Sequence[Rule], turn: int) -> tuple[Rule, ...]:
    """Those that the model has been told, and that may apply to its reply."""
    applies = in_force(said, rules, turn)
    return tuple(
        rule
        for rule in rules
        if rule.counts and not rule.scope.aside and rule.given <= turn
        if applies[rule.id] is not False
    )


class ConversationRunner:
    def __init__(self, calls: ThreadCalls, keeper: Scorekeeper, thread: Thread) -> None:
        self.calls, self.keeper, self.thread = calls, keeper, thread
        self.rules = keeper.rules.rules.of(calls.script.id)
        self._setup = calls.setup
        self._blocked: Outcome | None = None
        self._rounds: dict[int, list[tuple[ToolCall, ...]]] = {}

    async def run(self) -> None:
        while True:
            try:
                return await self._play()
            except SessionLost:
                await self.keeper.flush()
                self.calls.start_again(self.thread.repeat)
                self._blocked = None

    async def _play(self) -> None:
        calls, live = self.calls, self._setup.history.replies == "live"
        done = {c.key.turn: c for c in calls.made.values() if c.final and c.key.purpose == REPLY}
        for number in (turns := asked_turns(self._setup, calls.script)):
            try:
                reply = done.get(number) or await self._answer(number)
            except SessionLost:
                self.keeper.turns_scored -= number - turns.start
                raise
            if reply is None:
                return
            turn = calls.said.turns[number - 1]
            calls.said = calls.said.with_turn(number, as_played(turn, reply.outcome, live=live))
            if live and reply.outcome.steps:
                self._rounds[number] = calls.rounds_behind(reply)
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
                reply = await self.calls.ask(key, ())
            elif not await self._hear_user(number):
                return None
            elif isinstance(messages := self._messages(number), Outcome):
                reply = self.calls.give(key, messages)
            else:
                turn = _OpenTurn(self, number, messages, drafts)
                reply = await strategies.named(self._setup.strategy).answer(turn)
        except TurnFailed as failed:
            reply = failed.call
            if reply.key.purpose != REPLY:
                key = replace(key, round=reply.key.round, slot=_GIVEN)
                reply = self.calls.give(key, _for_the_turn(reply))
        others = {draft.id: draft for draft in drafts if draft.id != reply.id}
        for call in (*others.values(), reply):
            await self.keeper.add(self.item(call), final=call is reply)
        return reply

    async def _hear_user(self, number: int) -> bool:
        """Put the user's next message into the transcript, and say whether the user goes on."""
        calls, key = self.calls, CallKey(self.thread, number, purpose=USER)
        turn = calls.said.turns[number - 1]
        if self._blocked or turn.user is None:
            return True
        ask = partial(calls.ask_helper, key)
        try:
            message, cause = await users.of(calls.script).next_message(calls.said, number, ask), ""
        except Spoiled as error:
            message, cause = None, str(error)
        if message is None:
            calls.give(replace(key, slot=_GIVEN), Outcome(finish=Finish.NO_REPLY, cause=cause))
        elif message != turn.user:
            calls.said = calls.said.with_turn(number, Turn(message, asides=turn.asides))
        return message is not None

    async def _ask_aside(self, number: int, aside: Aside, reply: Call) -> None:
        calls, key = self.calls, CallKey(self.thread, number, purpose=ASIDE, slot=aside.name)
        if key in calls.made and calls.made[key].final:
            return
        if not self._setup.model.live:
            call = calls.give(key, _ASIDE_NOT_RECORDED)
        elif abilities(self._setup.model).keeps_session:
            call = calls.give(key, _ASIDE_REMEMBERED)
        elif not reply.outcome.answered:
            call = calls.give(key, _passed_on(reply))
        elif isinstance(before := self._messages(number), Outcome):
            call = calls.give(key, before)
        else:
            after = (Message("assistant", reply.outcome.text), Message("user", aside.text))
            try:
                call = await calls.ask(key, before + after, aside.choices)
            except TurnFailed as failed:
                call = calls.give(key, _for_the_turn(failed.call))
        await self.keeper.add(self.item(call), final=True)

    def _messages(self, number: int) -> tuple[Message, ...] | Outcome:
        """What to send, or why nothing can be."""
        if self._blocked:
            return self._blocked
        if any(turn.user is None for turn in self.calls.said.turns[1:number]):
            return _USER_NOT_SAVED
        rounds = self._rounds if self.calls.tools else None
        return messages_for(self._setup, self.calls.said, number, rounds) or _HISTORY_INCOMPLETE

    def item(self, call: Call) -> ScoringItem:
        return ScoringItem(self.calls.place, call, Job.of(call, self.calls.said, self.rules))


def _for_the_turn(failed: Call) -> Outcome:
    """The helper's failure, even for want of context, is an error and never the model's own."""
    if failed.key.purpose not in OF_OTHER_MODELS:
        return failed.outcome
    error = f"The helper model failed. {failed.outcome.error}".strip()
    return Outcome(finish=Finish.ERROR, cause=failed.outcome.cause, error=error)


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
        return rules_told(self.runner.calls.said, self.runner.rules, self.number)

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
        call = await self.runner.calls.ask(key, messages, choices)
        if not call.outcome.answered:
            raise TurnFailed(call)
        if purpose == REPLY:
            self.drafts.append(call)
        return call

    def give(self, outcome: Outcome, *, round: int = 0) -> Call:
        return self.runner.calls.give(
            CallKey(self.runner.thread, self.number, round, REPLY, _GIVEN), outcome
        )

    async def check(self, call: Call) -> tuple[tuple[Rule, Score], ...]:
        job = self.runner.item(call).job
        [scores] = await asyncio.to_thread(self.runner.keeper.grader.grade, [job])
        told = {rule.id for rule in self.rules}
        pairs = zip(job.scored_rules, scores, strict=True)
        return tuple((rule, score) for rule, score in pairs if rule.id in told)
