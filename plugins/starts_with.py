"""How a reply must, or must not, begin."""

from studio.core.scorer import Context, Span, Verdict, scorer
from studio.scoring.phrases import lowered

from ._edges import Edge, first_words, opening
from ._reading import forgiving


class StartsWith(Edge):
    def describe(self) -> str:
        return self.in_words("start")


def _settled(reply: str, params: StartsWith, verdict: Verdict) -> bool:
    found = (verdict.value == 1) != params.negate
    return found or len(reply.strip()) > 2 * max(map(len, params.phrases))


@scorer("starts_with", title="Starts with", cut_off=_settled)
@forgiving
def starts_with(reply: str, params: StartsWith, context: Context) -> Verdict:
    """The reply begins with one of the phrases, or with none of them."""
    locate = _ifeval_opening if params.ifeval else opening
    found = next(filter(None, (locate(reply, phrase) for phrase in params.phrases)), None)
    return params.on_edge("Start", reply, found, first_words(reply, len(params.phrases[0].split())))


def _ifeval_opening(reply: str, phrase: str) -> Span | None:
    start, phrase = len(reply) - len(reply.lstrip()), lowered(phrase.strip())
    return (start, start + len(phrase)) if lowered(reply).startswith(phrase, start) else None
