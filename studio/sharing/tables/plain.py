"""The scores as JSON Lines, for programs, and as CSV that Excel opens rightly."""

import csv
import json
from pathlib import Path

from studio.analysis.charts.records import inert
from studio.core.progress import Progress
from studio.sharing.outgoing import Outgoing
from studio.sharing.tables import excel_limits
from studio.sharing.tables.rows import columns, score_rows


def write_lines(leaving: Outgoing, path: Path, progress: Progress) -> tuple[str, ...]:
    names = columns(leaving)
    with path.open("w", encoding="ascii", newline="\n") as file:
        for row in score_rows(leaving, progress):
            file.write(json.dumps(dict(zip(names, row, strict=True))) + "\n")
    return ()


def write_csv(leaving: Outgoing, path: Path, progress: Progress) -> tuple[str, ...]:
    fitter, rows = excel_limits.Fitter(), 1
    # Without the byte order mark, Excel reads UTF-8 as the system's old code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns(leaving))
        for row in score_rows(leaving, progress):
            writer.writerow([fitter.fit(str(inert(v))) if isinstance(v, str) else v for v in row])
            rows += 1
    too_long = (
        f"It has {rows:,} rows, and Excel shows only the first {excel_limits.MOST_ROWS:,}. "
        "An .xlsx file spreads them over several sheets."
    )
    return fitter.notes + (too_long,) * (rows > excel_limits.MOST_ROWS)
