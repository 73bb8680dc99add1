"""A chart described as data, so that a Dataset can bring its own and a person can save one."""

from dataclasses import dataclass, replace
from typing import Literal, Self

ChartKind = Literal["auto", "line", "bars", "heatmap", "profile", "scatter", "correlation"]


@dataclass(frozen=True, slots=True)
class Filter:
    """Keeps the scores that have one of these values on an axis, spelt as the chart spells them."""

    axis: str
    values: tuple[str, ...]
    exclude: bool = False


@dataclass(frozen=True, slots=True)
class View:
    """The one query behind every chart. docs/reference/results.md lists what it may name."""

    title: str = ""
    x: str = "turn"
    """An axis, or else a tag; `tag:NAME` is always the tag. Empty gives one overall figure."""
    series: str = "setup"
    """The axis that has a line for each value, or a row in a heat map. Empty pools them."""
    measure: str = "kept"
    kind: ChartKind = "auto"
    filters: tuple[Filter, ...] = ()
    """A rule that does not count enters only where a filter on `rule` names it."""
    baseline: str = ""
    """A value of `series`. The others are then drawn as paired differences from it."""
    lenient: bool = False
    cut_offs: bool | None = None
    """Whether replies stopped by the token limit count as they stand. None: for base models."""
    overlays: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()
    """Findings to look for beyond the usual ones, by name."""
    reliability: float = 0.9
    """The share of replies that must keep every rule, for the rule budget."""
    description: str = ""
    headline: bool = False
    """Among a dataset's views: its measure and filters give the one figure that stands for a setup,
    in place of the share of all rules kept. A comparison is then broken down by its `x`."""
    needs_judge: bool = False
    """Among a dataset's views: it is offered only for runs that have a judge."""
    like_for_like: bool = False
    """Along the turns, compare each rule with itself in the same conversation, so that a change in
    which rules and conversations are present is not drawn as a trend."""
    budget: bool = False
    """Tell the rule budget although `reliability` is at its default."""

    @property
    def target(self) -> float | None:
        """The reliability, if someone has asked for one."""
        return self.reliability if self.budget or self.reliability != BY_TURN.reliability else None

    def refiltered(self, filters: tuple[Filter, ...]) -> Self:
        """With these too, each in place of any that it has on the same axis."""
        own = (each for each in self.filters if all(each.axis != new.axis for new in filters))
        return replace(self, filters=(*own, *filters))


BY_TURN = View()
"""The share of rules kept at each turn, with a line for each setup."""
CURVE = View("Rules kept, by turn", like_for_like=True)
"""The same, like for like: the curve that is drawn first."""
