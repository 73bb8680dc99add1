"""Fitting a chart onto a page: how much of it to draw, and where its axes start and end."""

import math
from dataclasses import dataclass, replace
from statistics import fmean

from studio.analysis import wording
from studio.analysis.charts.chart import Chart, Point, Unit
from studio.core.language.text import listed

_MOST_SERIES = {"heatmap": 40, "correlation": 60}
_MOST_TICKS = {"bars": 40, "profile": 24, "correlation": 60}
_OTHERWISE = 12, 400
_SAME_SPOT = 0.01
"""Of the axis."""


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float
    marks: tuple[tuple[float, str], ...]


def trimmed(chart: Chart) -> Chart:
    """No more series and ticks than can be read, with a note of what was left off.

    Bars of rules kept go from the worst rule to the best.
    """
    chart = _without_empty_end(_without_blanks(chart))
    most = _MOST_SERIES.get(chart.kind, _OTHERWISE[0])
    if len(chart.series) > most:
        lowest = sorted(chart.series, key=lambda series: _level(list(series.points)))[:most]
        names = {series.name for series in lowest}
        chart = replace(
            chart,
            series=tuple(series for series in chart.series if series.name in names),
            curves=tuple(curve for curve in chart.curves if curve.series in names),
            notes=(f"Showing the lowest {most} of {len(chart.series):,} series.", *chart.notes),
        )
    most = _MOST_TICKS.get(chart.kind, _OTHERWISE[1])
    worst_first = (chart.kind, chart.view.x, chart.view.measure) == ("bars", "rule", "kept")
    if len(chart.ticks) <= most and not worst_first:
        return chart
    ticks, which = list(chart.ticks), "first"
    if not chart.numeric:
        at: dict[float, list[Point]] = {}
        for point in (point for series in chart.series for point in series.points):
            at.setdefault(point.position, []).append(point)
        ticks.sort(key=lambda tick: _level(at.get(tick.position, [])))
        which = "lowest"
    moved = {t.position: t.position if chart.numeric else n for n, t in enumerate(ticks[:most])}
    series = []
    for each in chart.series:
        points = [
            replace(p, position=moved[p.position]) for p in each.points if p.position in moved
        ]
        series.append(replace(each, points=tuple(sorted(points, key=lambda p: p.position))))
    left_off = (f"Showing the {which} {most} of {len(ticks):,}.",) * (len(ticks) > most)
    return replace(
        chart,
        ticks=tuple(replace(tick, position=moved[tick.position]) for tick in ticks[:most]),
        series=tuple(series),
        notes=(*left_off, *chart.notes),
    )


def _without_blanks(chart: Chart) -> Chart:
    """A series that the measure does not apply to would leave a gap at every group of bars."""
    blank = [s for s in chart.series if all(p.mean is None and not p.left_out for p in s.points)]
    if chart.kind != "bars" or not blank or chart.empty or chart.view.x == chart.view.series:
        return chart
    note = f"No figure for {listed([wording.quoted(each.name, 40) for each in blank])}."
    drawn = tuple(each for each in chart.series if each not in blank)
    return replace(chart, series=drawn, notes=(note, *chart.notes))


def _without_empty_end(chart: Chart) -> Chart:
    """The last turns of a curve may have only closing replies, which do not shape it."""
    drawn = [p.position for each in chart.series for p in each.points if p.mean is not None]
    if not (drawn and chart.numeric and chart.view.like_for_like):
        return chart
    last = max(drawn)
    series = (
        replace(each, points=tuple(p for p in each.points if p.position <= last))
        for each in chart.series
    )
    ticks = tuple(tick for tick in chart.ticks if tick.position <= last)
    return replace(chart, ticks=ticks, series=tuple(series))


def _level(points: list[Point]) -> float:
    means = [point.mean for point in points if point.mean is not None]
    return fmean(means) if means else math.inf


def value_scale(chart: Chart) -> Scale:
    """Bars start at zero. A line of shares may start higher, but always reaches 100%."""
    values = [
        value
        for series in chart.series
        for p in series.points
        for value in (p.mean, p.low, p.high, p.worst, p.best, p.floor)
        if value is not None
    ] or [0, 1]
    low, high = min(values), max(values)
    if chart.unit != "share":
        return scale(min(low, 0), max(high, 0), chart.unit)
    if chart.view.measure in ("spread", "attention"):
        return scale(0, high, "share")
    return scale(min(low, 0.8) if chart.kind in ("line", "scatter") else 0, 1, "share")


def scale(low: float, high: float, unit: Unit = "number", *, most: int = 5) -> Scale:
    """Round ends and marks that take in low and high."""
    if high - low < 1e-9:
        high = low + 1
    step = round_step((high - low) / most)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    values = [round(step * n, 12) for n in range(first, last + 1)]
    return Scale(values[0], values[-1], tuple((value, _mark(value, unit)) for value in values))


def round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= least * (1 - 1e-9))


