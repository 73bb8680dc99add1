"""The words, lines and paragraphs of a reply, as a reader counts them."""

import re
from itertools import filterfalse

from studio.core.scorer import Span

_IDEOGRAPHS = r"\u3041-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# A word runs from its first letter to the next space or long dash. An ideograph is a word.
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W_][^\s—…{_IDEOGRAPHS}]*")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]\S*")
_LIST_NUMBER = re.compile(r"\n[ \t]*+\d{1,3}[.)](?=[ \t])")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_URL = re.compile(r"(?:https?://|www\.)\S*[\w/]")

HAS_LETTER = re.compile(r"[^\W_]")
IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
UNSPACED_LETTER = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
"""Of Thai, Lao, Burmese or Khmer, which do not mark where a word ends."""
HEADING = re.compile(r"#{1,6}[ \t][^\n]*|\*\*[^*\n]+(?<![.!?])\*\*:?|[\"“*]*+<<[^<>\n]+>>\**")


def word_set(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


def words(text: str) -> list[Span]:
    """“Don't”, “well-known” and “3.5” are one word each. A bullet or an emoji is none."""
    text, pattern = _countable(text)
    return [found.span() for found in pattern.finditer(text)]


def word_count(text: str) -> int:
    text, pattern = _countable(text)
    # Most words are letters between spaces, which need no pattern.
    pieces = text.split()
    if not text.isascii() and IDEOGRAPH.search(text):
        return len(pattern.findall(text))
    others = list(filterfalse(str.isalnum, pieces))
    return len(pieces) - len(others) + len(pattern.findall(" ".join(others)))


def lines(text: str) -> list[Span]:
    return [found.span() for found in _LINE.finditer(text)]


def paragraphs(text: str) -> list[Span]:
    """Blocks between blank lines. A heading or a horizontal rule is no paragraph."""
    blocks = [trimmed(text, span) for span in between(text, _BLANK_LINE)]
    return [
        span
        for span in blocks
        if HAS_LETTER.search(text, *span) and not HEADING.fullmatch(text, *span)
    ]


def between(text: str, divider: re.Pattern[str]) -> list[Span]:
    edges = [0, *(edge for found in divider.finditer(text) for edge in found.span()), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def trimmed(text: str, span: Span) -> Span:
    part = text[span[0] : span[1]]
    start = span[0] + len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def without_code(text: str) -> str:
    """Code turned to spaces, so that positions hold."""
    return _CODE.sub(blanked, text) if "`" in text else text


def without_code_or_links(text: str) -> str:
    text = without_code(text)
    return _URL.sub(blanked, text) if "://" in text or "www." in text else text


def blanked(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _countable(text: str) -> tuple[str, re.Pattern[str]]:
    text = _LIST_NUMBER.sub(blanked, "\n" + text)[1:].replace("--", "  ")
    return text, _ASCII_WORD if text.isascii() else _WORD
