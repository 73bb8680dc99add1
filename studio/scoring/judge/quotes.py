"""Finding the words that a judge quotes in the reply, however loosely it copied them."""

import re
from collections.abc import Iterable

from studio.core.score import Span

_QUOTED = re.compile(r'"([^"]+)"|“([^“”]+)”|「([^「」]+)」|«([^«»]+)»')
_ELLIPSIS = re.compile(r"\[?(?:\.{3,}|…)\]?")
_MARKS = " \t\n\"'“”‘’「」«»`*"
_FEWEST_LETTERS = 4
"""Of a quotation that is not letter for letter. Fewer would be found by chance."""


def quoted_in(text: str) -> tuple[str, ...]:
    return tuple("".join(groups) for groups in _QUOTED.findall(text))


def spans_of(quotes: Iterable[str], reply: str) -> tuple[Span, ...]:
    """In order, and none within another. Words that the reply does not hold give none."""
    pieces = (piece.strip(_MARKS) for quote in quotes for piece in _ELLIPSIS.split(quote))
    spans: list[Span] = []
    for start, end in sorted(filter(None, (_find(piece, reply) for piece in pieces if piece))):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return tuple(spans)


def _find(quote: str, reply: str) -> Span | None:
    # "no" is not in "know", but scripts without spaces have no such edges.
    opening, closing = (each.isascii() and each.isalnum() for each in (quote[0], quote[-1]))
    before, after = r"(?<![A-Za-z0-9])" * opening, r"(?![A-Za-z0-9])" * closing
    if found := re.search(before + re.escape(quote) + after, reply):
        return found.span()
    letters = [re.escape(each) for each in quote if each.isalnum()]
    if len(letters) < _FEWEST_LETTERS:
        return None
    found = re.search(before + r"[\W_]*".join(letters) + after, reply, re.IGNORECASE)
    return found.span() if found else None
