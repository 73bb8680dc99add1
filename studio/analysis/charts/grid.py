"""Rows laid out by series and x, with live and recorded history kept apart."""

from dataclasses import dataclass

import numpy as np

from studio.analysis.charts import axes
from studio.analysis.charts.axes import Axis, Coding
from studio.analysis.charts.chart import Tick
from studio.analysis.measures.contract import Cells
from studio.analysis.tables.rows import Rows
from studio.core.errors import HoldfastError
from studio.core.results.table import combine
from studio.core.results.view import Filter

MOST_CELLS = 2_000_000


@dataclass(frozen=True, slots=True)
class Strand:
    """A series, before it has figures."""

    name: str
    value: str
    """Its value on the series axis, which the name may add to."""
    colour: int
    filters: tuple[Filter, ...]


@dataclass(frozen=True, eq=False)
class Grid:
    cells: Cells
    strands: tuple[Strand, ...]
    ticks: tuple[Tick, ...]
    numeric: bool
    unplaced: int
    """Scored checks whose place on one of the axes is not known."""
    pooled: bool
    """Whether any cell holds more than one setup."""


def lay_out(rows: Rows, x_name: str, series_name: str) -> Grid:
    table = rows.table
    x_axis, series_axis = axes.find(table, x_name), axes.find(table, series_name)
    across, down = x_axis.code(rows), series_axis.code(rows)
    placed = (across.codes >= 0) & (down.codes >= 0)
    unplaced = int((~placed & rows.scored).sum())
    x, series = across.codes, down.codes
    if not placed.all():
        rows, x, series = rows.take(placed), x[placed], series[placed]
    used = np.bincount(x, minlength=len(across.values)).astype(np.bool_) | across.complete
    x, ticks = (np.cumsum(used) - 1)[x], _ticks(across, np.flatnonzero(used).tolist())

    pooled = split = False
    by_setup = axes.AXES["setup"]
    if len(table.lines) > 1 and by_setup not in (x_axis, series_axis):
        cell, some = combine(series, x)
        history = axes.AXES["history"].code(rows).codes
        split = bool((history != history[some][cell]).any())
        if split:
            cell, some = combine(cell, history)
        pooled = bool((rows.line != rows.line[some][cell]).any())
    number, some = combine(series, history) if split else combine(series)

    strands = []
    for index, row in enumerate(some.tolist()):
        line, value = table.lines[rows.line[row]], down.labels[series[row]]
        filters: tuple[Filter, ...] = (Filter(series_name, (value,)),) if series_name else ()
        name = value
        if split:
            name = f"{value} · {line.history}"
            filters += (Filter(axes.spelling(table, "history"), (line.history,)),)
        strands.append(
            Strand(name, value, line.colour if series_axis is by_setup else index, filters)
        )
    width = max(len(ticks), 1)
    _check_size(width * len(strands), x_axis, series_axis)
    cells = Cells(rows, number * width + x, width, width * max(len(strands), 1))
    return Grid(cells, tuple(strands), ticks, across.positions is not None, unplaced, pooled)


def _ticks(coding: Coding, used: list[int]) -> tuple[Tick, ...]:
    at = coding.positions
    return tuple(
        Tick(coding.values[code], coding.labels[code], float(index if at is None else at[code]))
        for index, code in enumerate(used)
    )


def _check_size(cells: int, x: Axis, series: Axis) -> None:
    if cells > MOST_CELLS:
        raise HoldfastError(
            f"“{x.title}” against “{series.title}” makes {cells:,} points, and the limit is "
            f"{MOST_CELLS:,}. Filter the results, or choose a coarser axis."
        )
