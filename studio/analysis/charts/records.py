"""A chart's figures as flat records, for JSON lines and CSV."""

import csv
import io
from collections.abc import Iterator

from studio.analysis.charts.chart import Chart
from studio.core.score import Status

_LEFT_OUT = [status for status in Status if status is not Status.SCORED]
FIELDS = (
    "series",
    "x",
    "mean",
    "low",
    "high",
    "n",
    "groups",
    "worst",
    "best",
    *map(str, _LEFT_OUT),
    "broke",
    "floor",
)


def records(chart: Chart) -> Iterator[dict[str, object]]:
    for series in chart.series:
        for p in series.points:
            counts = [p.left_out.get(status, 0) for status in _LEFT_OUT]
            values = (series.name, p.x, p.mean, p.low, p.high, p.n, p.groups, p.worst, p.best)
            yield dict(zip(FIELDS, (*values, *counts, p.broke, p.floor), strict=True))


def as_csv(chart: Chart) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(FIELDS)
    writer.writerows(map(inert, record.values()) for record in records(chart))
    return text.getvalue()


def inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
