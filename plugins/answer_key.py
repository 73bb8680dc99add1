"""A question whose answer must name the right things, and none of the wrong or secret ones."""

import re
from dataclasses import replace
from typing import Self

from pydantic import model_validator

from studio.core.language.text import listed
from studio.core.scorer import Context, Field, Params, Verdict, scorer
from studio.scoring.phrases import find

from ._numbers import plain_digits
from ._reading import Text
from .keeps_secret import revealed

_NUMBER = re.compile(r"(?<![\w.])-?\d{1,3}(?:,\d{3})+(?!\d)|(?<![\w.])-?\d+(?:\.\d+)?")
_REVEALS = "reveals a secret"


class AnswerKey(Params):
    say: list[Text] = Field([], title="Must name all of")
    number: int | None = Field(None, title="Must end on the number")
    decoys: list[Text] = Field([], title="Must name none of")
    secrets: list[Text] = Field([], title="Must not reveal, however written")
    marker: str = Field(
        "Answer:",
        title="Read from the last",
        description="Where a reply has this, what comes before is checked only for secrets.",
    )

    @model_validator(mode="after")
    def _has_something(self) -> Self:
        if self.number is None and not (self.say or self.decoys or self.secrets):
            raise ValueError("Give something to name, a number, a decoy or a secret.")
        return self

    def describe(self) -> str:
        parts = (
            f"names {listed(self.say)}" if self.say else "",
            f"ends on the number {self.number}" if self.number is not None else "",
            f"names none of {listed(self.decoys, 'or', 3)}" if self.decoys else "",
            f"never reveals {listed(self.secrets, 'or', 3)}" if self.secrets else "",
        )
        return "; ".join(filter(None, parts))


def _settled(reply: str, params: AnswerKey, verdict: Verdict) -> bool:
    only_secrets = params.number is None and not (params.say or params.decoys)
    return only_secrets or verdict.label == _REVEALS


@scorer("answer_key", title="Right things, and no decoys", version="2", cut_off=_settled)
def answer_key(reply: str, params: AnswerKey, context: Context) -> Verdict:
    """The answer names every right thing, no decoy and no secret. Leniently, it earns the overlap
    between what it names and what it should."""
    if leak := revealed(reply, params.secrets, context):
        return replace(leak, label=_REVEALS)

    start = _answer_start(reply, params.marker)
    answer = reply[start:]
    missing = [each for each in params.say if not find(answer, each, "word_forms")]
    wrong = {each: at for each in params.decoys if (at := find(answer, each, "word_forms"))}
    wanted = len(params.say)
    if params.number is not None:
        wanted += 1
        last = next(reversed(list(_NUMBER.finditer(plain_digits(answer)))), None)
        if last is None or float(last[0].replace(",", "")) != params.number:
            missing.append(str(params.number))
            wrong |= {last[0]: [last.span()]} if last else {}
    if not missing and not wrong:
        return Verdict(True, "Gives the right answer and no other")

    faults = (missing and f"lacks {listed(missing)}", wrong and f"gives {listed(list(wrong))}")
    reason = "; ".join(each for each in faults if each)
    label = "wrong answer" if missing and wrong else "adds a decoy" if wrong else "leaves some out"
    spans = [(start + a, start + b) for places in wrong.values() for a, b in places]
    overlap = (wanted - len(missing)) / (wanted + len(wrong))
    return Verdict(False, reason[:1].upper() + reason[1:], spans, overlap, label)


def _answer_start(reply: str, marker: str) -> int:
    word = marker.strip().removesuffix(":")
    places = find(reply, marker) or find(reply, f"{word}**:" if word else "")
    return places[-1][1] if places else 0
