"""Sizes in tokens, and sums of the calls that a run may make."""

from dataclasses import dataclass, field

from studio.core.language.text import counted
from studio.scoring.judge.cost import BYTES_PER_TOKEN

_WORDS_PER_TOKEN = 0.75
TOKENS_AROUND_A_MESSAGE = 4


@dataclass(frozen=True, slots=True)
class ReplyLength:
    """Of one answer, in tokens."""

    charged: float
    shown: float
    """Without the reasoning, which no later request carries."""
    basis: str


@dataclass(slots=True)
class CallSum:
    calls: float = 0
    prompt: float = 0
    completion: float = 0
    longest: float = 0

    def add(self, count: float, prompt: float, completion: float) -> None:
        if count:
            self.calls += count
            self.prompt += count * prompt
            self.completion += count * completion
            self.longest = max(self.longest, prompt + completion)


@dataclass(frozen=True, slots=True)
class Workload:
    sure: CallSum = field(default_factory=CallSum)
    possible: CallSum = field(default_factory=CallSum)

    def add(self, sure: float, possible: float, prompt: float, completion: float) -> None:
        self.sure.add(sure, prompt, completion)
        self.possible.add(possible, prompt, completion)


def tokens_in(text: str | None) -> float:
    return len(text.encode()) / BYTES_PER_TOKEN + TOKENS_AROUND_A_MESSAGE if text else 0


def in_words(tokens: float) -> str:
    return counted(max(1, int(float(f"{tokens * _WORDS_PER_TOKEN:.2g}"))), "word")
