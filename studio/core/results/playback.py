"""A Playback: one pass through one conversation, with all that was said, tried and decided."""

from dataclasses import dataclass

from studio.core.branch import Branch
from studio.core.call import Call, Thread
from studio.core.conversation import Conversation
from studio.core.model import Setup
from studio.core.rule import Rule
from studio.core.run import Run, Wording
from studio.core.score import Score, Scored, Status

_UNSCORED = {
    Status.NOT_APPLICABLE: "Did not come up",
    Status.CUT_OFF: "Cut off",
    Status.OVERFLOW: "Too long for the model",
    Status.ERROR: "Error",
    Status.NO_REPLY: "No reply",
    Status.UNJUDGED: "Not judged",
}
_HELD_BACK = {
    Wording.MASKED: "The sender blotted out secrets and personal details in this run's text.",
    Wording.OMITTED: "The sender left out this run's text, so only its verdicts can be shown.",
}


def verdict_word(score: Score) -> str:
    if score.status is Status.CUT_OFF and score.value is not None:
        return f"Cut off, {'kept' if score.value == 1 else 'broken'} so far"
    if score.status is not Status.SCORED or score.value is None:
        return _UNSCORED.get(score.status, "Not judged")
    if 0 < score.value < 1:
        return f"Partly kept ({min(max(score.value, 0.01), 0.99):.0%})"
    return "Broken" if score.broken else "Kept"


@dataclass(frozen=True, slots=True)
class PlayedTurn:
    number: int
    user: str | None
    reply: Scored | None = None
    """None until the turn has been answered and scored, and for a greeting that was only shown."""
    asides: tuple[Scored, ...] = ()
    steps: tuple[Scored, ...] = ()
    """The Strategy's other calls, such as drafts and critiques, in the order made."""
    judging: tuple[Call, ...] = ()
    counts_cut_offs: bool = False
    batched: bool = False

    @property
    def answers(self) -> tuple[Scored, ...]:
        return (self.reply, *self.asides) if self.reply else self.asides

    @property
    def verdicts(self) -> list[tuple[Call, Rule, Score]]:
        return [(a.call, rule, score) for a in self.answers for _, rule, score in a.scores]

    @property
    def counted(self) -> list[tuple[Rule, Score]]:
        """The verdicts of the rules that count, as the figures take them by default."""
        return [
            (rule, score.as_it_stands if self.counts_cut_offs else score)
            for _, rule, score in self.verdicts
            if rule.counts
        ]

    @property
    def broken(self) -> list[Rule]:
        return [rule for rule, score in self.counted if score.broken]


@dataclass(frozen=True, slots=True)
class Playback:
    run: Run
    thread: Thread
    setup: Setup
    conversation: Conversation
    """With the system prompt that was used, and a what-if's edit."""
    rules: tuple[Rule, ...]
    turns: tuple[PlayedTurn, ...]
    branch: Branch | None = None
    ending: str = ""
    """Why a simulated customer said no more, where that was before the last turn."""

    @property
    def held_back(self) -> str:
        """What a reader should know where the run came without all of its text."""
        return _HELD_BACK.get(self.run.wording, "")

    @property
    def breaks(self) -> list[int]:
        """The turns in which a rule broke."""
        return [turn.number for turn in self.turns if turn.broken]

    @property
    def summary(self) -> str:
        """A few words that never call a conversation unbroken for want of verdicts."""
        if self.breaks:
            return f"Broke at turn {self.breaks[0]}"
        found = {score.status for turn in self.turns for _, score in turn.counted}
        if Status.SCORED not in found:
            return "Nothing scored"
        whole = found <= {Status.SCORED, Status.NOT_APPLICABLE} and self.turns[-1].reply
        return "Held throughout" if whole else "Held where scored"
