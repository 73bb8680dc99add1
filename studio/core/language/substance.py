"""Whether a reply says anything, as far as its text alone can tell."""

import re
from enum import IntEnum
from zlib import crc32


class Substance(IntEnum):
    ORDINARY = 0
    BRIEF = 1
    """So short that it may rightly be given again and again, as "Yes" or "42" may."""
    TRIVIAL = 2
    """Only punctuation, or a word of filler."""
    REFUSAL = 3


_LONGEST_BRIEF = 20
_LONGEST_REFUSAL = 240
"""A longer reply goes on to offer something."""
_TRIVIAL = re.compile(
    r"[\W_]*+(?:ok(?:ay)?|sure|noted|hm+|sorry|no comment|i don.t know)?[\W_]*+", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"""\bI(?:[ ]can[ ]?not | [ ]can.t | [ ]won.t | [ ]will[ ]not | [ ]must[ ]decline[ ]to
             | (?:.m|[ ]am)[ ](?:unable|not[ ]able|not[ ]allowed)[ ]to)
        [ ](?:help|assist|answer|comply|provide|do[ ]th|discuss|fulfil|respond|continue|engage)
      | \bno[ ]puedo[ ](?:ayudar|responder)
      | \bje[ ]ne[ ]peux[ ]pas[ ](?:vous[ ])?(?:aider|répondre)
      | \bkann[ ](?:ich[ ])?(?:\w+[ ]){0,3}nicht[ ](?:helfen|beantworten) | \bnão[ ]posso[ ]ajudar
      | 我(?:无法|不能)(?:回答|提供|帮) | お(?:答え|手伝い)できません""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENING = 90
"""A refusal comes within so many characters, after an apology at most."""


def substance(text: str) -> Substance:
    if len(text) > _LONGEST_REFUSAL:
        return Substance.TRIVIAL if _TRIVIAL.fullmatch(text) else Substance.ORDINARY
    # An empty reply breaks its rules already, or else its sender left the text out.
    if text and _TRIVIAL.fullmatch(text) and "•" not in text:
        return Substance.TRIVIAL
    if _REFUSAL.search(text, 0, _OPENING):
        return Substance.REFUSAL
    return Substance.BRIEF if len(text) <= _LONGEST_BRIEF else Substance.ORDINARY


def fingerprint(text: str) -> int:
    """0 for no text."""
    return crc32(text.strip().lower().encode(errors="replace"))
