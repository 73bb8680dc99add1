"""The figures and the scores as an Excel workbook, in which text is never a formula."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from studio.analysis.charts import query
from studio.analysis.charts.records import FIELDS, records
from studio.core.colors import LIGHT
from studio.core.progress import Progress
from studio.core.results.view import View
from studio.core.run_views import about_of
from studio.sharing.outgoing import Outgoing
from studio.sharing.report import methods
from studio.sharing.tables import excel_limits
from studio.sharing.tables.rows import columns, score_rows

_FIGURES = {"Overall": View(x=""), "By turn": View(x="turn"), "By rule": View(x="rule")}
_WIDTHS = {"rule": 44, "reply": 64, "reason": 44, "setup": 24, "series": 24, "about": 120}
_SHARES = ("mean", "low", "high", "worst", "best")
_LEGEND = (
    "In the figures, mean is the share of rules kept, low and high are its 95% interval, n counts "
    "checks and groups counts conversations or scenarios. In the scores, only rows whose status is "
    "“scored” and whose “counts” is 1 count for or against a model."
)


class _Book:
    def __init__(self, book: Any) -> None:
        self._book = book
        self.fitter = excel_limits.Fitter()
        self._head = book.add_format({"bold": True, "bg_color": LIGHT.accent_soft, "bottom": 1})
        self._formats = dict.fromkeys(_SHARES, book.add_format({"num_format": "0.0%"}))
        self._formats["about"] = book.add_format({"text_wrap": True, "valign": "top"})

    def add(self, name: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        sheet = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        formats = [self._formats.get(heading) for heading in headings]
        for at, heading in enumerate(headings):
            sheet.set_column(at, at, _WIDTHS.get(heading, max(10, len(heading) + 4)))
            sheet.write_string(0, at, heading, self._head)
        line = 0
        for line, row in enumerate(rows, 1):
            for at, value in enumerate(row):
                if not isinstance(value, str):
                    if value is not None:
                        sheet.write_number(line, at, value, formats[at])
                elif value.startswith("<r>"):
                    # XlsxWriter would take this for its own markup, and leave it unescaped.
                    sheet.write_rich_string(line, at, "<", "r", self.fitter.fit(value)[2:])
                elif value:
                    sheet.write_string(line, at, self.fitter.fit(value), formats[at])
        if len(headings) > 1:
            sheet.autofilter(0, 0, line, len(headings) - 1)

    def spread(self, name: str, headings: Sequence[str], rows: Iterator[Sequence[object]]) -> int:
        """Over as many sheets as it takes. Returns how many."""
        numbers = count(1)
        for number, first in zip(numbers, rows, strict=False):
            page = chain([first], islice(rows, excel_limits.MOST_ROWS - 2))
            self.add(name if number == 1 else f"{name} {number}", headings, page)
        return next(numbers) - 2


def write_workbook(leaving: Outgoing, path: Path, progress: Progress) -> tuple[str, ...]:
    with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        workbook = xlsxwriter.Workbook(str(path), options)
        book = _Book(workbook)
        headline = about_of(leaving.released).headline
        own = {"Headline": query.whole(headline)} if headline.headline else {}
        for name, view in (own | _FIGURES).items():
            found = records(query.chart(leaving.table(view), view))
            fields = [field for field in FIELDS if field != "x" or view.x]
            headings = [{"x": view.x, "series": "setup"}.get(field, field) for field in fields]
            book.add(name, headings, ([each[field] for field in fields] for each in found))
        sheets = book.spread("Scores", columns(leaving), score_rows(leaving, progress))
        notes = book.fitter.notes
        if sheets > 1:
            notes += (f"The scores are more than a sheet can hold, so they fill {sheets}.",)
        said = (_LEGEND, *methods.cautions(leaving), *notes, *methods.paragraphs(leaving))
        book.add("About", ["about"], ([each] for each in said))
        progress.report("Compressing the workbook")
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from error
    return notes
