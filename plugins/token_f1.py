"""Word overlap with a right answer, as SQuAD measures it."""

import re
import string
from collections import Counter
from itertools import zip_longest

from studio.core.scorer import Context, Verdict, scorer
from studio.scoring.phrases import folded

from ._answers import References
from ._numbers import NUMBER, plain_numbers
from ._prose import IDEOGRAPH, UNSPACED_LETTER

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation + "，。、！？：；")
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


class TokenF1(References):
    def describe(self) -> str:
        return self.against("word overlap (F1)")


@scorer("token_f1", title="Word overlap (F1)", version="2")
def token_f1(reply: str, params: TokenF1, context: Context) -> Verdict:
    """The F1 of the reply's words against those of the nearest right answer, leaving out
    capitals, punctuation and “a”, “an” and “the”. A number keeps its sign and point."""
    given = _tokens(reply)
    best = max(_f1(given, _tokens(reference)) for reference in params.of(context))
    return Verdict(best, f"Word overlap (F1) of {best:.2f} with the nearest right answer")


def _tokens(text: str) -> Counter[str]:
    text = plain_numbers(folded(text))
    # Of the marks in and before a number, none is punctuation: 2.75 is not 275, nor -8 8.
    numbers = NUMBER.findall(text)
    parts = (part.translate(_NO_PUNCTUATION) for part in NUMBER.split(text))
    text = "".join(map("".join, zip_longest(parts, numbers, fillvalue="")))
    text = UNSPACED_LETTER.sub(r" \g<0> ", IDEOGRAPH.sub(r" \g<0> ", text))
    return Counter(_ARTICLE.sub(" ", text).split())


def _f1(given: Counter[str], right: Counter[str]) -> float:
    size = given.total() + right.total()
    return 2 * (given & right).total() / size if size else 1.0
