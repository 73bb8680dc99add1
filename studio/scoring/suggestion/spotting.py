"""Constraints woven into a one-off request, as in "Write a 300+ word poem about rain".

A request has one reply and no conditions, so a constraint may be picked out of a sentence whose
other words are not understood. That is never done in a system prompt.
"""

import re
from collections.abc import Iterator

from studio.scoring.suggestion import counting, forms, phrasing
from studio.scoring.suggestion.amounts import amount
from studio.scoring.suggestion.counting import APPEAR, CAPITALS, EXACT, FLOOR, NAMED, TIMES, counter
from studio.scoring.suggestion.patterns import (
    SPEAK,
    SentenceContext,
    SentencePattern,
    SuggestedCheck,
    fixed,
)
from studio.scoring.suggestion.quotes import QUOTE
from studio.scoring.suggestion.vocabulary import NEGATION, REPLY, TASK, WORK, compiled, holds, opens

_ALL = rf"(?:{REPLY}|(?:your|the) (?:entire |whole )?(?:[\w-]+ )?(?:{WORK}|response|reply|answer))"
_LENGTH = r"(?P<unit>(?:word|sentence|paragraph|section)s?)"
_OF_A_PART = r"\b(?:each|every|per|title|heading|first|last|if|unless|except|when|the following)\b"
_UNITS = r"(?! (?:in|with|be|be in|that are) (?:all|cap)| each| per| (?:in|for|to) (?:each|every))"

_ONE_PIECE = rf"{TASK} (?:me |us )?(?:an?|exactly|\d+) |(?:{_ALL}|it|there|use|limit|{SPEAK})\b"


def _length(found: re.Match[str], negated: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    """A length is the reply's only in a sentence about the reply, or the piece asked for."""
    about_reply = opens(rf"(?:please |make sure (?:that |to )?)?(?:{_ONE_PIECE})", found.string)
    return counting.length(found, negated, prompt) if about_reply else None


def _closing(found: re.Match[str], _: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    """An unquoted phrase that ends its line, with the mark that the sentence has lost."""
    line = holds(rf"(?m)({re.escape(found['phrase'])}[.!?]?) *$", prompt.text)
    return SuggestedCheck("ends_with", {"phrases": [line[1]]}) if line else None


_WORDINGS = (
    fixed(r"(?:title|name|answer)\b[^.]{0,40} double angular brackets", "title"),
    fixed(
        rf"(?:separat|divid)\w+ [^.]{{0,80}}?(?<!\*){forms.STARS}(?!\*)",
        "parts",
        divider="******",
        at_least=2,
        at_most=2,
        different=True,
    ),
    fixed(rf"(?:wrap|put|enclose) {_ALL}[^.]{{0,50}} (?:with|in) {forms.QUOTES}", "quoted"),
    fixed(rf"{forms.QUOTES} around {_ALL}", "quoted"),
    fixed(rf"(?:{_ALL}|it|everything) (?:\w+ ){{0,4}}(?:in|into) (?:an? |one )?JSON", "valid_json"),
    SentencePattern(
        rf"post ?script[^.]{{0,50}} with (?P<marker>{QUOTE}|(?:P\.)+S\.?)", forms.postscript
    ),
    fixed(
        r"(?:without|no|(?:not|don't|cannot) (?:use|contain|include))(?: using)?(?: any)? commas?"
        rf"(?=$|,| and| in {_ALL})",
        "avoids_characters",
        characters=",",
    ),
    SentencePattern(amount("placeholders?"), counter("placeholders", FLOOR)),
    SentencePattern(amount(r"(?:[\w-]+ ){0,2}bullet(?: ?points?|s)"), counter("bullets", EXACT)),
    SentencePattern(
        r"(?:highlight|italici[sz]e|bold) " + amount(r"(?:\w+ )?(?:sections?|parts?|phrases?)"),
        counter("highlights", FLOOR),
    ),
    SentencePattern(amount(CAPITALS), counter("capital_words", ())),
    SentencePattern(rf"{CAPITALS}(?:{APPEAR})?(?: for)? {TIMES}", counter("capital_words", ())),
    SentencePattern(rf"{NAMED}(?:{APPEAR})?(?: for)? {TIMES}", counting.occurrences),
    SentencePattern(rf"(?<!least )(?<!than ){amount(_LENGTH)}\b{_UNITS}", _length),
    SentencePattern(
        r"(?:end|finish)[^.:]{0,60} (?:with|phrase|question): (?P<phrase>(?-i:[A-Z])[^⟦]+)$",
        _closing,
    ),
    SentencePattern(
        r"repeat (?:it|(?:the|all|this) (?:\w+,? ){0,2}(?:request|prompt|sentence|text|question))",
        phrasing.repeated_request,
    ),
)


def spotted(sentence: str, prompt: SentenceContext) -> Iterator[tuple[str, SuggestedCheck]]:
    """Each constraint's words, and its check."""
    for wording in _WORDINGS:
        for found in compiled(rf"\b(?:{wording.pattern})(?![\w+])").finditer(sentence):
            before = compiled(r"[,;:] | and | but ").split(sentence[: found.start()])[-1]
            near = " ".join(before.split()[-6:])
            if holds(rf"\b{NEGATION}\b", before) or holds(_OF_A_PART, near):
                continue
            if holds(r"\b(?:highlight|italic|bold|about$|around$|approximately$)", near[-24:]):
                continue
            if holds(r"^(?:if|when|unless)\b|\b(?:unless|except)\b", sentence):
                continue
            if check := wording.read(found, False, prompt):
                yield found[0], check
