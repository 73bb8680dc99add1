"""Reading a prompt into rules with a model. Nothing that it says is taken unchecked."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.core.rule import Rule
from studio.prompts.by_model.asking import Ask
from studio.prompts.by_model.checks import Checks, with_checks
from studio.prompts.by_model.listing import listed_rules
from studio.prompts.by_model.pairs import contradictions, without_duplicates
from studio.prompts.offline import numbered
from studio.scoring.conflicts import Conflict
from studio.scoring.suggestion.exceptions import with_exceptions


@dataclass(frozen=True, slots=True)
class PromptReading:
    rules: tuple[Rule, ...]
    contradictions: tuple[Conflict, ...] = ()
    notes: tuple[str, ...] = ()
    """What was rejected, or read offline after all."""


def read(prompt: str, ask: Ask, checks: Checks | None) -> PromptReading:
    """Without `checks`, the model proposes none."""
    notes: list[str] = []
    rules: Sequence[Rule] = without_duplicates(numbered(listed_rules(prompt, ask, notes)), ask)
    if checks:
        rules = with_checks(rules, ask, checks, notes)
    rules = with_exceptions(numbered(rules), ())
    return PromptReading(tuple(rules), contradictions(rules, ask), tuple(notes))
