"""What differs between two wordings of a prompt, line by line and word by word."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

_WORDS = re.compile(r"[\u2e80-\U0002ffff]|\w+|\W")
_MOST_WORDS = 4000
"""Past this, comparing word by word would be felt, and whole lines are marked."""
_ALIKE = 0.5


@dataclass(frozen=True, slots=True)
class DiffLine:
    sign: Literal[" ", "-", "+", "…"]
    """The last stands for unchanged lines that are left out."""
    text: str = ""
    changed: tuple[tuple[int, int], ...] = ()
    """The words that differ, where most of the line stays."""

    def __str__(self) -> str:
        return f"{self.sign} {self.text}".rstrip()


def diff(old: str, new: str, context: int = 2) -> tuple[DiffLine, ...]:
    before, after = old.splitlines(), new.splitlines()
    lines: list[DiffLine] = []
    for group in SequenceMatcher(None, before, after, False).get_grouped_opcodes(context):
        if lines or group[0][1]:
            lines.append(DiffLine("…"))
        for kind, a, b, c, d in group:
            if kind == "equal":
                lines += [DiffLine(" ", each) for each in before[a:b]]
            elif b - a == d - c:
                for pair in zip(before[a:b], after[c:d], strict=True):
                    lines += _reworded(*pair)
            else:
                lines += [DiffLine("-", each) for each in before[a:b]]
                lines += [DiffLine("+", each) for each in after[c:d]]
    return tuple(lines)


def _reworded(old: str, new: str) -> tuple[DiffLine, DiffLine]:
    before, after = _WORDS.findall(old), _WORDS.findall(new)
    matcher = SequenceMatcher(None, before, after, False)
    if len(before) + len(after) > _MOST_WORDS or matcher.ratio() < _ALIKE:
        return DiffLine("-", old), DiffLine("+", new)
    edits = [places for kind, *places in matcher.get_opcodes() if kind != "equal"]

    def span(words: list[str], start: int, end: int) -> tuple[int, int]:
        return sum(map(len, words[:start])), sum(map(len, words[:end]))

    return (
        DiffLine("-", old, tuple(span(before, a, b) for a, b, _, _ in edits if a < b)),
        DiffLine("+", new, tuple(span(after, c, d) for _, _, c, d in edits if c < d)),
    )
