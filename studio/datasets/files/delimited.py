"""Rows from CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import Any

from studio.datasets import limits
from studio.datasets.files.encoding import lines
from studio.datasets.layout import Unclear
from studio.datasets.reading import FileReading
from studio.datasets.tables.table import Grid, Row, recognised

SEPARATORS = (",", ";", "\t", "|")
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_SAMPLE_ROWS = 200


def delimited_grid(reading: FileReading, head: str) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    declared = _DECLARED.match(head)
    separator = reading.layout.separator or (
        declared[1] if declared else max(SEPARATORS, key=lambda each: _fit(head, each))
    )
    if len(separator) != 1 or separator in '"\n\r':
        raise Unclear(f"“{separator}” cannot be the separator: it must be one character.")
    reading.settle(separator=separator)
    dialect = _dialect(head, separator)

    def rows(doing: str) -> Iterator[Row]:
        number = 0
        # Padding after a closing quotation mark is rare, and looking for it is slow.
        for padded in (False, True):
            text = lines(
                reading.source, reading.layout.encoding or "", reading.state.progress, doing
            )
            found = csv.reader(
                _unpadded(text, separator) if padded else text, strict=True, **dialect
            )
            numbers = count(number + 1)
            try:
                yield from zip(numbers, islice(found, number, None), strict=False)
                return
            except csv.Error as error:
                # One number went to the faulty row.
                number = next(numbers) - 2
                if padded or "expected after" not in str(error):
                    raise reading.error(f"row {number + 1:,}", _explain(error)) from None

    return rows


def _unpadded(text: Iterable[str], separator: str) -> Iterator[str]:
    """The lines without any spaces between a cell's closing quotation mark and its end."""
    mark = re.escape(separator)
    quoted = re.compile(rf'((?:^|(?<={mark})) *+"(?:[^"]|"")*+("?))(?:[ \xa0]++(?={mark}|$))?')
    inside = False
    for line in text:
        if '"' in line:
            # A line that goes on with a cell is read as though it opened one.
            whole = '"' * inside + line
            line = quoted.sub(r"\1", whole)[inside:]
            inside = any(not cell[2] for cell in quoted.finditer(whole))
        yield line


def _fit(head: str, separator: str) -> tuple[int, float]:
    """How well a separator suits: by the column names it reveals, then by even rows."""
    try:
        reader = csv.reader(io.StringIO(head), delimiter=separator)
        rows = [row for row in islice(reader, _SAMPLE_ROWS) if any(row)]
    except csv.Error:
        return 0, 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    even = max(widths.values(), default=0) / max(len(rows), 1)
    named = max(map(recognised, rows[:30]), default=0)
    # One column of prose, whose commas are no separators.
    if rows and len(rows[0]) == 1 and recognised(rows[0]) and not widths:
        even = 1
    return named, even


def _dialect(head: str, separator: str) -> dict[str, Any]:
    """Standard quoting, unless the file plainly follows another convention."""
    standard: dict[str, Any] = {"delimiter": separator}
    first = next((line for line in head.split("\n", 30) if line.count(separator) > 1), "")
    first = first or head.partition("\n")[0]
    if separator in first and first.count(separator) == first.count(separator + " "):
        standard["skipinitialspace"] = True
    if first.startswith("'") and f"'{separator}'" in first:
        standard["quotechar"] = "'"
    others: list[dict[str, Any]] = []
    if '\\"' in head:
        others.append({**standard, "escapechar": "\\", "doublequote": False})
    if separator == "\t":
        others.append({**standard, "quoting": csv.QUOTE_NONE})
    return next((each for each in (standard, *others) if _parses(head, each)), standard)


def _parses(head: str, dialect: dict[str, Any]) -> bool:
    try:
        text = _unpadded(io.StringIO(head), dialect["delimiter"])
        for _ in csv.reader(text, strict=True, **dialect):
            pass
    except csv.Error as error:
        # The head of a long file may well end inside a quoted cell.
        return "unexpected end" in str(error) and len(head) > 100_000
    return True


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return (
            f"a cell is longer than the limit of {limits.CELL_CHARACTERS:,} characters. "
            "A quotation mark there may be unclosed."
        )
    if "unexpected end" in str(error):
        return "a quotation mark opens a cell here and is never closed."
    return (
        "a quotation mark is out of place. A cell that starts with one must end with one, and "
        'those inside it must be doubled ("").'
    )
