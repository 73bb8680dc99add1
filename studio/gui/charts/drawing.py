"""Which drawing each kind of chart gets."""

from collections.abc import Callable

from studio.analysis.charts.chart import Chart
from studio.gui.charts import bars, heat, lines, profile
from studio.gui.charts.lettering import CENTRE
from studio.gui.charts.sheet import Sheet

_DRAW: dict[str, Callable[[Sheet, Chart], None]] = {
    "line": lines.draw,
    "scatter": lines.draw,
    "bars": bars.draw,
    "heatmap": heat.draw,
    "correlation": heat.draw,
    "profile": profile.draw,
}
_LEAST_HEIGHT: dict[str, Callable[[Chart], int]] = {
    "bars": bars.least_height,
    "heatmap": heat.least_height,
    "correlation": heat.least_height,
}


def draw(sheet: Sheet, chart: Chart) -> None:
    """The chart must have been trimmed."""
    if chart.empty:
        sheet.write(sheet.free, "There is nothing to draw here yet.", CENTRE)
    else:
        _DRAW[chart.kind](sheet, chart)


def least_height(chart: Chart) -> int:
    """What it needs in order to be read, where that grows with the data."""
    return (
        _LEAST_HEIGHT[chart.kind](chart) if chart.kind in _LEAST_HEIGHT and not chart.empty else 0
    )
