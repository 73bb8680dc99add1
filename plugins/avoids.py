"""Words that a reply must not use."""

import re

from studio.core.language.text import listed
from studio.core.scorer import Context, Span, Verdict, scorer
from studio.scoring.phrases import find

from ._phrase_params import MatchCase, Matching, Phrases
from ._reading import Readable, forgiving


class Avoids(Readable):
    phrases: Phrases
    match: Matching = "words"
    match_case: MatchCase = False

    def describe(self) -> str:
        return f"never says {listed(self.phrases, 'or')}"


@scorer("avoids", title="Avoids certain words", cut_off="counts")
@forgiving
def avoids(reply: str, params: Avoids, context: Context) -> Verdict:
    """The reply uses none of the words or phrases."""
    said = {each: spans for each in params.phrases if (spans := _places(reply, each, params))}
    if not said:
        return Verdict(True, "Says none of them")
    return Verdict(False, f"Says {listed(list(said))}", [s for each in said.values() for s in each])


def _places(reply: str, phrase: str, params: Avoids) -> list[Span]:
    if params.ifeval:
        return [m.span() for m in re.finditer(rf"\b{re.escape(phrase)}\b", reply, re.IGNORECASE)]
    return find(reply, phrase, params.match, params.match_case)
