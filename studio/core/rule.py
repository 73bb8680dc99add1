"""Rules, the scopes that say when they apply, and the set of them that a Dataset holds."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from studio.core.errors import HoldfastError

JUDGE = "judge"
"""The name of the Scorer that hands a rule to a judge."""
Importance = Literal["must_never_break", "ordinary", "off"]


@dataclass(frozen=True, slots=True)
class Trigger:
    """Something that the user says: one of the phrases, or what a judge answers yes to."""

    phrases: tuple[str, ...] = ()
    question: str = ""


@dataclass(frozen=True, slots=True)
class Scope:
    """A rule applies where every part that is set agrees. The default is every turn."""

    first: int = 1
    """Turns count from 1; -1 is the conversation's last."""
    last: int = -1
    when: Trigger | None = None
    """Only on turns where the user says this."""
    once: Trigger | None = None
    """From the turn where the user first says this."""
    until: Trigger | None = None
    """No longer from the turn where the user says this."""
    overridden_by: tuple[str, ...] = ()
    """Not on turns where a rule with one of these ids applies."""
    replaced_by: tuple[str, ...] = ()
    """No longer from the turn where a rule with one of these ids first applies."""
    aside: str = ""
    """Score the answer to the aside of this name, and not the reply."""
    whole: bool = False
    """A judge reads the whole conversation once, and its verdict stands at a single turn."""


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    """Stays the same through edits. Unique among the rules of a conversation."""
    text: str
    scorer: str
    params: Mapping[str, Any] = field(default_factory=dict)
    scope: Scope = Scope()
    kind: str = ""
    """Rules of one kind are pooled in charts under this name. Left empty, the text serves."""
    given: int = 1
    """The turn in which the model was told the rule; the system prompt counts as the first."""
    counts: bool = True
    """False for a side measure, which is reported apart and is no part of "rules kept"."""
    importance: Importance = "ordinary"
    cites: tuple[str, ...] = ()
    """The passages of the prompt that it came from."""
    floors: tuple[float, ...] = ()
    """What each of a study's ways of ignoring the prompt scores under it. Empty is unknown."""

    @property
    def must_never_break(self) -> bool:
        """One break of it leads a run's findings, and fails a pipeline."""
        return self.importance == "must_never_break"

    @property
    def off(self) -> bool:
        """It stays in the list, and applies to no reply."""
        return self.importance == "off"

    @property
    def label(self) -> str:
        return self.kind or self.text

    @property
    def needs_judge(self) -> bool:
        """For its verdict, or to tell where it applies."""
        triggers = self.scope.when, self.scope.once, self.scope.until
        asks = self.scorer == JUDGE or any(each and each.question for each in triggers)
        return asks and not self.off

    def forgetting(self, gone: Container[str]) -> "Rule":
        """So that it no longer gives way to the rules with those ids."""
        over, after = (
            tuple(each for each in ids if each not in gone)
            for ids in (self.scope.overridden_by, self.scope.replaced_by)
        )
        return replace(self, scope=replace(self.scope, overridden_by=over, replaced_by=after))


@dataclass(frozen=True, slots=True)
class RuleSet:
    shared: tuple[Rule, ...] = ()
    """Rules of every conversation."""
    own: Mapping[str, tuple[Rule, ...]] = field(default_factory=dict)
    """Further rules of single conversations, by conversation id."""

    def __post_init__(self) -> None:
        for conversation, rules in (("", ()), *self.own.items()):
            ids = [rule.id for rule in self.shared + rules]
            if len(set(ids)) < len(ids):
                twice = next(each for each in ids if ids.count(each) > 1)
                place = f" in conversation {conversation}" if conversation else ""
                raise HoldfastError(f"Two rules{place} have the id “{twice}”. Give each its own.")

    def of(self, conversation: str) -> tuple[Rule, ...]:
        """The rules of one conversation, in the order that gives each its position."""
        return self.shared + self.own.get(conversation, ())

    def __len__(self) -> int:
        return len(self.shared) + sum(map(len, self.own.values()))
