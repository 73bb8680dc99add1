"""A list of items, against the right list."""

import re

from studio.core.language.text import listed
from studio.core.scorer import Context, Field, Verdict, scorer
from studio.scoring.phrases import find, folded

from ._answers import Answered, bare
from ._numbers import NUMBER
from ._reading import Text

_LEAD_IN = re.compile(r":(?:\*\*)?(?:\s|(?=[^\x00-\x7f]))")
_BETWEEN = re.compile(r"[,;\n、]")
_ITEM_MARK = re.compile(r"^\s*+(?:[-*•]|\d{1,3}[.)]|and)\s+")


class Items(Answered):
    items: list[Text] = Field(title="Right items", description="With none, it must answer “none”.")

    def describe(self) -> str:
        return f"lists exactly {listed(self.items)}" if self.items else "lists nothing"


@scorer("set_overlap", title="Lists the right items", version="2")
def set_overlap(reply: str, params: Items, context: Context) -> Verdict:
    """Of the items that are listed or should be, the share that are both. Order is free."""
    right = set(map(bare, params.items))
    given = _listed_items(reply, right)
    lenient = _overlap(given, right)
    if params.reading != "plain":
        text = reply.lower().strip()
        given = set((text.split(": ")[1] if ": " in text else text).split(", "))
        right = {item.lower() for item in params.items}
    missing, extra = sorted(right - given), sorted(given - right)
    reason = f"{len(given & right)} of {len(right)} right"
    reason += f"; lacks {listed(missing)}" if missing else ""
    reason += f"; adds {listed(extra)}" if extra else ""
    spans = [span for item in extra[:50] for span in find(reply, item[:200])[-1:]]
    return Verdict(_overlap(given, right), reason, spans, lenient)


def _listed_items(reply: str, right: set[str]) -> set[str]:
    text = _LEAD_IN.split(folded(reply), maxsplit=1)[-1].strip()
    # What follows a blank line is a remark, unless the list goes on.
    first, *later = text.split("\n\n")
    text = "\n".join([first, *filter(_ITEM_MARK.match, later)])
    # 1,000 is one number where that is a right item, and 101,202 may be two.
    text = NUMBER.sub(lambda n: bare(n[0]) if bare(n[0]) in right else n[0], text)
    whole = {item for item in right if _BETWEEN.search(item) and find(text, item)}
    for item in sorted(whole, key=lambda item: (-len(item), item)):
        text = text.replace(item, "")
    items = set(whole)
    for part in _BETWEEN.split(text):
        item = bare(_ITEM_MARK.sub("", part))
        items |= {item} if item in right else set(map(bare, item.split(" and ")))
    return items - {""} - ({"none", "nothing"} - right)


def _overlap(given: set[str], right: set[str]) -> float:
    return len(given & right) / len(given | right) if given or right else 1.0
