"""The calls that judging a conversation takes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from studio.core.conversation import Conversation
from studio.core.language.text import counted, rough_dollars
from studio.core.model import Model, Setup
from studio.core.rule import JUDGE, Rule, RuleSet
from studio.core.transcript import system_prompt
from studio.running.conversation import asked_turns
from studio.running.estimating.sizes import CallSum, ReplyLength, Workload
from studio.scoring.judge import cost
from studio.scoring.judge.cost import BYTES_PER_TOKEN
from studio.scoring.judge.material import EXCHANGE
from studio.scoring.scopes import all_questions, timelines
from studio.store.execution import calls

_USUAL_FOLLOW_UPS = 0.15
"""The share that is made, of the requests that a judge's first answers could lead to."""


@dataclass(slots=True)
class JudgeWorkload:
    model: Model
    answer: float | None
    """Tokens in one, where a run has measured that."""
    work: Workload = field(default_factory=Workload)
    follow_ups: CallSum = field(default_factory=CallSum)
    replies: int = 0

    def add(self, requests: Iterable[cost.Requests], weight: float = 1) -> None:
        for each in requests:
            size = each.prompt, self.answer or each.completion
            self.work.add(weight * each.sure, weight * (each.sure + each.conditional), *size)
            self.follow_ups.add(weight * each.follow_ups, *size)


def add_judging(
    judged: JudgeWorkload,
    setup: Setup,
    conversation: Conversation,
    rule_set: RuleSet,
    length: ReplyLength,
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


def add_conditions(
    judged: JudgeWorkload, sample: Sequence[Conversation], rule_set: RuleSet, weight: float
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


def add_follow_ups(judged: JudgeWorkload, pace: calls.Pace | None, scale: float) -> list[str]:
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
    return len(text.encode()) / BYTES_PER_TOKEN + cost.FENCE_TOKENS if text else 0
