"""A chart as plain data: all that a window, a report or a table needs in order to show it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from studio.core.results.view import ChartKind, Filter, View
from studio.core.score import Status

Unit = Literal["share", "points", "number", "correlation"]
"""A share is in 0..1, and points are a difference of two shares."""
X = int | float | str


@dataclass(frozen=True, slots=True)
class Tick:
    """One value of the x axis."""

    x: X
    label: str
    position: float


@dataclass(frozen=True, slots=True)
class Point:
    x: X
    label: str
    position: float
    """Where it lies on a numeric axis, or the index of its category."""
    mean: float | None
    """None where nothing was scored."""
    low: float | None
    high: float | None
    n: int
    """How many of `Chart.noun` the mean is taken over."""
    groups: int
    """How many independent conversations or scenarios those come from."""
    left_out: Mapping[Status, int] = field(default_factory=dict)
    """The checks at this point that were not scored."""
    worst: float | None = None
    best: float | None = None
    """The mean had all the missing checks broken or held, or the interval's end if that lies
    further out. Set only where it matters."""
    filters: tuple[Filter, ...] = ()
    """With the view's own filters, these select the scores behind the point."""
    remark: str = ""
    """A word or two to show beside the figure."""
    broke: int | None = None
    """How many of the n checks broke, in a chart of the rules kept."""
    floor: float | None = None
    """What a model that ignores the prompt would score here, where a study knows."""
    unadjusted: float | None = None
    """The plain share at this point, where comparing like with like moved the mean from it."""


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    colour: int
    """An index into the palette. A setup has the same one in every chart."""
    points: tuple[Point, ...]


@dataclass(frozen=True, slots=True)
class Curve:
    """A line drawn over a series, such as a fit. One that cannot be drawn has only its note."""

    name: str
    series: str
    colour: int
    xs: tuple[float, ...] = ()
    ys: tuple[float, ...] = ()
    note: str = ""
    figures: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Chart:
    view: View
    kind: ChartKind
    """Never "auto". In a heat map each series is a row."""
    title: str
    x_title: str
    y_title: str
    series_title: str
    unit: Unit
    noun: str
    group_noun: str
    help: str
    ticks: tuple[Tick, ...]
    numeric: bool
    """Whether the ticks' positions are quantities, and not just an order."""
    series: tuple[Series, ...]
    curves: tuple[Curve, ...] = ()
    notes: tuple[str, ...] = ()
    """What a reader must know in order not to misread it."""
    steps: bool = False
    """The value holds from one point until the next."""
    log_x: bool = False

    @property
    def empty(self) -> bool:
        return all(point.mean is None for series in self.series for point in series.points)

    @property
    def overlapping(self) -> bool:
        """Whether two series have a point at the same tick."""
        positions = [point.position for series in self.series for point in series.points]
        return len(set(positions)) < len(positions)

    @property
    def shades_shortfall(self) -> bool:
        """Whether a low figure is a bad one, so that a heat map shades what falls short of 100%."""
        return self.unit == "share" and self.view.measure not in ("spread", "mix")
