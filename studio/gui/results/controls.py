"""The panel beside the chart: what is measured, by what, and how it is drawn."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from studio.analysis import measures
from studio.analysis.charts import axes, like_for_like
from studio.analysis.charts.query import misfit
from studio.analysis.overlays import OVERLAYS
from studio.core.results.view import BY_TURN
from studio.gui.results.board import Board
from studio.gui.results.choice import ChartPicker, Option
from studio.gui.theme import Space
from studio.gui.widgets.layout import STRETCH, column
from studio.gui.widgets.panels import Fold
from studio.gui.widgets.text import Label, literal, tip

_KINDS = (
    Option("auto", "Automatic"),
    Option("line", "Lines"),
    Option("bars", "Bars"),
    Option("heatmap", "Heat map"),
    Option("profile", "Profile", "A spoke for each value; it needs three or more."),
    Option("scatter", "Points"),
    Option("correlation", "Correlations", "Which series do well and badly in the same places."),
)
_CUT_OFFS = {"auto": None, "in": True, "out": False}
_CUT_OFF_OPTIONS = (
    Option("auto", "Base models only", "A base model never stops by itself, so its replies count."),
    Option("out", "Left out", "They count neither way under a rule that waits for their end."),
    Option("in", "Counted in", "Replies stopped by the token limit count as far as they got."),
)
_TARGETS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def _form(*rows: tuple[str, QWidget]) -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setSpacing(Space.XS)
    for text, field in rows:
        label = Label(text, "caption")
        label.setFixedSize(84, field.sizeHint().height())
        form.addRow(label, field)
    return form


class Controls(QWidget):
    changed = Signal(dict)
    """New values for fields of the View."""

    def __init__(self) -> None:
        super().__init__()
        self._view = BY_TURN
        self._axes = {"": axes.OVERALL}
        self._measure = ChartPicker("Measure", self._choose_measure)
        self._x = ChartPicker("By", lambda name: self.changed.emit({"x": name}))
        self._series = ChartPicker(
            "Split by", lambda n: self.changed.emit({"series": n, "baseline": ""})
        )
        self._baseline = ChartPicker("Change from", lambda n: self.changed.emit({"baseline": n}))
        self._kind = ChartPicker("Drawn as", lambda name: self.changed.emit({"kind": name}))
        self._cut_offs = ChartPicker(
            "Cut-offs", lambda n: self.changed.emit({"cut_offs": _CUT_OFFS[n]})
        )
        self._target = ChartPicker("Target", self._choose_target)
        self._alike = QCheckBox("Like for like")
        self._alike.setToolTip(tip("Compares each rule with itself in the same conversation."))
        self._alike.clicked.connect(lambda on: self.changed.emit({"like_for_like": on}))
        self._lenient = QCheckBox("Lenient scores")
        self._lenient.setToolTip(tip("Uses each scorer's more forgiving reading of a reply."))
        self._lenient.clicked.connect(lambda on: self.changed.emit({"lenient": on}))
        self._overlays = {name: QCheckBox(literal(o.title)) for name, o in OVERLAYS.items()}
        for name, box in self._overlays.items():
            box.setToolTip(tip(OVERLAYS[name].help))
            box.clicked.connect(lambda on, name=name: self._toggle_overlay(name, on))
        main = _form(
            ("Show", self._measure),
            ("By", self._x),
            ("Split by", self._series),
            ("Change from", self._baseline),
            ("Drawn as", self._kind),
        )
        more = column(_form(("Cut-offs", self._cut_offs), ("Target", self._target)), self._lenient)
        boxes = self._alike, *self._overlays.values()
        self.setLayout(column(main, *boxes, Fold("Scoring", more), STRETCH, spacing=6))

    def show_board(self, board: Board) -> None:
        view = self._view = board.view
        self._axes = {offer.name: offer.axis for offer in board.offers.axes}
        for name in (view.x, view.series):
            if name and name not in self._axes:
                self._axes[name] = axes.AXES.get(name) or axes.tag_axis(name.removeprefix(axes.TAG))
        self._axes[""] = axes.OVERALL
        measure = measures.by_name().get(view.measure) or measures.find("kept")
        x, series = self._axes[view.x], self._axes[view.series]
        offered = (m for m in measures.by_name().values() if m.tag in self._axes or m is measure)
        self._measure.offer([Option(m.name, m.title, m.help) for m in offered], view.measure)
        across = [(name, axis, misfit(measure, axis, series)) for name, axis in self._axes.items()]
        down = [(name, axis, misfit(measure, x, axis)) for name, axis in self._axes.items()]
        for choice, found, value in ((self._x, across, view.x), (self._series, down, view.series)):
            choice.offer(
                [Option(n, a.title or "Nothing", why, not why) for n, a, why in found], value
            )
        drawn = [each.name for each in board.chart.series[:50]] if board.chart else []
        names = sorted({*drawn, view.baseline} - {""}, key=lambda name: name != view.baseline)
        why = misfit(measure, x, series, baseline=True)
        paired = why or "Draws how far the others are above or below this one."
        baselines = [Option("", "Nothing"), *(Option(n, n, paired, not why) for n in names)]
        self._baseline.offer(baselines, view.baseline)
        self._baseline.setEnabled(len(names) > 1 or bool(view.baseline))
        self._kind.offer(_KINDS, view.kind)
        self._cut_offs.offer(_CUT_OFF_OPTIONS, {v: k for k, v in _CUT_OFFS.items()}[view.cut_offs])
        goal = "How many replies must keep every rule, in working out how many rules it can carry."
        targets = sorted({*_TARGETS, view.reliability})
        options = [Option(str(each), f"{each * 100:g}% of replies", goal) for each in targets]
        self._target.offer([Option("", "None", goal), *options], str(view.target or ""))
        self._alike.setChecked(view.like_for_like)
        self._alike.setVisible(like_for_like.suits(view))
        self._lenient.setChecked(view.lenient)
        for name, box in self._overlays.items():
            box.setChecked(name in view.overlays)
            box.setVisible(board.chart is not None and OVERLAYS[name].suits(board.chart))

    def _choose_measure(self, name: str) -> None:
        """Along with it goes whatever of the view it cannot be drawn against."""
        measure, view = measures.find(name), self._view
        plain = replace(view, series="setup", baseline="")
        for fitted in (view, replace(view, baseline=""), plain):
            for x in (fitted.x, "turn", "rule"):
                series = self._axes[fitted.series]
                if not misfit(measure, self._axes[x], series, baseline=bool(fitted.baseline)):
                    kind = view.kind if x == view.x else "auto"
                    fields = {"x": x, "series": fitted.series, "baseline": fitted.baseline}
                    self.changed.emit(fields | {"measure": name, "kind": kind})
                    return
        self.changed.emit({"measure": name})

    def _choose_target(self, share: str) -> None:
        self.changed.emit(
            {"reliability": float(share or BY_TURN.reliability), "budget": bool(share)}
        )

    def _toggle_overlay(self, name: str, on: bool) -> None:
        others = tuple(each for each in self._view.overlays if each != name)
        self.changed.emit({"overlays": (*others, name) if on else others})
