"""Figures in words, the same in the window, the terminal and a report."""

from collections.abc import Collection, Mapping

from studio.analysis.charts.chart import Chart, Point, Series, Unit
from studio.core.language.text import counted
from studio.core.results.view import Filter
from studio.core.score import Status

STATUS_WORDS = {
    Status.NOT_APPLICABLE: "did not come up",
    Status.CUT_OFF: "cut off",
    Status.OVERFLOW: "too long for the context",
    Status.ERROR: "failed",
    Status.NO_REPLY: "without a reply",
    Status.UNJUDGED: "not judged",
}
_INNER_QUOTES = str.maketrans("“”", "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}")


def hundredths(value: float) -> str:
    """In whole numbers, but never rounded to a 0 or a 100 that is not true."""
    size = abs(value) * 100
    if 1e-9 < size < 0.05:
        return "<0.1"
    if 99.95 <= size < 100 - 1e-9:
        return ">99.9"
    return f"{size:.1f}" if 1e-9 < size < 0.95 or 99.5 <= size < 99.95 else f"{size:.0f}"


def percent(share: float) -> str:
    return f"{hundredths(share)}%"


def figure(value: float | None, unit: Unit, *, bare: bool = False) -> str:
    """`bare` leaves off the unit, for the first half of a range."""
    if value is None:
        return "–"
    sign = "−" if value < -1e-9 else "+" if unit == "points" and value > 1e-9 else ""
    if unit in ("number", "correlation"):
        return f"{sign}{abs(value):.2f}"
    return sign + hundredths(value) + ("" if bare else "%" if unit == "share" else " points")


def span(low: float | None, high: float | None, unit: Unit) -> str:
    if low is None:
        return "–"
    if unit == "share" and high is not None:
        # "<0.1 to 19%" is hard to read, and a range loses no truth by growing a hair.
        low, high = 0 if 0 < low < 0.0005 else low, 1 if 0.9995 <= high < 1 else high
    return f"{figure(low, unit, bare=True)} to {figure(high, unit)}"


def plural(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith("reply") else f"{noun}s"


def many(number: int, noun: str) -> str:
    return counted(number, noun, plural(noun))


def broke(count: int, times: int) -> str:
    """What a rule did, to follow its name."""
    if not times:
        return "has no verdict"
    if times == 1:
        return f"{'broke' if count else 'held'} the one time that it came up"
    return f"broke {count:,} of the {times:,} times that it came up"


def extent(counts: Collection[int]) -> str:
    low, high = min(counts), max(counts)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def short(text: str, longest: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def quoted(name: str, longest: int = 70) -> str:
    return f"“{short(name.rstrip().rstrip('.'), longest).translate(_INNER_QUOTES)}”"


def condition(title: str, kept: Filter) -> str:
    """A filter on the axis of this title."""
    values = kept.values
    if len(values) > 2 and all(value.isdecimal() for value in values):
        numbers = sorted(map(int, values))
        if numbers[-1] - numbers[0] == len(numbers) - 1:
            values = (f"{numbers[0]} to {numbers[-1]}",)
    said = ", ".join(values) if len(values) <= 3 else f"{len(values)} chosen"
    if kept.exclude:
        return f"{title}: not {said}"
    if kept.axis in ("setup", "rule") and len(values) <= 3:
        return said
    return f"{title} {said}" if kept.axis == "turn" else f"{title}: {said}"


def left_out(counts: Mapping[Status, int]) -> str:
    return ", ".join(f"{count:,} {STATUS_WORDS[status]}" for status, count in counts.items())


def tooltip(chart: Chart, series: Series, point: Point) -> str:
    """Which point it is, and then all that is known of it."""
    place = f"{chart.x_title} {point.label}" if chart.numeric else point.label
    names = dict.fromkeys(filter(None, (series.name, place if chart.x_title else "")))
    return "\n".join([" · ".join(names), *describe(chart, point)])


def describe(chart: Chart, point: Point) -> list[str]:
    """All that is known of a point, a line for each fact."""
    if point.mean is None:
        lines = [point.remark or "Nothing was scored here"]
    else:
        likely = "" if point.low is None else f" (likely {span(point.low, point.high, chart.unit)})"
        basis = many(point.n, chart.noun)
        if point.groups and (chart.noun, point.n) != (chart.group_noun, point.groups):
            basis += f" in {many(point.groups, chart.group_noun)}"
        lines = [figure(point.mean, chart.unit) + likely, basis]
    if point.unadjusted is not None:
        lines.append(f"Before adjusting for which rules came up: {percent(point.unadjusted)}")
    if point.floor is not None:
        lines.append(f"Ignoring the prompt would score {figure(point.floor, chart.unit)}")
    if point.left_out:
        lines.append(f"Checks left out: {left_out(point.left_out)}")
    if point.best is not None:
        lines.append(f"Worst and best case: {span(point.worst, point.best, chart.unit)}")
    return lines
