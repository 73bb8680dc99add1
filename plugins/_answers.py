"""What the scorers that compare a reply with right answers share."""

import re
from typing import Literal

from studio.core.errors import HoldfastError
from studio.core.language.reasoning import split_reasoning
from studio.core.language.text import listed
from studio.core.scorer import Context, Field, Params
from studio.scoring.phrases import folded

from ._numbers import plain_numbers
from ._reading import Text

_WRAPPING = " \t\r\n*_`\"'.,;:!?。"
_BRACKETED = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")


class Answered(Params):
    reading: Literal["plain", "multi_turn_instruct"] = Field(
        "plain",
        title="Reading",
        description="MultiTurnInstruct's reading is strictly literal, so that figures compare.",
        json_schema_extra={
            "advanced": True,
            "labels": ["Common sense", "As MultiTurnInstruct does"],
        },
    )


class References(Params):
    references: list[Text] = Field(
        [], title="Right answers", description="Leave empty to use the dataset's recorded reply."
    )

    def of(self, context: Context) -> list[str]:
        if self.references:
            return self.references
        recorded = split_reasoning(context.reference or "").reply
        if not recorded.strip():
            raise HoldfastError("No right answer is given, and this turn has no recorded reply.")
        return [recorded]

    def against(self, measure: str) -> str:
        return f"{measure} against {listed(self.references, 'or', 2) or 'the recorded reply'}"


def bare(answer: str) -> str:
    """An answer without its capitals, markdown, quotes and closing punctuation."""
    text = " ".join(plain_numbers(folded(answer)).split())
    # A leading full stop belongs to the answer, as in .NET.
    text = text.lstrip(_WRAPPING.replace(".", "")).rstrip(_WRAPPING) or text
    found = _BRACKETED.fullmatch(text)
    return (found[1] or found[2] or text) if found else text
