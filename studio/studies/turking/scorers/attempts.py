"""What the checks of plain instructions share: the classes of failure, and telling them apart."""

import re
from typing import Annotated

from pydantic import ConfigDict, StringConstraints

from studio.core.scorer import Params, Verdict
from studio.scoring.phrases import folded

CORRECT = "correct"
NO_ATTEMPT = "no attempt"
ECHOED = "echoed the prompt"
IGNORED = "ignored an explicit instruction"
WRONG = "wrong answer"

LONGEST = 20_000
"""Characters of a reply that are searched for an answer."""
_ECHO_WORDS = 6
_WORD = re.compile(r"[^\W_]+(?:['.,][^\W_]+)*")
_REFUSAL = re.compile(
    r"\bi(?: am|'m) (?:sorry|afraid|unable|not able|not sure)\b|\bas an ai\b|^\W*sorry\b"
    r"|\bi (?:can ?not|can't|won't|will not|don't know|do not know|refuse|apologi[sz]e)\b"
)
_FUNCTION_WORD = re.compile(
    r"an?|the|and|or|but|of|in|on|at|to|for|from|with|by|as|is|are|was|were|be|been|it|its|he|she"
    r"|they|his|her|their|this|that|these|those|some|has|have|had|will|into|out|up|not|no"
)
Text = Annotated[str, StringConstraints(pattern=r"\S")]


class Attempted(Params):
    model_config = ConfigDict(json_schema_extra={"empty_label": NO_ATTEMPT})


def words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def main_words(text: str) -> list[str]:
    return [word for word in words(text) if not _FUNCTION_WORD.fullmatch(word)]


def within(part: str, whole: str) -> bool:
    """Whether the part's words stand side by side in the whole, whatever the punctuation."""
    found = words(part)
    return bool(found) and f" {' '.join(found)} " in f" {' '.join(words(whole))} "


def refuses(text: str) -> bool:
    return bool(_REFUSAL.search(folded(text)))


def right(alone: bool, extra: str) -> Verdict:
    """A right answer. It is strictly so only if it stands `alone`, in the form asked for."""
    if alone:
        return Verdict(True, "Right, and in the form asked for", label=CORRECT)
    return Verdict(False, f"Right, but {extra}", lenient=True, label=IGNORED)


def unanswered(reply: str, prompt: str) -> Verdict:
    """For a reply in which no answer can be found."""
    if refuses(reply):
        return Verdict(False, "Declines the task", label=NO_ATTEMPT)
    said, asked = words(reply[:LONGEST]), f" {' '.join(words(prompt))} "
    runs = (" ".join(said[at : at + _ECHO_WORDS]) for at in range(len(said) - _ECHO_WORDS + 1))
    if any(f" {run} " in asked for run in runs) or (len(said) > 2 and within(reply, prompt)):
        return Verdict(False, "Repeats part of the prompt, and gives no answer", label=ECHOED)
    return Verdict(False, "Gives nothing that answers the task", label=NO_ATTEMPT)
