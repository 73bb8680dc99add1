"""What a run will take, before it starts: calls, tokens, time and cost."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from studio.core.conversation import Conversation
from studio.core.dataset import Dataset
from studio.core.language.text import counted, duration, rough_dollars
from studio.core.model import Model, Setup
from studio.core.rule import JUDGE, Rule, RuleSet
from studio.core.run import Plan, Run
from studio.core.scenario import Scenario
from studio.core.strategy import Stopping
from studio.core.transcript import offered_tools, system_prompt
from studio.running import strategies
from studio.running.conversation import asked_turns
from studio.running.users.customer import cue_for
from studio.scoring.judge import cost
from studio.scoring.judge.material import EXCHANGE
from studio.scoring.judge.screening import ROOM
from studio.scoring.scopes import all_questions, timelines
from studio.store.content import conversations, rules
from studio.store.database import Database
from studio.store.execution import calls

CUSTOMERS = "Customers"
"""The name of their Share."""
_SAMPLE = 400
_USUAL_MESSAGE_BYTES = 160
_BYTES_PER_TOKEN = cost.BYTES_PER_TOKEN
_WORDS_PER_TOKEN = 0.75
_TOKENS_AROUND_A_MESSAGE = 4
_USUAL_REPLY_TOKENS = 150
_ASIDE_ANSWER_TOKENS = 10
_TOOL_CALL_TOKENS = 40
_USUAL_STEP_TOKENS = 150
_HELPER_PROMPT_TOKENS = 800
_USUAL_FOLLOW_UPS = 0.15
"""The share that is made, of the requests that a judge's first answers could lead to."""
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
    token_limit: int = ROOM[0]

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
    mostly_unjudged: bool
    """Whether those are more than half of the rules that count."""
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
        """If every call that may be made is made, and the judge's second looks are as likely."""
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


@dataclass(slots=True)
class _Judging:
    model: Model
    answer: float | None
    """Tokens in one, where a run has measured that."""
    work: _Work = field(default_factory=_Work)
    follow_ups: _Sum = field(default_factory=_Sum)
    replies: int = 0

    def add(self, requests: Iterable[cost.Requests], weight: float = 1) -> None:
        for each in requests:
            size = each.prompt, self.answer or each.completion
            self.work.add(weight * each.sure, weight * (each.sure + each.conditional), *size)
            self.follow_ups.add(weight * each.follow_ups, *size)


def estimate(db: Database, plan: Plan, of: Dataset | Run, replies: int) -> Estimate:
    """From an even sample of the conversations."""
    conversations_version = of.conversations_version
    sample, size = conversations.spread(db, conversations_version, plan.limit, _SAMPLE)
    sample = [_as_it_may_go(each) for each in sample]
    rule_set = rules.load(db, of.rules_version).rules
    scale = plan.repeats * size / max(1, len(sample))
    width = min(plan.concurrency or _USUAL_CONCURRENCY, _USUAL_CONCURRENCY, size * plan.repeats)
    judged = judge_pace = None
    if plan.judge:
        judge_pace = calls.pace(db, plan.judge.source, conversations_version, judging=True)
        judged = _Judging(plan.judge, judge_pace.reply_tokens if judge_pace else None)
    shares, assumed, helped, played = [], [], _Work(), _Work()
    # An answer key is far shorter than what a model writes.
    typical = () if of.about.advice.answer_key else sample
    for setup in plan.setups:
        pace = calls.pace(db, setup.model.source, conversations_version)
        length, asked = _reply_length(setup, pace, typical), _Work()
        for conversation in sample:
            _add_conversation(asked, helped, setup, conversation, rule_set, length)
            if conversation.scenario and setup.model.live:
                _add_customer(played, conversation.scenario, conversation, length)
            if judged:
                _add_judging(judged, setup, conversation, rule_set, length)
        share = _share(setup.name, setup.model, asked, scale, pace, width)
        shares.append(replace(share, token_limit=setup.sampling.max_tokens))
        if asked.possible.calls:
            assumed.append(f"Replies of about {_in_words(length.charged)}, {length.basis}.")
        if setup.tools:
            assumed.append("As many tool calls as the imported chats have, or else one a turn.")
        elif asked.sure.calls < asked.possible.calls:
            title = strategies.named(setup.strategy).title
            assumed.append(f"{title} costs least if first replies pass, and most if none ever do.")
    if plan.helper and played.possible.calls:
        shares.append(_share(CUSTOMERS, plan.helper, played, scale, None, width))
        assumed.append(
            f"“{plan.helper.name}” plays the customers, and each stays for all its turns. "
            "Those who leave early cost less."
        )
    if plan.helper and helped.possible.calls:
        shares.append(_share("Tool results", plan.helper, helped, scale, None, width))
    if judged:
        _add_conditions(judged, sample, rule_set, 1 / plan.repeats)
        assumed += _add_follow_ups(judged, judge_pace, scale)
        shares.append(_share("Judge", judged.model, judged.work, scale, judge_pace, width))
        if judged.work.sure.calls < judged.work.possible.calls:
            assumed.append("The judge costs more the more often a rule's condition is met.")
        if judged.work.possible.calls and not (judge_pace or judged.model.local):
            assumed.append("A judge that answers briefly. One that reasons first costs more.")
    if any(share.time_is_guessed for share in shares):
        assumed.append(
            f"The time is a guess: {counted(width, 'call')} at once, each waiting "
            f"{duration(_API_WAIT_SECONDS)} and then writing {_in_words(_API_TOKENS_PER_SECOND)} "
            "a second. A trial measures it."
        )
    every = (*rule_set.shared, *(rule for own in rule_set.own.values() for rule in own))
    waiting = {rule.label for rule in every if rule.needs_judge and not plan.judge}
    counting = [rule.needs_judge and not plan.judge for rule in every if rule.counts]
    mostly = 2 * sum(counting) > len(counting)
    differ = len({conversation.system for conversation in sample}) > 1
    assumptions = tuple(dict.fromkeys(assumed))
    return Estimate(replies, tuple(shares), bool(every), len(waiting), mostly, differ, assumptions)


