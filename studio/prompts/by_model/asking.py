"""What the requests to a model that reads prompts have in common."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from studio.core.conversation import Message
from studio.core.engine import Finish, Outcome, Request
from studio.core.model import Model, Sampling
from studio.prompts.citations import letters

Ask = Callable[[str, Sequence[Request]], Sequence[Outcome]]
"""Takes what is being done, for a progress bar. Raises where a request gets no answer."""

_ROOM_TO_REASON = 3000
_RUN = 4
"""Letters in a row that two texts must share, which is about a word's stem."""


def request(brief: str, shown: Sequence[tuple[str, str]], question: str, tokens: int) -> Request:
    """`shown` are worked examples, from which a small model learns more than from the brief."""
    messages = [Message("system", brief)]
    for asked, answer in shown:
        messages += [Message("user", asked), Message("assistant", answer)]
    return Request((*messages, Message("user", question)), Sampling(tokens), thread=brief[:40])


def fitted_to(model: Model, asked: Request) -> Request:
    """A local model would reason for minutes. A hosted one may, and must not be cut off for it."""
    if model.local:
        return replace(asked, sampling=replace(asked.sampling, reasoning_effort="none"))
    return replace(asked, sampling=Sampling(asked.sampling.max_tokens + _ROOM_TO_REASON))


def lines_of(outcome: Outcome) -> list[str]:
    """Without Markdown's decoration, or a last line that was cut off."""
    lines = outcome.text.splitlines()
    whole = lines[:-1] if outcome.finish is Finish.CUT_OFF else lines
    return [re.sub(r"^[\s|*`-]+|[\s|`]+$", "", line) for line in whole]


def shared(text: str, source: str) -> float:
    """How much of the text is also in the source, in any script and whatever the word endings."""
    ours, theirs = letters(text), letters(source)
    run = _RUN if sum(each > "\u2e7f" for each in ours) < len(ours) / 2 else 2
    pieces = {ours[at : at + run] for at in range(max(1, len(ours) - run + 1))}
    return sum(piece in theirs for piece in pieces) / len(pieces)
