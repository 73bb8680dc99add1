"""Replaying a conversation from some turn on a branch, with its replies streamed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from studio.core.branch import Branch, WhatIf
from studio.core.call import REPLY, USER, Call, CallKey
from studio.core.conversation import Conversation
from studio.core.engine import Finish, Outcome
from studio.core.errors import HoldfastError
from studio.core.model import Model, Setup
from studio.core.rule import Rule
from studio.core.run import Run
from studio.core.score import Score
from studio.datasets import tool_definitions
from studio.engines.registry import require_any_prompt
from studio.running.conversation import ConversationRunner
from studio.running.judging import Judging
from studio.running.scoring import Scorekeeper, ScoringItem
from studio.running.session import OnText, Sessions
from studio.running.thread_calls import ThreadCalls
from studio.scoring.grader import Grader
from studio.store.content.rules import StoredRules
from studio.store.execution import calls
from studio.store.execution.calls import ThreadRows
from studio.store.verdicts import scores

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
    require_any_prompt(change.model or setup.model, "answer anything new")
    for number, turn in enumerate(change.edit(conversation).turns[: change.turn], 1):
        if turn.user is None and (number > 1 or change.turn == 1):
            raise HoldfastError(f"Turn {number} has no user message, so no model can be asked.")

    start = [call for call in made if call.final and call.key.turn < change.turn]
    # A simulated customer says the same in that turn, and reacts anew after it.
    start += [call for call in made if call.key.purpose == USER and call.key.turn == change.turn]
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
    turn = conversation.turns[call.key.turn - 1]
    finish = Finish.NO_REPLY if turn.reply is None else Finish.COMPLETE
    return replace(call, outcome=Outcome(turn.reply or "", finish, steps=turn.steps))


@dataclass(frozen=True, slots=True)
class Branching:
    sessions: Sessions
    grader: Grader
    run: Run
    rules: StoredRules
    place: ThreadRows
    branch: Branch
    listener: Listener | None

    async def play(self, setup: Setup, script: Conversation, start: Sequence[Call]) -> None:
        """`setup` and `script` are the run's. What is answered before a stop is kept."""
        sessions, plan, thread = self.sessions, self.run.plan, self.branch.thread
        if not setup.model.live:
            setup = replace(setup, tools=tool_definitions.logged([script]))
        setup, script = self.branch.change.adjust(setup), self.branch.change.edit(script)
        known = [replace(call, key=replace(call.key, thread=thread)) for call in start]
        listen = partial(self._listen, len(script.turns))
        async with sessions.watched() as stop:
            session = sessions.of(setup.model, repeatable=setup.repeatable)
            keeper = Scorekeeper(sessions.db, self.run.id, self.rules, self.grader, stop)
            helper = None if self.run.foreign else plan.helper
            asking = ThreadCalls(session, setup, script, self.place, known, helper, listen)
            runner = ConversationRunner(asking, keeper, thread)
            try:
                await stop.all_of(session.open())
                await stop.all_of(runner.run())
            finally:
                await keeper.flush()
            await sessions.close()
            if stop.cause:
                raise stop.cause
            if plan.judge and not self.run.foreign:
                await stop.all_of(self._judge(plan.judge, runner))

    def _listen(self, turns: int, key: CallKey) -> OnText | None:
        first, listener, text = self.branch.change.turn, self.listener, ""
        self.sessions.progress.report("Answering", key.turn - first, turns - first + 1)
        if listener is None or key.purpose != REPLY:
            return None

        def hear(piece: str) -> None:
            nonlocal text
            text += piece
            listener(self.branch, key.turn, text)

        hear("")
        return hear

    async def _judge(self, model: Model, runner: ConversationRunner) -> None:
        db, thread = self.sessions.db, self.branch.thread
        made = calls.of_thread(db, self.place, thread.repeat, thread.branch)

        def keep(item: ScoringItem, judged: Sequence[tuple[Rule, Score]]) -> None:
            before = scores.last_by_machine(db, [item.call.id])
            found = (
                (item.call.id, self.rules.row(thread.conversation, r.id), s) for r, s in judged
            )
            scores.append(db, self.run.id, [e for e in found if before.get(e[:2]) != e[2]])

        if items := [runner.item(call) for call in made if call.final]:
            self.sessions.progress.report("Judging")
            await Judging(db, model, partial(self.sessions.of, model)).score(
                items, self.grader, keep
            )
