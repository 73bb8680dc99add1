"""A title in double angle brackets."""

from studio.core.language.text import listed
from studio.core.scorer import Context, Verdict, scorer

from ._reading import Readable, forgiving


class Title(Readable):
    def describe(self) -> str:
        return "has a title in <<double angle brackets>>"


@scorer("title", title="Title in angle brackets")
@forgiving
def title(reply: str, params: Title, context: Context) -> Verdict:
    """The reply has a title in double angle brackets, such as <<Ode to Joy>>."""
    brackets = [("<<", ">>")] if params.ifeval else [("<<", ">>"), ("《", "》")]
    for line in reply.split("\n"):
        for left, right in brackets:
            inside = line.partition(left)[2].rpartition(right)[0]
            if words := inside.lstrip("<").rstrip(">").strip():
                return Verdict(True, f"Has the title {listed([words])}")
    return Verdict(False, "No title in <<double angle brackets>>")
