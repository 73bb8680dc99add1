"""The named columns of any table that people save, for files that hold no conversations."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path

from studio.core.errors import HoldfastError
from studio.datasets import limits
from studio.datasets.files.delimited import delimited_grid
from studio.datasets.files.encoding import whole_text
from studio.datasets.files.json_cursor import JsonCursor
from studio.datasets.files.source import Pasted, Source
from studio.datasets.files.workbook import Workbook
from studio.datasets.layout import Layout
from studio.datasets.reading import FileReading, ImportState
from studio.datasets.record import as_text
from studio.datasets.tables.table import Grid
from studio.datasets.vocabulary import label, plain

PlainRow = tuple[str, dict[str, str]]
_HEADER_WITHIN = 50


def read_rows(path: str | PathLike[str], names: Sequence[str]) -> list[PlainRow]:
    """Each row's place in words, and its trimmed text under those of the names that it has.

    The file is CSV, TSV, xlsx, JSON or JSON Lines, and may spell the names in any letter case.
    """
    source, state = Source.of(Path(path)), ImportState()
    wanted = {plain(name): name for name in names}
    rows: Iterable[PlainRow]
    if source.head(2) == b"PK":
        book = Workbook(source, state.progress)
        rows = (
            (f"sheet “{sheet}”, {place}" if len(book.visible) > 1 else place, cells)
            for sheet in book.visible
            for place, cells in _of_grid(book.grid(sheet), wanted)
        )
    else:
        text = whole_text(source, limits.LINE_CHARACTERS)
        reading = FileReading(Source.of(Pasted(text, source.name)), Layout(encoding="utf-8"), state)
        if text.lstrip().startswith(("[", "{")) and source.suffix not in (".csv", ".tsv"):
            rows = _of_json(JsonCursor(reading), wanted)
        else:
            rows = _of_grid(delimited_grid(reading, text[:200_000]), wanted)
    if not (found := list(rows)):
        raise HoldfastError(f"{source.name} has no rows under the columns {', '.join(names)}.")
    return found


def _of_grid(grid: Grid, wanted: dict[str, str]) -> Iterator[PlainRow]:
    top = (
        (number, {at: wanted[plain(cell)] for at, cell in enumerate(row) if plain(cell) in wanted})
        for number, row in islice(grid("Opening"), _HEADER_WITHIN)
    )
    header, columns = max(top, key=lambda row: len(row[1]), default=(0, {}))
    for number, row in grid("Reading"):
        cells = {name: label(row[at]) if at < len(row) else "" for at, name in columns.items()}
        is_header = all(plain(text) == plain(name) for name, text in cells.items())
        if number > header and any(cells.values()) and not is_header:
            yield f"row {number:,}", cells


def _of_json(cursor: JsonCursor, wanted: dict[str, str]) -> Iterator[PlainRow]:
    def inside(value: object, place: str) -> Iterator[PlainRow]:
        if isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield from inside(item, f"item {number:,}")
        elif isinstance(value, dict):
            cells = {
                wanted[plain(key)]: label(as_text(cell))
                for key, cell in value.items()
                if plain(key) in wanted and not isinstance(cell, list | dict)
            }
            if cells:
                yield place, cells
            else:
                for inner in value.values():
                    yield from inside(inner, place)

    while cursor.peek():
        place = f"line {cursor.line:,}"
        yield from inside(cursor.value(), place)
        cursor.skip_comma()
