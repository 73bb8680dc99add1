"""Personal details that can be told by their form alone."""

import re
from collections.abc import Iterator

from studio.core.score import Span
from studio.sharing.personal import credentials
from studio.sharing.personal.fields import Holds

_CAPITALISED = r"[A-ZÀ-Þ][^\W\d_]{1,30}+(?:['’-][^\W\d_]{1,30}+)?"
_INTRODUCTION = re.compile(
    rf"(?i:\bmy (?:full |first |last )?name(?: is|['’]s)|\bje m['’]appelle|\bich heiße|\bme llamo)"
    rf" ({_CAPITALISED}(?: {_CAPITALISED}){{0,2}})"
)
_STREET = re.compile(
    rf"(?<![\w.,$€£])\d{{1,5}}[A-Za-z]? (?:{_CAPITALISED} ){{1,3}}"
    r"(?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Boulevard|Blvd|Terrace|Crescent|Close|Way)\b"
)
_BIRTH = re.compile(
    r"(?i)\b(?:date of birth|birth ?date|birthday|dob|i was born)\b[^\d\n]{0,16}?"
    r"(\d{1,4}[./-]\d{1,2}[./-]\d{1,4}|\d{1,2}(?:st|nd|rd|th)? (?:of )?[a-z]{3,9},? \d{4}"
    r"|\b[a-z]{3,9} \d{1,2}(?:st|nd|rd|th)?,? \d{4})"
)
_IP = re.compile(r"(?<![\w.])(?!127\.|0\.)(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)")
_DIGIT = re.compile(r"\d")


def find(text: str) -> Iterator[tuple[Holds, Span]]:
    for span in credentials.find(text):
        yield "credentials", span
    for found in _INTRODUCTION.finditer(text):
        yield "names", found.span(1)
    if _DIGIT.search(text):
        for found in _STREET.finditer(text):
            yield "addresses", found.span()
        for found in _BIRTH.finditer(text):
            yield "private details", found.span(1)
        for found in _IP.finditer(text):
            yield "contact details", found.span()
