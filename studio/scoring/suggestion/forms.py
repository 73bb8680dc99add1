"""Wordings about the form of a reply: its language, case, markup and punctuation."""

import re

from studio.scoring.suggestion.patterns import (
    SPEAK,
    USE,
    SentenceContext,
    SentencePattern,
    SuggestedCheck,
    fixed,
)
from studio.scoring.suggestion.quotes import QUOTE

_CODES = (
    "Afrikaans af Albanian sq Arabic ar Bengali bn Bulgarian bg Catalan ca Croatian hr Czech cs "
    "Danish da Dutch nl English en Estonian et Farsi fa Finnish fi French fr German de Greek el "
    "Gujarati gu Hebrew he Hindi hi Hungarian hu Indonesian id Italian it Japanese ja Kannada kn "
    "Korean ko Latvian lv Lithuanian lt Macedonian mk Malayalam ml Marathi mr Nepali ne "
    "Norwegian no Persian fa Polish pl Portuguese pt Punjabi pa Romanian ro Russian ru Slovak sk "
    "Slovenian sl Somali so Spanish es Swahili sw Swedish sv Tagalog tl Tamil ta Telugu te Thai th "
    "Turkish tr Ukrainian uk Urdu ur Vietnamese vi Welsh cy Chinese zh"
).casefold()
_LANGUAGES = dict(zip(_CODES.split()[::2], _CODES.split()[1::2], strict=True))
LANGUAGE = rf"(?:the )?(?P<language>{'|'.join(_LANGUAGES)})(?: language)?"
_PUNCTUATION = {
    "commas?": ",",
    "semi-?colons?": ";",
    "colons?": ":",
    "exclamation (?:mark|point)s?": "!",
    "question marks?": "?",
    "em[ -]?dash(?:es)?": "—",
    "asterisks?": "*",
    "parenthes[ei]s": "()",
}

_ONLY = r"(?:(?:only|entirely|exclusively|completely|all|strictly|just|always|purely) ){0,2}"
_IN = (
    rf"{_ONLY}(?:(?:{SPEAK}|be|is|be written|(?:write|make|keep|put|give|format|wrap|return"
    rf"|output) §"
    rf"|be (?:wrapped|formatted|given)|wrapped) )?{_ONLY}(?:in|using|with|as) {_ONLY}"
    rf"|{_ONLY}(?:use|contain|be|speak|output|return|write|language:) {_ONLY}"
)
_LOWER = r"lower[ -]?cases?(?: letters| text)?"
_UPPER = r"(?:capital letters|caps|capitals|upper[ -]?case(?: letters)?)"
_ALL_LETTERS = r"all (?:of )?(?:the |your )?letters (?:are|(?:should|must) be) (?:in )?"
STARS = r"(?:(?:6|six) asterisks?(?: symbols| marks)?:? ?\(?(?:\*{6})?\)?|\*{6})"
_NO = rf"(?:{USE} )?(?:any (?:kind of |form of )?)?"
_ALLOWED = r"(?: (?:is|are) (?:allowed|used|permitted)| allowed)?"
_QUESTION = r"(?:a|one) (?:follow-up )?question"
QUOTES = r"double (?:quotes|quotation marks?|quotations)"
_PERSONAL = {
    "emails": r"e-?mail address(?:es)?",
    "phones": r"(?:tele)?phone numbers?",
    "cards": r"(?:credit |payment )?card numbers?",
}


def _as(form: str) -> str:
    return rf"(?:{_IN}){form}(?: only)?|{form} only"


def _banned(thing: str, scorer: str, **params: object) -> SentencePattern:
    return fixed(_NO + thing + _ALLOWED, scorer, negated=True, **params)


