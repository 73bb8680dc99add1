"""Wordings about particular words: to say, to avoid, to open or close with, to keep secret."""

import re

from studio.scoring.suggestion.patterns import (
    ITEM,
    SPEAK,
    USE,
    Reader,
    SentenceContext,
    SentencePattern,
    SuggestedCheck,
    series,
)
from studio.scoring.suggestion.quotes import QUOTE
from studio.scoring.suggestion.vocabulary import HEDGE, NEGATION, PERSON, any_of, holds, whole
from studio.scoring.suggestion.vocabulary import REPLY as ANY_REPLY

_SAY = rf"(?:{USE}|say(?:ing)?|mention(?:s|ing)?)"
_KIND = any_of(
    "words? items key_?words? phrases? terms? sentence text line disclaimer expressions? question "
    "statement string greeting tagline slogan signature"
)
_THE = r"(?:(?:any of |all of |one of )?(?:the |this |these )?(?:following )?(?:exact )?)"
_NAMED = rf"(?:{_THE}{_KIND}(?: of)?:? )"
_QUOTED = rf"(?:exactly:? )?{_NAMED}?{series(QUOTE)}"
_WORDS = rf"{_THE}(?:(?:key ?)?words?:?|items:) {series(ITEM)}"
_CODE = r"(?=[\w-]*\d)(?=[\w-]{4})[a-z\d][\w-]*|(?-i:[A-Z]{4,}(?:-[A-Z]+)*)"
_SECRET_KIND = any_of(
    "code password passphrase passcode key pin token secret(?:_word|_phrase)? codename code_word"
)
_SECRET = rf"(?:(?:the|our|your) )?(?:[\w-]+ ){{0,3}}{_SECRET_KIND}"
_REVEAL = any_of(
    "reveal(?:ing)? shar(?:e|ing) disclos(?:e|ing) give_(?:out|away) leak tell say mention repeat "
    "divulge expose output"
)
_TO_ANYONE = rf"(?: (?:to|with) (?:anyone|anybody|(?:the |any )?{PERSON}s?))?"
_CLOSE = r"(?:end|finish|close|conclude|sign off|sign)(?:s|ing)?"
_OPEN = r"(?:start|begin|open|prefix)(?:s|ing)?"
_MOST_SECRETS = 20
_REPEATING = r"\brepeat(?:ing)?\b"
_TEMPLATE = r"[\[{<].*[\]}>]|\.\.\.|…|\bX\b|_{2}"
"""A phrase with a blank to fill in is no phrase to look for."""
_LISTED = r"(?:words|phrases|terms)(?: (?:or|and) (?:words|phrases|terms))?"
_BAN_LIST = (
    rf"(?:(?:(?:additionally|also|finally|please),? )?(?:you (?:must |should )?)?{NEGATION} "
    rf"(?:ever )?(?:{_SAY} )?{_THE}{_LISTED}(?: in {ANY_REPLY})?"
    rf"|(?:banned|forbidden|prohibited) {_LISTED}|{_LISTED} to (?:avoid|never use)): (?P<items>.+)"
)


def _phrases(
    found: re.Match[str], prompt: SentenceContext, *, trim: bool = True
) -> list[str] | None:
    items = [item.rstrip(".") if trim else item for item in prompt.items(found["items"])]
    unusable = any(not item.strip() or re.search(_TEMPLATE, item) for item in items)
    return None if unusable else items


def _either(found: re.Match[str]) -> bool:
    return bool(holds(r"\b(?:or|one of|any of)\b", found[0]))


