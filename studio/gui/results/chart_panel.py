"""The chart's card: the list of views, the filters, the chart, its controls, and export."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from studio.analysis.charts.chart import Chart
from studio.core.score import Status
from studio.gui.charts.view import ChartView
from studio.gui.context import WindowContext
from studio.gui.dialogs import choose_save_path
from studio.gui.results.board import Board
from studio.gui.results.choice import ChartPicker, Option
from studio.gui.results.controls import Controls
from studio.gui.results.filter_bar import FilterBar
from studio.gui.tasks import perform
from studio.gui.theme import Space, Type, font
from studio.gui.widgets.controls import Button, IconButton
from studio.gui.widgets.layout import column, row, scrolling
from studio.gui.widgets.panels import Card, EmptyState
from studio.store.execution.views import ListedView

_PNG, _SVG, _PDF = "PNG image (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)"


def export_buttons(context: WindowContext, view: ChartView) -> tuple[QWidget, ...]:
    async def copy() -> None:
        from studio.gui.charts import export

        if view.chart:
            QApplication.clipboard().setImage(await export.image(view.chart))
            context.toast("Chart copied.")

    async def save(*, bare: bool = False) -> None:
        from studio.gui.charts import export

        if not (chart := view.chart):
            return
        name = "".join(each for each in chart.title if each.isalnum() or each == " ")[:80]
        kinds = [_PDF, _SVG, _PNG] if bare else [_PNG, _SVG, _PDF, "CSV table (*.csv)"]
        name += ".pdf" if bare else ".png"
        if not (path := await choose_save_path(view, "Export the chart", name, ";;".join(kinds))):
            return
        await export.save(chart, path, bare=bare)
        if bare:
            copy_caption = partial(QApplication.clipboard().setText, export.caption(chart))
            context.toast(f"Saved {path.name}.", "Copy its caption", copy_caption)
        else:
            context.toast(f"Saved {path.name}.")

    view.copy_wanted.connect(partial(perform, view, copy))
    return (
        IconButton("copy", "Copy the chart", copy),
        IconButton("download-simple", "Export the chart", save),
        IconButton("article", "Export for a paper: no title or caption", partial(save, bare=True)),
    )


class ChartPanel(Card):
    chosen = Signal(ListedView)
    saving = Signal()
    deleting = Signal()
    enlarged = Signal(bool)

    def __init__(self, context: WindowContext) -> None:
        super().__init__(margin=Space.M)
        self._views: tuple[ListedView, ...] = ()
        self._drawn: Chart | None = None
        self._list = ChartPicker("Chart", self._choose, letters=30)
        self._list.setFont(font(Type.BODY, bold=True))
        self.filters, self.controls, self.view = FilterBar(), Controls(), ChartView()
        count_in = partial(self.controls.changed.emit, {"cut_offs": True})
        self._count_in = Button("Count cut-off replies in", count_in)
        self._empty = EmptyState("chart-line", "", "", self._count_in)
        self._pages = QStackedWidget()
        self.set_cramped(False)
        self._pages.addWidget(self.view)
        self._pages.addWidget(self._empty)
        self._save = IconButton("bookmark-simple", "Save this view", self.saving.emit)
        self._delete = IconButton("trash", "Delete this saved view", self.deleting.emit)
        self._exports = export_buttons(context, self.view)
        larger = IconButton("arrows-out-simple", "Larger chart", lambda: None)
        larger.setCheckable(True)
        larger.toggled.connect(self.enlarged)
        bar = row(
            self._list,
            (self.filters, 1),
            self._delete,
            self._save,
            *self._exports,
            larger,
            spacing=Space.XS,
        )
        side = scrolling(self.controls)
        side.setFixedWidth(262)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.addLayout(row((column(bar, (self._pages, 1)), 1), side, spacing=Space.L))

    def set_cramped(self, cramped: bool) -> None:
        self._pages.setMinimumHeight(self.view.minimumHeight() if cramped else 205)
        edge = Space.S if cramped else Space.M
        self.body.setContentsMargins(Space.M, edge, Space.M, edge)

    def show_board(self, board: Board) -> None:
        self._views, view, chart = board.views, board.view, board.chart
        options = [
            Option(str(at), each.view.title or f"Chart {at + 1}", each.view.description)
            for at, each in enumerate(board.views)
        ]
        same = [
            at
            for at, each in enumerate(board.views)
            if view.title and each.view.title == view.title
        ]
        if not same:
            options.append(Option("", chart.title if chart else "This chart"))
        self._list.offer(options, str(same[-1]) if same else "")
        self._delete.setVisible(bool(same) and board.views[same[-1]].saved)
        self.filters.show_board(board, view.filters)
        self.controls.show_board(board)
        drawable = chart is not None and not chart.empty
        for button in (self._save, *self._exports):
            button.setEnabled(drawable)
        self._pages.setCurrentWidget(self.view if drawable else self._empty)
        self._count_in.setVisible(chart is not None and chart.empty and _has_cut_offs(chart))
        if chart is None:
            self._empty.say("This cannot be drawn", board.trouble)
        elif chart.empty:
            self._empty.say(*_why_empty(board, chart))
        elif chart != self._drawn:
            self._drawn = chart
            self.view.show_chart(chart, board.trimmed)

    def _choose(self, value: str) -> None:
        if value:
            self.chosen.emit(self._views[int(value)])


def _has_cut_offs(chart: Chart) -> bool:
    points = (point for series in chart.series for point in series.points)
    return not chart.view.cut_offs and any(Status.CUT_OFF in point.left_out for point in points)


def _why_empty(board: Board, chart: Chart) -> tuple[str, str]:
    running = not all(line.finished for line in board.offers.lines)
    if _has_cut_offs(chart):
        return (
            "The replies were cut off",
            "Run again with a longer reply, or score them as they are.",
        )
    if running and board.offers.checks and chart.view.filters:
        return "Nothing for this chart yet", "It fills in as more replies are scored."
    if board.offers.checks and not board.offers.any_scored:
        return "No check has a verdict", " ".join(chart.notes)
    if board.offers.checks:
        advice = "Remove a filter, or choose" if chart.view.filters else "Choose"
        return "Nothing to draw", " ".join([*chart.notes, f"{advice} another chart."])
    if not running:
        return "No scores", "Nothing was scored. Add rules to the dataset, then rescore the run."
    return "No scores yet", "The chart fills in as the replies are scored."
