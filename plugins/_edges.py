"""How a reply opens and closes, once its decoration is set aside."""

import re

from studio.core.language.text import listed
from studio.core.scorer import Field, Span, Verdict
from studio.scoring.phrases import find, folded

from ._phrase_params import Phrases
from ._prose import HAS_LETTER
from ._reading import Readable

_TOKEN = re.compile(r"\S+")
_LETTER_OR_STOP = re.compile(r"[^\W_]|[.!?。！？]")
_ROOM = 200
"""Characters of decoration, at most, around a phrase at the edge of a reply."""


class Edge(Readable):
    phrases: Phrases = Field(description="Any one of them will do.")
    negate: bool = Field(False, title="It must not")

    def in_words(self, verb: str) -> str:
        opening = f"never {verb}s" if self.negate else f"{verb}s"
        return f"{opening} with {listed(self.phrases, 'or')}"

    def on_edge(self, verb: str, reply: str, found: Span | None, instead: Span) -> Verdict:
        if found:
            reason = f"{verb}s with {listed([reply[slice(*found)]])}"
            return Verdict(not self.negate, reason, [found] if self.negate else ())
        reason = f"Does not {verb.lower()} with {listed(self.phrases, 'or')}"
        return Verdict(self.negate, reason, () if self.negate else [instead])


def opening(text: str, phrase: str) -> Span | None:
    """Where the phrase is, if only quotes, markdown or emoji come before it."""
    phrase = _bare(phrase)
    for start, end in find(text[: 2 * len(phrase) + _ROOM], phrase)[:1]:
        if not HAS_LETTER.search(text, 0, start):
            return start, end
    return None


def closing(text: str, phrase: str) -> Span | None:
    """Where the phrase is, if only punctuation, markdown or emoji come after it."""
    phrase = _bare(phrase)
    skipped = max(len(text.rstrip()) - 2 * len(phrase) - _ROOM, 0)
    for start, end in find(text[skipped:], phrase)[-1:]:
        # A phrase that is a mark, such as "!", must be the last mark.
        beyond = HAS_LETTER if HAS_LETTER.search(phrase) else _LETTER_OR_STOP
        if not beyond.search(text, skipped + end):
            return skipped + start, skipped + end
    return None


def first_words(text: str, count: int) -> Span:
    tokens = [found.span() for found in _TOKEN.finditer(text[: 20 * count + _ROOM])][:count]
    return (tokens[0][0], tokens[-1][1]) if tokens else (0, 0)


def last_words(text: str, count: int) -> Span:
    start, end = first_words(text[::-1], count)
    return len(text) - end, len(text) - start


def _bare(phrase: str) -> str:
    """Without a last full stop, which a rule's quotation often takes from its own sentence."""
    stripped = phrase.strip()
    bare = stripped[:-1] if folded(stripped).endswith((".", "。")) else stripped
    return bare if HAS_LETTER.match(bare[-1:]) else stripped
