"""The requests that a judge will be sent, and their sizes, worked out without making them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from studio.core.rule import Rule
from studio.scoring.judge import local_prompt
from studio.scoring.judge.form import Form
from studio.scoring.judge.material import REPLY, Material, view
from studio.scoring.judge.question import Question
from studio.scoring.judge.screening import MOST_SCREENED, SECOND_LOOKS

BYTES_PER_TOKEN = 4
FENCE_TOKENS = 14
"""The BEGIN and END lines around each message that a judge is shown."""
REASON_TOKENS = 60
_LISTED_TOKENS = 5
"""A line of a screening's answer."""


@dataclass(frozen=True, slots=True)
class Requests:
    sure: float
    """How many will be made."""
    conditional: float
    """How many more, if conditions that a judge decides are met."""
    follow_ups: float
    """The most that the answers to those can lead to."""
    prompt: float
    completion: float


def about_rules(
    rules: Sequence[tuple[Rule, bool]], shown: Mapping[str, float], *, local: bool
) -> Iterator[Requests]:
    """Each rule comes with whether it surely applies. `shown` gives the tokens of each view."""
    lists: dict[tuple[object, int], list[tuple[Rule, bool]]] = defaultdict(list)
    for at, (rule, applies) in enumerate(rules):
        alone = local or bool(rule.params.get("labels"))
        lists[view(rule, local=local), -1 - at if alone else at // MOST_SCREENED].append(
            (rule, applies)
        )
    for (sees, _), listed in lists.items():
        read = shown.get(str(sees), shown["conversation"])
        wording = sum(_tokens(rule) for rule, _ in listed)
        sure = float(any(sure for _, sure in listed))
        if local:
            prompt = _around_a_choice() + read + wording
            yield Requests(sure, 1 - sure, 0, prompt, 1)
            yield Requests(0, 0, 2, prompt, REASON_TOKENS / 2)
        elif len(listed) == 1:
            yield Requests(sure, 1 - sure, 0, _around(False) + read + wording, REASON_TOKENS)
        else:
            answer = _LISTED_TOKENS * (len(listed) + 2)
            yield Requests(sure, 1 - sure, 0, _around(True) + read + wording, answer)
            prompt = _around(False) + read + wording / len(listed)
            yield Requests(0, 0, SECOND_LOOKS, prompt, REASON_TOKENS)


def about_user(questions: int, read: float, *, local: bool) -> Requests:
    if local:
        return Requests(questions, 0, 0, _around_a_choice() + read, 1)
    answer = _LISTED_TOKENS * (questions + 2) if questions > 1 else REASON_TOKENS
    return Requests(1, 0, 0, _around(questions > 1) + read, answer)


def _tokens(rule: Rule) -> float:
    return len(f"[1] {rule.text} {rule.params or ''}".encode()) / BYTES_PER_TOKEN


@cache
def _around(screening: bool) -> float:
    form = Form(Material(((REPLY, ""),), "the REPLY"), (Question(".", optional=True),), screening)
    return sum(len(each.text) for each in form.messages) / BYTES_PER_TOKEN - FENCE_TOKENS


@cache
def _around_a_choice() -> float:
    shown = local_prompt.messages(Material((), ""), Question())
    return sum(len(each.text) + 30 for each in shown) / BYTES_PER_TOKEN
