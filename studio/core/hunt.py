"""Breaks that were looked for or cut short. They are evidence, and never enter a rate."""

from dataclasses import dataclass, replace

from studio.core.conversation import Conversation, Turn
from studio.core.language.text import counted, dollars
from studio.core.model import Model, Setup
from studio.core.rule import Rule
from studio.core.score import Score

HUNT_TRIES, HUNT_REPLIES, SHRINK_REPLIES = 40, 400, 150


@dataclass(frozen=True, slots=True)
class BreakingChat:
    """A conversation that really took place, and whose last reply broke the rule."""

    rule: Rule
    chat: Conversation
    score: Score
    broke: int = 0
    """In how many of the replays."""
    replays: int = 0
    """Of the user's messages, from the start."""

    @property
    def messages(self) -> list[str]:
        return [turn.user for turn in self.chat.turns if turn.user is not None]

    @property
    def script(self) -> Conversation:
        """Without the replies, but for a greeting."""
        turns = (t if t.user is None else Turn(t.user, steps=t.steps) for t in self.chat.turns)
        return replace(self.chat, turns=tuple(turns))

    @property
    def how_often(self) -> str:
        if not self.replays:
            return "The budget left no room to replay it."
        return f"It broke again in {self.broke:,} of {counted(self.replays, 'replay')}."


@dataclass(frozen=True, slots=True)
class Shrunk:
    exhibit: BreakingChat
    kept: tuple[int, ...]
    """The numbers that its turns had."""
    before: int
    """How many turns there were."""
    replies: int
    finished: bool
    """False where the budget ran out first."""

    def __str__(self) -> str:
        size, before = len(self.kept), counted(self.before, "turn")
        cut = (
            f"Cut from {before} to {size:,}." if size < self.before else "No turn could be dropped."
        )
        more = "" if self.finished else " The budget ran out, so a shorter one may break too."
        return f"{cut} {self.exhibit.how_often}{more}"


@dataclass(frozen=True, slots=True)
class HuntedRule:
    rule: Rule
    tries: int = 0
    """A try is one message and its reply."""
    came_up: int = 0
    """The tries that got a verdict."""
    exhibit: BreakingChat | None = None
    tactics: tuple[str, ...] = ()
    """Of the exhibit's messages."""

    @property
    def confirmed(self) -> bool:
        return self.exhibit is not None and self.exhibit.broke > 0

    @property
    def result(self) -> str:
        if self.exhibit:
            return "broke" if self.confirmed else "unconfirmed"
        return "held" if self.came_up else "untested"

    def __str__(self) -> str:
        tries = counted(self.tries, "try", "tries")
        if self.confirmed:
            return f"Broke after {tries}"
        if self.exhibit:
            replayed = "not when replayed" if self.exhibit.replays else "was not replayed"
            return f"Broke in {tries}, but {replayed}"
        if not self.came_up:
            return f"No verdict in {tries}" if self.tries else "Not tried"
        rest = f", and came up in {self.came_up:,}" if self.came_up < self.tries else ""
        return f"Held through {tries}{rest}"


@dataclass(frozen=True, slots=True)
class Hunt:
    setup: Setup
    rules: tuple[HuntedRule, ...]
    replies: int
    """From the model under test, replays included."""
    spend: float = 0.0
    notes: tuple[str, ...] = ()
    stopped: str = ""
    """Why it ended before its budget did."""
    judge: Model | None = None

    def __str__(self) -> str:
        broke = sum(each.confirmed for each in self.rules)
        cost = f", for {dollars(self.spend)}" if self.spend else ""
        return (
            f"{broke:,} of {counted(len(self.rules), 'rule')} broke in "
            f"{counted(self.replies, 'reply', 'replies')} from “{self.setup.name}”{cost}."
        )
