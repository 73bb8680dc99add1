"""A question with a right answer."""

import re
import string

from studio.core.language.text import listed
from studio.core.scorer import Context, Field, Verdict, scorer
from studio.scoring.phrases import find

from ._answers import Answered, bare
from ._prose import trimmed
from ._reading import Text

_REST_OF_LINE = re.compile(r".*")
_NEXT_WORDS = re.compile(r"[\s*]*(.*)")


class ExactAnswer(Answered):
    answers: list[Text] = Field(min_length=1, title="Right answers")
    marker: str = Field(
        "Answer:", title="The answer follows", description="Leave empty for the whole reply."
    )

    def describe(self) -> str:
        after = f" after “{self.marker}”" if self.marker.strip() else ""
        return f"answers {listed(self.answers, 'or')}{after}"


@scorer("exact_answer", title="Exact answer", version="2")
def exact_answer(reply: str, params: ExactAnswer, context: Context) -> Verdict:
    """What follows the first “Answer:” on its line is a right answer, whatever its capitals."""
    literal, marker = params.reading != "plain", params.marker.strip()
    right = set(map(bare, params.answers))
    span = (0, len(reply))
    if marker:
        places = find(reply, marker, "anywhere" if literal else "words", match_case=literal)
        if not places and not literal and marker.endswith(":"):
            places = find(reply, f"{marker[:-1]}**:")
        if not places:
            return Verdict(False, f"Has no “{marker}”", lenient=bare(reply) in right)
        rest = (_REST_OF_LINE if literal else _NEXT_WORDS).match(reply, places[0][1])
        assert rest
        span = rest.span(rest.lastindex or 0)
    span = trimmed(reply, span)
    given = reply[slice(*span)]
    if literal:
        kept = given.rstrip(string.punctuation).lower() in {a.lower() for a in params.answers}
    else:
        kept = bare(given) in right
    if kept:
        return Verdict(True, f"Answers {listed([given])}")
    # Leniently, a right answer may be followed by its explanation.
    lenient = bool({bare(given), bare(re.split(r"[.,;:)] | \(| [-–—] ", given)[0])} & right)
    reason = f"Answers {listed([given])}, not {listed(params.answers, 'or')}"
    return Verdict(False, reason, [span], lenient)
