"""The search for a fix: edit the best prompt so far, try the edit, and keep it if it helps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from studio.core.errors import Halt
from studio.improving.writer import FAILURES_READ, BrokenReply
from studio.prompts.diff import diff

TRIES = 3
MOST_TRIES = 20
_NO_HELP = "It did not help on the conversations that it was tried on."


@dataclass(frozen=True, slots=True)
class Tryout:
    """How a prompt did on the conversations that the writer may read."""

    loss: float
    breaks: tuple[BrokenReply, ...]
    fault: str = ""
    """Why it is no candidate, whatever its loss."""


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    edit: str
    refusal: str
    """Why it was turned down. Empty where it was the best so far."""


@dataclass(frozen=True, slots=True)
class Search:
    best: str
    """Empty where no candidate did better than the prompt as it is."""
    candidates: tuple[Candidate, ...]


Propose = Callable[[str, Sequence[BrokenReply], Sequence[tuple[str, str]], int], str]


def search(
    prompt: str,
    breaks: Sequence[BrokenReply],
    propose: Propose,
    faults: Callable[[str], Sequence[str]],
    try_out: Callable[[str], Tryout],
    tries: int = TRIES,
) -> Search:
    """The prompt itself is tried only once there is a candidate to set against it."""
    best, standing = prompt, None
    made: list[Candidate] = []
    for number in range(tries):
        refused = [(each.edit, each.refusal) for each in made if each.refusal]
        # After a refusal the writer reads other breaks first.
        start = len(refused) * FAILURES_READ % max(len(breaks), 1)
        text = propose(best, [*breaks[start:], *breaks[:start]], refused, number)
        edit = " ".join(line.text for line in diff(best, text) if line.sign == "+")
        if text == best or any(text == each.text for each in made):
            refusal = "It was no new edit."
        elif not (refusal := " ".join(faults(text))):
            try:
                standing, found = standing or try_out(prompt), try_out(text)
            except Halt:
                # The budget is spent, and what has been found still stands.
                if best == prompt:
                    raise
                break
            refusal = found.fault or _NO_HELP * (found.loss >= standing.loss)
            if not refusal:
                best, standing, breaks = text, found, found.breaks
        made.append(Candidate(text, edit, refusal))
        if not breaks:
            break
    return Search(best if best != prompt else "", tuple(made))
