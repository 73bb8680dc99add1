"""What a run will take, before it starts: calls, tokens, time and cost."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from studio.core.conversation import Conversation
from studio.core.dataset import Dataset
from studio.core.model import Model, Setup
from studio.core.rule import JUDGE, Rule, RuleSet
from studio.core.run import Plan, Run
from studio.core.strategy import Stopping
from studio.core.text import counted, duration, rough_dollars
from studio.running import strategies
from studio.running.history import system_prompt
from studio.running.thread import asked_turns
from studio.scoring.scopes import all_questions, timelines
from studio.store import calls, conversations, rules
from studio.store.database import Database

_SAMPLE = 400
_BYTES_PER_TOKEN = 4
_WORDS_PER_TOKEN = 0.75
_TOKENS_AROUND_A_MESSAGE = 4
_USUAL_REPLY_TOKENS = 150
_ASIDE_ANSWER_TOKENS = 10
_JUDGE_BRIEF_TOKENS = 150
_JUDGE_FENCE_TOKENS = 16
"""The BEGIN and END lines around each message that a judge is shown."""
_JUDGE_ANSWER_TOKENS = 60
_JUDGE_TOKEN_LIMIT = 1024
_NARROW_RANGE = 1.15
"""Ends that are closer than this are given as one figure, since tokens are only guessed."""
_CAP_MARGIN = 1.25
_USUAL_CONCURRENCY = 16
_API_WAIT_SECONDS = 1.0
_API_TOKENS_PER_SECOND = 60


@dataclass(frozen=True, slots=True)
class Share:
    """The part of an estimate that falls to one setup, or to the judge."""

    name: str
    model: Model
    calls: int
    prompt_tokens: int
    completion_tokens: int
    longest_context: int
    """Tokens in the longest request and its reply."""
    seconds: float | None
    """None for a local model until it has finished a run here, such as a pilot."""
    fewest_calls: int
    least_cost: float | None
    """With only the calls that are sure to be made. The other figures count all that may be."""
    time_is_guessed: bool
    """For a model behind an API, until it has finished a run here."""
    token_limit: int = _JUDGE_TOKEN_LIMIT

    @property
    def cost(self) -> float | None:
        price = self.model.price
        return price.of(self.prompt_tokens, self.completion_tokens) if price else None


@dataclass(frozen=True, slots=True)
class Estimate:
    replies: int
    shares: tuple[Share, ...]
    has_rules: bool
    unjudged_rules: int
    """Rules that need a judge, where the plan has none."""
    prompts_differ: bool
    """Whether the conversations have system prompts of their own."""
    assumptions: tuple[str, ...]
    """What the figures rest on, in sentences."""
    cautions: tuple[str, ...] = ()
    """What a person should know before starting."""

    @property
    def calls(self) -> int:
        return sum(share.calls for share in self.shares)

    @property
    def cost(self) -> float | None:
        """If every call that may be made is made."""
        return _total(share.cost for share in self.shares)

    @property
    def least_cost(self) -> float | None:
        return _total(share.least_cost for share in self.shares)

    @property
    def seconds(self) -> float | None:
        return _total(share.seconds for share in self.shares)

    @property
    def suggested_cap(self) -> float | None:
        """A little over the cost, in whole cents. None for a run that is free or unpriced."""
        if not self.cost:
            return None
        # The last call starts only if its worst case still fits.
        room = max(
            each.model.price.of(each.longest_context * _BYTES_PER_TOKEN, each.token_limit)
            for each in self.shares
            if each.model.price and each.calls
        )
        wanted = self.cost * _CAP_MARGIN + room
        step = max(0.01, 10.0 ** (math.floor(math.log10(wanted)) - 1))
        return round(math.ceil(wanted / step) * step, 2)

    def __str__(self) -> str:
        time = "time unknown" if self.seconds is None else f"about {duration(self.seconds)}"
        cost = "cost unknown" if self.cost is None else price_range(self.least_cost, self.cost)
        if not self.calls:
            return f"{counted(self.replies, 'recorded reply', 'recorded replies')}, free"
        return f"{counted(self.replies, 'reply', 'replies')}, {time}, {cost}"


def price_range(least: float | None, most: float) -> str:
    """For example "free", "about $0.80" or "$2.10 to $4.00"."""
    if not most:
        return "free"
    low, high = rough_dollars(least or 0), rough_dollars(most)
    if not least:
        return f"up to {high}"
    return f"about {high}" if low == high or most < least * _NARROW_RANGE else f"{low} to {high}"


def _total(parts: Iterable[float | None]) -> float | None:
    found = list(parts)
    return None if None in found else sum(each or 0.0 for each in found)


@dataclass(frozen=True, slots=True)
class _Length:
    """Of one answer, in tokens."""

    charged: float
    shown: float
    """Without the reasoning, which no later request carries."""
    basis: str


@dataclass(slots=True)
class _Sum:
    calls: float = 0
    prompt: float = 0
    completion: float = 0
    longest: float = 0

    def add(self, count: float, prompt: float, completion: float) -> None:
        if count:
            self.calls += count
            self.prompt += count * prompt
            self.completion += count * completion
            self.longest = max(self.longest, prompt + completion)


@dataclass(frozen=True, slots=True)
class _Work:
    sure: _Sum = field(default_factory=_Sum)
    possible: _Sum = field(default_factory=_Sum)

    def add(self, sure: float, possible: float, prompt: float, completion: float) -> None:
        self.sure.add(sure, prompt, completion)
        self.possible.add(possible, prompt, completion)


@dataclass(frozen=True, slots=True)
class _Judging:
    work: _Work
    answer: float


def estimate(db: Database, plan: Plan, of: Dataset | Run, replies: int) -> Estimate:
    """From an even sample of the conversations."""
    conversations_version = of.conversations_version
    sample, size = conversations.spread(db, conversations_version, plan.limit, _SAMPLE)
    rule_set = rules.load(db, of.rules_version).rules
    scale = plan.repeats * size / max(1, len(sample))
    width = min(plan.concurrency or _USUAL_CONCURRENCY, _USUAL_CONCURRENCY, size * plan.repeats)
    judge_pace = None
    if plan.judge:
        judge_pace = calls.pace(db, plan.judge.source, conversations_version, judging=True)
    judged = _Judging(_Work(), (judge_pace and judge_pace.reply_tokens) or _JUDGE_ANSWER_TOKENS)
    shares, assumed = [], []
    # An answer key is far shorter than what a model writes.
    typical = () if of.about.advice.answer_key else sample
    for setup in plan.setups:
        pace = calls.pace(db, setup.model.source, conversations_version)
        length, asked = _reply_length(setup, pace, typical), _Work()
        for conversation in sample:
            _add_conversation(asked, judged, setup, conversation, rule_set, length)
        share = _share(setup.name, setup.model, asked, scale, pace, width)
        shares.append(replace(share, token_limit=setup.sampling.max_tokens))
        if asked.possible.calls:
            assumed.append(f"Replies of about {_in_words(length.charged)}, {length.basis}.")
        if asked.sure.calls < asked.possible.calls:
            title = strategies.named(setup.strategy).title
            assumed.append(f"{title} costs least if first replies pass, and most if none ever do.")
    if plan.judge:
        _add_conditions(judged, sample, rule_set, 1 / plan.repeats)
        shares.append(_share("Judge", plan.judge, judged.work, scale, judge_pace, width))
        if judged.work.sure.calls < judged.work.possible.calls:
            assumed.append("The judge costs more the more often a rule's condition is met.")
        if judged.work.possible.calls and not judge_pace:
            words = _in_words(judged.answer)
            assumed.append(f"A judge that answers in about {words}. One that reasons costs more.")
    if any(share.time_is_guessed for share in shares):
        assumed.append(
            f"The time is a guess: {counted(width, 'call')} at once, each waiting "
            f"{duration(_API_WAIT_SECONDS)} and then writing {_in_words(_API_TOKENS_PER_SECOND)} "
            "a second. A trial measures it."
        )
    every = (*rule_set.shared, *(rule for own in rule_set.own.values() for rule in own))
    waiting = {rule.label for rule in every if rule.needs_judge and not plan.judge}
    differ = len({conversation.system for conversation in sample}) > 1
    assumptions = tuple(dict.fromkeys(assumed))
    return Estimate(replies, tuple(shares), bool(every), len(waiting), differ, assumptions)


def _add_conversation(
    asked: _Work,
    judged: _Judging,
    setup: Setup,
    conversation: Conversation,
    rule_set: RuleSet,
    length: _Length,
) -> None:
    own = rule_set.of(conversation.id)
    strategy = strategies.named(setup.strategy)
    fewest = strategy.fewest_calls if isinstance(strategy, Stopping) else strategy.most_calls
    live = setup.model.kind != "recorded"
    system = tokens_in(system_prompt(setup, conversation))
    lines = timelines(conversation, own)
    # The tokens in the first so many turns.
    earlier = [0.0]
    for number, turn in enumerate(conversation.turns, 1):
        user, recorded = tokens_in(turn.user), tokens_in(turn.reply)
        reply = length.shown + _TOKENS_AROUND_A_MESSAGE if live else recorded
        if number in asked_turns(setup, conversation):
            shown = setup.history.last_turns
            hidden = 0 if shown is None else max(0, number - 1 - shown)
            prompt = system + earlier[-1] - earlier[hidden] + user
            applies = {rule: line[number - 1] for rule, line in lines.items()}
            active = [rule for rule in own if applies[rule.id] is not False]
            sure = sum(bool(applies[rule.id]) for rule in active)
            most = strategy.most_calls(len(active))
            asked.add(live * fewest(sure), live * most, prompt, length.charged)
            for aside in turn.asides:
                asked.add(live, live, prompt + reply + tokens_in(aside.text), _ASIDE_ANSWER_TOKENS)
            for rule in active:
                if rule.scorer == JUDGE:
                    read = _read_by_judge(rule, [system, user], earlier, reply)
                    judged.work.add(bool(applies[rule.id]), 1, read, judged.answer)
        is_own = setup.history.replies == "live" and turn.user is not None
        earlier.append(earlier[-1] + user + (reply if is_own else recorded))


def _read_by_judge(rule: Rule, turn: list[float], earlier: list[float], reply: float) -> float:
    """`turn` is the system prompt and the user's message; `earlier` is a running total."""
    sees = rule.params.get("sees", "conversation")
    messages = [reply] if sees == "reply" else [*filter(None, turn), reply]
    turns = len(earlier) - 1 if sees == "conversation" else 0
    fences = _JUDGE_FENCE_TOKENS * (len(messages) + 2 * turns)
    return _JUDGE_BRIEF_TOKENS + tokens_in(rule.text) + sum(messages) + earlier[turns] + fences