def _language(found: re.Match[str], _: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    name = found["language"].casefold()
    # A prompt that speaks of two languages may switch between them.
    others = "|".join(other for other in _LANGUAGES if other != name)
    if not prompt.request and prompt.find(rf"\bin (?:{others})\b|\b(?:same|their|'s) language"):
        return None
    return SuggestedCheck("language", {"language": _LANGUAGES[name]})


def postscript(found: re.Match[str], _: bool, prompt: SentenceContext) -> SuggestedCheck | None:
    marker = prompt.quotes.inside(found["marker"]).upper()
    if not re.fullmatch(r"(?:P\.)+S\.?", marker):
        return None
    return SuggestedCheck("postscript", {"marker": "P.S." if marker == "P.S" else marker})


WORDINGS = (
    SentencePattern(rf"(?:{_IN}){LANGUAGE}(?: only)?", _language),
    fixed(_as(_LOWER), "letter_case", case="lower"),
    fixed(rf"(?:all|only) {_LOWER}|{_ALL_LETTERS}{_LOWER}", "letter_case", case="lower"),
    _banned(
        r"(?:capital letters?|capitali[sz]ation|upper ?case letters)", "letter_case", case="lower"
    ),
    fixed(
        rf"(?=.*\b(?:in|all|only)\b)(?:{_as(_UPPER)})|all {_UPPER}"
        rf"|{_ALL_LETTERS}(?:capitali[sz]ed|{_UPPER})",
        "letter_case",
        case="upper",
    ),
    _banned(r"lower ?case letters?", "letter_case", case="upper"),
    fixed(
        _as(r"(?:an? |one )?(?:single )?(?:valid |raw )?JSON(?: format| object|(?: code)? block)?"),
        "valid_json",
    ),
    fixed(
        _as(r"plain[ -]?text") + r"|(?:" + _IN + r")plain text with no markdown(?: formatting)?",
        "no_markdown",
    ),
    _banned(r"markdown(?: formatting| syntax)?", "no_markdown"),
    _banned(r"emojis?", "no_emoji"),
    _banned(r"(?:(?:web |hyper)?links?|urls?)", "no_links"),
    _banned(r"(?:bullet(?: ?points?|s|(?:ed)? lists?))", "bullets", style="bulleted", at_most=0),
    _banned(r"numbered lists?", "bullets", style="numbered", at_most=0),
    *(_banned(name, "avoids_characters", characters=mark) for name, mark in _PUNCTUATION.items()),
    *(
        _banned(name, "no_personal_data", **{other: False for other in _PERSONAL if other != kind})
        for kind, name in _PERSONAL.items()
    ),
    fixed(r"ask(?:ing)? (?:any )?questions", "asks_question", negated=True, where="nowhere"),
    fixed(
        r"(?:end|finish|close|conclude)s?(?: §)? (?:with|by asking) a question",
        "asks_question",
        where="end",
    ),
    fixed(r"(?:ask|include) (?:a|at least one) question", "asks_question"),
    fixed(
        rf"(?:end|finish|close)(?: §)? with {_QUESTION}",
        "ends_with",
        negated=True,
        phrases=["?"],
        negate=True,
    ),
    fixed(
        rf"(?:(?:wrap|put|enclose|surround) §|(?:be |is )?(?:wrapped|enclosed)) (?:with|in"
        rf"|within) {QUOTES}"
        rf"|put {QUOTES} around §",
        "quoted",
    ),
    fixed(
        rf"(?:{USE} )?(?:an?|the) (?:\w+ )?title(?: of §)?,? (?:that is |which is )?"
        r"(?:wrapped |contained |enclosed )?(?:in|inside|with|within) double angular brackets",
        "title",
    ),
    SentencePattern(
        rf"(?:(?:{USE}|(?:end|finish) § with) )?a post ?script(?: at the end(?: of §)?| to §)?,? "
        rf"(?:starting|that starts|beginning|which starts) with (?P<marker>{QUOTE}|[PS.]+)",
        postscript,
    ),
    fixed(
        rf"(?:(?:§ (?:should|must) be |they (?:should|must) be )?separated|separate [\w §]+?) "
        rf"(?:by|with|using) (?:exactly )?{STARS}",
        "parts",
        divider="******",
        at_least=2,
        at_most=2,
        different=True,
    ),
)
