"""Diagnoses and attention shares as charts and sentences."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from studio.analysis.charts.chart import Chart, Point, Series, Tick, X
from studio.analysis.statistics.intervals import (
    ALPHA,
    Estimates,
    Observed,
    estimate,
    jackknife,
    t_quantile,
)
from studio.core.language.text import counted
from studio.core.results.attention import CAUTION
from studio.core.results.table import numbered
from studio.core.results.view import View
from studio.diagnosis.report import Cause, Diagnosis, Report, Trial

KEPT, BROKEN = "Rule kept", "Rule broken"


class Sample(NamedTuple):
    series: str
    x: X
    group: str
    value: float


def causes(report: Report, setups: Sequence[str]) -> Chart:
    samples = [
        Sample(each.thread.setup, cause.value.capitalize(), each.group, each.cause is cause)
        for each in report.diagnoses
        if each.cause
        for cause in Cause
    ]
    help_ = "After each broken reply, the model was asked what its instructions were."
    return _chart(samples, setups, "Why the rules broke", "Cause", "Breaks", "break", help_)


def remedies(report: Report, setups: Sequence[str]) -> Chart:
    made = [(d, t) for d in report.diagnoses for t in d.trials if t.replies and not t.left_out]
    samples = [
        Sample(d.thread.setup, t.name, d.group, t.kept) for d, t in made if t.kept is not None
    ]
    help_ = "Read each against “Asked again”, which is how many mend with nothing changed."
    if missing := len(made) - len(samples):
        help_ = f"{missing:,} of {len(made):,} were cut off or got no verdict. {help_}"
    return _chart(samples, setups, "What mends them", "Change", "Breaks mended", "break", help_)


def attention_by_turn(samples: Sequence[Sample], notes: Sequence[str]) -> Chart:
    title, y_title = "Attention on the rule's wording", "Share of attention"
    help_ = " ".join([CAUTION, *notes])
    ordered = sorted(samples, key=lambda each: int(each.x))
    chart = _chart(ordered, (KEPT, BROKEN), title, "Turn", y_title, "check", help_, _by_t)
    return replace(chart, view=View(title, measure="attention"), series_title="Verdict")


def _by_t(observed: Observed, size: int) -> Estimates:
    """Attention is a small measured amount. Wilson's interval is for counts, and would swamp it."""
    mean, variance, n, groups = jackknife(observed.by_group(), size)
    half = np.where(groups > 2, t_quantile(groups, ALPHA) * np.sqrt(variance), np.nan)
    return Estimates(mean, np.maximum(mean - half, 0), np.minimum(mean + half, 1), n, groups)


def _chart(
    samples: Sequence[Sample],
    names: Sequence[str],
    title: str,
    x_title: str,
    y_title: str,
    noun: str,
    help_: str,
    estimator: Callable[[Observed, int], Estimates] = estimate,
) -> Chart:
    xs = list(dict.fromkeys(each.x for each in samples))
    numeric = len(xs) > 1 and isinstance(xs[0], int)
    ticks = [Tick(x, str(x), float(x) if numeric else at) for at, x in enumerate(xs)]
    series = []
    for colour, name in enumerate(names):
        if not (own := [each for each in samples if each.series == name]):
            continue
        cells = np.array([xs.index(each.x) for each in own], dtype=np.intp)
        values = np.array([each.value for each in own], dtype=np.float64)
        found = estimator(Observed(cells, numbered([each.group for each in own]), values), len(xs))
        rows = np.stack([found.mean, found.low, found.high], axis=1).tolist()
        figures = [[None if math.isnan(each) else each for each in row] for row in rows]
        points = (
            Point(tick.x, tick.label, tick.position, mean, low, high, round(n), int(groups))
            for tick, (mean, low, high), n, groups in zip(
                ticks, figures, found.n, found.groups, strict=True
            )
            if n
        )
        series.append(Series(name, colour, tuple(points)))
    return Chart(
        view=View(title, x_title.lower()),
        kind="line" if numeric else "bars",
        title=title,
        x_title=x_title,
        y_title=y_title,
        series_title="Model",
        unit="share",
        noun=noun,
        group_noun="conversation",
        help=help_,
        ticks=tuple(ticks),
        numeric=numeric,
        series=tuple(series),
        notes=(help_,),
    )


def summary(report: Report) -> str:
    if not report.breaks:
        return "No rule was broken, so there is nothing to diagnose."
    found = [each.cause for each in report.diagnoses if each.cause]
    breaks = counted(report.breaks, "break")
    if not found:
        return f"{breaks}, not yet diagnosed."
    scope = breaks if len(found) == report.breaks else f"{len(found):,} of {breaks}"
    counts = "; ".join(f"{found.count(cause):,} {cause}" for cause in Cause)
    return f"Diagnosed {scope}: {counts}."


def conclusion(diagnosis: Diagnosis) -> str:
    """What the trials of one break show. Empty where none has been made."""
    if not any(trial.replies for trial in diagnosis.trials):
        return ""
    control = diagnosis.trials[0].kept
    if control is None:
        return "Asked again unchanged, the reply got no verdict, so the changes show nothing."
    if control >= 0.5:
        return "Asked again unchanged, it kept the rule, so no change can take the credit."
    turns = [str(each.left_out) for each in diagnosis.mending if each.left_out]
    others = [each.name.lower() for each in diagnosis.mending if not each.left_out]
    parts = ["It breaks again when nothing is changed."]
    if turns:
        which = f"turn {turns[0]}" if len(turns) == 1 else f"any one of turns {', '.join(turns)}"
        parts.append(f"Without {which}, the rule holds.")
    elif any(each.left_out and each.kept is not None for each in diagnosis.trials):
        parts.append("No one earlier turn was found to bring it about.")
    if others:
        parts.append(f"It is mended by: {'; '.join(others)}.")
    return " ".join(parts)


def outcome(trial: Trial) -> str:
    if not trial.replies:
        return "Not asked"
    if trial.kept is None:
        return trial.replies[0][1].status.replace("_", " ").capitalize()
    return {0.0: "Broken", 1.0: "Kept"}.get(trial.kept, f"Kept in {trial.kept:.0%}")


def telling(diagnosis: Diagnosis) -> list[Trial]:
    """The control, and the trials that differ from it."""
    return [each for at, each in enumerate(diagnosis.trials) if not at or not each.unchanged]
