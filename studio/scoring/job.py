"""One reply to be scored, with all that its rules may need to know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from studio.core.call import ASIDE, Call
from studio.core.conversation import Turn
from studio.core.engine import Outcome
from studio.core.rule import Rule, Scope
from studio.core.transcript import Transcript

Answers = Mapping[tuple[str, int], bool]
"""A judge's answers to the questions in scopes, by (question, turn)."""


@dataclass(frozen=True, slots=True)
class Job:
    transcript: Transcript
    """May run past `turn`. What is scored is `outcome`, and never the reply that it has there."""
    rules: tuple[Rule, ...]
    """All of the conversation's rules, since one rule's scope may depend on another's."""
    turn: int
    outcome: Outcome
    aside: str = ""
    """The name of the aside that the outcome answers. Empty for the turn's reply."""
    answers: Answers = field(default_factory=dict)

    @staticmethod
    def of(call: Call, transcript: Transcript, rules: tuple[Rule, ...]) -> "Job":
        aside = call.key.slot if call.key.purpose == ASIDE else ""
        return Job(transcript, rules, call.key.turn, call.outcome, aside)

    @staticmethod
    def sample(rules: Sequence[Rule], outcome: Outcome, user: str = "") -> "Job":
        """A reply by itself, to which the rules apply whatever their scopes."""
        everywhere = tuple(replace(rule, scope=Scope(), given=1) for rule in rules)
        return Job(Transcript("sample", (Turn(user),), references=(None,)), everywhere, 1, outcome)

    @property
    def scored_rules(self) -> tuple[Rule, ...]:
        """The rules that get a Score for this outcome, in the order that the Scores come in."""
        return tuple([rule for rule in self.rules if rule.scope.aside == self.aside])
