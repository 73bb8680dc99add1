"""How often a reply uses a word."""

from studio.core.language.text import counted
from studio.core.scorer import Context, Field, Verdict, scorer
from studio.scoring.phrases import find

from ._counting import Limits, limit_passed
from ._phrase_params import Matching
from ._reading import Text, forgiving


class PhraseCount(Limits):
    phrase: Text = Field(title="Word or phrase")
    match: Matching = "words"

    def describe(self) -> str:
        return f"says “{self.phrase}” {self.in_words('time')}"


@scorer("phrase_count", title="Says a word so many times", cut_off=limit_passed)
@forgiving
def phrase_count(reply: str, params: PhraseCount, context: Context) -> Verdict:
    """The reply uses a word or phrase a number of times."""
    spans = find(reply, params.phrase.strip(), "anywhere" if params.ifeval else params.match)
    found = f"Says “{params.phrase}” {counted(len(spans), 'time')}"
    return params.on_count(len(spans), found, spans[params.at_most :])
