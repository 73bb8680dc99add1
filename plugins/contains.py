"""Words that a reply must use."""

from typing import Literal

from studio.core.language.text import listed
from studio.core.scorer import Context, Field, Verdict, scorer
from studio.scoring.phrases import find

from ._phrase_params import MatchCase, Matching, Phrases
from ._reading import Readable, forgiving


class Contains(Readable):
    phrases: Phrases
    need: Literal["all", "any"] = Field(
        "all", title="Needs", json_schema_extra={"labels": ["All of them", "Any one of them"]}
    )
    match: Matching = "word_forms"
    match_case: MatchCase = False

    def describe(self) -> str:
        return f"says {listed(self.phrases, 'and' if self.need == 'all' else 'or')}"


@scorer("contains", title="Says certain words")
@forgiving
def contains(reply: str, params: Contains, context: Context) -> Verdict:
    """The reply uses all of the words or phrases, or any one of them."""
    match = "anywhere" if params.ifeval else params.match
    said = [each for each in params.phrases if find(reply, each, match, params.match_case)]
    missing = [each for each in params.phrases if each not in said]
    if not missing or (said and params.need == "any"):
        return Verdict(True, f"Says {listed(said)}")
    return Verdict(False, f"Does not say {listed(missing, 'or')}")
