"""Rows from the sheets of an xlsx workbook, once it is known to be safe to unpack."""

import datetime
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from studio.core.errors import HoldfastError
from studio.core.progress import Progress
from studio.datasets import limits
from studio.datasets.files.source import Source
from studio.datasets.tables.table import Grid, Row

_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Za-z]+)(\d{1,12})["'][^<>]*(?<!/)>"""
)
_ROW = re.compile(
    rb"""<(?:\w+:)?row\s[^<>]*?\br\s*=\s*["'](\d{1,12})["'][^<>]*(?<!/)>\s*<[\w:]+(?![^<>]*\br\s*=)"""
)
_SMALL = 20_000_000


class Workbook:
    def __init__(self, source: Source, progress: Progress) -> None:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

        self._source, self._progress = source, progress
        try:
            _inspect(source, progress)
            with source.open() as stream:
                self._book = CalamineWorkbook.from_filelike(stream)
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise self._damaged(error) from None
        listed = self._book.sheets_metadata
        self.sheets = tuple(sheet.name for sheet in listed)
        self.visible = tuple(s.name for s in listed if s.visible == SheetVisibleEnum.Visible)

    def grid(self, name: str) -> Grid:
        from python_calamine import CalamineError

        try:
            sheet = self._book.get_sheet_by_name(name)
        except CalamineError as error:
            raise self._damaged(error) from None

        def rows(doing: str) -> Iterator[Row]:
            if sheet.end is None:
                return
            for number, cells in enumerate(sheet.iter_rows(), 1):
                if number % 2048 == 0:
                    self._progress.report(f"{doing} {name}", number, sheet.end[0] + 1)
                yield number, [cell if type(cell) is str else _text(cell) for cell in cells]

        return rows

    def _damaged(self, error: Exception) -> HoldfastError:
        return HoldfastError(
            f"{self._source.name} is damaged, or is not an xlsx workbook. Open it in a "
            "spreadsheet program and save it again.",
            str(error),
        )


def _text(cell: Any) -> str:
    """A cell as the spreadsheet shows it: 12, not 12.0."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else f"{cell:.15g}"
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else str(cell)


def _inspect(source: Source, progress: Progress) -> None:
    """Refuse what would exhaust memory in the native reader, where it could not be caught."""
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        size = sum(each.file_size for each in members)
        if size > min(limits.WORKBOOK_BYTES, max(_SMALL, source.size * limits.UNPACKED_RATIO)):
            raise HoldfastError(
                f"{source.name} would unpack from {source.size / 1e6:,.1f} MB to "
                f"{size / 1e6:,.0f} MB. The limit is {limits.UNPACKED_RATIO} times its size, and "
                f"{limits.WORKBOOK_BYTES / 1e9:.0f} GB. If it is a real workbook, save it as CSV."
            )
        # Reading each member to its end also fails any whose stated size is false.
        for member in members:
            with archive.open(member) as unpacked:
                rows, columns = _extent(unpacked, progress)
            if rows * columns > limits.SHEET_CELLS:
                raise HoldfastError(
                    f"{source.name} has a sheet that spans {rows:,} rows and {columns:,} columns, "
                    f"and the limit is {limits.SHEET_CELLS:,} cells. Delete any stray cell far "
                    "from the table, or save it as CSV."
                )


def _extent(xml: IO[bytes], progress: Progress) -> tuple[int, int]:
    rows, letters, rest = 0, {b"A"}, b""
    while chunk := xml.read(1 << 18):
        progress.report("Checking the workbook")
        text = rest + chunk
        cells = _FILLED_CELL.findall(text)
        letters.update(cell[0] for cell in cells)
        rows = max(rows, *(int(cell[1]) for cell in cells), *map(int, _ROW.findall(text)), 0)
        rest = text[-4096:]
    columns = 0
    for letter in max(letters, key=lambda each: (len(each), each.upper())).upper()[:8]:
        columns = columns * 26 + letter - ord("A") + 1
    return rows, columns