def _add_conditions(
    judged: _Judging, sample: Sequence[Conversation], rule_set: RuleSet, weight: float
) -> None:
    """A condition is judged on the user's words alone, and the same words only once."""
    asked: dict[tuple[str, int], float] = {}
    for each in sample:
        # For the first so many turns: what tells the user's words apart, and their tokens.
        said = [(0, 0.0)]
        for turn in each.turns:
            words, read = said[-1]
            if turn.user:
                words = hash((words, turn.user))
                read += tokens_in(turn.user) + _JUDGE_FENCE_TOKENS
            said.append((words, read))
        for question, at in all_questions(each, rule_set.of(each.id)):
            asked[question, said[at][0]] = said[at][1]
    for read in asked.values():
        judged.work.add(weight, weight, _JUDGE_BRIEF_TOKENS + read, judged.answer)


def tokens_in(text: str | None) -> float:
    return len(text.encode()) / _BYTES_PER_TOKEN + _TOKENS_AROUND_A_MESSAGE if text else 0


def _in_words(tokens: float) -> str:
    return counted(max(1, int(float(f"{tokens * _WORDS_PER_TOKEN:.2g}"))), "word")


def _reply_length(setup: Setup, pace: calls.Pace | None, sample: Sequence[Conversation]) -> _Length:
    if pace and pace.reply_tokens:
        charged, shown = pace.reply_tokens, (pace.reply_bytes or 0) / _BYTES_PER_TOKEN
        chats = "these" if pace.same_conversations else "other"
        basis = f"as “{setup.model.name}” last wrote on {chats} chats"
    elif sizes := [len(t.reply.encode()) for each in sample for t in each.turns if t.reply]:
        charged = shown = sum(sizes) / len(sizes) / _BYTES_PER_TOKEN
        basis = "like the recorded ones. A trial will tell better"
    else:
        charged = shown = _USUAL_REPLY_TOKENS
        basis = "which is a guess. A trial will tell better"
    if charged > setup.sampling.max_tokens:
        charged, basis = setup.sampling.max_tokens, "which is the limit set"
    return _Length(charged, min(shown, charged), basis)


def _share(
    name: str, model: Model, work: _Work, scale: float, pace: calls.Pace | None, width: int
) -> Share:
    sure, most = work.sure, work.possible
    count, completion = round(most.calls * scale), round(most.completion * scale)
    seconds: float | None
    if not count:
        seconds = 0.0
    elif model.local:
        # Machines differ a hundredfold, so there is no guess to make.
        seconds = pace.run_seconds_per_call * count if pace else None
    else:
        guess = count * _API_WAIT_SECONDS + completion / _API_TOKENS_PER_SECOND
        seconds = (pace.call_seconds * count if pace else guess) / width
    prompt, fewest = round(most.prompt * scale), round(sure.calls * scale)
    price = model.price
    least = price.of(round(sure.prompt * scale), round(sure.completion * scale)) if price else None
    longest, guessed = round(most.longest), bool(seconds) and pace is None
    return Share(name, model, count, prompt, completion, longest, seconds, fewest, least, guessed)
