"""Reading, off the UI thread, all that the screen needs in order to show a chart."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from studio.analysis.charts import framing
from studio.analysis.charts.chart import Chart
from studio.analysis.charts.offers import Offers
from studio.analysis.comparing.comparison import Comparison
from studio.analysis.summary import Summary
from studio.core.errors import Cancelled, HoldfastError
from studio.core.progress import Progress
from studio.core.results.view import CURVE, View
from studio.core.run import Run
from studio.gui.charts.view import prepare
from studio.gui.results.showing import Showing
from studio.store.execution.views import ListedView

if TYPE_CHECKING:
    from studio.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Board:
    every_run: tuple[str, ...]
    runs: tuple[Run, ...]
    offers: Offers
    views: tuple[ListedView, ...]
    view: View
    chart: Chart | None
    trimmed: Chart | None
    trouble: str
    """Why there is no chart."""
    summary: Summary | None
    """Set where the answer is on show, and then the chart is the curve beside it."""
    prompt: str = ""
    """The name of the prompt that it tests, where the answer of one run is on show."""
    changes: Mapping[str, Comparison] = field(default_factory=dict)
    """Likewise, each setup against its counterpart in the prompt's last run."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(run.name for run in self.runs)

    def title_of(self, axis: str) -> str:
        titles = (offer.axis.title for offer in self.offers.axes if offer.name == axis)
        return next(titles, axis.rpartition(":")[2].replace("_", " ").capitalize())


def read(workspace: "Workspace", showing: Showing, progress: Progress) -> Board | None:
    """None where there are no runs. Runs that are gone give way to the newest."""
    every = {run.name: run for run in workspace.runs.all()}
    if not every:
        return None
    names = [name for name in showing.runs if name in every] or [next(iter(every))]
    if tuple(names) != showing.runs:
        showing = Showing()
    prepare()
    results = workspace.results
    offers, views = results.offers(names, progress), results.views(names)
    view = showing.view or replace(showing, runs=tuple(names)).listed(views[0]).view
    assert view is not None
    # A study's own charts are its answer, and a list that pools its rules could mislead.
    exploring = (
        bool(every[names[0]].about.views) if showing.exploring is None else showing.exploring
    )
    summary = None if exploring or showing.pair else results.summary(names, showing.scope, progress)
    chart, trouble = None, ""
    try:
        chart = results.chart(names, showing.scoped(CURVE) if summary else view, progress)
    except Cancelled:
        raise
    except HoldfastError as error:
        trouble = str(error)
    trimmed = framing.trimmed(chart) if chart else None
    runs = tuple(every[name] for name in names)
    prompt = workspace.prompts.of_run(names[0]) if summary and len(names) == 1 else None
    tested = prompt.name if prompt and prompt.main_dataset else ""
    changes = workspace.prompts.changes(names[0], showing.scope, progress) if prompt else {}
    return Board(
        tuple(every), runs, offers, views, view, chart, trimmed, trouble, summary, tested, changes
    )
