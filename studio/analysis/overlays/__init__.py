"""Curves drawn over a chart. A new one is a module beside this, and an entry below."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from studio.analysis.charts.chart import Chart, Curve
from studio.analysis.overlays import exponential, rule_count
from studio.core.errors import HoldfastError
from studio.core.results.table import ScoreTable

_Curves = Callable[[ScoreTable, Chart], Iterable[Curve]]


@dataclass(frozen=True, slots=True)
class Overlay:
    name: str
    title: str
    curves: _Curves
    suits: Callable[[Chart], bool]
    help: str


def _rule_count(name: str, title: str, curves: _Curves, help: str) -> Overlay:
    return Overlay(name, title, curves, rule_count.suits, help)


_ALL = (
    Overlay(
        *("exponential", "Exponential fit", exponential.curves, exponential.suits),
        "A curve that falls by the same share at every step. It describes; it does not test.",
    ),
    _rule_count(
        *("power", rule_count.MEASURED, rule_count.measured),
        "What n rules would give if they broke independently, each at the rate p seen among n.",
    ),
    _rule_count(
        *("power_single", rule_count.SINGLE, rule_count.single),
        "What n rules would give if each were kept as often, p, as it is when it stands alone.",
    ),
    _rule_count(
        *("logistic", rule_count.LOGISTIC, rule_count.logistic),
        "An S-shaped curve fitted to the number of rules.",
    ),
)
OVERLAYS = {overlay.name: overlay for overlay in _ALL}


def draw(table: ScoreTable, chart: Chart) -> tuple[Curve, ...]:
    """The view's overlays, as far as they suit the chart."""
    curves: list[Curve] = []
    for name in chart.view.overlays:
        if name not in OVERLAYS:
            raise HoldfastError(f"There is no overlay “{name}”. Use {', '.join(OVERLAYS)}.")
        if OVERLAYS[name].suits(chart):
            curves += OVERLAYS[name].curves(table, chart)
    return tuple(curves)