def _mark(value: float, unit: Unit) -> str:
    if unit == "share":
        return f"{value * 100:g}%"
    text = f"{value * 100:+g}" if unit == "points" and value else f"{value:,g}"
    return text.replace("-", "−")


def value_title(chart: Chart) -> str:
    return f"{chart.y_title}, in points" if chart.unit == "points" else chart.y_title


def band_opacity(chart: Chart) -> float:
    """Many bands would otherwise add up to mud."""
    return min(0.15 if len(chart.series) <= 3 else 0.07, 0.56 / max(len(chart.series), 1))


def drawn_curves(chart: Chart) -> list[str]:
    """Their names, each of which has a kind of dash. One that could not be fitted has none."""
    return list(dict.fromkeys(curve.name for curve in chart.curves if curve.xs))


def floors(chart: Chart) -> dict[float, float]:
    """By position, what ignoring the prompt would score: the most, where the series differ."""
    found: dict[float, float] = {}
    for point in (point for series in chart.series for point in series.points):
        if point.floor is not None:
            found[point.position] = max(point.floor, found.get(point.position, 0))
    return dict(sorted(found.items()))


def side_by_side(chart: Chart) -> dict[tuple[str, float], float]:
    """For markers that would hide each other: by series and position, how many widths aside."""
    span = value_scale(chart)
    near = (span.high - span.low) * _SAME_SPOT
    marks = sorted(
        (point.position, point.mean, at)
        for at, series in enumerate(chart.series)
        for point in series.points
        if point.mean is not None
    )
    piles: list[tuple[float, float, list[int]]] = []
    for position, mean, at in marks:
        if not piles or piles[-1][0] != position or mean - piles[-1][1] > near:
            piles.append((position, mean, []))
        piles[-1][2].append(at)
    return {
        (chart.series[at].name, position): (n / (len(pile) - 1) - 0.5) * min(len(pile) - 1, 3)
        for position, _, pile in piles
        if len(pile) > 1
        for n, at in enumerate(sorted(pile))
    }


def counted_noun(chart: Chart) -> str:
    """For what a figure rests on, short enough to stand beside an axis."""
    return "chat" if chart.group_noun == "conversation" else "case"


def caption(chart: Chart, *, spelled_out: bool = False) -> str:
    """The chart's notes, then what its marks mean.

    `spelled_out` is for a drawing with no row of counts, and no room in its legend for a note.
    """
    points = [point for series in chart.series for point in series.points]
    said = []
    doubtful = any(point.best is not None and point.mean is not None for point in points)
    if chart.kind in ("line", "bars", "scatter"):
        marks = "Shading shows" if chart.kind == "line" else "Thin lines show"
        said.append(f"{marks} the likely range, a 95% interval.")
        if doubtful:
            dots = "Upright dotted lines" if drawn_curves(chart) else "Dotted"
            said.append(f"{dots}: where missing verdicts could move it.")
    elif doubtful:
        said.append("A star marks a figure with many verdicts missing.")
    if (least := floors(chart)) and chart.kind != "heatmap":
        if any(least.values()):
            said.append("Solid grey: what a model that ignores the prompt would score.")
        else:
            said.append("A model that ignores the prompt would score 0.")
    known = [point for point in points if point.mean is not None]
    counts, nouns = [point.groups for point in known], wording.plural(chart.group_noun)
    if counts and chart.view.measure == "spread":
        divided = wording.extent([point.n for point in known])
        said.append(f"Each series divides up {divided} {wording.plural(chart.noun)}.")
    elif counts and chart.kind in ("heatmap", "profile"):
        said.append(f"No ranges are drawn; a figure rests on {wording.extent(counts)} {nouns}.")
    elif counts and spelled_out and chart.steps:
        starts = [series.points[0].groups for series in chart.series if series.points]
        said.append(f"A line starts from {wording.extent(starts)} {nouns}.")
    elif counts and spelled_out and chart.kind in ("line", "scatter"):
        said.append(f"A figure rests on {wording.extent(counts)} {nouns}.")
    elif chart.kind != "correlation" and chart.group_noun != "conversation":
        said.append(f"A case is a {chart.group_noun}, with all its variants.")
    several = len({curve.name for curve in chart.curves}) > 1
    if spelled_out or (several and len(chart.series) > 1):
        said += _of_curves(chart)
    elif several:
        said += [f"{c.name}: {c.note}." for c in chart.curves if c.note and not c.xs]
    return " ".join([*chart.notes, *said])


def _of_curves(chart: Chart) -> list[str]:
    notes: dict[str, dict[str, str]] = {}
    for curve in chart.curves:
        if curve.note:
            notes.setdefault(curve.name, {})[curve.series] = curve.note
    said = []
    for name, by_series in notes.items():
        alike = len(by_series) == len(chart.series) and len(set(by_series.values())) == 1
        parts = {note if alike else f"{note} for {who}": None for who, note in by_series.items()}
        said.append(f"{name}: {'; '.join(parts)}.")
    return said
