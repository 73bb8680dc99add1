"""Keeping a line in order where it holds Arabic or Hebrew. For display only.

Left alone, the figures and punctuation that follow such a name are drawn on its left, and a line
that opens with one is laid out backwards.
"""

import re

_RIGHT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_LEFT_MARK, _ISOLATE, _END = "\u200e", "\u2068", "\u2069"
_FROM_RIGHT = re.compile(f"[{_RIGHT}]")
_FIRST_LETTER = re.compile(r"[^\W\d_]")
_OURS = re.compile(r"[“”·→]|, |: [-−+$\d]|(?<!\S)\(?[a-z]+(?![\w-])")
"""Signs of Holdfast's own wording. A code or a brand inside an Arabic sentence is not one."""
_QUOTED = re.compile(r"(“[^“”]*”)")
_GAP = re.compile(f"(?<=[{_RIGHT}])[^{_RIGHT}]+")


def in_order(text: str, *, ours: bool = False) -> str:
    """With invisible marks, so that each right-to-left stretch turns only itself around.

    A line that is all a person's own is left to run from the right, unless `ours` says that it is
    part of a sentence of Holdfast's.
    """
    if text.isascii() or not _FROM_RIGHT.search(text):
        return text
    return "\n".join(_line(line, ours) for line in text.split("\n"))


def from_the_right(text: str) -> bool:
    first = _FIRST_LETTER.search(text)
    return bool(first and _FROM_RIGHT.match(first[0]))


def painted(text: str) -> str:
    """For a painter or an item view, which unlike a label set every line from the left."""
    if text.isascii():
        return text
    return "\n".join(
        f"{_ISOLATE}{line}{_END}" if _FROM_RIGHT.search(line) else line
        for line in in_order(text).split("\n")
    )


def _line(line: str, ours: bool) -> str:
    if not _FIRST_LETTER.search(line) or not _FROM_RIGHT.search(line):
        return line
    if from_the_right(line) and not (ours or _OURS.search(line)):
        return line
    parts = _QUOTED.split(line)
    return _LEFT_MARK + "".join(
        f"“{_ISOLATE}{part[1:-1]}{_END}”" if at % 2 else _GAP.sub(_closed, part)
        for at, part in enumerate(parts)
    )


def _closed(gap: re.Match[str]) -> str:
    ends = gap.end() == len(gap.string) or _OURS.search(gap[0])
    return _LEFT_MARK + gap[0] if ends else gap[0]
