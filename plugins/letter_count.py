"""How often a reply uses a letter."""

from studio.core.language.text import counted
from studio.core.scorer import Context, Field, Verdict, scorer
from studio.scoring.phrases import find

from ._counting import Limits, limit_passed
from ._reading import Text, forgiving


class LetterCount(Limits):
    letter: Text = Field(max_length=1, title="Letter or sign")

    def describe(self) -> str:
        return f"uses “{self.letter}” {self.in_words('time')}"


@scorer("letter_count", title="Uses a letter so many times", cut_off=limit_passed)
@forgiving
def letter_count(reply: str, params: LetterCount, context: Context) -> Verdict:
    """The reply uses a letter, small or capital, or another character a number of times."""
    spans = find(reply, params.letter, "anywhere")
    found = f"Uses “{params.letter}” {counted(len(spans), 'time')}"
    return params.on_count(len(spans), found, spans[params.at_most :])
