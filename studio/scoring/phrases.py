"""Finding a phrase in text as a reader would: as whole words, whatever the case and typography."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from studio.core.score import Span

Match = Literal["words", "word_forms", "anywhere"]

UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    r"\uf900-\ufaff\U00020000-\U0003134f"
)
"""Scripts that put no space between words, as the inside of a character class."""

# Korean has spaces, but joins its particles to the word.
_NO_EDGES = re.compile(rf"[{UNSPACED}\uac00-\ud7af]")
_TWINS = {
    **dict.fromkeys("‘’‚ʼ′", "'"),
    **dict.fromkeys("“”„″", '"'),
    **dict.fromkeys("\u2010\u2011\u2212", "-"),
    **dict.fromkeys("\u00a0\u2009\u202f\u3000", " "),
    **{chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
}
_HAS_TWIN = re.compile(f"[{''.join(_TWINS)}]")
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


def lowered(text: str) -> str:
    """Lower case of the same length, so that a position in one is a position in the other."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().replace("ς", "σ")


# Room for a batch of replies, which each scorer goes through in turn.
@lru_cache(maxsize=512)
def folded(text: str, match_case: bool = False) -> str:
    """The text with plain quotes, hyphens, spaces and widths, at the same length."""
    if not text.isascii():
        text = _HAS_TWIN.sub(lambda found: _TWINS[found[0]], text)
    return text if match_case else lowered(text)


def find(text: str, phrase: str, match: Match = "words", match_case: bool = False) -> list[Span]:
    """Every place where the phrase stands, without overlaps."""
    if not phrase.strip():
        return []
    if match == "anywhere":
        text = text if match_case else lowered(text)
    else:
        text = folded(text, match_case)
    pattern = _pattern(phrase, match, match_case)
    spans: list[Span] = []
    at = 0
    while found := pattern.search(text, at):
        if match == "anywhere" or stands_alone(text, *found.span()):
            spans.append(found.span())
            at = found.end()
        else:
            at = found.start() + 1
    return spans


def mentions(text: str, phrases: Iterable[str]) -> bool:
    """Whether any of the phrases is there, in any of its forms."""
    return any(find(text, phrase, "word_forms") for phrase in phrases)


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether the slice is no part of a longer word or number."""
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    if after == "'t" and text[end - 1] == "n":
        return False
    return not _joins(text[start], before[::-1]) and not _joins(text[end - 1], after)


def _joins(edge: str, beyond: str) -> bool:
    if not beyond or not _in_word(edge):
        return False
    return _in_word(beyond[0]) or (edge.isdigit() and beyond[0] in ".," and beyond[1:].isdigit())


@lru_cache(maxsize=4096)
def _in_word(character: str) -> bool:
    if character == "\ufe0f" or _NO_EDGES.match(character):
        return False
    return unicodedata.category(character)[0] in "LMN"


@lru_cache(maxsize=4096)
def _pattern(phrase: str, match: Match, match_case: bool) -> re.Pattern[str]:
    if match == "anywhere":
        return re.compile(re.escape(phrase if match_case else lowered(phrase)))
    spellings = []
    for form in ("NFC", "NFD"):
        *leading, last = folded(unicodedata.normalize(form, phrase), match_case).split()
        endings = _forms(last) if match == "word_forms" else [last]
        ending = "|".join(map(re.escape, sorted(endings, key=len, reverse=True)))
        first, *later = *map(re.escape, leading), f"(?:{ending})"
        # Markdown emphasis may open or close between the words. A word may be such marks too, so
        # each gap is settled once, and is short where the phrase could start anywhere in a gap.
        gap = r"[\s*_`]" + ("+?" if phrase.strip()[0] not in "*_`" else "{1,20}?")
        spellings.append(first + "".join(f"(?>{gap}{word})" for word in later))
    return re.compile("|".join(dict.fromkeys(spellings)))


def _forms(word: str) -> list[str]:
    """The regular English inflections: "car" gives "cars", but not "cares" or "caring"."""
    if len(word) < 3 or not (word.isascii() and word[-3:].isalpha()):
        return [word]
    forms = [word, word + "s"]
    if word.endswith(("s", "x", "z", "ch", "sh", "o")):
        forms.append(word + "es")
    if word.endswith("e"):
        return [*forms, word + "d", word + "ing", word[:-1] + "ing"]
    if word.endswith("y") and word[-2] not in "aeiou":
        return [*forms, word[:-1] + "ies", word[:-1] + "ied", word + "ing"]
    stems = [word + word[-1]] if _SHORT_SYLLABLE.fullmatch(word) else [word, word + word[-1]]
    return [*forms, *(stem + ending for stem in stems for ending in ("ed", "ing"))]