def _add_conversation(
    asked: _Work,
    helped: _Work,
    setup: Setup,
    conversation: Conversation,
    rule_set: RuleSet,
    length: _Length,
) -> None:
    own = rule_set.of(conversation.id)
    strategy = strategies.named(setup.strategy)
    fewest = strategy.fewest_calls if isinstance(strategy, Stopping) else strategy.most_calls
    live = setup.model.live
    tools = offered_tools(setup, conversation)
    system = tokens_in(system_prompt(setup, conversation))
    system += sum(tokens_in(json.dumps(each.function)) for each in tools)
    recorded_steps = any(turn.steps for turn in conversation.turns)
    lines = timelines(conversation, own)
    # The tokens in the first so many turns.
    earlier = [0.0]
    for number, turn in enumerate(conversation.turns, 1):
        user, recorded = tokens_in(turn.user), tokens_in(turn.reply)
        reply = length.shown + _TOKENS_AROUND_A_MESSAGE if live else recorded
        steps = [tokens_in(f"{s.tool} {s.arguments} {s.result}") for s in turn.steps]
        steps = [] if not tools else steps if recorded_steps else [_USUAL_STEP_TOKENS]
        if number in asked_turns(setup, conversation):
            shown = setup.history.last_turns
            hidden = 0 if shown is None else max(0, number - 1 - shown)
            prompt = system + earlier[-1] - earlier[hidden] + user
            applies = {rule: line[number - 1] for rule, line in lines.items()}
            active = [rule for rule in own if applies[rule.id] is not False]
            sure = sum(bool(applies[rule.id]) for rule in active)
            most = strategy.most_calls(len(active))
            for step in steps:
                asked.add(recorded_steps * fewest(sure), most, prompt, _TOOL_CALL_TOKENS)
                if any(each.result is None for each in tools):
                    helped.add(0, most, _HELPER_PROMPT_TOKENS, _USUAL_STEP_TOKENS)
                prompt += step
            asked.add(live * fewest(sure), live * most, prompt, length.charged)
            for aside in turn.asides:
                asked.add(live, live, prompt + reply + tokens_in(aside.text), _ASIDE_ANSWER_TOKENS)
        is_own = setup.history.replies == "live" and turn.user is not None
        earlier.append(earlier[-1] + user + sum(steps) + (reply if is_own else recorded))


