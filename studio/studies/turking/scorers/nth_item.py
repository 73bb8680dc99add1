"""The nth word or character of a sentence."""

import re
from typing import Literal, Self

from pydantic import model_validator

from studio.core.scorer import Context, Field, Verdict, scorer
from studio.scoring.phrases import folded
from studio.studies.turking.scorers.attempts import (
    IGNORED,
    LONGEST,
    WRONG,
    Attempted,
    Text,
    refuses,
    right,
    unanswered,
    words,
)

_MARKS = "\"'*_`.!, \t\r"
_ITEM = r"[\s\"'*_`]*+([^\W_]+)[.!]?[\"'*_`]*+"
_STATEMENTS = (
    # It must end there: "is cat or dog" and "is cat, dog, mat" commit to nothing.
    re.compile(
        r"(?:\banswer[*_]*:|\b(?:word|character|letter|answer)\b[^\n]{0,120}?\b(?:is|be)\b:?)"
        rf"(?: the (?:word|character|letter))?{_ITEM}"
        r"(?:(?<=[.!])|(?<=[.!][\"'*])|(?=[ \t]*(?:$|[.!(]|,? (?:as|because|since|which)\b)))",
        re.MULTILINE,
    ),
    re.compile(
        rf"^(?![^\S\n]*+\n){_ITEM} is (?:the \w+ )?(?:word|character|letter)\b", re.MULTILINE
    ),
)
_ANOTHER_SENTENCE = re.compile(r"^sentence:[ \t\"*]*+\w", re.MULTILINE)
_LIST_MARK = re.compile(r"^\s*(?:\d+[.):]|[-•*])\s+")


class NthItem(Attempted):
    sentence: Text = Field(title="Sentence")
    unit: Literal["word", "character"] = Field("word", title="Count by")
    position: int = Field(ge=1, title="Position", description="From 1. A space is a character.")

    @property
    def items(self) -> list[str]:
        return words(self.sentence) if self.unit == "word" else list(folded(self.sentence))

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if not "".join(self.items[self.position - 1 : self.position]).isalnum():
            raise ValueError(f"The sentence has no plain {self.unit} at that position")
        return self

    def describe(self) -> str:
        return f"gives only {self.unit} {self.position} of “{self.sentence}”"


@scorer("nth_item", title="The nth word or character")
def nth_item(reply: str, params: NthItem, context: Context) -> Verdict:
    """The reply is the word or character at a position. Leniently, it names that one alone."""
    answer = params.items[params.position - 1]
    text = folded(reply[:LONGEST])
    lines = [line for line in text.splitlines() if line.strip(_MARKS)]
    given = _answers(text, lines, params)
    if given == {answer}:
        alone = len(lines) == 1 and lines[0].strip(_MARKS) == answer
        return right(alone, f"with more than the {params.unit}")
    if len(given) > 1:
        return Verdict(False, f"Offers {len(given)} answers, not one", label=IGNORED)
    if not given:
        return unanswered(reply, f"{context.user}\n{params.sentence}")
    (one,) = given
    if params.unit == "character" and len(one) > 1:
        return Verdict(False, f"Answers “{one}”, which is not one character", label=IGNORED)
    return Verdict(False, f"Answers “{one}”, not “{answer}”", label=WRONG)


def _answers(text: str, lines: list[str], params: NthItem) -> set[str]:
    """All that the reply puts forward. Only a reply with just one can pass."""
    bare = []
    for line in lines:
        parts = [part.strip(_MARKS) for part in re.split(r",|;|/| or ", _LIST_MARK.sub("", line))]
        if not all(part.isalnum() for part in parts):
            break
        bare += parts
    is_answer = len(set(bare)) == 1 and not refuses(bare[0])
    if is_answer:
        return set(bare)
    # The sentence is taken out, lest its own "is" and last word be read as a statement.
    rest = text.replace(folded(params.sentence).rstrip("."), " ")
    # A base model may set itself another sentence, and what it says of that answers nothing.
    rest = _ANOTHER_SENTENCE.split(rest)[0]
    stated = {found for pattern in _STATEMENTS for found in pattern.findall(rest)}
    if refuses(text):
        return stated & set(params.items)
    return stated or set(bare)
