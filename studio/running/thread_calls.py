"""The calls of one pass through a conversation: each made once, and tool calls answered."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from studio.core.call import REPLY, TOOL_CALL, TOOL_RESULT, USER, Call, CallKey
from studio.core.codec import digest
from studio.core.conversation import Conversation, Message, Step
from studio.core.engine import Finish, Outcome, Request
from studio.core.errors import Halt
from studio.core.model import Model, Sampling, Setup
from studio.core.tools import ToolCall
from studio.core.transcript import Transcript, offered_tools
from studio.running import tool_results
from studio.running.history import tool_messages
from studio.running.session import OnText, Session
from studio.running.users import for_a_message
from studio.store.execution import calls
from studio.store.execution.calls import ThreadRows

_LOCAL_HELPER_CALLS = 4
_TOO_MANY_STEPS = f"Cut off after {tool_results.MOST_STEPS} tool calls in one turn"


class TurnFailed(Exception):
    def __init__(self, call: Call) -> None:
        self.call = call


class ThreadCalls:
    def __init__(
        self,
        session: Session,
        setup: Setup,
        script: Conversation,
        place: ThreadRows,
        stored: Sequence[Call],
        helper: Model | None = None,
        listen: Callable[[CallKey], OnText | None] | None = None,
    ) -> None:
        """`listen` is told of each call before it is made, and may ask for its text as it comes."""
        self.session, self.setup, self.script, self.place = session, setup, script, place
        self.made = {call.key: call for call in stored}
        self.said = Transcript.of(script, setup)
        self.tools = offered_tools(setup, script)
        self._helper, self._listen = helper, listen

    async def ask(
        self, key: CallKey, messages: Sequence[Message], choices: Sequence[str] = ()
    ) -> Call:
        """The model's answer, once it has stopped calling tools."""
        history, steps, texts = list(messages), list[Step](), list[str]()

        def filing(under: CallKey, got: Outcome) -> tuple[CallKey, Outcome]:
            if got.calls and got.answered and self.tools:
                return under, got
            if steps:
                # The user saw what was said beside the calls too.
                text = "\n\n".join(filter(None, (*texts, got.text))) if got.answered else ""
                got = replace(got, text=text, steps=tuple(steps))
            return key, self._in_turn(key, got)

        numbers = count(1)
        while key not in self.made:
            under = _tool_key(key, next(numbers))
            if (call := self.made.get(under)) is None:
                request = self._request(key, history, self.setup.sampling)
                request = replace(request, choices=tuple(choices), tools=self.tools)
                on_text = self._listen(key) if self._listen else None
                call = await self.session.call(
                    self.place, key, request, on_text, partial(filing, under)
                )
                self.made[call.key] = call
            if call.key == under:
                wanted, first = call.outcome.calls, len(steps)
                texts.append(call.outcome.text.strip())
                if first + len(wanted) > tool_results.MOST_STEPS:
                    steps += (Step(each.name, each.arguments) for each in wanted)
                    ended = Outcome(finish=Finish.CUT_OFF, cause=_TOO_MANY_STEPS)
                    return self.give(*filing(under, replace(ended, notes=(f"{_TOO_MANY_STEPS}.",))))
                for each in wanted:
                    steps.append(await self._result(under, each, steps))
                history += tool_messages(call.outcome.text, wanted, steps[first:])
        return self.made[key]

    async def ask_helper(
        self, key: CallKey, messages: Sequence[Message], sampling: Sampling, slot: str = ""
    ) -> Outcome:
        """Raises TurnFailed where it gives no answer."""
        key = replace(key, slot=key.slot + slot)
        if key not in self.made:
            if (helper := self._helper) is None:
                raise Halt("This run needs a helper model. Choose one in Models.")
            if key.purpose == USER:
                sampling = for_a_message(sampling, helper)
            request = self._request(key, messages, sampling)
            request = replace(request, thread=f"{request.thread}/{key.purpose}")
            ceiling = _LOCAL_HELPER_CALLS if helper.local else None
            session = self.session.work.of(helper, ceiling=ceiling)
            self.made[key] = await session.call(self.place, key, request)
        if not self.made[key].outcome.answered:
            raise TurnFailed(self.made[key])
        return self.made[key].outcome

    def give(self, key: CallKey, outcome: Outcome) -> Call:
        """Store an outcome for which nothing was sent, so nothing was used or paid."""
        if key not in self.made:
            unsent = replace(outcome, completion_tokens=None, cached_tokens=None, seconds=0.0)
            db = self.session.work.db
            self.made[key] = calls.add(db, self.place, key, self._in_turn(key, unsent), cost=0.0)
        return self.made[key]

    def rounds_behind(self, reply: Call) -> list[tuple[ToolCall, ...]]:
        keys = (_tool_key(reply.key, number + 1) for number in range(len(reply.outcome.steps)))
        return [self.made[key].outcome.calls for key in keys if key in self.made]

    def start_again(self, repeat: int) -> None:
        calls.set_thread_aside(self.session.work.db, self.place, repeat)
        self.made, self.said = {}, Transcript.of(self.script, self.setup)

    async def _result(self, key: CallKey, call: ToolCall, steps: Sequence[Step]) -> Step:
        if known := tool_results.known_result(call, self.tools, self.script, key.turn, steps):
            return known
        if self._helper is None:
            return tool_results.refused(call, tool_results.NO_RESULT)
        asked = tool_results.question(call, self.script, self.said, key.turn, steps)
        key, sampling = replace(key, purpose=TOOL_RESULT), tool_results.sampling_for(self._helper)
        answer = await self.ask_helper(key, asked, sampling, f".{len(steps) + 1}")
        return tool_results.written(call, answer.text)

    def _request(self, key: CallKey, messages: Sequence[Message], sampling: Sampling) -> Request:
        return Request(
            tuple(messages),
            replace(sampling, seed=_seed(self.setup.sampling.seed, key)),
            thread=f"{self.place.setup}/{self.place.conversation}/{key.thread.repeat}",
            recorded=self.script.turns[key.turn - 1].reply,
        )

    def _in_turn(self, key: CallKey, outcome: Outcome) -> Outcome:
        """A reply carries its steps, and the message that it answers where the script lacks it."""
        written, user = self.script.turns[key.turn - 1], self.said.turns[key.turn - 1].user
        if key.purpose != REPLY:
            return outcome
        if written.steps and not self.setup.model.live:
            return replace(outcome, steps=written.steps)
        return outcome if user == written.user else replace(outcome, user=user)


def _tool_key(key: CallKey, number: int) -> CallKey:
    """Of the nth request for `key`, where the model answers that by calling tools."""
    whose = ("" if key.purpose == REPLY else key.purpose, key.slot, str(number))
    return replace(key, purpose=TOOL_CALL, slot=" ".join(filter(None, whose)))


def _seed(base: int, key: CallKey) -> int:
    """Differs between repeats and calls, and not between setups, which keeps them paired."""
    parts = (base, key.thread.conversation, key.thread.repeat, key.turn, key.round, key.purpose)
    return int(digest(*map(str, parts), key.slot)[:8], 16) >> 1
