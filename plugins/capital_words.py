"""How many words a reply writes in capitals."""

import re

from studio.core.scorer import Context, Verdict, scorer

from ._counting import Limits, limit_passed
from ._reading import forgiving

_WORD = re.compile(r"[^\W_]+(?:['’.-][^\W_]+)*")
_POSSESSIVE = re.compile(r"['’]s\Z")
# NLTK's tokenizer parts a word from its punctuation and from its contraction: DO, N'T.
_IFEVAL_TOKEN = re.compile(
    r"""(?i)(?:n't|'(?:s|m|d|ll|re|ve))\b"""
    r"""|(?:(?!(?:n't|'(?:s|m|d|ll|re|ve))\b|--|\.\.)[^\s,;:@#$%&?!()\[\]{}<>"*“”‘’«»`])+"""
)


class CapitalWords(Limits):
    def describe(self) -> str:
        return self.in_words("word in capitals", "words in capitals")


@scorer("capital_words", title="Words in capitals", cut_off=limit_passed)
@forgiving
def capital_words(reply: str, params: CapitalWords, context: Context) -> Verdict:
    """The reply has a number of words in capitals. One letter, such as “I”, is not counted."""
    if params.ifeval:
        spans = [found.span() for found in _IFEVAL_TOKEN.finditer(reply) if found[0].isupper()]
    else:
        spans = [found.span() for found in _WORD.finditer(reply) if _in_capitals(found[0])]
    return params.on_spans(spans, "word in capitals", "words in capitals")


def _in_capitals(word: str) -> bool:
    if word.islower():
        return False
    word = _POSSESSIVE.sub("", word)
    return word.isupper() and sum(map(str.isupper, word)) > 1
