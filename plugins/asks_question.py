"""Whether a reply asks a question."""

import re
from typing import Literal, Self

from pydantic import model_validator

from studio.core.language.text import counted
from studio.core.scorer import Context, Field, Params, Span, Verdict, scorer

from ._edges import last_words
from ._prose import HAS_LETTER, trimmed, without_code_or_links

_MARK = re.compile(r"[?？؟\u037e⁇⁈⁉❓❔][?？!！]*+")
_SENTENCE_START = re.compile(r".*(?:[.!?]\W{0,3}\s|[\n。！？])", re.DOTALL)
_ASKING = re.compile(
    r"(?i)(?:^|, )\W*(?:do|does|did|is|are|was|were|can|could|would|will|shall|should|have|has|may"
    r"|what|which|who|why|how|where|when)\b"
)
_SMILEY = re.compile(r"[:;]-?[DPp]\b|:[a-z_]{2,30}:")
_LONGEST_SENTENCE = 400


class Question(Params):
    where: Literal["anywhere", "end", "nowhere"] = Field(
        "anywhere",
        title="Asks a question",
        json_schema_extra={"labels": ["Anywhere in the reply", "At the end", "Never"]},
    )
    at_most: int | None = Field(None, ge=1, title="At most so many questions")
    optional: bool = Field(False, title="Asking none is fine too")

    @model_validator(mode="after")
    def _can_be_broken(self) -> Self:
        if self.optional and self.where == "anywhere" and self.at_most is None:
            raise ValueError("Every reply would pass. Fill in “At most so many questions”")
        return self

    def describe(self) -> str:
        if self.where == "nowhere":
            return "asks no question"
        most = f"asks at most {counted(self.at_most, 'question')}" if self.at_most else ""
        if self.where == "end":
            ends = (
                "ends with a question if it asks one" if self.optional else "ends with a question"
            )
            return f"{ends}, and {most}" if most else ends
        if most and not self.optional:
            return f"asks a question, and at most {self.at_most}"
        return most or "asks a question"


def _settled(reply: str, params: Question, verdict: Verdict) -> bool:
    asked = len(_questions(without_code_or_links(reply)))
    return params.where == "nowhere" or (params.at_most is not None and asked > params.at_most)


@scorer("asks_question", title="Asks a question", cut_off=_settled)
def asks_question(reply: str, params: Question, context: Context) -> Verdict:
    """The reply asks a question, ends with one, or asks none. A question has a question mark;
    one that is only quoted, or is in code or a link, does not count."""
    spans = _questions(without_code_or_links(reply))
    asked = f"Asks {counted(len(spans), 'question')}" if spans else "Asks no question"
    if params.where == "nowhere":
        return Verdict(not spans, asked, spans)
    if params.at_most and len(spans) > params.at_most:
        return Verdict(False, f"{asked}; the limit is {params.at_most}", spans[params.at_most :])
    if params.where == "anywhere" or (params.optional and not spans):
        return Verdict(bool(spans) or params.optional, asked)
    after = reply[spans[-1][1] :] if spans else reply
    if spans and not HAS_LETTER.search(_SMILEY.sub("", after)):
        return Verdict(True, "Ends with a question")
    near_the_end = bool(spans) and len(after.split()) <= 12
    return Verdict(False, "Does not end with a question", [last_words(reply, 4)], near_the_end)


def _questions(text: str) -> list[Span]:
    spans, last = [], 0
    for mark in _MARK.finditer(text):
        start = max(last, mark.start() - _LONGEST_SENTENCE)
        if boundary := _SENTENCE_START.match(text, start, mark.start()):
            start = boundary.end()
        last = mark.end()
        if not _only_quoted(text[start : mark.start()], text[last : last + 1]):
            spans.append(trimmed(text, (start, last)))
    return spans


def _only_quoted(sentence: str, following: str) -> bool:
    """As in: You asked "is it safe?" It is not so in: Did you mean "tent?" """
    if following not in ('"', "”"):
        return False
    lead, quote, _ = sentence.replace("“", '"').rpartition('"')
    return bool(quote and HAS_LETTER.search(lead) and not _ASKING.search(lead))
