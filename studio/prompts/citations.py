"""Finding where in a prompt some words stand, whatever its markup, wrapping and punctuation."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from studio.core.errors import HoldfastError
from studio.core.rule import Rule
from studio.prompts.leads import Lead
from studio.prompts.passages import Passage, passages

_TRAILING = ".!?。！？\"”’')]}*_`"
_LEADING = "\"“‘'([{*_`$£€¥"


@dataclass(frozen=True, slots=True)
class Mark:
    """A passage of a prompt, and the rules that came from it: none if it was left out."""

    start: int
    end: int
    rules: tuple[str, ...]
    passage: int
    """Its index among the prompt's passages."""


def letters(text: str) -> str:
    return "".join(map(_letters_of, text))


def _letters_of(character: str) -> str:
    if character.isascii():
        return character.lower() if character.isalnum() else ""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold()))


class Finder:
    def __init__(self, prompt: str) -> None:
        self._prompt = prompt
        # The "n" of a line break that is still written \n is no letter.
        plain = prompt if "\n" in prompt.strip() else prompt.replace("\\n", "  ")
        self._places = [at for at, each in enumerate(plain) for _ in _letters_of(each)]
        self._letters = letters(plain)

    def find(self, words: str, after: int = 0) -> tuple[int, int] | None:
        """The first place at or after that character, with the punctuation around the words."""
        wanted, text = letters(words), self._prompt
        at = self._letters.find(wanted, bisect_left(self._places, after)) if wanted else -1
        if at < 0:
            return None
        start, end = self._places[at], self._places[at + len(wanted) - 1] + 1
        while start > after and text[start - 1] in _LEADING:
            start -= 1
        while end < len(text) and text[end] in _TRAILING:
            end += 1
        return start, end

    def places(self, cut: Sequence[Passage]) -> Iterator[tuple[int, str, int, int]]:
        """Each passage's index and words, with their start and end."""
        done = 0
        passed: Sequence[Lead] = ()
        for index, passage in enumerate(cut):
            # A heading may hold the very words of the passage under it.
            for lead in passage.leads:
                if not any(lead is each for each in passed) and "⟦" not in lead.text:
                    span, first = self.find(lead.text, done), self.find(passage.cites[0], done)
                    if (
                        span
                        and first
                        and span[0] <= first[0]
                        and self.find(passage.cites[0], span[1])
                    ):
                        done = span[1]
            passed = passage.leads
            for words in passage.cites:
                if span := self.find(words, done):
                    yield index, words, *span
                    done = span[1]


@lru_cache(maxsize=2)
def _placed(prompt: str) -> tuple[Finder, list[tuple[int, str, int, int]]]:
    """Kept, since an editor asks for the marks again at each keystroke."""
    try:
        cut = passages(prompt).all
    except HoldfastError:
        return Finder(""), []
    finder = Finder(prompt)
    return finder, [(at, letters(words), a, b) for at, words, a, b in finder.places(cut)]


def marks(prompt: str, rules: Sequence[Rule]) -> tuple[Mark, ...]:
    """A rule that cites nothing, such as one written by hand, is looked for by its wording."""
    finder, places = _placed(prompt)
    known = {words for _, words, _, _ in places}
    whole: dict[str, list[str]] = {}
    partial: list[tuple[str, int, int]] = []
    for rule in rules:
        for words in rule.cites or (rule.text,):
            if letters(words) in known:
                whole.setdefault(letters(words), []).append(rule.id)
            elif span := finder.find(words):
                partial.append((rule.id, *span))
    return tuple(
        Mark(start, end, tuple(dict.fromkeys(whole.get(words, []) + touching)), index)
        for index, words, start, end in places
        for touching in [[rule for rule, a, b in partial if a < end and start < b]]
    )
