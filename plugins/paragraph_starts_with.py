"""The first word of one paragraph."""

import re
from typing import Self

from pydantic import model_validator

from studio.core.language.text import counted
from studio.core.scorer import Context, Field, Verdict, scorer

from ._edges import first_words, opening
from ._prose import between, paragraphs
from ._reading import Readable, Text, forgiving

_IFEVAL_BREAK = re.compile(r"\n\n")
_IFEVAL_WORD_END = re.compile(r"""[.,?!'"]""")


class ParagraphStart(Readable):
    paragraph: int = Field(1, ge=1, title="Paragraph number")
    word: Text = Field(title="First word")
    paragraphs: int | None = Field(None, ge=1, title="Paragraphs in all")

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.paragraphs and self.paragraph > self.paragraphs and not self.ifeval:
            raise ValueError("“Paragraph number” is more than “Paragraphs in all”")
        return self

    def describe(self) -> str:
        total = f" of exactly {self.paragraphs}" if self.paragraphs else ""
        return f"paragraph {self.paragraph}{total} starts with “{self.word}”"


@scorer("paragraph_starts_with", title="A paragraph starts with")
@forgiving
def paragraph_starts_with(reply: str, params: ParagraphStart, context: Context) -> Verdict:
    """One paragraph of the reply begins with a word. Blank lines divide paragraphs."""
    spans = between(reply, _IFEVAL_BREAK) if params.ifeval else paragraphs(reply)
    count = sum(bool(reply[start:end].strip()) for start, end in spans)
    if count < params.paragraph or params.paragraphs not in (None, count):
        needed = params.paragraphs or params.paragraph
        return Verdict(False, f"{counted(count, 'paragraph')}; it needs {needed}")
    start, end = spans[params.paragraph - 1]
    text = reply[start:end]
    left, right = first_words(text, 1)
    if params.ifeval:
        word = _IFEVAL_WORD_END.split(text[left:right].lstrip("'").lstrip('"'))[0]
        kept = word.lower() == params.word.lower()
    else:
        kept = opening(text, params.word) is not None
    reason = f"Paragraph {params.paragraph} starts with “{text[left:right]}”"
    if kept:
        return Verdict(True, reason)
    return Verdict(False, f"{reason}, not “{params.word}”", [(start + left, start + right)])
