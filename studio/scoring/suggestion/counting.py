"""Wordings that count something: words, paragraphs, bullets, questions, letters."""

import re

from studio.scoring.suggestion.amounts import NUMBER, ORDINAL, amount, bounds, number, ordinal
from studio.scoring.suggestion.patterns import (
    ITEM,
    SPEAK,
    USE,
    Reader,
    SentenceContext,
    SentencePattern,
    SuggestedCheck,
)
from studio.scoring.suggestion.quotes import QUOTE
from studio.scoring.suggestion.vocabulary import any_of, holds

EXACT = ("at_least", "at_most")
FLOOR = ("at_least",)
_HAVE = (
    rf"(?:(?:{USE}|{SPEAK}(?: in| with| using| as)?|(?:there (?:should |must |to )?)?(?:be|is|are)"
    rf"(?: in the form of| written in| limited to| kept(?: to)?)?|consists? of|in|of|stay|go"
    rf"|(?:keep|make|put|organi[sz]e|format|structure|split|write|give) §(?: (?:short|brief"
    rf"|concise),?)?"
    rf"(?: to| at| in| into| as| contain)?"
    rf"|(?:limit|restrict|cap|keep) (?:§|yourself|§ length|the length of §) (?:to|at)"
    rf"|(?:§ )?length(?: of §)?(?::| (?:should|must) be)|the (?:total )?number of words "
    rf"(?:should|must) be) )?"
)
_CEILING = r"\b(?:limit|limited|restrict|cap|keep|kept)\b"
_MARKDOWN = (
    r"(?: (?:in|with|using)(?: the)? markdown(?: format| syntax| bullet points?(?: format)?)?)?"
)
TIMES = amount(r"(?:times?)?")
APPEAR = (
    r"(?: (?:should|must|has to|needs to|to))?(?: only)? (?:appears?|be used|occurs?|shows? up)"
)
CAPITALS = (
    r"(?:words?(?: that are| be)? (?:with|in) (?:all[ -])?(?:capital letters|caps|capitals"
    r"|uppercase)"
    r"|(?:such )?(?:all[ -]caps|all[ -]capital|fully capitali[sz]ed) words?)"
)
_MARK = any_of("highlight italici[sz]e bold highlight/bold")
_SECTION_MARKER = r"(?:[Ss]ection|[Pp]aragraph|each)\b[^.]{0,80}\b([A-Z]\w+) X\b"
_DIVIDED = (
    r"(?:,? (?:each |that are |which are )?(?:separated|divided) (?:by|with|using) "
    r"(?:\*\*\*|⟦\d+⟧|[\w :()*]*(?:\*\*\*\)?|new ?lines?|line breaks?|blank lines?)))?"
)


def counter(scorer: str, bare: tuple[str, ...], **params: str) -> Reader:
    def read(found: re.Match[str], negated: bool, _: SentenceContext) -> SuggestedCheck | None:
        capped = holds(_CEILING, found[0])
        limits = bounds(found, negated=negated, bare=("at_most",) if capped else bare)
        return SuggestedCheck(scorer, params | limits) if limits else None

    return read


