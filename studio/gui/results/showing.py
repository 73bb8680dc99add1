"""What the Results screen is showing, and how each thing that a person does changes it."""

from dataclasses import dataclass, replace
from typing import Any, Self

from studio.analysis.comparing.comparison import Comparison
from studio.analysis.findings.contract import Finding
from studio.core.results.view import BY_TURN, Filter, View
from studio.store.execution.views import ListedView

_SWITCHES = ("lenient", "cut_offs", "reliability", "budget")


@dataclass(frozen=True, slots=True)
class Showing:
    runs: tuple[str, ...] = ()
    view: View | None = None
    """None is the first of the run's views."""
    scope: View = BY_TURN
    """The person's own filters and switches. The findings follow these alone: one that was worked
    out again under the filter of its own chart would lose its allowance for having been picked."""
    selected: tuple[Filter, ...] = ()
    pair: tuple[str, str] | None = None
    """Set while two setups are being compared; empty names leave the choice to the screen."""
    exploring: bool | None = None
    """The charts and their controls, in place of the answer. None leaves it to the dataset."""

    def listed(self, chosen: ListedView) -> Self:
        view, scope = chosen.view, self.scope
        if chosen.saved:
            runs = (self.runs[0], *chosen.others)
            scope = replace(view, x="turn", series="setup")
            return replace(self, runs=runs, view=view, scope=scope, selected=())
        view = self.scoped(view)
        return replace(self, view=view, scope=replace(scope, findings=view.findings), selected=())

    def scoped(self, view: View) -> View:
        """Under the person's own filters and switches."""
        scope, own = self.scope, {each.axis for each in view.filters}
        filters = view.filters + tuple(each for each in scope.filters if each.axis not in own)
        switches = {
            name: getattr(scope, name)
            for name in _SWITCHES
            if getattr(scope, name) != getattr(BY_TURN, name)
        }
        return replace(view, filters=filters, **switches)

    def changed(self, **changes: Any) -> Self:
        """With some of the view's fields changed."""
        view = self.view or BY_TURN
        switches = {name: value for name, value in changes.items() if name in _SWITCHES}
        selected = self.selected
        if changes.keys() - {*_SWITCHES, "overlays", "like_for_like"}:
            view, selected = replace(view, title="", description=""), ()
        scope = replace(self.scope, **switches)
        return replace(self, view=replace(view, **changes), scope=scope, selected=selected)

    def filtered(self, axis: str, values: tuple[str, ...]) -> Self:
        """With no values, the axis is no longer filtered."""

        def applied(view: View) -> View:
            others = tuple(each for each in view.filters if each.axis != axis)
            return replace(view, filters=(*others, Filter(axis, values)) if values else others)

        view = self.view or BY_TURN
        if any(each.axis == axis and each not in self.scope.filters for each in view.filters):
            # Its title may speak of the very filter that is being changed.
            view = replace(view, title="", description="")
        view = applied(view)
        if axis == view.series and values and view.baseline not in values:
            view = replace(view, baseline="")
        return replace(self, view=view, scope=applied(self.scope), selected=())

    def comparing(self, found: Comparison) -> Self:
        """The two setups of a comparison, which may be of runs that are not on show."""
        runs = tuple(dict.fromkeys((found.after.run, found.before.run)))
        return replace(self, runs=runs, pair=(found.before.name, found.after.name), selected=())

    def following(self, finding: Finding) -> Self:
        if finding.pair:
            return replace(self, pair=finding.pair, view=finding.view, selected=())
        return replace(self, view=finding.view, selected=finding.filters, pair=None, exploring=True)
