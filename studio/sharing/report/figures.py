"""A chart laid out in a box from 0 to 1, so that a page and a PDF draw the same thing."""

import math
from dataclasses import dataclass, replace
from itertools import cycle, groupby

from studio.analysis import wording
from studio.analysis.charts import framing
from studio.analysis.charts.chart import Chart, Point, Series
from studio.core.score import Status

XY = tuple[float, float]
"""From the left, and from the bottom."""
Mark = tuple[float, str]
Dash = tuple[float, ...]
"""Lengths of ink and of gap, in turn."""
_DASHES: tuple[Dash, ...] = ((6, 4), (1.5, 3), (7, 3, 1.5, 3))
_MOST_MARKS = 8
_MOST_DOTS = 30


@dataclass(frozen=True, slots=True)
class Dot:
    series: Series
    point: Point
    at: XY
    tip: str
    aside: float
    """How many of its own widths to the right, so that it hides no other."""


@dataclass(frozen=True, slots=True)
class Trace:
    colour: int
    lines: tuple[tuple[XY, ...], ...] = ()
    bands: tuple[tuple[XY, ...], ...] = ()
    dotted: tuple[tuple[XY, ...], ...] = ()
    dashed: tuple[tuple[XY, ...], ...] = ()
    dash: Dash = ()
    dots: tuple[Dot, ...] = ()


@dataclass(frozen=True, slots=True)
class Plot:
    x_marks: tuple[Mark, ...]
    y_marks: tuple[Mark, ...]
    traces: tuple[Trace, ...]
    band_opacity: float
    floor: tuple[XY, ...]
    """What a model that ignores the prompt would score."""


@dataclass(frozen=True, slots=True)
class Bar:
    series: Series
    point: Point
    text: str
    count: str
    tip: str
    extent: XY | None
    whisker: XY | None
    doubt: XY | None
    """Each of these is from and to."""
    floor: XY | None


@dataclass(frozen=True, slots=True)
class TableCell:
    text: str = ""
    tip: str = ""
    heat: float = 0.0
    """In -1..1. Above 0 is trouble, and below is its opposite."""
    point: Point | None = None


def form(chart: Chart) -> str:
    return {"line": "plot", "scatter": "plot", "bars": "bars", "profile": "bars"}.get(
        chart.kind, "grid"
    )


def caption(chart: Chart) -> str:
    drawn = replace(chart, kind="bars") if form(chart) == "bars" else chart
    # The window keeps this for a tooltip. The usual measure is explained once, in the methods.
    usual = chart.view.measure == "kept" and chart.kind != "correlation"
    parts = (chart.view.description, "" if usual else chart.help)
    # A report says once, in plain words, what a likely range is.
    marks = framing.caption(drawn, spelled_out=True).replace(", a 95% interval", "")
    return " ".join(filter(None, (*parts, marks)))


def dashes(chart: Chart) -> dict[str, Dash]:
    """By the name of each curve that is drawn over the series."""
    return dict(zip(framing.drawn_curves(chart), cycle(_DASHES), strict=False))


def plot(chart: Chart) -> Plot:
    scale, place = framing.value_scale(chart), math.log10 if chart.log_x else float
    first, last = place(chart.ticks[0].position), place(chart.ticks[-1].position)
    pad = (last - first) * (0.03 if chart.numeric and chart.kind == "line" else 0.1) or 1

    def at(x: float, y: float | None) -> XY:
        across = (place(x) - first + pad) / (last - first + 2 * pad)
        return across, ((y or 0) - scale.low) / (scale.high - scale.low)

    def path(points: list[Point], field: str) -> tuple[XY, ...]:
        found: list[XY] = []
        for point in points:
            x, y = at(point.position, getattr(point, field))
            found += [(x, found[-1][1]), (x, y)] if chart.steps and found else [(x, y)]
        return tuple(found)

    def upright(point: Point, low: float | None, high: float | None) -> tuple[XY, XY]:
        return at(point.position, low), at(point.position, high)

    traces, crowded, dash = [], framing.side_by_side(chart), dashes(chart)
    for series in chart.series:
        known = [p for p in series.points if p.mean is not None]
        # A line is not drawn across a point at which nothing was scored.
        parts = [
            list(g) for drawn, g in groupby(series.points, lambda p: p.mean is not None) if drawn
        ]
        parts = [part for part in parts if len(part) > 1 and chart.kind == "line"]
        joined = {p.position for part in parts for p in part}
        alone = [p for p in known if p.position not in joined]
        bounded = [[p for p in part if p.low is not None] for part in parts]
        whiskers = (upright(p, p.low, p.high) for p in alone if p.low is not None)
        # A long line keeps a few dots, since their shape is part of what tells it apart.
        every = 1 if len(known) <= _MOST_DOTS else len(known) // 12 + 1
        dotted = [p for n, p in enumerate(known) if n % every == 0 or p.position not in joined]
        traces.append(
            Trace(
                series.colour,
                lines=(*(path(part, "mean") for part in parts), *whiskers),
                bands=tuple(path(b, "high") + path(b, "low")[::-1] for b in bounded if b),
                dotted=tuple(upright(p, p.worst, p.best) for p in known if p.best is not None),
                dots=tuple(
                    Dot(
                        series,
                        p,
                        at(p.position, p.mean),
                        wording.tooltip(chart, series, p),
                        crowded.get((series.name, p.position), 0),
                    )
                    for p in dotted
                ),
            )
        )
    for curve in chart.curves:
        points = map(at, curve.xs, curve.ys)
        inside = groupby(points, lambda xy: min(xy) >= -1e-9 and max(xy) <= 1 + 1e-9)
        paths = tuple(tuple(g) for fits, g in inside if fits)
        traces.append(Trace(curve.colour, dashed=paths, dash=dash.get(curve.name, ())))
    floors = framing.floors(chart)
    floor = [at(*each) for each in floors.items()] if any(floors.values()) else []
    if len(floor) == 1:
        floor = [(0, floor[0][1]), (1, floor[0][1])]
    return Plot(
        _spaced([(at(tick.position, 0)[0], tick.label) for tick in chart.ticks]),
        tuple((at(chart.ticks[0].position, value)[1], text) for value, text in scale.marks),
        tuple(traces),
        framing.band_opacity(chart),
        tuple(floor),
    )


