"""A Preview: what an import would give, with the guesses behind it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from studio.core.conversation import Conversation
from studio.core.errors import HoldfastError
from studio.datasets.layout import Layout, Side, Unclear
from studio.datasets.notes import Note
from studio.datasets.reader import PREVIEWED, DatasetReader
from studio.datasets.summary import not_replayable


@dataclass(frozen=True, slots=True)
class ImportPreview:
    title: str
    """A name for the dataset."""
    conversations: tuple[Conversation, ...]
    complete: bool
    """Whether the whole file was read. If not, the notes too are of its start alone."""
    notes: tuple[Note, ...]
    problem: str
    """Why it cannot be imported like this, or the question that has to be answered first."""
    layout: Layout = Layout()
    """Every choice, made or guessed. In a folder, those of its first file."""
    chosen: Layout = Layout()
    """The choices that were made or remembered."""
    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    message_keys: tuple[str, ...] = ()
    speakers: Mapping[str, Side | None] = field(default_factory=dict)
    rows: tuple[tuple[int, list[str]], ...] = ()
    """A table's first rows as they are, each with its number."""
    records: tuple[Mapping[str, Any], ...] = ()
    """The first records, in which fields can be chosen."""
    question: Unclear | None = None
    """The problem, where a choice would settle it."""


def preview_of(
    reader: DatasetReader, found: list[Conversation], fault: HoldfastError | None
) -> ImportPreview:
    problem = str(fault or "")
    shown, notes = tuple(found[:PREVIEWED]), reader.state.notes
    if lacking := not_replayable(len(shown), sum(each.replayable for each in shown)):
        notes.remark(lacking)
    known = (reader.title, shown, not problem and len(found) <= PREVIEWED, notes.all(), problem)
    if (at := reader.reading) is None:
        return ImportPreview(*known)
    return ImportPreview(
        *known,
        at.layout,
        at.chosen,
        at.columns,
        at.sheets,
        at.message_keys,
        dict(at.speakers),
        tuple(at.rows[:30]),
        tuple(at.records),
        fault if isinstance(fault, Unclear) else None,
    )
