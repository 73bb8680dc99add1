"""The table of wordings that have an exact check, and what an entry in it is given."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from studio.scoring.suggestion.quotes import QUOTE, Quotes
from studio.scoring.suggestion.vocabulary import any_of, compiled, whole

REPLY = "§"
"""What every name for the reply has become by the time that a wording is matched."""

USE = any_of(
    "us(?:e|es|ing) includ(?:e|es|ing) contain(?:s|ing)? ha(?:ve|s|ving) add(?:ing)? put(?:ting)? "
    "writ(?:e|ing) provid(?:e|ing) giv(?:e|ing) insert(?:ing)? send(?:ing)? output with"
)
SPEAK = any_of("respond reply answer write speak communicate output talk")
_NOT_A_WORD = any_of(
    "limit count above below of that which from in for you the a an and or to it as like such "
    "list choice order with per at should must is are"
)
ITEM = rf"(?:{QUOTE}|(?!{_NOT_A_WORD}\b)[^\W\d_][\w'-]*)"


def series(item: str) -> str:
    return rf"\[?(?P<items>{item}(?:(?:,? (?:and|or|nor) |, |(?<=⟧) (?=⟦)){item})*)\]?"


@dataclass(frozen=True, slots=True)
class SuggestedCheck:
    scorer: str
    params: Mapping[str, Any] = field(default_factory=dict)
    occasional: bool = False
    """Nobody means it for every reply unless they say so, as with giving a phone number."""


@dataclass(slots=True)
class SentenceContext:
    """What the rest of the prompt tells about one of its sentences."""

    written: str
    text: str
    """With its quotations masked."""
    quotes: Quotes
    request: bool
    """It asks for one piece of work, where a system prompt governs a whole conversation."""
    readings_left: int = 20_000
    """Bounds the time taken. Once it is spent, the remaining rules go to the judge."""
    _found: dict[str, list[re.Match[str]]] = field(default_factory=dict)

    def find(self, pattern: str) -> list[re.Match[str]]:
        """Every match in the prompt. Kept, or each sentence would search it all again."""
        if pattern not in self._found:
            self._found[pattern] = list(compiled(pattern).finditer(self.text))
        return self._found[pattern]

    def items(self, listed: str) -> list[str]:
        """The phrases of a series, less the commas and full stop that American style tucks in."""
        found = re.split(r",? (?:and|or|nor) |, |(?<=⟧) (?=⟦)", listed, flags=re.IGNORECASE)
        return [self.quotes.inside(item).rstrip(",") for item in found]


Reader = Callable[[re.Match[str], bool, SentenceContext], SuggestedCheck | None]
"""Takes the match, whether the clause is negated, and the prompt."""


@dataclass(frozen=True, slots=True)
class SentencePattern:
    pattern: str
    read: Reader
    negated: bool | None = False
    """Whether it follows a "never". None for both."""

    def check(self, body: str, negated: bool, prompt: SentenceContext) -> SuggestedCheck | None:
        found = self.negated in (None, negated) and whole(self.pattern, body)
        return self.read(found, negated, prompt) if found else None


def fixed(pattern: str, scorer: str, *, negated: bool = False, **params: Any) -> SentencePattern:
    return SentencePattern(pattern, lambda *_: SuggestedCheck(scorer, params), negated)