def _spaced(marks: list[Mark]) -> tuple[Mark, ...]:
    """As many as have room on a phone."""
    kept: list[Mark] = []
    for x, label in marks:
        room = max(0.5 / _MOST_MARKS, 0.014 * (len(label) + len(kept[-1][1])) + 0.02) if kept else 0
        if not kept or x - kept[-1][0] >= room:
            kept.append((x, label))
    return tuple(kept)


def bars(chart: Chart) -> list[tuple[str, list[Bar]]]:
    """For each tick, a bar of each series that has one."""
    scale = framing.value_scale(chart)

    def span(one: float | None, other: float | None) -> XY | None:
        if one is None or other is None:
            return None
        low, high = ((each - scale.low) / (scale.high - scale.low) for each in sorted((one, other)))
        return low, high

    rows: dict[float, list[Bar]] = {tick.position: [] for tick in chart.ticks}
    for series in chart.series:
        for p in series.points:
            spans = span(0, p.mean), span(p.low, p.high), span(p.worst, p.best)
            bar = Bar(
                series,
                p,
                _beside_bar(chart, p),
                count(p),
                wording.tooltip(chart, series, p),
                *spans,
                span(p.floor, p.floor) if p.floor else None,
            )
            rows[p.position].append(bar)
    return [(tick.label, rows[tick.position]) for tick in chart.ticks]


def unchecked(point: Point) -> bool:
    """Whether it has no figure for want of verdicts, which must not look like a clean one."""
    missing = any(status is not Status.NOT_APPLICABLE for status in point.left_out)
    return point.mean is None and missing


def _beside_bar(chart: Chart, point: Point) -> str:
    """An empty bar would otherwise read as nothing kept."""
    if point.mean is None and point.left_out:
        return "Not checked" if unchecked(point) else "Never came up"
    return wording.figure(point.mean, chart.unit)


def count(point: Point) -> str:
    if point.mean is None:
        return ""
    return f"{point.n:,}" if point.broke is None else f"{point.n - point.broke:,} of {point.n:,}"


def count_title(chart: Chart) -> str:
    """Above the counts that stand beside bars."""
    counted = any(p.broke is not None for series in chart.series for p in series.points)
    return "Kept" if counted else wording.plural(chart.noun).capitalize()


def ruler(chart: Chart) -> tuple[Mark, ...]:
    """The two ends of the bars' scale, and zero where that lies well between them."""
    scale = framing.value_scale(chart)
    marks = [((value - scale.low) / (scale.high - scale.low), text) for value, text in scale.marks]
    middle = [mark for mark in marks if mark[0] == zero(chart) and 0.15 < mark[0] < 0.85]
    return marks[0], *middle, marks[-1]


def zero(chart: Chart) -> float:
    """Where bars start from."""
    scale = framing.value_scale(chart)
    return (0 - scale.low) / (scale.high - scale.low)


def grid(chart: Chart) -> list[tuple[Series, list[TableCell]]]:
    """For each series, a cell for each tick."""
    sizes = [abs(p.mean) for series in chart.series for p in series.points if p.mean is not None]
    top = 1 if chart.unit == "correlation" else max(sizes, default=1) or 1
    shortfall = chart.shades_shortfall

    def cell(series: Series, point: Point | None) -> TableCell:
        if point is None:
            return TableCell()
        text, said = (
            wording.figure(point.mean, chart.unit, bare=True),
            wording.tooltip(chart, series, point),
        )
        if point.mean is None:
            return TableCell("?" if unchecked(point) else text, said, point=point)
        heat = max(1 - point.mean, 0) ** 0.8 if shortfall else -point.mean / top
        return TableCell(text + "*" * (point.best is not None), said, heat, point)

    rows = []
    for series in chart.series:
        points = {point.position: point for point in series.points}
        rows.append((series, [cell(series, points.get(t.position)) for t in chart.ticks]))
    return rows


def value_key(chart: Chart) -> str:
    """What the values are, unless the title says just that."""
    title = framing.value_title(chart)
    return "" if chart.title.startswith(title) else title


def cell_key(chart: Chart) -> str:
    unit = {"share": ", in percent", "points": ", in points"}.get(chart.unit, "")
    doubt = any(unchecked(point) for series in chart.series for point in series.points)
    return f"{chart.y_title}{unit}, by {chart.x_title.lower()}." + " “?” is not checked." * doubt
