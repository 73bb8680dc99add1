"""How many list items a reply has."""

import re
from typing import Literal

from studio.core.scorer import Context, Field, Verdict, scorer

from ._counting import Limits, limit_passed
from ._prose import HAS_LETTER, without_code
from ._reading import forgiving

_ITEM = re.compile(
    r"(?:\A[\"“]|^)([ \t]*+)(?:(?P<bulleted>[-*+–][ \t]|[•◦▪‣●・])"
    r"|(?:\*\*)?\d{1,3}(?:[.)](?:\*\*)?[ \t]|、)).*",
    re.MULTILINE,
)
_IFEVAL_ITEMS = [re.compile(rf"^[^\S\n]*+{mark}.*", re.MULTILINE) for mark in (r"\*[^*]", "-")]
_NOUNS = {"any": "list item", "bulleted": "bullet point", "numbered": "numbered item"}


class Bullets(Limits):
    style: Literal["any", "bulleted", "numbered"] = Field(
        "any",
        title="Kind of list",
        json_schema_extra={"labels": ["Bulleted or numbered", "Bulleted", "Numbered"]},
    )

    @property
    def noun(self) -> str:
        return _NOUNS["bulleted" if self.ifeval else self.style]

    def describe(self) -> str:
        return self.in_words(self.noun)


@scorer("bullets", title="List items", cut_off=limit_passed)
@forgiving
def bullets(reply: str, params: Bullets, context: Context) -> Verdict:
    """The reply has a number of bullet points or numbered items. Sub-items are not counted."""
    if params.ifeval:
        spans = sorted(found.span() for each in _IFEVAL_ITEMS for found in each.finditer(reply))
        return params.on_spans(spans, params.noun)
    items = [
        found
        for found in _ITEM.finditer(without_code(reply))
        if params.style in ("any", "bulleted" if found["bulleted"] else "numbered")
        and (HAS_LETTER.search(reply, *found.span()) or not found[0].isascii())
    ]
    depths = [len(found[1].expandtabs(4)) for found in items]
    top = min(depths, default=0)
    spans = [found.span() for found, depth in zip(items, depths, strict=True) if depth < top + 2]
    return params.on_spans(spans, params.noun)
