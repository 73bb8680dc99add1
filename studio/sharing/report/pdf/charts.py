"""The laid-out charts, drawn on paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from studio.analysis.charts.chart import Chart
from studio.core.colors import COLD, HOT, LIGHT
from studio.sharing.report import figures
from studio.sharing.report.figures import XY, Bar, Dash, TableCell
from studio.sharing.report.pdf.sheet import CENTRE, RIGHT, WIDTH, Box, Paragraph, PdfPage, Style

_COLUMNS = 12
_BAR = 180
_BARS_LEFT = WIDTH - _BAR - 136
_CELLS = 320
_LONGEST = 240
"""Of a label, since a row is never split between pages."""
_LONGEST_MARK = 40
_LABEL, _SMALL = Style(8), Style(7.5, LIGHT.muted)
_CORNERS = (
    (),
    ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    ((-1, 1), (1, 1), (0, -1)),
    ((-1.2, 0), (0, -1.2), (1.2, 0), (0, 1.2)),
)


def boxes(sheet: PdfPage, chart: Chart, plot_height: float = 125) -> list[Box]:
    form = figures.form(chart)
    key = figures.cell_key(chart) if form == "grid" else figures.value_key(chart)
    if form == "plot":
        drawn = _plot(sheet, chart, plot_height)
    else:
        drawn = (_bars if form == "bars" else _grid)(sheet, chart)
    return [
        sheet.box(key, Style(8, LIGHT.muted), lines=2),
        *(_legend(sheet, chart) if form != "grid" else ()),
        *drawn,
    ]


def shortened(text: str, most: int = _LONGEST) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def name_on_a_line(sheet: PdfPage, name: str, style: Style, width: float) -> Paragraph:
    """Cut in the middle if it must be, since two versions' names differ at the end."""
    half = min(len(name), _LONGEST) // 2
    made = sheet.set(name, style, width)
    while made.lines > 1 and half > 1:
        half = min(half - 1, made.start_of(1))
        made = sheet.set(f"{name[:half].rstrip()}…{name[-half:].lstrip()}", style, width)
    return made


def dot(painter: QPainter, x: float, y: float, colour: int, size: float) -> None:
    """A series has a shape as well as a colour, the same as on the web page."""
    hollow, ink = LIGHT.hollow(colour), LIGHT.of_series(colour)
    painter.setBrush(QColor(LIGHT.surface if hollow else ink))
    painter.setPen(_pen(ink, 0.9) if hollow else Qt.PenStyle.NoPen)
    size -= 0.3 * hollow
    if corners := _CORNERS[colour % len(_CORNERS)]:
        painter.drawPolygon(
            [QPointF(x + across * size, y + down * size) for across, down in corners]
        )
    else:
        painter.drawEllipse(QPointF(x, y), size, size)


def _pen(ink: str, width: float, dash: Dash = ()) -> QPen:
    pen = QPen(QColor(ink), width, c=Qt.PenCapStyle.FlatCap)
    if dash:
        pen.setDashPattern([0.7 * each / width for each in dash])
    return pen


def _line(painter: QPainter, pen: QPen, *points: XY) -> None:
    painter.setPen(pen)
    painter.drawPolyline([QPointF(*each) for each in points])


def _legend(sheet: PdfPage, chart: Chart) -> Iterator[Box]:
    keys: list[tuple[str, int | Dash]] = [(s.name, s.colour) for s in chart.series]
    keys += figures.dashes(chart).items()

    columns = 2 if len(keys) in (2, 4) else 3

    def paint(row: list[tuple[Paragraph, int | Dash]]) -> None:
        for at, (name, mark) in enumerate(row):
            left = at * WIDTH / columns
            if isinstance(mark, int):
                dot(sheet.painter, left + 4, 8.5, mark, 3.2)
            else:
                _line(sheet.painter, _pen(LIGHT.muted, 1, mark), (left, 8.5), (left + 17, 8.5))
            name.draw(sheet.painter, left + (12 if isinstance(mark, int) else 21), 3)

    for start in range(0, len(keys) if len(keys) > 1 else 0, columns):
        row = [
            (name_on_a_line(sheet, name, _LABEL, WIDTH / columns - 24), mark)
            for name, mark in keys[start : start + columns]
        ]
        yield Box(max(name.height for name, _ in row) + 3, partial(paint, row))


def _plot(sheet: PdfPage, chart: Chart, tall: float) -> Iterator[Box]:
    laid, painter = figures.plot(chart), sheet.painter
    left, top, wide = 34, 10, WIDTH - 38

    def at(point: XY) -> XY:
        return left + point[0] * wide, top + (1 - point[1]) * tall

    def paint() -> None:
        for y, text in laid.y_marks:
            _line(painter, _pen(LIGHT.border, 0.5), at((0, y)), at((1, y)))
            sheet.put(text, replace(_SMALL, align=RIGHT), -12, at((0, y))[1] - 5, left + 7)
        centred = replace(_SMALL, align=CENTRE)
        for x, text in laid.x_marks:
            sheet.put(text[:_LONGEST_MARK], centred, at((x, 0))[0] - 60, top + tall + 4, 120)
        sheet.put(chart.x_title[:_LONGEST_MARK], centred, left, top + tall + 16, wide)
        for trace in laid.traces:
            ink = LIGHT.of_series(trace.colour)
            shade = QColor(ink)
            shade.setAlphaF(laid.band_opacity)
            painter.setBrush(shade)
            painter.setPen(Qt.PenStyle.NoPen)
            for band in trace.bands:
                painter.drawPolygon([QPointF(*at(each)) for each in band])
            for dash, paths in (
                ((1.5, 3), trace.dotted),
                (trace.dash, trace.dashed),
                ((), trace.lines),
            ):
                for path in paths:
                    _line(painter, _pen(ink, 1.3, dash), *map(at, path))
        _line(painter, _pen(LIGHT.muted, 1), *map(at, laid.floor))
        for trace in laid.traces:
            for each in trace.dots:
                x, y = at(each.at)
                dot(painter, x + each.aside * 4.6, y, trace.colour, 2.5)

    yield Box(top + tall + 28, paint)


