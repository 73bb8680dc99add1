"""How long a reply is."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from studio.core.errors import HoldfastError
from studio.core.language.text import counted
from studio.core.scorer import Context, Field, Span, Verdict, scorer

from ._counting import Limits, limit_passed
from ._prose import UNSPACED_LETTER, lines, paragraphs, trimmed, word_count, words
from ._reading import forgiving
from ._sentences import punkt_sentences, sentences

_IFEVAL_WORD = re.compile(r"\w+")


class Length(Limits):
    unit: Literal["words", "sentences", "paragraphs", "lines", "characters"] = Field(
        "words", title="Count"
    )

    def describe(self) -> str:
        return self.in_words(self.unit[:-1])


@scorer("length", title="Length", cut_off=limit_passed)
@forgiving
def length(reply: str, params: Length, context: Context) -> Verdict:
    """The reply has a number of words, sentences, paragraphs, lines or characters."""
    if params.unit == "characters":
        return _on_characters(reply, params)
    if params.unit == "words" and not params.ifeval:
        if not reply.isascii() and len(UNSPACED_LETTER.findall(reply)) > len(reply) / 4:
            raise HoldfastError("This script does not mark where words end. Count characters.")
        # Counting is quicker than finding where each word is, which few replies need.
        count = word_count(reply)
        if not params.exceeded_by(count):
            return params.on_count(count, counted(count, "word"))
    spans = _splitter(params)(reply)
    over = spans[params.at_most :]
    excess = [(over[0][0], over[-1][1])] if over else []
    return params.on_count(len(spans), counted(len(spans), params.unit[:-1]), excess)


def _on_characters(reply: str, params: Length) -> Verdict:
    start, end = trimmed(reply, (0, len(reply)))
    starts: Sequence[int] = range(start, end)
    if not reply.isascii():
        import regex

        # An emoji, or a letter with its accent, may be several code points.
        starts = [start + found.start() for found in regex.finditer(r"\X", reply[start:end])]
    excess = [(first, end) for first in starts[params.at_most :][:1]]
    return params.on_count(len(starts), counted(len(starts), "character"), excess)


def _splitter(params: Length) -> Callable[[str], list[Span]]:
    if params.unit == "words":
        return _ifeval_words if params.ifeval else words
    if params.unit == "sentences":
        return punkt_sentences if params.ifeval else sentences
    return paragraphs if params.unit == "paragraphs" else lines


def _ifeval_words(text: str) -> list[Span]:
    return [found.span() for found in _IFEVAL_WORD.finditer(text)]
