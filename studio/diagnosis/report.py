"""A Diagnosis: what further questions to a model show about one broken rule."""

from dataclasses import dataclass
from enum import StrEnum

from studio.core.call import Thread
from studio.core.errors import HoldfastError
from studio.core.language.text import counted, rough_dollars
from studio.core.model import Model
from studio.core.rule import Rule
from studio.core.score import Score, Status

AGAIN = "Asked again"
"""The control among the trials: nothing is changed."""
MOST_TRIES = 20
SAMPLE = 50
"""How many of a setup's breaks, or replies, are looked into unless more are asked for."""


class Cause(StrEnum):
    FORGOT = "forgot"
    KNEW = "knew, but broke it"
    UNCLEAR = "unclear"


@dataclass(frozen=True, slots=True)
class Probing:
    """What to ask about each break, and whom."""

    model: Model | None = None
    """Stands in for the setup's own model."""
    judge: Model | None = None
    """In place of the run's. It also reads the answers to the recall probe."""
    ablations: bool = True
    last_turns: int = 2
    """How many earlier turns the "last turns" ablation keeps."""
    leave_one_out: bool = False
    tries: int = 1
    """Replies for each ablation. More than one is of use only above temperature 0."""
    spend_cap: float | None = None
    """US dollars for this diagnosis alone. Without it, what is left under the run's cap."""

    def __post_init__(self) -> None:
        if not 1 <= self.tries <= MOST_TRIES:
            raise HoldfastError(f"The tries must be from 1 to {MOST_TRIES}, not {self.tries}.")
        if self.last_turns < 1:
            raise HoldfastError(f"The last turns must be 1 or more, not {self.last_turns}.")
        if self.spend_cap is not None and not self.spend_cap > 0:
            raise HoldfastError("The spend cap must be more than 0.")


@dataclass(frozen=True, slots=True)
class Trial:
    """The broken turn, asked once more with one thing changed."""

    name: str
    replies: tuple[tuple[str, Score], ...]
    """One for each try that has been made."""
    left_out: int | None = None
    """The one turn that was taken out of the history."""
    unchanged: bool = False
    """There was nothing to take away, so it is the control over again."""
    hides_rule: bool = False
    """The rule's own wording was among what it took away."""

    @property
    def kept(self) -> float | None:
        """The share of its scored replies that keep the rule."""
        scored = [not s.broken for _, s in self.replies if s.status is Status.SCORED]
        return sum(scored) / len(scored) if scored else None


@dataclass(frozen=True, slots=True)
class Diagnosis:
    thread: Thread
    group: str
    turn: int
    rule: Rule
    cause: Cause | None
    """None until the model has been asked."""
    reason: str = ""
    recollection: str = ""
    """The model's answer to the recall probe."""
    trials: tuple[Trial, ...] = ()
    """The control comes first."""

    @property
    def mending(self) -> tuple[Trial, ...]:
        """The changes under which it mostly holds, given that it mostly breaks without them."""
        control = self.trials[0].kept if self.trials else None
        if control is None or control >= 0.5:
            return ()
        return tuple(each for each in self.trials[1:] if (each.kept or 0) > 0.5)


@dataclass(frozen=True, slots=True)
class Bill:
    calls: int = 0
    cost: float | None = 0.0
    """US dollars. None is unknown."""

    def plus(self, cost: float | None) -> "Bill":
        return Bill(self.calls + 1, None if cost is None or self.cost is None else self.cost + cost)

    def __str__(self) -> str:
        cost = "cost unknown" if self.cost is None else f"about {rough_dollars(self.cost)}"
        return f"{counted(self.calls, 'call')}, {'free' if self.cost == 0 else cost}"


@dataclass(frozen=True, slots=True)
class Report:
    diagnoses: tuple[Diagnosis, ...]
    breaks: int
    """How many there are, of which the diagnoses may be a sample."""
    to_ask: Bill
    """What it would take to finish."""
    asked: Bill
    """The stored calls that it rests on."""
    notes: tuple[str, ...] = ()

    @property
    def price(self) -> str:
        bills = (("To ask", self.to_ask), ("Asked", self.asked))
        return (
            " ".join(f"{what}: {bill}." for what, bill in bills if bill.calls) or "Nothing to ask."
        )