def length(found: re.Match[str], negated: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    unit = found["unit"].casefold().removesuffix("s") + "s"
    if unit in ("paragraphs", "sections", "parts", "stanzas"):
        text = prompt.written
        if "***" in text and holds(r"(?<!\*)\*\*\*(?!\*)", text) and prompt.find("separat|divid"):
            return counter("parts", EXACT)(found, negated, prompt)
        if marker := prompt.request and re.search(_SECTION_MARKER, text):
            return counter("sections", FLOOR, marker=marker[1])(found, negated, prompt)
        if unit != "paragraphs":
            return None
    # "In 50 words" asks for about that many.
    bare = () if unit in ("words", "characters") else EXACT
    return counter("length", bare, unit=unit)(found, negated, prompt)


def occurrences(
    found: re.Match[str], negated: bool, prompt: SentenceContext
) -> SuggestedCheck | None:
    item = prompt.quotes.inside(found["item"])
    if found["kind"].casefold() != "letter":
        return counter("phrase_count", (), phrase=item)(found, negated, prompt)
    reader = counter("letter_count", (), letter=item)
    return reader(found, negated, prompt) if len(item) == 1 else None


def _questions(found: re.Match[str], negated: bool, _: SentenceContext) -> SuggestedCheck | None:
    limits = bounds(found, negated=negated, bare=()) or {}
    if set(limits) != {"at_most"} or not limits["at_most"]:
        return None
    return SuggestedCheck("asks_question", {**limits, "optional": True})


def _opening_word(found: re.Match[str], _: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    nth = found["nth"]
    if nth and nth.casefold() == "last":
        totals = prompt.find(rf"\b({NUMBER}) paragraphs")
        paragraph = number(totals[0][1]) if len(totals) == 1 else 0
    else:
        paragraph = ordinal(nth) if nth else number(found["number"])
    word = prompt.quotes.inside(found["item"]).rstrip(".,")
    if not paragraph or not word.isalpha():
        return None
    return SuggestedCheck("paragraph_starts_with", {"paragraph": paragraph, "word": word})


UNIT = r"(?P<unit>(?:word|sentence|paragraph|line|character|section|part|stanza)s?)"
NAMED = rf"(?:the )?(?P<kind>word|keyword|phrase|letter) (?P<item>{ITEM}|[a-z])"
_PARAGRAPH = rf"(?:(?:the )?(?P<nth>{ORDINAL}|last) paragraph|paragraph (?P<number>{NUMBER}))"
_WITH_WORD = rf"with (?:(?:the )?word |(?={QUOTE}))(?P<item>{ITEM})"
_HIGHLIGHTS = r"(?:text )?(?:sections?|parts?|phrases?|words?|key ?\w+|text)"

WORDINGS = (
    SentencePattern(
        rf"(?P<unit>word|sentence|character) limit(?: is|:) ({NUMBER})",
        lambda found, *_: SuggestedCheck(
            "length", {"unit": found["unit"].casefold() + "s", "at_most": number(found[2])}
        ),
    ),
    SentencePattern(_HAVE + amount(rf"(?:short |concise |brief )?{UNIT}") + _DIVIDED, length, None),
    SentencePattern(
        _HAVE + amount(r"(?:(?:very |short |markdown )*bullet(?: ?points?|s))") + _MARKDOWN,
        counter("bullets", EXACT),
        None,
    ),
    SentencePattern(
        _HAVE
        + amount("placeholders?")
        + r"(?:,? (?:(?:that are |which (?:are|should be) )?(?:represented|marked|indicated) )?"
        r"(?:by|with|in|using) (?:square )?brackets)?",
        counter("placeholders", FLOOR),
    ),
    SentencePattern(
        rf"(?:use markdown to )?{_MARK} {amount(_HIGHLIGHTS)}(?: of §)?{_MARKDOWN}"
        rf"(?: (?:using|with|by starting and ending with) (?:{QUOTE}|\*|asterisks))?",
        counter("highlights", FLOOR),
    ),
    SentencePattern(
        _HAVE + amount(rf"(?:highlighted|italic|italici[sz]ed|bold) {_HIGHLIGHTS}") + _MARKDOWN,
        counter("highlights", FLOOR),
    ),
    *(
        SentencePattern(pattern, counter("capital_words", ()), None)
        for pattern in (
            _HAVE + amount(CAPITALS),
            rf"{USE} {CAPITALS}(?: for)? {TIMES}",
            rf"(?:the |those |such )?{CAPITALS}{APPEAR}(?: for)? {TIMES}",
        )
    ),
    SentencePattern(rf"(?:{USE}|mention|say) {NAMED}(?: for)? {TIMES}", occurrences, None),
    SentencePattern(rf"(?:for )?{NAMED}{APPEAR}(?: for)? {TIMES}", occurrences),
    SentencePattern(
        rf"(?:ask|{USE}) {amount('questions?')}(?: at a time| at once)?", _questions, None
    ),
    SentencePattern(
        rf"{_PARAGRAPH} (?:must |should |has to )?(?:start|begin)s? {_WITH_WORD}", _opening_word
    ),
    SentencePattern(rf"(?:start|begin) {_PARAGRAPH} {_WITH_WORD}", _opening_word),
)
