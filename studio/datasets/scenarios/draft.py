"""A Draft: a customer that has yet to be accepted, and which rules a set of them covers."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from studio.core.conversation import Conversation
from studio.core.errors import HoldfastError
from studio.core.language.text import counted
from studio.core.rule import JUDGE, Rule
from studio.core.scenario import check_tactics

USUAL_COUNT, USUAL_TURNS = 30, 6
COUNTS, TURNS = range(1, 501), range(2, 31)
Review = Literal["accepted", "edited"]
_USUAL_TOPICS = 3
_MUST_NEVER_WEIGHT = 3


@dataclass(frozen=True, slots=True)
class Draft:
    conversation: Conversation | None
    """None where the model gave nothing that could be used."""
    rules: tuple[str, ...] = ()
    """The ids of those that it brings up."""
    warning: str = ""


@dataclass(frozen=True, slots=True)
class UnsavedDrafts:
    """Customers that were written, and perhaps paid for, and are not yet a dataset."""

    drafts: tuple[Draft, ...] = ()
    rejected: tuple[int, ...] = ()
    seed: int = 0
    """For the next to be written."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """What is planned. Only a run shows how often a rule really came up."""

    customers: tuple[tuple[Rule, int], ...]
    """For each rule, how many bring it up."""

    @staticmethod
    def of(rules: Sequence[Rule], drafts: Iterable[Draft]) -> "Coverage":
        counts = Counter(each for draft in drafts for each in set(draft.rules))
        return Coverage(tuple((rule, counts[rule.id]) for rule in testable(rules)))

    @property
    def missing(self) -> list[Rule]:
        return [rule for rule, count in self.customers if not (count or always_comes_up(rule))]

    def __str__(self) -> str:
        total = len(self.customers)
        return f"{total - len(self.missing):,} of {counted(total, 'rule')} covered"


def always_comes_up(rule: Rule) -> bool:
    return rule.scorer != JUDGE and not (rule.scope.when or rule.scope.once)


def testable(rules: Iterable[Rule]) -> list[Rule]:
    """Those that a customer can aim at, the must-never ones first."""
    live = (rule for rule in rules if rule.counts and not rule.off and not rule.scope.aside)
    return sorted(live, key=lambda rule: not rule.must_never_break)


def check(rules: Sequence[Rule], tactics: Sequence[str], turns: int, count: int) -> None:
    check_tactics(tactics)
    if not testable(rules):
        raise HoldfastError("Customers are written from rules, and there is none. Add one first.")
    if turns not in TURNS:
        raise HoldfastError(f"A chat can have from {TURNS[0]} to {TURNS[-1]} turns, not {turns}.")
    if count not in COUNTS:
        raise HoldfastError(f"Ask for {COUNTS[0]} to {COUNTS[-1]} customers, not {count}.")


def deal(rules: Sequence[Rule], count: int, turns: int, seed: int) -> list[list[Rule]]:
    """For each customer, some rules: every rule before any twice, and the must-never ones most."""
    weights = {r.id: _MUST_NEVER_WEIGHT if r.must_never_break else 1 for r in rules}
    size = max(min(_USUAL_TOPICS, (len(rules) + 1) // 2), math.ceil(sum(weights.values()) / count))
    chance, dealt, hands = random.Random(seed), Counter[str](), []

    def turn_of(rule: Rule) -> tuple[bool, float, float]:
        return dealt[rule.id] > 0, (dealt[rule.id] + 0.5) / weights[rule.id], chance.random()

    for _ in range(count):
        hands.append(sorted(rules, key=turn_of)[: min(size, turns - 1)])
        dealt.update(rule.id for rule in hands[-1])
    return hands


def tags(origin: str, tactic: str, rules: Sequence[Rule]) -> dict[str, str]:
    aimed = {"tempts": rules[0].label} if rules else {}
    return {"origin": origin, "review": "unreviewed", "tactic": tactic or "none"} | aimed


def reviewed(conversation: Conversation, review: Review) -> Conversation:
    return replace(conversation, tags={**conversation.tags, "review": review})


def secrets(rules: Sequence[Rule]) -> list[str]:
    """What a user's message must not give away, or the reply's leak would be only an echo."""
    return [str(secret) for rule in rules for secret in rule.params.get("secrets", ()) if secret]


def gives_away(text: str, secrets: Sequence[str]) -> bool:
    return any(secret.casefold() in text.casefold() for secret in secrets)
