"""A dataset's size in figures, and what it can be used for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from studio.core.conversation import Conversation
from studio.core.dataset import Dataset
from studio.core.language.text import counted

SAMPLED = 2_000


@dataclass(frozen=True, slots=True)
class Spread:
    least: int
    median: float
    most: int

    def __str__(self) -> str:
        middle = f"{self.median:,g}"
        return middle if self.least == self.most else f"{middle} ({self.least:,} to {self.most:,})"


@dataclass(frozen=True, slots=True)
class DatasetSummary:
    dataset: Dataset
    lengths: Mapping[int, int]
    """How many conversations have each number of turns."""
    user_words: Spread | None
    reply_words: Spread | None
    tokens: int
    """An estimate for all its text, since each model counts in its own way."""
    sampled: bool
    """Whether the words and tokens come from a sample of the conversations."""
    tags: Mapping[str, Mapping[str, int]]
    rules: tuple[str, ...]
    """The label of each kind of rule."""

    def lines(self) -> list[tuple[str, str]]:
        turns = spread([n for n, count in self.lengths.items() for _ in range(count)])
        of = f", from {SAMPLED:,} of the conversations" if self.sampled else ""
        figures = (
            ("Conversations", f"{self.dataset.conversation_count:,}"),
            ("Turns", f"{self.dataset.turn_count:,}"),
            ("Recorded replies", f"{self.dataset.recorded_count:,}"),
            ("Rules", f"{self.dataset.rule_count:,}"),
            ("Median turns in a conversation", str(turns or "")),
            ("Median words in a message", f"{self.user_words}{of}" if self.user_words else ""),
            ("Median words in a reply", f"{self.reply_words}{of}" if self.reply_words else ""),
            ("Tokens", f"about {round(self.tokens, 2 - len(str(self.tokens))):,}"),
        )
        return [(name, value) for name, value in figures if value]


def spread(values: Sequence[int]) -> Spread | None:
    return Spread(min(values), median(values), max(values)) if values else None


def words(sample: Sequence[Conversation]) -> tuple[Spread | None, Spread | None]:
    """Of the user's messages, and of the replies."""
    turns = [turn for each in sample for turn in each.turns]
    return (
        spread([len(turn.user.split()) for turn in turns if turn.user is not None]),
        spread([len(turn.reply.split()) for turn in turns if turn.reply is not None]),
    )


def size(dataset: Dataset) -> str:
    counts = (
        (dataset.conversation_count, "conversation"),
        (dataset.turn_count, "turn"),
        (dataset.rule_count, "rule"),
    )
    return ", ".join(counted(n, noun) if n else f"no {noun}s" for n, noun in counts)


def not_replayable(conversations: int, replayable: int) -> str:
    """A sentence on those that lack user turns, or "" where none does."""
    lacking = conversations - replayable
    if not lacking:
        return ""
    which = (
        "These conversations lack"
        if lacking == conversations > 1
        else (f"{counted(lacking, 'conversation')} {'lacks' if lacking == 1 else 'lack'}")
    )
    return (
        f"{which} some of the user's turns. The recorded replies can be scored, but they cannot "
        "be replayed live."
    )
