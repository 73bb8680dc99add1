"""Values known to identify someone, found again in text however they are spaced or capitalised."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from studio.core.score import Span
from studio.scoring.phrases import UNSPACED
from studio.sharing.personal.fields import Holds, could_be_a_name, is_someone

_SINGLE = rf"{UNSPACED}\uac00-\ud7af"
# JSON's escapes for a new line or a tab would otherwise join the word that follows them.
_TOKEN = re.compile(rf"\\[nrt]|[{_SINGLE}]|(?:[^\W_{_SINGLE}]|[\u0300-\u036f])++")
_LETTER = re.compile(r"\\{1,4}u([0-9a-fA-F]{4})|.", re.DOTALL)
_SHORTEST = 4
_NOTE_WORDS = 3
_LONGEST = 60
_TITLES = re.compile("mrs?|ms|miss|mx|dr|prof|sir|jr|sr|de[lrn]?|v[ao]n|l[ae]|d[ai]|the")
_ALSO_WORDS = """
    al an april art august baker banks bell best bill black bond book brown can case chance
    chase check cook cross dawn day dean do drew early east faith field ford frank free gene
    good grace grant gray green guy hall hand happy he hill hope house hunt in jack joy june key
    king lane law list little long love low man march mark max may miles min more new night no
    north page park pat penny post power price rich rose said sales sharp short small so son
    south spring star stone street strong sue summer sun support team to wall ward way weeks
    well west white will winter wise wood woods you young
"""
"""Names that are masked by themselves only where they have a capital."""


@lru_cache(maxsize=65536)
def _folded(token: str) -> str:
    letters = unicodedata.normalize("NFKD", token.casefold())
    return "".join(each for each in letters if not "\u0300" <= each <= "\u036f")


def _tokens(text: str) -> list[tuple[str, int, int]]:
    """Each word with its start and end. JSON may spell any of its letters as a number."""
    places: Sequence[int] = range(len(text) + 1)
    if "\\u" in text:
        letters = list(_LETTER.finditer(text))
        places = [*(each.start() for each in letters), len(text)]
        text = "".join(chr(int(each[1], 16)) if each[1] else each[0] for each in letters)
    found = (each for each in _TOKEN.finditer(text) if each[0][0] != "\\")
    return [(each[0], places[each.start()], places[each.end()]) for each in found]


class KnownValues:
    """Looked up word by word, so a hundred thousand names cost no more than one."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, ...], Holds] = {}
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, value: str, holds: Holds) -> None:
        if not is_someone(value):
            return
        if holds == "names" and could_be_a_name(value):
            self._keep(value, holds, shortest=2)
            for part in re.split(r"[\s,.-]+", value):
                if not _TITLES.fullmatch(part.lower()) and is_someone(part):
                    self._keep(part, holds, shortest=2)
        elif holds != "notes" or len(value.split()) >= _NOTE_WORDS:
            self._keep(value, holds, shortest=3 if holds == "credentials" else _SHORTEST)
        if holds == "addresses":
            for line in re.split(r"[,\n]", value):
                if any(map(str.isdigit, line)):
                    self._keep(line, holds, shortest=_SHORTEST + 1)
                    if len((street := line.strip(" 0123456789")).split()) > 1:
                        self._keep(street, holds, shortest=_SHORTEST + 1)

    def find(self, text: str, *, least_words: int = 1) -> Iterator[tuple[Holds, Span]]:
        tokens = _tokens(text) if self._values else []
        words = [_folded(each[0]) for each in tokens]
        for at, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                key = tuple(words[at : at + length])
                if len(key) < max(length, least_words) or key not in self._values:
                    continue
                if length > 1 or not tokens[at][0].islower() or word not in _ALSO_WORDS.split():
                    yield self._values[key], (tokens[at][1], tokens[at + length - 1][2])

    def _keep(self, value: str, holds: Holds, *, shortest: int) -> None:
        key = tuple(_folded(each[0]) for each in _tokens(value)[:_LONGEST])
        if sum(map(len, key)) >= shortest:
            self._values.setdefault(key, holds)
            self._lengths[key[0]].add(len(key))
