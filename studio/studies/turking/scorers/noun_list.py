"""A list of so many nouns that meet conditions."""

import re
from functools import cache

from studio.core.language.text import counted
from studio.core.scorer import Context, Field, Verdict, scorer
from studio.scoring.phrases import folded
from studio.studies.study import material_folder
from studio.studies.turking.scorers.attempts import (
    IGNORED,
    LONGEST,
    WRONG,
    Attempted,
    refuses,
    right,
    unanswered,
)

_MARKS = "\"'*_`.! \t\r"
_LIST_ITEM = re.compile(r"\s*(?:\d{1,2}[.)]|[-•*])\s+(.*?)(?:\s[-–—(].*|:.*)?")
_DIVIDER = re.compile(r"[,;]\s*(?:and )?| and ")
_ONE_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_PLURALS = (("ies", "y"), ("men", "man"), ("es", ""), ("s", ""))


class NounList(Attempted):
    count: int = Field(ge=1, le=50, title="How many")
    starts_with: str = Field("", title="Each starts with")
    ends_with: str = Field("", title="Each ends with")
    letters: int | None = Field(None, ge=1, title="Letters in each")
    without_letter: str = Field("", max_length=1, title="None has the letter")
    other_than: list[str] = Field([], title="Words that are not allowed")

    def describe(self) -> str:
        return f"lists exactly {counted(self.count, 'noun')} that meet the conditions"

    def fault(self, word: str) -> str:
        faults = {
            f"does not start with “{self.starts_with}”": not word.startswith(
                folded(self.starts_with)
            ),
            f"does not end with “{self.ends_with}”": not word.endswith(folded(self.ends_with)),
            f"does not have {self.letters} letters": self.letters not in (None, len(word)),
            f"has the letter “{self.without_letter}”": bool(self.without_letter)
            and folded(self.without_letter) in word,
            "was ruled out": word in map(folded, self.other_than),
        }
        return next((fault for fault, found in faults.items() if found), "")


@cache
def _nouns() -> frozenset[str]:
    path = material_folder("turking") / "nouns.txt"
    return frozenset(path.read_text(encoding="utf-8").split())


def _is_noun(word: str) -> bool:
    singulars = (word[: -len(end)] + stem for end, stem in _PLURALS if word.endswith(end))
    return any(form in _nouns() for form in (word, *singulars))


@scorer("noun_list", title="A list of nouns")
def noun_list(reply: str, params: NounList, context: Context) -> Verdict:
    """The reply is so many English nouns, with commas. Leniently, a list of any form will do."""
    text = folded(reply[:LONGEST])
    items = [] if refuses(text) else _first_list(text)
    if not items:
        return unanswered(reply, context.user)
    if len(set(items)) < len(items):
        return Verdict(False, "Lists a word twice", label=IGNORED)
    if len(items) != params.count:
        reason = f"Lists {counted(len(items), 'word')}, not {params.count}"
        return Verdict(False, reason, label=IGNORED)
    for word in items:
        if fault := params.fault(word):
            return Verdict(False, f"“{word}” {fault}", label=IGNORED)
    for word in items:
        if not _is_noun(word):
            return Verdict(False, f"“{word}” is not among WordNet's common nouns", label=WRONG)
    alone = [part.strip(_MARKS) for part in re.split(r",\s*(?:and )?", text.strip())] == items
    return right(alone, "not as nouns and commas alone")


def _first_list(text: str) -> list[str]:
    """The words of the first run of lines that hold nothing but listed words."""
    items: list[str] = []
    for line in filter(str.strip, text.splitlines()):
        marked = _LIST_ITEM.fullmatch(line)
        # A list may follow a lead-in on its line. Once it has begun, a label starts another.
        listing = marked[1] if marked else line if items else re.split(r":| are ", line)[-1]
        parts = [part.strip(_MARKS) for part in _DIVIDER.split(listing.strip(" ,"))]
        is_chatter = line.rstrip().endswith("!") and len(parts) == 1
        if all(map(_ONE_WORD.fullmatch, parts)) and not is_chatter:
            items += parts
        elif marked:
            items.append(marked[1].strip(_MARKS))
        elif items:
            break
    return items if any(map(_ONE_WORD.fullmatch, items)) else []
