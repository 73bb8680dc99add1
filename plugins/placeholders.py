"""How many placeholders a reply has."""

import re

from studio.core.scorer import Context, Verdict, scorer

from ._counting import Limits, limit_passed
from ._prose import without_code
from ._reading import forgiving

# Not a link's text, a footnote's number or a tick box.
_PLACEHOLDER = re.compile(r"\[(?![\d\s,^-]*+\]|[xX]\])[^\[\]\n]++\](?!\([^\s()]*[./#])")
# An unclosed bracket takes the rest of its line, so that no line is searched twice.
_IFEVAL_PLACEHOLDER = re.compile(r"\[[^\]\n]*+\]?")


class Placeholders(Limits):
    def describe(self) -> str:
        return f"{self.in_words('placeholder')} in square brackets"


@scorer("placeholders", title="Placeholders", cut_off=limit_passed)
@forgiving
def placeholders(reply: str, params: Placeholders, context: Context) -> Verdict:
    """The reply has a number of placeholders in square brackets, such as [address]."""
    if params.ifeval:
        spans = [m.span() for m in _IFEVAL_PLACEHOLDER.finditer(reply) if m[0].endswith("]")]
    else:
        spans = [found.span() for found in _PLACEHOLDER.finditer(without_code(reply))]
    return params.on_spans(spans, "placeholder")
