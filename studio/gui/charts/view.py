"""A chart with its caption. pyqtgraph is imported only when there is one to draw."""

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from studio.analysis.charts import framing
from studio.analysis.charts.chart import Chart
from studio.core.results.view import Filter
from studio.gui.theme import Space
from studio.gui.widgets.layout import column, scrolling
from studio.gui.widgets.text import ElidedLabel

if TYPE_CHECKING:
    from studio.gui.charts.canvas import Canvas


def prepare() -> None:
    """Call this on the thread that loads the first chart, so that showing it does not stall."""
    import_module("studio.gui.charts.canvas")


class ChartView(QWidget):
    picked = Signal(object, object)
    """The Series and the Point that were clicked."""
    copy_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.canvas: Canvas | None = None
        self.caption = ElidedLabel("", "caption")
        self._room = column()
        self.setLayout(column((self._room, 1), self.caption, spacing=Space.XS))
        self.setMinimumHeight(170)

    def show_chart(self, chart: Chart, trimmed: Chart | None = None) -> None:
        """Trimming a chart of many thousand points is slow enough to be done by its loader."""
        if self.canvas is None:
            from studio.gui.charts.canvas import Canvas

            self.canvas = Canvas()
            self.canvas.picked.connect(self.picked)
            area = scrolling(self.canvas)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.canvas.reached.connect(lambda at: area.ensureVisible(at.x(), at.y(), 0, 20))
            self._room.addWidget(area)
        self.chart, trimmed = chart, trimmed or framing.trimmed(chart)
        self.caption.setText(" ".join(chart.notes) if chart.empty else framing.caption(trimmed))
        self.canvas.show_chart(trimmed)

    def copy(self) -> None:
        """The Edit menu calls this while the chart has the focus."""
        self.copy_wanted.emit()

    def select(self, filters: tuple[Filter, ...]) -> None:
        if self.canvas:
            self.canvas.select(filters)
