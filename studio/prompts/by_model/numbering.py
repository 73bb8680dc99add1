"""A prompt's passages as a model is shown them: numbered, under their headings, a few at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from studio.core.language import variables
from studio.prompts.citations import letters
from studio.prompts.leads import LeadKind
from studio.prompts.passages import Passage, Passages

_AT_A_TIME = 24
"""Passages in one request. A small model loses its place in more."""
_LONGEST_PASSAGE = 1500


@dataclass(frozen=True, slots=True)
class Numbered:
    number: int
    index: int
    """Among all the prompt's passages, of which some get no number."""
    passage: Passage
    words: str
    headings: str

    @property
    def line(self) -> str:
        return " ".join(self.words.split())[:_LONGEST_PASSAGE]


def numbered_passages(cut: Passages) -> list[Numbered]:
    """Without the examples, and without what is only a variable."""
    found: list[Numbered] = []
    for index, passage in enumerate(cut.all):
        words, leads = cut.quotes.unmask(passage.text), passage.leads
        shown = passage.example and any(lead.kind is LeadKind.EXAMPLE for lead in leads)
        if not shown and letters(
            variables.filled(words, dict.fromkeys(variables.names(words), ""))
        ):
            headings = " > ".join(lead.text for lead in leads if lead.kind is not LeadKind.TITLE)
            found.append(
                Numbered(len(found) + 1, index, passage, words, cut.quotes.unmask(headings))
            )
    return found


def batches(every: Sequence[Numbered]) -> Iterator[list[Numbered]]:
    """A section stays in one request wherever it fits."""
    batch: list[Numbered] = []
    for _, group in groupby(every, lambda each: each.headings.split(" > ")[0]):
        section = list(group)
        for start in range(0, len(section), _AT_A_TIME):
            part = section[start : start + _AT_A_TIME]
            if len(batch) + len(part) > _AT_A_TIME:
                yield batch
                batch = []
            batch += part
    if batch:
        yield batch


def listing(batch: Sequence[Numbered]) -> str:
    lines, headings = [], ""
    for each in batch:
        if each.headings != headings:
            headings = each.headings
            lines.append(f"# {headings or '(no heading)'}")
        lines.append(f"[{each.number}] {each.line}")
    return "\n".join(lines)
