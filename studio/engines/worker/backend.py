"""What the scheduler needs of an engine: a vocabulary, and a decoder with a cache in slots."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]

TYPICAL_TOKENS = 2048
"""The length of conversation for which room is planned at first."""
GRAIN = 256
USUAL_LUCK_NEEDED = 0.5


class Vocabulary(Protocol):
    @property
    def stops(self) -> frozenset[int]:
        """The tokens that end a reply."""

    @property
    def controls(self) -> frozenset[str]:
        """The spellings of the tokens that structure a prompt, such as <|im_end|>."""

    @property
    def start(self) -> list[int]:
        """What the tokenizer puts before a text that has no chat template."""

    @property
    def template(self) -> str | None: ...

    def render(self, messages: list[dict[str, Any]], **variables: Any) -> str: ...

    def encode(self, text: str, *, controls: bool) -> list[int]:
        """Adds nothing. With `controls` false, their spellings are ordinary text."""

    def decode(self, tokens: Sequence[int]) -> str:
        """Spells out control tokens too."""


@dataclass(frozen=True, slots=True)
class Piece:
    """Tokens to add to a slot, which holds `start` tokens so far."""

    slot: int
    start: int
    tokens: list[int]
    scored: int
    """After how many of its last tokens the scores of the next are wanted."""

    @property
    def end(self) -> int:
        return self.start + len(self.tokens)


class Logits(Protocol):
    """The rows that the pieces asked for, in order. Good until the next step."""

    def best(self, row: int) -> int | None:
        """The likeliest token, or None where the numbers have broken down."""

    def scores(self, row: int) -> Scores: ...


class Decoder(Protocol):
    """Any method may raise MemoryError, after which only `reset` is called."""

    @property
    def slots(self) -> int: ...

    @property
    def step_tokens(self) -> int:
        """The most prompt tokens worth computing in one step."""

    @property
    def saves_prefixes(self) -> bool:
        """Whether `save` and `restore` make up for a cache that `keep` and `copy` may not crop."""

    def luck_needed(self, lengths: Sequence[int]) -> float | None:
        """The share of right guesses that repays their cost, in a step of slots so long.

        None where a wrong guess cannot be taken back.
        """

    def keep(self, slot: int, length: int) -> int:
        """Crop a slot. Returns how many tokens it now holds, which may be fewer."""

    def copy(self, source: int, target: int, start: int, end: int) -> int:
        """Extend `target`, which holds `start` tokens, from `source`. Returns as `keep` does."""

    def save(self, slot: int) -> Any:
        """All that a slot holds, in main memory. Good until the next `reset`."""

    def restore(self, slot: int, saved: Any) -> None: ...

    def forward(self, pieces: Sequence[Piece]) -> Logits:
        """One step. The pieces are in the order of their slots, at most one for each."""

    def reset(self, slots: int) -> None:
        """Forget everything, and carry on with this many slots."""


@dataclass(frozen=True, slots=True)
class Backend:
    vocabulary: Vocabulary
    decoder: Decoder
    context: int
    facts: Mapping[str, str]
    attend: Callable[..., object] | None = None
    """Given a Prompter and messages, the Attention of the last of them."""


@dataclass(frozen=True, slots=True)
class CacheSize:
    """What one conversation's cache takes."""

    growing: int = 0
    """Bytes for each token, in the layers that keep every token."""
    bounded: tuple[tuple[int, int], ...] = ()
    """Of sliding and recurrent layers: the bytes for each token, and how many they keep."""

    def at(self, tokens: int) -> int:
        return self.growing * tokens + sum(cost * min(tokens, most) for cost, most in self.bounded)

    def longest(self, room: int) -> int:
        """The most tokens that fit in so many bytes."""
        return bisect_right(range(2**30), room, key=self.at) - 1


def slots_that_fit(most: int, room: int, size: CacheSize, context: int) -> int:
    return max(1, min(most, room // max(1, size.at(min(context, TYPICAL_TOKENS)))))


@dataclass(frozen=True, slots=True)
class Extent:
    """The size of a cache. It starts small and grows, since a tight one is quicker to read."""

    slots: int = 0
    length: int = 0

    def holding(
        self, slots: int, length: int, most: "Extent", room: int, size: CacheSize
    ) -> "Extent":
        """An extent with at least this much, in `room` bytes or fewer. Else MemoryError."""
        if slots <= self.slots and length <= self.length:
            return self
        slots = (
            self.slots
            if slots <= self.slots
            else min(most.slots, _up(slots, 8 if slots > 1 else 1))
        )
        needed = _up(length, GRAIN)
        wanted = self.length if length <= self.length else _up(length * 5 // 4, GRAIN)
        # Rows that lie a multiple of 1,024 apart crowd each other out of a processor's cache.
        wanted += GRAIN * (wanted % 1024 == 0 and wanted != self.length)
        affordable = size.longest(room // slots) // GRAIN * GRAIN
        # A system that overcommits memory would sooner kill the process than refuse it.
        if max(needed, self.length) > affordable:
            raise MemoryError
        return Extent(slots, min(wanted, affordable, _up(most.length, GRAIN)))


def _up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple
