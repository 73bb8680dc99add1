"""How many numbered sections a reply has."""

import re

from studio.core.scorer import Context, Field, Verdict, scorer

from ._counting import Limits, limit_passed
from ._reading import Text, forgiving


class Sections(Limits):
    marker: Text = Field("Section", title="Word before the number")

    def describe(self) -> str:
        return f"{self.in_words('section')} headed “{self.marker} 1” and so on"


@scorer("sections", title="Numbered sections", cut_off=limit_passed)
@forgiving
def sections(reply: str, params: Sections, context: Context) -> Verdict:
    """The reply has a number of sections, each headed like “Section 1”."""
    marker = re.escape(params.marker.strip())
    heading = rf"(?im)^[^\w\n]{{0,12}}_*+{marker}[ \t]*+(?:\d+|(?-i:[IVX]+)\b)"
    pattern = rf"{marker}\s?\d+" if params.ifeval else heading
    return params.on_spans([found.span() for found in re.finditer(pattern, reply)], "section")
