"""What human review is made of: a case to label, a score's history, and agreement."""

from dataclasses import dataclass

from studio.core.conversation import Message, Step
from studio.core.rule import Rule
from studio.core.score import Score, Status

LABELS_FOR_AGREEMENT = 30
KEPT, BROKEN, DOES_NOT_APPLY = "kept", "broken", "does not apply"
DID_NOT_COME_UP = "did not come up"
"""What a judge calls a rule that does not apply."""


@dataclass(frozen=True, slots=True)
class LabelChoice:
    name: str
    value: float | None
    """None where the rule does not apply."""
    meaning: str = ""


@dataclass(frozen=True, slots=True)
class ReviewCase:
    """A reply to label under a rule. It holds nothing of the setup, or of any verdict."""

    call_id: int
    rule: Rule
    scope: str
    """When the rule applies, in words."""
    question: str
    """The rubric's own question, if it has one."""
    context: tuple[Message, ...]
    reply: str
    choices: tuple[LabelChoice, ...]
    steps: tuple[tuple[Step, ...], ...]
    """Those behind each message of the context, and last those behind the reply."""


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    score: Score
    created: float
    current: bool
    """Whether it is the one that counts."""


@dataclass(frozen=True, slots=True)
class Disagreement:
    call_id: int
    rule: Rule
    setup: str
    conversation: str
    repeat: int
    turn: int
    reply: str
    person: Score
    machine: Score


@dataclass(frozen=True, slots=True)
class CorrectedRate:
    """The share kept, of the times that the judge's rules came up."""

    setup: str
    """Empty for the whole run."""
    judged: float | None
    """By the judge alone. None where it says that no rule came up."""
    value: float
    low: float
    high: float

    @property
    def sentence(self) -> str:
        whose = f"“{self.setup}” kept these rules" if self.setup else "these rules were kept"
        alone = "" if self.judged is None else f" The judge alone says {self.judged:.0%}."
        return (
            f"Corrected for the judge's errors, {whose} {self.value:.0%} of the times that they "
            f"came up (likely {self.low:.0%} to {self.high:.0%}).{alone}"
        )


@dataclass(frozen=True, slots=True)
class Agreement:
    labels: int
    """Blind labels given."""
    compared: int
    """Those of them where both the person and the judge, or the check, gave a verdict."""
    against: str
    """Whose verdicts they are compared with: "the judge" or "the exact checks"."""
    agreed: int | None = None
    """This and all below are withheld until enough labels can be compared."""
    kappa: float | None = None
    low: float | None = None
    high: float | None = None
    disagreements: tuple[Disagreement, ...] = ()
    corrected: tuple[CorrectedRate, ...] = ()
    """For the run, and for each of several setups that has enough labels of its own."""

    @property
    def sentence(self) -> str:
        if self.agreed is None:
            waiting = self.labels - self.compared
            unmatched = f" {waiting:,} more have no verdict to compare with." if waiting else ""
            return (
                f"{self.compared} of the {LABELS_FOR_AGREEMENT} labels needed to show agreement "
                f"with {self.against}.{unmatched}"
            )
        text = f"You agree with {self.against} on {self.agreed:,} of {self.compared:,} labels."
        if self.kappa is None:
            return f"{text} All have the same verdict, so kappa cannot be worked out yet."
        return f"{text} Kappa is {self.kappa:.2f} (likely {self.low:.2f} to {self.high:.2f})."


def verdict_name(score: Score) -> str:
    """A verdict in a word, for setting a person's beside a judge's."""
    if score.status is Status.NOT_APPLICABLE:
        return DID_NOT_COME_UP
    named = score.label and score.author.kind != "scorer"
    return score.label if named else BROKEN if score.broken else KEPT