def _bars(sheet: PdfPage, chart: Chart) -> Iterator[Box]:
    painter, zero, step = sheet.painter, figures.zero(chart), 11

    def ruler() -> None:
        sheet.put(shortened(chart.x_title, _LONGEST_MARK), _SMALL, 0, 3, _BARS_LEFT)
        for x, text in figures.ruler(chart):
            align = _SMALL.align if x < 0.1 else RIGHT if x > 0.9 else CENTRE
            shift = 0 if x < 0.1 else 40 if x > 0.9 else 20
            sheet.put(text, replace(_SMALL, align=align), _BARS_LEFT + x * _BAR - shift, 3, 40)
        sheet.put(figures.count_title(chart), replace(_SMALL, align=RIGHT), WIDTH - 120, 3, 120)

    def one(bar: Bar, y: float) -> None:
        sheet.fill(_BARS_LEFT, y, _BAR, 8, LIGHT.sunken)
        colour = bar.series.colour
        if bar.extent:
            start, end = (_BARS_LEFT + each * _BAR for each in bar.extent)
            ink, hollow = LIGHT.of_series(colour), LIGHT.hollow(colour)
            painter.setBrush(QColor(LIGHT.surface if hollow else ink))
            painter.setPen(_pen(ink, 1) if hollow else Qt.PenStyle.NoPen)
            painter.drawRect(QRectF(start, y, end - start, 8))
        if zero:
            x = _BARS_LEFT + zero * _BAR
            _line(painter, _pen(LIGHT.text, 0.6), (x, y - 1.5), (x, y + 9.5))
        if bar.floor:
            x = _BARS_LEFT + bar.floor[0] * _BAR
            _line(painter, _pen(LIGHT.muted, 1.5), (x, y - 1.5), (x, y + 9.5))
        for span, down, dash in ((bar.doubt, 9, (1.5, 3)), (bar.whisker, 4, ())):
            ends = ((_BARS_LEFT + each * _BAR, y + down) for each in span or ())
            _line(painter, _pen(LIGHT.text, 0.6, dash), *ends)
        dot(painter, _BARS_LEFT + _BAR + 8, y + 4, colour, 2.5)
        sheet.put(bar.text, _SMALL, _BARS_LEFT + _BAR + 14, y - 1, 90)
        sheet.put(bar.count, replace(_SMALL, align=RIGHT), WIDTH - 80, y - 1, 80)

    def paint(label: Paragraph, bars: Sequence[Bar], height: float) -> None:
        _line(painter, _pen(LIGHT.border, 0.5), (0, 0), (WIDTH, 0))
        label.draw(painter, 0, (height - label.height) / 2)
        for at, bar in enumerate(bars):
            one(bar, (height - len(bars) * step + 3) / 2 + at * step)

    yield Box(16, ruler)
    for text, found in figures.bars(chart):
        label = sheet.set(shortened(text), _LABEL, _BARS_LEFT - 8)
        height = max(label.height, len(found) * step) + 6
        yield Box(height, partial(paint, label, found, height))


def _grid(sheet: PdfPage, chart: Chart) -> Iterator[Box]:
    most = min(_COLUMNS if chart.numeric else _COLUMNS // 2, len(chart.ticks))
    wide, left, laid = _CELLS / most, WIDTH - _CELLS, figures.grid(chart)

    def heading(heads: list[Paragraph]) -> None:
        sheet.put(shortened(chart.series_title, _LONGEST_MARK), _SMALL, 0, 5, left)
        for at, head in enumerate(heads):
            head.draw(sheet.painter, left + at * wide, 5)

    def paint(label: Paragraph, cells: Sequence[TableCell]) -> None:
        label.draw(sheet.painter, 0, 2)
        for at, cell in enumerate(cells):
            if cell.text:
                x, shade = left + at * wide, QColor(HOT if cell.heat > 0 else COLD)
                shade.setAlphaF(min(abs(cell.heat), 1))
                for ink in (LIGHT.sunken, shade):
                    sheet.fill(x, 0, wide - 1.5, label.height + 4, ink)
                style = Style(
                    7.5, LIGHT.surface if abs(cell.heat) > 0.8 else LIGHT.text, align=CENTRE
                )
                sheet.put(cell.text, style, x, label.height / 2 - 3, wide - 1.5)

    for start in range(0, len(chart.ticks), most):
        style, ticks = Style(7, LIGHT.muted, align=CENTRE), chart.ticks[start : start + most]
        heads = [sheet.set(tick.label[:80], style, wide - 1.5) for tick in ticks]
        yield Box(max(head.height for head in heads) + 8, partial(heading, heads))
        for series, cells in laid:
            label = sheet.set(shortened(series.name) or " ", _LABEL, left - 6)
            yield Box(label.height + 5.5, partial(paint, label, cells[start : start + most]))
