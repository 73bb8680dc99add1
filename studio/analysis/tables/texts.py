"""What a table can learn only from the conversations' text, which is read only when needed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from studio.core.codec import digest
from studio.core.conversation import Conversation
from studio.core.results.table import ScoreTable

_CHARACTERS_A_TOKEN = 4


@dataclass(frozen=True, slots=True)
class Outline:
    script: str
    """A hash of the user's words alone, so that it survives a reworded system prompt."""
    lengths: tuple[int, ...]
    """The characters before each turn's reply."""


def outlines(conversations: Iterable[Conversation]) -> dict[str, Outline]:
    found = {}
    for chat in conversations:
        lengths, so_far = [], len(chat.system or "")
        for turn in chat.turns:
            lengths.append(so_far + len(turn.user or ""))
            so_far = lengths[-1] + len(turn.reply or "")
        found[chat.id] = Outline(digest(*(t.user or "" for t in chat.turns)), tuple(lengths))
    return found


def informed(table: ScoreTable, known: dict[str, Outline]) -> ScoreTable:
    """With each conversation's script, and an estimate of the context of recorded replies."""
    mine, calls = [known[case.id] for case in table.cases], table.calls
    lengths = np.array([length for outline in mine for length in outline.lengths])
    starts = np.cumsum(table.turns_of_case) - table.turns_of_case
    recorded = np.array([not line.setup.model.live for line in table.lines])
    estimate = lengths[starts[calls.case] + calls.turn - 1] // _CHARACTERS_A_TOKEN
    tokens = np.where(recorded[calls.line], estimate, calls.prompt_tokens)
    cases = tuple(replace(c, script=o.script) for c, o in zip(table.cases, mine, strict=True))
    return replace(table, cases=cases, calls=replace(calls, prompt_tokens=tokens))
