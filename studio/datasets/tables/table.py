"""A Table: named columns over rows, found in a grid that may have titles and blank rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from studio.datasets import limits, vocabulary
from studio.datasets.layout import NoConversations, Unclear
from studio.datasets.reading import FileReading
from studio.datasets.speakers import SURE
from studio.datasets.vocabulary import plain

Row = tuple[int, list[str]]
Grid = Callable[[str], Iterator[Row]]
"""Starts a fresh pass over numbered rows, reporting progress under the given verb."""
SAMPLE_ROWS = 500
_HEADER_WITHIN = 50
_NAMES = frozenset(
    vocabulary.ID + vocabulary.ROLE + vocabulary.TEXT + vocabulary.ORDER + vocabulary.SYSTEM
    + vocabulary.USER + vocabulary.FOLLOW_UP + vocabulary.REPLY + ("messages", "turnprompt")
) - {"a", "q"}  # fmt: skip


class _Blank(str):
    """An empty text that JSON spelled out, as against a cell that nobody filled in."""


BLANK = _Blank()


@dataclass(frozen=True, slots=True)
class Table:
    columns: tuple[str, ...]
    sample: list[Row]
    rows: Callable[[bool], Iterator[Row]]
    """A pass over rows as wide as `columns`. Only the final one, given True, makes notes."""
    unit: str = "row"

    def place(self, number: int) -> str:
        return f"{self.unit} {number:,}"

    def values(self, column: str) -> list[str]:
        index = self.columns.index(column)
        return [vocabulary.label(cells[index]) for _, cells in self.sample]


def recognised(cells: Sequence[str]) -> int:
    """How many of the cells are familiar column names."""
    names = {plain(cell) for cell in cells[: limits.COLUMNS] if len(cell) < 40}
    return sum(re.sub(r"\d+", "", name) in _NAMES for name in names)


def find_table(reading: FileReading, grid: Grid) -> Table:
    top = list(islice((row for row in grid("Opening") if _filled(row[1])), SAMPLE_ROWS))
    if not top:
        raise NoConversations(f"{reading.at('')} is empty.")
    if (widest := max(_width(cells) for _, cells in top)) > limits.COLUMNS:
        raise reading.error("", f"it has {widest:,} columns, and the limit is {limits.COLUMNS:,}.")
    at = reading.layout.header_row
    at = _header_row(top) if at is None else at
    reading.settle(header_row=at)
    header = next((cells for number, cells in top if number == at), [])
    if at and not header:
        raise Unclear(f"{reading.at(f'row {at}')} is empty, so it cannot be the header.")
    ragged = reading.layout.separator is not None and at > 0
    columns = _names(header, len(header) if ragged else widest)
    width, named = len(columns), _width(header)
    padded = all(cell != cell.strip() for cell in header[1:named] or header[:1] or [""])

    def rows(final: bool) -> Iterator[Row]:
        note = reading.note if final else lambda text, place: None
        for number, cells in grid("Reading" if final else "Checking"):
            if not (cells and cells[0].strip()) and not _filled(cells):
                note("Blank rows, skipped", f"row {number:,}")
            elif number <= at:
                if number < at:
                    note("Rows above the header, skipped", f"row {number:,}")
            elif cells == header:
                note("Repeats of the header, skipped", f"row {number:,}")
            else:
                if len(cells) != width:
                    if _filled(cells[width:]):
                        raise _too_wide(reading, number, _width(cells), width)
                    cells = (cells + [""] * width)[:width]
                yield number, [cell.strip() for cell in cells] if padded else cells

    reading.columns = columns
    sample = [(n, (cells + [""] * width)[:width]) for n, cells in top if n > at and cells != header]
    return Table(columns, sample, rows)


def _too_wide(reading: FileReading, number: int, cells: int, width: int) -> Unclear:
    return Unclear(
        f"{reading.at(f'row {number:,}')} has {cells} cells, but the header has {width}. Put "
        "quotation marks around any text that holds the separator, or check the header row.",
        "See --separator and --header-row.",
    )


def _filled(cells: Sequence[str]) -> bool:
    return any(cell.strip(" \t\n\xa0\x1a") for cell in cells)


def _width(cells: Sequence[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _header_row(top: list[Row]) -> int:
    counts = Counter(sum(1 for cell in cells if cell.strip()) for _, cells in top)
    usual = max(counts, key=lambda count: (counts[count], count))
    candidates = []
    for number, cells in top[:_HEADER_WITHIN]:
        if _is_message(cells, top):
            break
        if sum(1 for cell in cells if cell.strip()) >= usual or recognised(cells) > 1:
            candidates.append((number, cells))
    if not candidates:
        return 0
    best = max(candidates, key=lambda row: min(recognised(row[1]), 2))
    # Further down, one familiar word is more likely a short message than a column's name.
    return best[0] if recognised(best[1]) > 1 else candidates[0][0]


def _is_message(cells: list[str], top: list[Row]) -> bool:
    """Whether the row names a speaker in a column of speakers, and so is no header."""
    for index, cell in enumerate(cells):
        if len(cell) < 20 and plain(cell) in SURE and recognised(cells) < 3:
            column = [row[index] for _, row in top if index < len(row) and row is not cells]
            spoken = sum(len(each) < 20 and plain(each) in SURE for each in column)
            others = [each for each in cells if each is not cell]
            if spoken * 2 > len(column) and not any(plain(o) in vocabulary.TEXT for o in others):
                return True
    return False


def _names(header: list[str], width: int) -> tuple[str, ...]:
    names: list[str] = []
    for index, cell in enumerate((header + [""] * width)[:width], 1):
        name = " ".join(vocabulary.label(cell).replace("\ufeff", "").split()) or f"Column {index}"
        names.append(f"{name} (column {index})" if name in names else name)
    return tuple(names)
