"""A reply in parts, with a divider between them."""

import re

from studio.core.scorer import Context, Field, Verdict, scorer

from ._counting import Limits, limit_passed
from ._prose import between, trimmed
from ._reading import Text, forgiving


class Parts(Limits):
    divider: Text = Field("***", title="Divider")
    different: bool = Field(False, title="No two parts may be the same")

    def describe(self) -> str:
        noun = "different part" if self.different else "part"
        return f"{self.in_words(noun)} divided by “{self.divider}”"


@scorer("parts", title="Parts with a divider", cut_off=limit_passed)
@forgiving
def parts(reply: str, params: Parts, context: Context) -> Verdict:
    """The reply has a number of parts, with a divider such as *** between them."""
    divider = re.escape(params.divider)
    if not params.ifeval and set(params.divider) == {"*"}:
        # ***Bold italics*** divide nothing, and a longer row of stars divides once.
        divider = rf"(?<!\S){divider}\**+(?!\S)"
    spans = [trimmed(reply, span) for span in between(reply, re.compile(divider))]
    if params.ifeval and any(start == end for start, end in spans[1:-1]):
        return Verdict(False, "Two dividers have nothing between them")
    spans = [(start, end) for start, end in spans if start < end]
    verdict = params.on_spans(spans, "part")
    if verdict.value and params.different:
        seen = set()
        for start, end in spans:
            if reply[start:end] in seen:
                return Verdict(False, "Two parts are the same", [(start, end)])
            seen.add(reply[start:end])
    return verdict
