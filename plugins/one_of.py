"""A reply that is one of a few set answers."""

from studio.core.language.text import listed
from studio.core.scorer import Context, Field, Verdict, scorer

from ._edges import opening
from ._prose import HAS_LETTER, word_count
from ._reading import Readable, Text, forgiving

_SIGNS = ("+", "-", "−")


class OneOf(Readable):
    options: list[Text] = Field(min_length=1, title="Allowed replies")

    def describe(self) -> str:
        return f"{'says' if self.ifeval else 'is just'} {listed(self.options, 'or')}"


def _settled(reply: str, params: OneOf, verdict: Verdict) -> bool:
    """A reply with more words than any option is past a limit."""
    longest = max(map(word_count, params.options))
    return not params.ifeval and verdict.value < 1 and word_count(reply) > longest


@scorer("one_of", title="One of a few set replies", cut_off=_settled)
@forgiving
def one_of(reply: str, params: OneOf, context: Context) -> Verdict:
    """The whole reply is one of the options, apart from capitals and punctuation around it."""
    for option in sorted(params.options, key=len, reverse=True):
        if option in reply if params.ifeval else _is_all(reply, option):
            return Verdict(True, f"Says {listed([option])}")
    return Verdict(False, f"Is not {listed(params.options, 'or')}", [(0, len(reply))])


def _is_all(reply: str, option: str) -> bool:
    span = opening(reply, option)
    if span is None or HAS_LETTER.search(reply, span[1]):
        return False
    # A sign makes another answer of it: -1 is not 1, and A+ is not A.
    return not reply.endswith(_SIGNS, 0, span[0]) and not reply.startswith(_SIGNS, span[1])