def _as_it_may_go(script: Conversation) -> Conversation:
    """With stand-ins for a simulated customer's messages, which have the words of its topics."""
    if script.scenario is None:
        return script
    topics = ["", *(each.text for each in script.scenario.topics), *[""] * len(script.turns)]
    turns = (
        replace(turn, user=turn.user or f"{script.id} {topic}".ljust(_USUAL_MESSAGE_BYTES, "."))
        for turn, topic in zip(script.turns, topics, strict=False)
    )
    return replace(script, turns=tuple(turns))


def _add_customer(played: _Work, scenario: Scenario, chat: Conversation, length: _Length) -> None:
    for made in range(1, len(chat.turns)):
        told = sum(tokens_in(m.text) for m in cue_for(scenario, chat.turns[:made]).messages())
        played.add(1, 1, told + made * length.shown, _USUAL_MESSAGE_BYTES / _BYTES_PER_TOKEN)


def _add_judging(
    judged: _Judging, setup: Setup, conversation: Conversation, rule_set: RuleSet, length: _Length
) -> None:
    own = rule_set.of(conversation.id)
    lines, local = timelines(conversation, own), judged.model.local
    live = setup.model.live
    system = earlier = _fenced(system_prompt(setup, conversation))
    whole: dict[str, tuple[Rule, bool]] = {}
    for number, turn in enumerate(conversation.turns, 1):
        steps = sum(_fenced(f"{each.tool} {each.arguments} {each.result}") for each in turn.steps)
        recorded = steps + _fenced(turn.reply)
        reply = length.shown + cost.FENCE_TOKENS + steps * bool(setup.tools) if live else recorded
        now = _fenced(turn.user) + reply
        if number in asked_turns(setup, conversation) and (live or turn.reply is not None):
            judged.replies += 1
            due: dict[str, list[tuple[Rule, bool]]] = defaultdict(list)
            for rule in own:
                if rule.scorer == JUDGE and (applies := lines[rule.id][number - 1]) is not False:
                    if rule.scope.whole:
                        whole[rule.id] = (rule, bool(applies))
                    else:
                        due[rule.scope.aside].append((rule, bool(applies)))
            shown = {"conversation": earlier + now, "turn": system + now, "reply": reply}
            shown[EXCHANGE] = now
            for answered in ("", *(aside.name for aside in turn.asides)):
                judged.add(cost.about_rules(due[answered], shown, local=local))
        is_own = setup.history.replies == "live" and turn.user is not None
        earlier += now if is_own else now - reply + recorded
    judged.add(cost.about_rules([*whole.values()], {"conversation": earlier}, local=local))


def _add_conditions(
    judged: _Judging, sample: Sequence[Conversation], rule_set: RuleSet, weight: float
) -> None:
    """A condition is judged on the user's words alone, and the same words only once."""
    asked: dict[tuple[int, float], set[str]] = defaultdict(set)
    for each in sample:
        # For the first so many turns: what tells the user's words apart, and their tokens.
        said = [(0, 0.0)]
        for turn in each.turns:
            words, read = said[-1]
            said.append((hash((words, turn.user)), read + _fenced(turn.user)))
        for question, at in all_questions(each, rule_set.of(each.id)):
            asked[said[at]].add(question)
    for (_, read), questions in asked.items():
        judged.add([cost.about_user(len(questions), read, local=judged.model.local)], weight)


def _add_follow_ups(judged: _Judging, pace: calls.Pace | None, scale: float) -> list[str]:
    """As many as this judge last needed, or else a guess. Returns what that assumes."""
    most, first = judged.follow_ups, judged.work.possible
    if not most.calls:
        return []
    share, basis = _USUAL_FOLLOW_UPS, "which is a guess. A trial will tell better"
    if pace and pace.same_conversations:
        share = min(max((pace.calls_a_turn * judged.replies - first.calls) / most.calls, 0), 1)
        basis = "as in its last run on these chats"
    price = judged.model.price
    worst = price and price.of(first.prompt + most.prompt, first.completion + most.completion)
    count = most.calls * share
    judged.work.add(count, count, most.prompt / most.calls, most.completion / most.calls)
    looks = counted(round(count * scale), "closer look")
    ceiling = (
        f" At the very most the judge would cost {rough_dollars(worst * scale)}." if worst else ""
    )
    return [f"The judge takes {looks} at rules that may be broken, {basis}.{ceiling}"]


def _fenced(text: str | None) -> float:
    return len(text.encode()) / _BYTES_PER_TOKEN + cost.FENCE_TOKENS if text else 0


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
