"""The system prompts that a report shows with its methods."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from studio.core.language.text import listed
from studio.sharing.outgoing import Outgoing
from studio.sharing.report import transcripts

_ALIKE = 0.5
"""The share of lines in common from which a prompt is told as changes to the first."""


@dataclass(frozen=True, slots=True)
class ShownPrompt:
    title: str
    text: str
    changes: tuple[tuple[str, str], ...]
    """Each line that is "Added" or "Removed", where it is a version of the first prompt."""


def gather(leaving: Outgoing) -> tuple[ShownPrompt, ...]:
    """Those of each run's first conversation, the oldest run first."""
    table = leaving.table()
    cases = (table.calls.case[table.calls.line == at][:1] for at in range(len(table.lines)))
    first = dict.fromkeys(int(case) for each in cases for case in each)
    passes = [each for found in transcripts.of_cases(leaving, first) for each in found]
    own = {each.line.name: each for each in reversed(passes)}
    users: dict[str, list[str]] = {}
    for line in sorted(table.lines, key=lambda line: line.created):
        if line.name in own and (text := own[line.name].system):
            users.setdefault(text, []).append(line.name)
    everyone = [len(names) for names in users.values()] == [len(table.lines)]
    return tuple(
        ShownPrompt(
            "The system prompt" + ("" if everyone else f" of {listed(names)}"),
            text,
            _changes(next(iter(users)), text),
        )
        for text, names in users.items()
    )


def _changes(before: str, after: str) -> tuple[tuple[str, str], ...]:
    old, new = ([line for line in text.splitlines() if line.strip()] for text in (before, after))
    matcher = SequenceMatcher(None, old, new)
    if matcher.ratio() < _ALIKE:
        return ()
    return tuple(
        (what, line)
        for tag, a, b, c, d in matcher.get_opcodes()
        if tag != "equal"
        for what, lines in (("Removed", old[a:b]), ("Added", new[c:d]))
        for line in lines
    )
