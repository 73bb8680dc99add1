"""How many passages a reply emphasises."""

import re

from studio.core.scorer import Context, Verdict, scorer

from ._counting import Limits, limit_passed
from ._markdown import emphasis
from ._prose import without_code
from ._reading import forgiving

_IFEVAL_PATTERNS = (re.compile(r"\*([^\n*]*)\*"), re.compile(r"\*\*([^\n*]*)\*\*"))


class Highlights(Limits):
    def describe(self) -> str:
        return self.in_words("highlighted passage")


@scorer("highlights", title="Highlighted passages", cut_off=limit_passed)
@forgiving
def highlights(reply: str, params: Highlights, context: Context) -> Verdict:
    """The reply has a number of passages in markdown's *italics* or **bold**."""
    if params.ifeval:
        found = [each for pattern in _IFEVAL_PATTERNS for each in pattern.finditer(reply)]
        spans = sorted(each.span() for each in found if each[1].strip())
    else:
        spans = emphasis(without_code(reply))
    return params.on_spans(spans, "highlighted passage")
