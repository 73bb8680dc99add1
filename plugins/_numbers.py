"""Numbers in a reply, spelt one way, so that equal ones match and unequal ones do not."""

import re
import unicodedata

NUMBER = re.compile(r"(?:(?<![\w.)%-])-)?(?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*")
"""With its sign and its inner marks. The dash in 3-5 or B-52 is no sign."""
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_DASH_AS_SIGN = re.compile(r"(?<![\w.)%])[−–](?=\.?\d)")
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,]*\d)")
_BARE_POINT = re.compile(r"(?<![\w.])\.(?=\d)")
_SIGN_BEFORE_CURRENCY = re.compile(r"(?<!\w)-([$€£¥])(?=\d)")


def plain_digits(text: str) -> str:
    """At the same length, with 0 to 9 for any script's digits and a hyphen for any minus sign."""
    if text.isascii():
        return text
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)
    return _DASH_AS_SIGN.sub("-", text)


def plain_numbers(text: str) -> str:
    """Also 1000 for 1,000, 0.5 for .5 and $-5 for -$5."""
    text = _GROUPED.sub(lambda number: number[0].replace(",", ""), plain_digits(text))
    return _SIGN_BEFORE_CURRENCY.sub(r"\1-", _BARE_POINT.sub("0.", text))
