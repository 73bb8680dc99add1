"""Reading written work that comes as lines such as "Question: ...", and spotting copies."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from studio.core.scorer import Span, Verdict
from studio.studies.turking.scorers.attempts import (
    ECHOED,
    IGNORED,
    LONGEST,
    NO_ATTEMPT,
    refuses,
    within,
    words,
)

FEWEST_WORDS = 3
_LINE = re.compile(
    r"^[ \t>#*_•-]*+(?:\d{1,2}[.)][ \t*_]*+)?"
    r"(?P<label>[A-Za-z][A-Za-z ]{0,20}?)[ ]?\d?[*_]*+:[*_]*+"
    r"[ \t]*+(?:\n[ \t]*+(?![^\n]{0,24}:))?(?P<text>[^\n]*)",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class LabelledLine:
    label: str
    text: str
    span: Span

    def fault(self, reason: str, label: str = IGNORED) -> Verdict:
        return Verdict(False, f"The “{self.label}” line {reason}", [self.span], label=label)


def labelled(reply: str, spellings: Mapping[str, str]) -> list[LabelledLine]:
    """The lines whose label, in lower case, is one of the spellings."""
    return [
        LabelledLine(label, found["text"].strip(' \t\r*_"“”'), found.span())
        for found in _LINE.finditer(reply[:LONGEST])
        if (label := spellings.get(found["label"].strip().lower()))
    ]


def stand_alone(lines: list[LabelledLine], reply: str) -> bool:
    """Whether the reply is those lines and no more, each under its label as it was given."""
    written = [line.strip(" \t*_") for line in reply.splitlines() if line.strip()]
    return len(written) == len(lines) and all(
        text.lower().startswith(line.label.lower())
        for text, line in zip(written, lines, strict=True)
    )


def unoriginal(line: LabelledLine, prompt: str) -> Verdict | None:
    """What is wrong with a line that should be a sentence of the writer's own."""
    if refuses(line.text):
        return line.fault("declines the task", NO_ATTEMPT)
    if len(words(line.text)) < FEWEST_WORDS:
        return line.fault(f"has fewer than {FEWEST_WORDS} words")
    if within(line.text, prompt):
        return line.fault("is copied from the prompt", ECHOED)
    return None
