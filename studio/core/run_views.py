"""Which of a dataset's charts, and so which headline, some runs of it can show."""

from collections.abc import Sequence
from dataclasses import replace

from studio.core.dataset import About
from studio.core.results.view import View
from studio.core.run import Run


def about_of(runs: Sequence[Run]) -> About:
    """The first run's, less the views that need a judge unless every run has one.

    Of two views with one title, the first that is left stands.
    """
    judged, about = all(run.plan.judge for run in runs), runs[0].about
    views: dict[str | View, View] = {}
    for view in about.views:
        if judged or not view.needs_judge:
            views.setdefault(view.title or view, view)
    return replace(about, views=tuple(views.values()))
