"""Noticing from its token counts that a server has dropped part of what it was sent."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from studio.core.conversation import Message

_REMEMBERED = 8192
# No context is smaller, so a lower count that never moves is a stand-in and not a limit.
_SMALLEST_CONTEXT = 500
_NEARLY_FULL = 8
"""A prompt that was cut to fit ends up within so many tokens of the context's size."""
_IDEOGRAPHS = re.compile(r"[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]")
_OTHER_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_FEWEST_FOR_AN_IDEOGRAPH, _FEWEST_FOR_A_LETTER = 0.24, 0.15


class _Size(NamedTuple):
    words: float
    """A word takes a token at least; a server that merely estimates counts four letters as one."""
    unspaced: float
    """The fewest tokens for the scripts that have no spaces to count words by."""
    ideographs: int


class _Seen(NamedTuple):
    counted: int = 0
    least: float = 0.0
    shortened: bool = False


class TruncationWatch:
    """Uses lower bounds on the true count, since the model's tokenizer is not to hand."""

    def __init__(self) -> None:
        self._seen: dict[int, _Seen] = {}
        self._counts_grow = False
        self._tokens_an_ideograph = 1.0

    def shortfall(self, messages: tuple[Message, ...], counted: int) -> str:
        """In words, the evidence that the prompt was shortened. Empty where there is none."""
        before = self._seen.get(hash(messages[:-2]), _Seen())
        if any(call.provider_state for each in messages for call in each.calls):
            # Reasoning that goes back with a call is counted in its own turn, and then no more.
            before = _Seen()
        added = _size(messages[-2:] if before.counted else messages)
        least = before.least + added.words + added.unspaced
        self._counts_grow |= 0 < before.counted < counted
        evidence = self._evidence(before, added, least, counted)
        self._seen[hash(messages)] = _Seen(counted, least, bool(evidence))
        if len(self._seen) > _REMEMBERED:
            del self._seen[next(iter(self._seen))]
        if added.ideographs and not evidence and (rate := counted - before.counted) > 0:
            self._tokens_an_ideograph = min(self._tokens_an_ideograph, rate / added.ideographs)
        return evidence

    def _evidence(self, before: _Seen, added: _Size, least: float, counted: int) -> str:
        if before.shortened:
            return "It had done so at the turn before, and the conversation has grown since."
        too_little = counted - before.counted < added.words / 2 + added.unspaced
        if before.counted and self._counts_grow and too_little:
            return (
                f"It counted {before.counted:,} tokens for the turn before, and {counted:,} for "
                "this one, though the conversation grew by more."
            )
        if counted < 0.9 * least and (self._counts_grow or counted >= _SMALLEST_CONTEXT):
            return f"It counted {counted:,} tokens in a prompt of at least {int(least):,}."
        # Tokenizers differ too much on Chinese for a bound alone to show a modest loss.
        expected = added.ideographs * self._tokens_an_ideograph
        if not before.counted and _fills_a_context(counted) and counted < 0.85 * expected:
            return (
                f"It counted {counted:,} tokens, which just fills a usual context, in a prompt of "
                f"over {added.ideographs:,} characters."
            )
        return ""


def _fills_a_context(counted: int) -> bool:
    context = 1 << (counted - 1).bit_length()
    return counted >= _SMALLEST_CONTEXT and context - counted <= _NEARLY_FULL


def _size(messages: Sequence[Message]) -> _Size:
    words, ideographs, letters = 0.0, 0, 0
    for message in messages:
        text = message.text
        if not text.isascii():
            text, found = _IDEOGRAPHS.subn("", text)
            text, others = _OTHER_UNSPACED.subn("", text)
            ideographs, letters = ideographs + found, letters + others
        words += min(len(text.split()), len(text) / 4)
    unspaced = ideographs * _FEWEST_FOR_AN_IDEOGRAPH + letters * _FEWEST_FOR_A_LETTER
    return _Size(words, unspaced, ideographs)