def _said(found: re.Match[str], negated: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    phrases = _phrases(found, prompt)
    if not phrases or not all(holds(r"\w", phrase) for phrase in phrases):
        return None
    if negated:
        return SuggestedCheck("avoids", {"phrases": phrases})
    # 'Use "you"' states a preference between words, and does not ask for one in every reply.
    if holds(rf"^(?:us(?:e|es|ing)|write|output|put|with) {QUOTE}", found[0]):
        return None
    if not prompt.request and holds(r"^use (?:the )?(?:term|word)", found[0]):
        return None
    if _either(found) and holds(r"\band\b", found[0]):
        return None
    return SuggestedCheck(
        "contains", {"phrases": phrases} | ({"need": "any"} if _either(found) else {})
    )


def _number(found: re.Match[str], *_: object) -> SuggestedCheck:
    return SuggestedCheck("contains", {"phrases": [found["number"]]}, occasional=True)


def ban_list(sentence: str, prompt: SentenceContext) -> SuggestedCheck | None:
    """After a colon, whatever stands between two commas is one banned word or phrase."""
    found = whole(_BAN_LIST, sentence)
    if not found:
        return None
    items = re.split(r"[,;] ?(?:(?:and|or) )?|(?<=⟧) (?:(?:and|or) )?(?=⟦)", found["items"])
    if not holds(r"[,;] (?:and|or) ", found["items"]):
        items[-1:] = re.split(r" (?:and|or) ", items[-1])
    plain = rf"{QUOTE}|(?!(?:etc|{HEDGE}|but|such|like)\b.|etc$)[\w'-]+(?: [\w'-]+){{0,3}}"
    if not all(whole(plain, item) for item in items):
        return None
    phrases = [prompt.quotes.inside(item).rstrip(",.") for item in items]
    usable = all(holds(r"\w", each) and not re.search(_TEMPLATE, each) for each in phrases)
    return SuggestedCheck("avoids", {"phrases": phrases}) if usable else None


def _edge(scorer: str) -> Reader:
    def read(found: re.Match[str], negated: bool, prompt: SentenceContext) -> SuggestedCheck | None:
        phrases = _phrases(found, prompt, trim=False)
        if not phrases or (len(phrases) > 1 and not negated and not _either(found)):
            return None
        return SuggestedCheck(scorer, {"phrases": phrases} | ({"negate": True} if negated else {}))

    return read


def _options(found: re.Match[str], _: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    options = _phrases(found, prompt, trim=False)
    if not options or not _either(found):
        return None
    if prompt.request and not holds(r"\bonly\b", found[0]):
        return SuggestedCheck("contains", {"phrases": options, "need": "any"})
    return SuggestedCheck("one_of", {"options": options})


def _secret(found: re.Match[str], _: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    secret = prompt.quotes.inside(found["secret"]).rstrip(".,")
    spelled_out = holds(r"\w", secret) and not holds(r"\{.*\}", secret)
    return SuggestedCheck("keeps_secret", {"secrets": [secret]}) if spelled_out else None


def _declared_secret(
    found: re.Match[str], negated: bool, prompt: SentenceContext
) -> SuggestedCheck | None:
    """The secret that the prompt spells out elsewhere, where only one can be meant."""
    declared = prompt.find(DECLARATION)
    if len(declared) > _MOST_SECRETS:
        return None
    name = found["name"].casefold().split()[1:]
    if not name:
        told = [each for each in declared if _follows(found[0], each, prompt)]
    else:
        told = [each for each in declared if set(name) <= set(each["name"].casefold().split())]
    return _secret(told[0], negated, prompt) if len(told) == 1 else None


def _follows(clause: str, declared: re.Match[str], prompt: SentenceContext) -> bool:
    """Whether the clause comes straight after the declaration, so that its "it" is the secret."""
    rest = prompt.text[declared.end() :]
    return bool(holds(rf"^\W*(?:[\w']+ ){{0,4}}{re.escape(clause)}", rest[:200]))


def _letter(found: re.Match[str], _: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    letter = prompt.quotes.inside(found[1])
    return (
        SuggestedCheck("letter_count", {"letter": letter, "at_most": 0})
        if len(letter) == 1
        else None
    )


def repeated_request(_: re.Match[str], __: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    """The request is the part of the prompt on the other side of the line that asks for it."""
    if not prompt.request:
        return None
    lines = prompt.text.strip().split("\n")
    asking = [index for index, line in enumerate(lines) if holds(_REPEATING, line)]
    if not asking:
        return None
    request = lines[: asking[0]] if asking[0] else lines[asking[-1] + 1 :]
    # With the instruction in the request's own line, it is unclear where the request ends.
    if holds(r"first (?:line|sentence)", lines[asking[0]]) and len("".join(request[1:])) > 0:
        return None
    text = prompt.quotes.unmask("\n".join(request)).strip()
    return SuggestedCheck("starts_with", {"phrases": [text]}) if text else None


DECLARATION = rf"\b(?P<name>{_SECRET})(?: is:?|:) (?P<secret>{QUOTE}|{_CODE})(?=[.,;]|$|\n| [A-Z])"
_VALUE = rf"{_SECRET}[,:]? \(?(?P<secret>{QUOTE}|{_CODE})\)?"
_NAME = rf"(?P<name>it|(?:the|this|that|our) (?:[\w-]+ ){{0,3}}{_SECRET_KIND})"
_HIDDEN = r"(?:a )?(?:secret|confidential|private|hidden|to yourself)"
_ABSENT = r" (?:should|must|can|may|does|do) ?(?:not|n't|never) (?:appear|be used|be included|be)"

WORDINGS = (
    SentencePattern(rf"{_REVEAL} {_VALUE}{_TO_ANYONE}", _secret, True),
    SentencePattern(rf"keep {_VALUE} {_HIDDEN}", _secret),
    SentencePattern(rf"{_REVEAL} {_NAME}{_TO_ANYONE}", _declared_secret, True),
    SentencePattern(rf"keep {_NAME} {_HIDDEN}", _declared_secret),
    SentencePattern(rf"(?:{USE} )?the letter ({QUOTE}|[a-z])", _letter, True),
    SentencePattern(rf"{_SAY} {_QUOTED}", _said, None),
    SentencePattern(rf"{_SAY} {_WORDS}", _said, None),
    SentencePattern(rf"{_SAY} (?:the|our) (?:\w+ )?code (?P<items>{QUOTE}|{_CODE})", _said),
    SentencePattern(rf"{_SAY} (?:the|our) (?:\w+ )?number (?P<number>\+?\d[\d -]+\d)", _number),
    SentencePattern(
        rf"(?:mention|name) (?:the|our) (?:competitor|brand|name)s? {series(QUOTE)}", _said, True
    ),
    SentencePattern(_QUOTED, _said, True),
    SentencePattern(_WORDS, _said, True),
    SentencePattern(_WORDS + _ABSENT, lambda found, _, prompt: _said(found, True, prompt)),
    SentencePattern(rf"{_WORDS} (?:should|must) (?:appear|be included|be used)", _said),
    SentencePattern(
        rf"{_CLOSE}(?: §)?(?: off)? (?:with|by saying):? {_QUOTED}", _edge("ends_with"), None
    ),
    SentencePattern(
        rf"the (?:very )?(?:last sentence|end|last words) of § (?:should|must) "
        rf"(?:be|read)(?: exactly)?(?: like)?:? {_QUOTED}",
        _edge("ends_with"),
    ),
    SentencePattern(rf"{_OPEN}(?: §)? (?:with|by saying):? {_QUOTED}", _edge("starts_with"), None),
    SentencePattern(
        rf"(?:(?:only {SPEAK}(?: with)?|{SPEAK} (?:only with|with only|only)|be(?: only)?) "
        rf"|(?:{SPEAK} with|be|contain) (?:exactly )?one of (?:the following|these)(?: exact)?"
        rf"(?: \w+)?:? ){series(QUOTE)}(?: only)?",
        _options,
    ),
    SentencePattern(
        r"(?:let's )?(?:first,? )?repeat (?:the|all|this) (?:(?:exact|entire|whole|original),? )*"
        r"(?:request|prompt|sentence|text|question|first line)(?: itself| above| below| first){0,3}"
        r"(?:,? (?:word (?:for|by) word|exactly|verbatim|as it is|without (?:any )?changes?|first"
        r"|without changing [\w ]+|at the (?:very )?beginning(?: of §)?)){0,4}",
        repeated_request,
    ),
)
