"""The laid-out charts, drawn on paper."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from reportlab.lib.colors import HexColor, linearlyInterpolatedColor
from reportlab.platypus import Flowable, Table

from studio.analysis.chart import Chart
from studio.core.colors import COLD, HOT, LIGHT
from studio.sharing.report import figures
from studio.sharing.report.figures import XY, Bar, Dash
from studio.sharing.report.pdf_fonts import signs
from studio.sharing.report.pdf_text import Look, Passage

WIDTH = 492
_COLUMNS = 12
_BAR = 210
_LONGEST = 240
"""Of a label. A table's row cannot be taller than the page."""
_LONGEST_MARK = 40
_TIGHT = [(f"{side}PADDING", (0, 0), (-1, -1), 2) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]
_MIDDLE = ("VALIGN", (0, 0), (-1, -1), "MIDDLE")


def colour_of(index: int) -> Any:
    return HexColor(LIGHT.of_series(index))


class Sketch(Flowable):  # type: ignore[misc]
    """A box of a fixed size, drawn by a function of the canvas."""

    def __init__(self, width: float, height: float, paint: Callable[[Any], None]) -> None:
        super().__init__()
        self.width, self.height, self._paint = width, height, paint

    def draw(self) -> None:
        self._paint(self.canv)


class Pen:
    def __init__(self) -> None:
        self.lacking: set[str] = set()
        """The letters that no font has."""

    def text(self, text: str, size: float = 9.5, ink: str = LIGHT.text, **style: Any) -> Any:
        look = Look(size, ink, **style)
        made = Passage(text, look)
        self.lacking.update(s.stands_for for s in signs(made.text, look.bold) if s.stands_for)
        return made

    def label(self, text: str, size: float = 8, ink: str = LIGHT.text, **style: Any) -> Any:
        short = text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
        return self.text(short, size, ink, alone=True, **style)

    def swatch(self, colour: int) -> Sketch:
        return Sketch(8, 8, lambda canvas: _dot(canvas, 4, 3.5, colour, 3.2))

    def chart(self, chart: Chart) -> list[Any]:
        form = figures.form(chart)
        key = figures.cell_key(chart) if form == "grid" else figures.value_key(chart)
        parts = [self.text(key, 8, LIGHT.muted, after=3)]
        dashes = figures.dashes(chart)
        if form != "grid" and (len(chart.series) > 1 or dashes):
            cells = [c for s in chart.series for c in (self.swatch(s.colour), self.label(s.name))]
            for name, dash in dashes.items():
                cells += [Sketch(17, 8, partial(_sample, dash)), self.label(name, ink=LIGHT.muted)]
            lead = 22 if dashes else 13
            rows = [(cells[at : at + 6] + [""] * 6)[:6] for at in range(0, len(cells), 6)]
            parts.append(Table(rows, [lead, WIDTH / 3 - lead] * 3, style=[*_TIGHT, _MIDDLE]))
        parts += {"plot": self._plot, "bars": self._bars, "grid": self._grid}[form](chart)
        return [*parts, self.text(figures.caption(chart), 7.5, LIGHT.muted, before=4)]

    def _put(
        self, canvas: Any, text: str, left: float, y: float, width: float, align: float
    ) -> None:
        words = self.label(text[:_LONGEST_MARK], 7.5, LIGHT.muted, align=align)
        words.drawOn(canvas, left, y - words.wrap(width, 99)[1])

    def _plot(self, chart: Chart) -> list[Any]:
        laid, left, bottom, wide, tall = figures.plot(chart), 34, 30, WIDTH - 38, 140
        # These are drawn last, and the first page must know whether they lack a font.
        for text in (chart.x_title, *(text for _, text in laid.x_marks)):
            self.label(text[:_LONGEST_MARK])

        def path(canvas: Any, points: Sequence[XY]) -> Any:
            made = canvas.beginPath()
            for at, (x, y) in enumerate(points):
                (made.lineTo if at else made.moveTo)(left + x * wide, bottom + y * tall)
            return made

        def paint(canvas: Any) -> None:
            canvas.setStrokeColor(LIGHT.border)
            canvas.setLineWidth(0.5)
            for y, text in laid.y_marks:
                canvas.drawPath(path(canvas, ((0, y), (1, y))))
                self._put(canvas, text, -12, bottom + y * tall + 4.5, left + 7, 1)
            for x, text in laid.x_marks:
                self._put(canvas, text, left + x * wide - 60, bottom - 4, 120, 0.5)
            self._put(canvas, chart.x_title, left, bottom - 17, wide, 0.5)
            canvas.setLineWidth(1.3)
            for trace in laid.traces:
                canvas.setStrokeColor(colour_of(trace.colour))
                canvas.setFillColor(colour_of(trace.colour), laid.band_opacity)
                for band in trace.bands:
                    canvas.drawPath(path(canvas, band), stroke=0, fill=1)
                for dashes, paths in (
                    ([1, 2], trace.dotted),
                    (_on_paper(trace.dash), trace.dashed),
                    ([], trace.lines),
                ):
                    canvas.setDash(dashes)
                    for points in paths:
                        canvas.drawPath(path(canvas, points))
            for trace in laid.traces:
                for dot in trace.dots:
                    x, y = left + dot.at[0] * wide + dot.aside * 4.6, bottom + dot.at[1] * tall
                    _dot(canvas, x, y, trace.colour, 2.5)

        return [Sketch(WIDTH, bottom + tall + 10, paint)]

    def _bars(self, chart: Chart) -> list[Any]:
        def ruler(canvas: Any) -> None:
            for x, text in figures.ruler(chart):
                self._put(canvas, text, x * (_BAR - 40), 10, 40, x)
            self._put(canvas, "n", _BAR + 56, 10, 40, 1)

        zero = figures.zero(chart)
        rows = [[self.label(chart.x_title, 7.5, LIGHT.muted), Sketch(_BAR + 96, 10, ruler)]]
        rows += [[self.label(x), self._bar_group(found, zero)] for x, found in figures.bars(chart)]
        style = [*_TIGHT, _MIDDLE, ("LINEABOVE", (0, 1), (-1, -1), 0.5, LIGHT.border)]
        return [Table(rows, [WIDTH - _BAR - 100, _BAR + 100], style=style, repeatRows=1)]

    def _bar_group(self, found: list[Bar], zero: float) -> Sketch:
        wide, step = _BAR, 11

        def paint(canvas: Any) -> None:
            for at, bar in enumerate(reversed(found)):
                y = at * step + 3
                canvas.setFillColor(LIGHT.sunken, 0.8)
                canvas.rect(0, y, wide, 8, 0, 1)
                if bar.extent:
                    ink, hollow = colour_of(bar.series.colour), LIGHT.hollow(bar.series.colour)
                    start, end = (each * wide for each in bar.extent)
                    canvas.setFillColor(LIGHT.surface if hollow else ink, 0.8)
                    canvas.setStrokeColor(ink)
                    canvas.setLineWidth(1)
                    canvas.rect(start, y, end - start, 8, hollow, 1)
                canvas.setStrokeColor(LIGHT.text)
                canvas.setLineWidth(0.6)
                if zero:
                    canvas.line(zero * wide, y - 1.5, zero * wide, y + 9.5)
                for span, height, dashes in ((bar.doubt, y - 1, [1, 2]), (bar.whisker, y + 4, [])):
                    if span:
                        canvas.setDash(dashes)
                        canvas.line(span[0] * wide, height, span[1] * wide, height)
                _dot(canvas, wide + 8, y + 4, bar.series.colour, 2.5)
                self._put(canvas, bar.text, wide + 14, y + 9, 60, 0)
                self._put(canvas, f"{bar.count:,}", wide + 56, y + 9, 40, 1)

        return Sketch(wide + 96, step * len(found) + 3, paint)

    def _grid(self, chart: Chart) -> list[Any]:
        tables, laid, quiet = [], figures.grid(chart), HexColor(LIGHT.sunken)
        most = _COLUMNS if chart.numeric else _COLUMNS // 2
        for start in range(0, len(chart.ticks), most):
            ticks = chart.ticks[start : start + most]
            heads = [self.label(t.label[:80], 7, LIGHT.muted, align=0.5) for t in ticks]
            rows = [[self.label(chart.series_title, 7, LIGHT.muted), *heads]]
            style = [*_TIGHT, _MIDDLE, ("GRID", (1, 1), (-1, -1), 1.5, "white")]
            for y, (name, cells) in enumerate(laid, 1):
                rows.append([self.label(name)])
                for x, cell in enumerate(cells[start : start + most], 1):
                    ink = LIGHT.surface if abs(cell.heat) > 0.8 else LIGHT.text
                    rows[-1].append(self.text(cell.text, 7.5, ink, align=0.5))
                    full = HexColor(HOT if cell.heat > 0 else COLD)
                    shade = linearlyInterpolatedColor(quiet, full, 0, 1, min(abs(cell.heat), 1))
                    style += [("BACKGROUND", (x, y), (x, y), shade)] * bool(cell.text)
            widths = [WIDTH - 320, *[320 / min(most, len(chart.ticks))] * len(ticks)]
            tables.append(
                Table(rows, widths, style=style, repeatRows=1, hAlign="LEFT", spaceAfter=4)
            )
        return tables


def _on_paper(dash: Dash) -> list[float]:
    return [each * 0.7 for each in dash]


def _sample(dash: Dash, canvas: Any) -> None:
    canvas.setStrokeColor(LIGHT.muted)
    canvas.setDash(_on_paper(dash))
    canvas.line(0, 3.5, 17, 3.5)


def _dot(canvas: Any, x: float, y: float, colour: int, size: float) -> None:
    """A series has a shape as well as a colour, the same as on the web page."""
    hollow = LIGHT.hollow(colour)
    canvas.setFillColor(LIGHT.surface if hollow else colour_of(colour), 1)
    canvas.setStrokeColor(colour_of(colour))
    canvas.setLineWidth(0.9)
    canvas.setDash([])
    size -= 0.3 * hollow
    corners = (
        (),
        ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
        ((-1, -1), (1, -1), (0, 1)),
        ((-1.2, 0), (0, -1.2), (1.2, 0), (0, 1.2)),
    )[colour % 4]
    shape = canvas.beginPath()
    for at, (across, up) in enumerate(corners):
        (shape.lineTo if at else shape.moveTo)(x + across * size, y + up * size)
    if not corners:
        shape.circle(x, y, size)
    shape.close()
    canvas.drawPath(shape, stroke=hollow, fill=1)
