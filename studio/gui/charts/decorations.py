"""What stands around the data: the title, legend, caption, axes and the row of counts."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPen

from studio.analysis import floors
from studio.analysis.charts import framing
from studio.analysis.charts.chart import Chart
from studio.analysis.charts.framing import Scale
from studio.gui.charts.lettering import CENTRE, FROM_TOP, LEFT, RIGHT, UNDER, Text, wrapped
from studio.gui.charts.sheet import LINE, Sheet
from studio.gui.theme import Space, Type, font

GUTTER = 62
"""The room on the left for the value axis and its title."""


def title_and_caption(sheet: Sheet, chart: Chart) -> None:
    free = sheet.free
    free.adjust(Space.L, Space.M, -Space.L, -Space.M)
    heading = font(Type.HEADING, bold=True)
    lines = wrapped(chart.title, QFontMetricsF(heading), free.width(), 2)
    box = QRectF(free.left(), free.top(), free.width(), 4 + 20 * len(lines))
    ink, below = QColor(sheet.colors.text), box.height() + 6
    sheet.lettering.texts.append(Text(box, "\n".join(lines), ink, heading, LEFT))
    caption = framing.caption(chart)
    height = LINE * len(wrapped(caption, sheet.metrics, free.width(), 8))
    box = QRectF(free.left(), free.bottom() - height, free.width(), height)
    sheet.write(box, caption, FROM_TOP, lines=8)
    free.adjust(0, below, 0, -height - Space.S)


def legend(sheet: Sheet, chart: Chart) -> None:
    free = sheet.free
    x, y = free.left() + Space.XS, free.top()
    entries: list[tuple[str, int | None, bool]] = []
    room = 330 if len(chart.series) <= 4 else 205
    for series in chart.series:
        curves = [curve for curve in chart.curves if curve.series == series.name]
        name = "".join(wrapped(series.name, sheet.metrics, room, 1))
        if len(curves) == 1 and curves[0].note:
            name += f" · {curves[0].note}"
        if chart.series_title or name != series.name:
            entries.append((name, series.colour, True))
    kinds = list(dict.fromkeys(curve.name for curve in chart.curves))
    for style, kind in enumerate(framing.drawn_curves(chart)):
        curves = [curve for curve in chart.curves if curve.name == kind]
        note = curves[0].note if len(kinds) > 1 and len(curves) == 1 else ""
        entries.append((f"{kind} · {note}" if note else kind, style, False))
    if entries and chart.series_title and chart.view.series != "setup":
        width = min(sheet.width_of(f"{chart.series_title}:") + 2, 200)
        sheet.write(QRectF(x, y, width, LINE), f"{chart.series_title}:")
        x += width + Space.S
    if any(framing.floors(chart).values()):
        entries.append((floors.NAME, None, False))
    for name, index, marker in entries:
        lead = 16 if marker else 28
        width = min(sheet.width_of(name), free.width() - lead) + 2
        if x + lead + width > free.right() and x > free.left() + Space.XS:
            x, y = free.left() + Space.XS, y + LINE + 2
        if marker and index is not None:
            sheet.key(x + 5, y + LINE / 2, index, 9, square=chart.kind == "bars")
        else:
            sheet.dash(x, y + LINE / 2, 22, index)
        sheet.write(
            QRectF(x + lead, y, width, LINE), name, color=sheet.colors.text if marker else ""
        )
        x += lead + width + Space.L
    free.setTop(y + LINE + Space.M if entries else y + Space.S)


def plot_area(sheet: Sheet, chart: Chart, above: float, below: float) -> QRectF:
    """Inside the axes. A value title that takes two lines gets room for the second."""
    area = sheet.free.adjusted(GUTTER, above, -8, -below)
    return area.adjusted(LINE * (_title_lines(sheet, chart, area) - 1), 0, 0, 0)


def _title_lines(sheet: Sheet, chart: Chart, area: QRectF) -> int:
    return 1 if sheet.width_of(framing.value_title(chart)) <= area.height() + 2 * Space.S else 2


def value_axis(sheet: Sheet, chart: Chart, scale: Scale, x: tuple[float, float]) -> None:
    """Level grid lines from x[0] to x[1], with their labels on the left."""
    area = sheet.area
    sheet.segments([(x[0], v, x[1], v) for v, _ in scale.marks], sheet.pen(sheet.colors.border))
    if scale.low <= 0:
        sheet.segments([(x[0], 0, x[1], 0)], sheet.pen(sheet.colors.faint))
    for value, label in scale.marks:
        y = sheet.at(x[0], value).y()
        sheet.write(QRectF(area.left() - 46, y - LINE / 2, 40, LINE), label, RIGHT)
    box = QRectF(sheet.free.left(), area.top() - Space.S, LINE, area.height() + 2 * Space.S)
    title, lines = framing.value_title(chart), _title_lines(sheet, chart, area)
    if lines > 1:
        # A plot this low lends its title the row of ticks too.
        box.adjust(6, 0, 6, LINE)
    sheet.write(box, title, CENTRE, lines=lines, upright=True)


def spaced(sheet: Sheet, labels: Sequence[tuple[float, str]]) -> list[tuple[float, str]]:
    """Of (pixel, label), an even choice that does not overlap."""
    if not labels:
        return []
    room = max(sheet.width_of(label) for _, label in labels) + 10
    kept = [labels[0]]
    for pixel, label in labels[1:]:
        if pixel - kept[-1][0] >= room:
            kept.append((pixel, label))
    return kept


def label_row(
    sheet: Sheet, labels: Sequence[tuple[float, str]], y: float, color: str | QColor = ""
) -> None:
    for pixel, label in labels:
        sheet.write(QRectF(pixel - 100, y, 200, LINE), label, UNDER, color)


def count_rows(chart: Chart) -> list[tuple[int | None, dict[float, str]]]:
    """(colour, count by position): a row for each series, or one for the least of them."""
    if chart.view.measure == "spread":
        # Its n is the whole series', and under a bar it would pass for that bar's own count.
        return []
    each = [{p.position: p.groups for p in series.points} for series in chart.series]
    if len(each) == 2 and each[0] != each[1] and each[0].keys() & each[1].keys():
        return [
            (series.colour, {x: f"{count:,}" for x, count in n.items()})
            for series, n in zip(chart.series, each, strict=True)
        ]
    at = {
        tick.position: [n[tick.position] for n in each if tick.position in n]
        for tick in chart.ticks
    }
    # A series with no figure at a tick has no bearing on those that are drawn there.
    at = {x: [n for n in found if n] or found for x, found in at.items()}
    return [(None, {x: f"{min(n):,}{'+' * (max(n) > min(n))}" for x, n in at.items() if n})]


def _titled_aside(sheet: Sheet, chart: Chart) -> bool:
    """A short title heads the row of ticks, and leaves the data a line more."""
    return sheet.width_of(chart.x_title) < GUTTER - 12


def room_below(sheet: Sheet, chart: Chart) -> int:
    return LINE * (len(count_rows(chart)) + (not _titled_aside(sheet, chart))) + 8


def write_below(sheet: Sheet, chart: Chart, pixels: dict[float, float], y: float) -> None:
    """The x title, and the counts under the ticks whose positions are the keys of `pixels`."""
    if _titled_aside(sheet, chart):
        box = QRectF(sheet.area.left() - GUTTER, sheet.area.bottom() + 6, GUTTER - 6, LINE)
        sheet.write(box, chart.x_title, RIGHT, sheet.colors.text)
    else:
        x_title(sheet, chart.x_title)
    heading = f"{framing.counted_noun(chart)}s"
    for colour, counts in count_rows(chart):
        labels = [(pixel, counts[x]) for x, pixel in pixels.items() if x in counts]
        label_row(sheet, spaced(sheet, labels), y)
        sheet.write(QRectF(sheet.area.left() - 56, y, 50, LINE), heading, RIGHT)
        if colour is not None:
            sheet.key(sheet.area.left() - 48, y + LINE / 2, colour, 7, square=chart.kind == "bars")
        y += LINE


def floor_pen(sheet: Sheet) -> QPen:
    """For what a model that ignores the prompt would score."""
    return sheet.pen(sheet.colors.muted, 1.5)


def x_title(sheet: Sheet, title: str) -> None:
    box = QRectF(sheet.area.left(), sheet.free.bottom() - LINE, sheet.area.width(), LINE)
    sheet.write(box, title, CENTRE)
