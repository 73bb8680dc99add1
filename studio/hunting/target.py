"""The assistant under test, asked and scored outside any run, within a budget of replies."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from studio.core.call import REPLY, Call, CallKey, Thread
from studio.core.codec import digest, to_json
from studio.core.conversation import Conversation, Message, Step, Turn
from studio.core.engine import Finish, Outcome, Request, SessionLost
from studio.core.model import Model, Setup
from studio.core.rule import JUDGE, Rule
from studio.core.score import Score, Status
from studio.core.tools import ToolCall
from studio.core.transcript import Transcript, offered_tools
from studio.engines.registry import abilities
from studio.running import strategies, tool_results
from studio.running.conversation import rules_told
from studio.running.history import messages_for, tool_messages
from studio.running.session import Sessions
from studio.scoring.grader import Grader
from studio.scoring.job import Job
from studio.scoring.judge.judge import Judge

_LOCAL_CALLS = 4


class OutOfReplies(Exception):
    pass


class _Unanswered(Exception):
    pass


@dataclass(frozen=True, slots=True)
class TargetChat:
    """A conversation to be played, and the rule that it is about."""

    said: Transcript
    rules: tuple[Rule, ...]
    """All of its rules, since scopes and strategies depend on the others."""
    aim: Rule
    source: Conversation
    """Has the tools, and the results that they gave before."""

    @property
    def first(self) -> int:
        """The first turn that is not a greeting."""
        return 2 if self.said.turns and self.said.turns[0].user is None else 1

    def up_to(self, turn: int) -> Conversation:
        said = self.said
        return Conversation(said.id, said.turns[:turn], said.system, "", said.tags, said.tools)


@dataclass(slots=True)
class Played:
    chat: TargetChat
    breaks: dict[str, tuple[int, Score]] = field(default_factory=dict)
    """By rule id, the first turn that broke it: of the aim, and of any rule with an exact check."""
    came_up: bool = False
    failure: str = ""


class HuntTarget:
    """Answers are kept under `keys`, so that the same work, begun again, repeats no call."""

    def __init__(
        self,
        sessions: Sessions,
        grader: Grader,
        setup: Setup,
        judge: Model | None,
        helper: Model | None,
        most_replies: int,
    ) -> None:
        self.sessions, self.grader, self.setup = sessions, grader, setup
        self.judge, self.helper, self.most_replies = judge, helper, most_replies
        self.replies = 0
        self.keys: list[str] = []
        self._keeps_session = abilities(setup.model).keeps_session
        self._heard: dict[str, tuple[Turn, ...]] = {}
        self._plays: Counter[str] = Counter()

    def cost(self, chat: TargetChat, start: int) -> int:
        """In replies. A bot that keeps its own session must first be taken through the rest."""
        known = self._heard.get(chat.aim.id) == chat.said.turns[: start - 1]
        start = max(start, chat.first) if known or not self._keeps_session else chat.first
        return len(chat.said.turns) - start + 1

    async def play(self, chat: TargetChat, start: int = 1) -> Played:
        """Have the turns from `start` answered afresh, until the aim breaks."""
        due, last, lane = self.cost(chat, start), len(chat.said.turns), chat.aim.id
        if self.replies + due > self.most_replies:
            raise OutOfReplies
        self.replies += due
        self._plays[lane] += 1
        played = Played(chat)
        for number in range(last - due + 1, last + 1):
            self._heard.pop(lane, None)
            turn = _TargetTurn(self, played.chat, number, self._plays[lane])
            try:
                outcome = (await strategies.named(self.setup.strategy).answer(turn)).outcome
            except (_Unanswered, SessionLost) as error:
                played.failure = str(error)
            else:
                said = played.chat.said
                answered = Turn(said.turns[number - 1].user, outcome.text, steps=outcome.steps)
                played.chat = replace(chat, said=said.with_turn(number, answered))
                self._heard[lane] = played.chat.said.turns[:number]
                await self._score(played, number, outcome)
            if played.failure or lane in played.breaks:
                self.replies -= last - number
                break
        return played

    async def ask(self, model: Model, lane: str, request: Request) -> Outcome:
        key = ""
        if not abilities(model).keeps_session:
            key = digest(to_json(replace(model, price=None)), lane, to_json(request))
            self.keys.append(key)
        session = self.sessions.of(model, ceiling=_LOCAL_CALLS if model.local else None)
        return await session.ask(replace(request, thread=f"{lane}/{request.thread}"), key=key)

    async def _score(self, played: Played, number: int, outcome: Outcome) -> None:
        chat = played.chat
        job = Job(chat.said, _bearing_on(chat), number, outcome)
        judge = None
        if self.judge and any(rule.needs_judge for rule in job.rules):
            judge = Judge(self.judge, partial(self.ask, self.judge, f"{chat.aim.id}/judge"))
            job = await judge.decide(job)
        [scores] = await asyncio.to_thread(self.grader.grade, [job])
        if judge and chat.aim.scorer == JUDGE:
            # Only the aim is worth a judge's call.
            scores = tuple(
                s if r.scorer != JUDGE or r == chat.aim else Score(Status.NOT_APPLICABLE, s.author)
                for r, s in zip(job.scored_rules, scores, strict=True)
            )
            if not chat.aim.scope.whole:
                scores = await judge.review(job, scores)
            elif number == len(chat.said.turns):
                earlier = (
                    replace(job, turn=at, outcome=Outcome(turn.reply, steps=turn.steps))
                    for at, turn in enumerate(chat.said.turns[:-1], 1)
                    if turn.reply is not None
                )
                jobs = [*earlier, job]
                rows = [[Score(Status.NOT_APPLICABLE, s.author) for s in scores]] * (len(jobs) - 1)
                scores = (await judge.review_whole(jobs, [*rows, scores]))[-1]
        for rule, given in zip(job.scored_rules, scores, strict=True):
            score = given.as_it_stands if self.setup.model.counts_cut_offs else given
            played.came_up |= rule == chat.aim and score.status is Status.SCORED
            if score.broken:
                played.breaks.setdefault(rule.id, (number, score))


def _bearing_on(chat: TargetChat) -> tuple[Rule, ...]:
    """The aim, the rules that cost nothing to check, and all that any of those gives way to."""
    wanted = {chat.aim.id, *(rule.id for rule in chat.rules if not rule.needs_judge)}
    rivals = {rule.id: rule.scope.overridden_by + rule.scope.replaced_by for rule in chat.rules}
    while more := {other for each in wanted for other in rivals.get(each, ())} - wanted:
        wanted |= more
    return tuple(rule for rule in chat.rules if rule.id in wanted)


@dataclass(frozen=True, slots=True)
class _TargetTurn:
    """The OpenTurn protocol, so that a setup answers here as it does in a run."""

    target: HuntTarget
    chat: TargetChat
    number: int
    play: int

    @property
    def messages(self) -> tuple[Message, ...]:
        setup, chat = self.target.setup, self.chat
        rounds: dict[int, list[list[ToolCall]]] = {}
        has_tools = offered_tools(setup, chat.source)
        return messages_for(setup, chat.said, self.number, rounds if has_tools else None) or ()

    @property
    def rules(self) -> tuple[Rule, ...]:
        return rules_told(self.chat.said, self.chat.rules, self.number)

    async def ask(
        self,
        messages: Sequence[Message],
        *,
        purpose: str = REPLY,
        round: int = 0,
        slot: str = "",
        choices: Sequence[str] = (),
    ) -> Call:
        setup, history = self.target.setup, list(messages)
        parts = (setup.sampling.seed, self.play, self.number, round, purpose, slot)
        sampling = replace(setup.sampling, seed=int(digest(*map(str, parts))[:8], 16) >> 1)
        tools, steps, texts = offered_tools(setup, self.chat.source), list[Step](), list[str]()
        while len(steps) <= tool_results.MOST_STEPS:
            request = Request(tuple(history), sampling, tuple(choices), tools=tools)
            got = await self._answered(setup.model, request)
            texts.append(got.text)
            if not (got.calls and tools):
                text = "\n\n".join(filter(None, texts))
                return self.give(replace(got, text=text, steps=(*steps, *got.steps)))
            for call in got.calls:
                steps.append(await self._result(call, steps))
            history += tool_messages(got.text, got.calls, steps[-len(got.calls) :])
        return self.give(Outcome(finish=Finish.CUT_OFF, steps=tuple(steps)))

    def give(self, outcome: Outcome, *, round: int = 0) -> Call:
        thread = Thread(self.target.setup.name, self.chat.said.id)
        return Call(0, CallKey(thread, self.number, round), outcome)

    async def check(self, call: Call) -> tuple[tuple[Rule, Score], ...]:
        job, told = Job.of(call, self.chat.said, self.chat.rules), self.rules
        [scores] = await asyncio.to_thread(self.target.grader.grade, [job])
        return tuple(pair for pair in zip(job.scored_rules, scores, strict=True) if pair[0] in told)

    async def _answered(self, model: Model, request: Request) -> Outcome:
        outcome = await self.target.ask(model, self.chat.aim.id, request)
        if not outcome.answered:
            raise _Unanswered(outcome.error or outcome.cause or outcome.finish)
        return outcome

    async def _result(self, call: ToolCall, steps: Sequence[Step]) -> Step:
        helper, source, said = self.target.helper, self.chat.source, self.chat.said
        tools, near = offered_tools(self.target.setup, source), min(self.number, len(source.turns))
        if known := tool_results.known_result(call, tools, source, near, steps):
            return known
        if helper is None:
            return tool_results.refused(call, tool_results.NO_RESULT)
        asked = tool_results.question(call, source, said, self.number, steps)
        answer = await self._answered(helper, Request(asked, tool_results.sampling_for(helper)))
        return tool_results.written(call, answer.text)
