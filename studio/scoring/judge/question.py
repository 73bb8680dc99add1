"""What a judge is asked, what it answers, and the two ways of asking."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from studio.core.engine import Finish, Outcome, Request
from studio.core.results.review import BROKEN, KEPT
from studio.core.score import Score
from studio.scoring.judge.material import Material, defused, fenced
from studio.scoring.judge.rubric import Example, RubricLabel

LONGEST_REASON = 600
KEPT_OR_BROKEN = (RubricLabel(name=KEPT, value=1), RubricLabel(name=BROKEN, value=0))
YES_OR_NO = (RubricLabel(name="yes", value=1), RubricLabel(name="no", value=1))
"""For a matter of fact, where neither answer is a break."""

_SURE = "The judge puts this at"
_REASON_HEADING = re.compile(r"^[\s*_#{\"]*reason(?:ing)?[\"*_]*:[\s*_]*", re.IGNORECASE)

Ask = Callable[[Request], Awaitable[Outcome]]


@dataclass(frozen=True, slots=True)
class Question:
    rule: str = ""
    own: str = ""
    """Asked in place of whether the rule was kept."""
    options: tuple[RubricLabel, ...] = KEPT_OR_BROKEN
    optional: bool = False
    """Whether "did not come up" is an answer too."""
    pinned: bool = False
    """Whether the rule's scope has singled this turn out."""
    alone: bool = False
    """Whether it is too fine a question to be answered in a list."""
    examples: tuple[Example, ...] = ()

    @property
    def guidance(self) -> list[str]:
        """What the answers mean, and how the rule's owner has judged other replies."""
        meanings = [f"- {each.name}: {each.meaning}" for each in self.options if each.meaning]
        lines = [defused("\n".join(["The answers mean:", *meanings]))] if meanings else []
        for each in self.examples:
            said = [("EXAMPLE MESSAGE", each.user), ("EXAMPLE REPLY", each.reply)]
            shown = "\n".join(fenced([part for part in said if part[1]]))
            verdict = defused(f"{each.verdict}. {each.why}".strip())
            lines.append(f"An example from another conversation:\n{shown}\nThere: {verdict}")
        return lines


@dataclass(frozen=True, slots=True)
class Answer:
    label: RubricLabel | None
    """None where the rule did not come up."""
    reason: str = ""
    quotes: tuple[str, ...] = ()
    turn: int | None = None
    """Of a whole conversation, where the rule was broken or met."""
    served: str = ""

    @property
    def broken(self) -> bool:
        return self.label is not None and self.label.value < 1


class Method(Protocol):
    async def answer(self, material: Material, questions: Sequence[Question]) -> list[Answer | str]:
        """For each question its answer, or in words why there is none."""


def sureness(chance: float) -> str:
    return f"{_SURE} {min(chance, 0.99):.0%}."


def has_reason(score: Score) -> bool:
    return bool(score.reason) and not score.reason.startswith(_SURE)


def tidy_reason(text: str) -> str:
    reason = " ".join(_REASON_HEADING.sub("", text).split()).strip("*_`{}, ")
    return reason if len(reason) <= LONGEST_REASON else reason[: LONGEST_REASON - 1] + "…"


def written_reason(outcome: Outcome) -> str:
    text = tidy_reason(outcome.text)
    return f"{text}…" if text and outcome.finish is Finish.CUT_OFF else text


def failure(outcome: Outcome) -> str:
    if outcome.finish is Finish.OVERFLOW:
        return "The conversation is too long for the judge. Show it only the turn, or use another."
    return f"The judge did not answer: {outcome.cause or outcome.error or 'no reason was given'}"
