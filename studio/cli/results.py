"""`holdfast results`, `findings`, `compare` and `views`: the figures of the Results screen."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from studio.cli.options import (
    AsJson,
    Force,
    RunName,
)
from studio.cli.result_text import say_chart, say_comparison, say_summary
from studio.cli.terminal import open_workspace, say, say_json, say_table, warn, warn_if_outdated
from studio.core.codec import to_plain
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.results.view import Filter, View
from studio.core.run_views import about_of

if TYPE_CHECKING:
    from studio.workspace import Workspace

Runs = Annotated[list[str], typer.Argument(metavar="RUN...", help="One run, or several together.")]
Measure = Annotated[
    str | None,
    typer.Option(
        help="kept (the default), all_kept, unbroken, flawless, first_break, hold, flips, "
        "recovery, agreement, spread, mix, or a study's own."
    ),
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="AXIS=VALUE",
        help="Keep only this value; AXIS!=VALUE leaves it out. Repeat it to add values or axes.",
    ),
]
Lenient = Annotated[bool | None, typer.Option("--lenient/--strict", help="Which scores to use.")]
CutOffs = Annotated[
    bool | None,
    typer.Option(
        "--cut-offs/--no-cut-offs",
        help="Count replies that hit the token limit as they stand. Default: for base models.",
    ),
]
Start = Annotated[
    str | None,
    typer.Option(
        "--view", metavar="TITLE|N", help="Start from a view that `holdfast views` lists."
    ),
]
Reliability = Annotated[
    float | None,
    typer.Option(help="Tell how many rules can be carried at this target, such as 0.9."),
]


def results(
    runs: Runs,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="AXIS",
            help="turn (the default), rules (how many are in force), rule, a tag, context, since, "
            "position, round, score, label, conversation, setup, size, cost, latency, or none.",
        ),
    ] = None,
    as_json: AsJson = False,
    measure: Measure = None,
    series: Annotated[
        str | None, typer.Option(metavar="AXIS", help="A series for each value. Default: setup.")
    ] = None,
    where: Where = None,
    baseline: Annotated[
        str | None, typer.Option(help="Give paired differences from this series.")
    ] = None,
    lenient: Lenient = None,
    cut_offs: CutOffs = None,
    overlay: Annotated[
        list[str] | None, typer.Option(help="A curve to fit, such as exponential.")
    ] = None,
    correlate: Annotated[
        bool, typer.Option("--correlate", help="Give the correlations between the series.")
    ] = False,
    like_for_like: Annotated[
        bool | None,
        typer.Option(
            "--like-for-like/--pooled",
            help="Along the turns, compare each rule with itself in the same conversation, as the "
            "window's curve does.",
        ),
    ] = None,
    reliability: Reliability = None,
    start: Start = None,
    save: Annotated[str | None, typer.Option(metavar="TITLE", help="Save this view.")] = None,
    chart_file: Annotated[
        Path | None,
        typer.Option("--chart", metavar="FILE", help="Also save it as .png, .svg, .pdf or .csv."),
    ] = None,
    bare: Annotated[
        bool, typer.Option("--bare", help="Save the chart for a paper: no title and no caption.")
    ] = False,
    force: Force = False,
) -> None:
    """The share of rules kept, or another measure, with 95% intervals."""
    from studio.analysis.charts.like_for_like import suits
    from studio.analysis.charts.records import records

    with open_workspace() as workspace:
        runs, view = _view(
            workspace,
            runs,
            start,
            where,
            x="" if by == "none" else by,
            series="" if series == "none" else series,
            measure=measure,
            baseline=baseline,
            lenient=lenient,
            cut_offs=cut_offs,
            overlays=tuple(overlay) if overlay else None,
            kind="correlation" if correlate else None,
            like_for_like=like_for_like,
            reliability=reliability,
        )
        if like_for_like and not suits(view):
            raise HoldfastError(
                "--like-for-like draws the rules kept by turn, since or context, with no baseline."
            )
        chart = workspace.results.chart(runs, view)
        by_rule = (view.x, view.series, view.measure) == ("rule", "setup", "kept")
        plain = not (as_json or view.baseline or chart.kind == "correlation")
        summary = workspace.results.summary(runs, view) if by_rule and plain else None
        if summary and len(runs) == 1 and workspace.runs.get(runs[0]).about.views:
            # A sentence that pools a study's rules could mislead.
            own = None if view.filters else workspace.results.verdict(runs[0])
            summary = replace(summary, verdict=own.text) if own else summary
        alone = summary and len(runs) == 1 and not view.filters
        since = workspace.prompts.changes(runs[0], replace(view, headline=False)) if alone else {}
        if save is not None:
            workspace.results.save_view(runs, replace(view, title=save))
    if chart_file:
        from studio.gui.charts import headless

        headless.save(chart, chart_file, bare=bare, force=force)
    fits = [f"{c.series}: {c.name}: {c.note}" for c in chart.curves if c.note]
    if as_json:
        say_json(records(chart))
    elif summary and chart.series:
        say_summary(summary, since, named=len(chart.series) > 1)
    elif chart.series:
        say_chart(chart)
    for line in fits:
        (warn if as_json else say)(line)
    for note in chart.notes if chart.series else (*chart.notes, "There are no scores to show."):
        warn(note)


def findings(
    runs: Runs,
    as_json: AsJson = False,
    where: Where = None,
    lenient: Lenient = None,
    cut_offs: CutOffs = None,
    reliability: Reliability = None,
    start: Start = None,
) -> None:
    """What the scores show, in sentences."""
    with open_workspace() as workspace:
        runs, view = _view(
            workspace,
            runs,
            start,
            where,
            lenient=lenient,
            cut_offs=cut_offs,
            reliability=reliability,
        )
        found = workspace.results.findings(runs, view)
    if as_json:
        fields = ("kind", "title", "text", "tone", "method")
        say_json({name: getattr(each, name) for name in fields} for each in found)
    else:
        for each in found:
            say(f"{each.title}. {each.text}")
    if not found:
        warn("There are no scores to show.")


def compare(
    runs: Runs,
    before: Annotated[
        str | None, typer.Option(help="A setup. Default: the first of the oldest run.")
    ] = None,
    after: Annotated[
        str | None, typer.Option(help="Another. Default: the newest run's, or the last.")
    ] = None,
    as_json: AsJson = False,
    measure: Measure = None,
    where: Where = None,
    lenient: Lenient = None,
    cut_offs: CutOffs = None,
) -> None:
    """Two setups, of one run or of two, paired on the same conversations."""
    from studio.analysis.comparing.before_after import usual_pair
    from studio.analysis.comparing.comparison import for_whole_setups

    with open_workspace() as workspace:
        headline = about_of([workspace.runs.get(each) for each in runs]).headline
        start = headline.title if headline.headline and measure is None else None
        runs, view = _view(
            workspace, runs, start, where, measure=measure, lenient=lenient, cut_offs=cut_offs
        )
        setups = workspace.results.offers(runs).lines
        if len(setups) < 2:
            raise HoldfastError(f"“{runs[0]}” has nothing to compare. Name a second run.")
        before, after = usual_pair(setups, before or "", after or "")
        found = workspace.results.compare(runs, before, after, view)
    if as_json:
        about = {"before_setup": before, "after_setup": after, "verdict": found.verdict}
        about["measure"] = for_whole_setups(view.measure).name
        about["by"] = found.by.name
        rules = [{"rule": each.rule} | asdict(each.gap) for each in found.rules]
        changed = {"improved": found.improved, "worsened": found.worsened}
        listed = {"rules": rules, "conversations": [asdict(c) for c in found.conversations]}
        listed["rule_edits"] = [asdict(each) for each in found.edits]
        say_json([about | asdict(found.gap) | changed | listed])
    else:
        say_comparison(found)
    for note in found.notes:
        warn(note)


def views(
    run: RunName,
    as_json: AsJson = False,
    delete: Annotated[
        str | None, typer.Option(metavar="TITLE", help="Delete a saved view.")
    ] = None,
) -> None:
    """The charts on offer for a run, for `holdfast results --view`."""
    with open_workspace() as workspace:
        if delete is not None:
            workspace.results.delete_view(run, delete)
            return
        listed = list(enumerate(workspace.results.views(run), 1))
    if as_json:
        say_json({"number": n, "saved": v.saved, "view": to_plain(v.view)} for n, v in listed)
    else:
        say_table(("", "view", ""), ((n, v.view.title, "saved" * v.saved) for n, v in listed))


def _view(
    workspace: "Workspace",
    runs: list[str],
    start: str | None,
    where: list[str] | None,
    **options: Any,
) -> tuple[list[str], View]:
    view = View()
    if start is not None:
        listed = workspace.results.views(runs)
        titled = {each.view.title: each for each in listed}
        known = {str(number): each for number, each in enumerate(listed, 1)} | titled
        if start not in known:
            raise names.unknown(start, "view", titled)
        view, runs = known[start].view, [*runs, *known[start].others]
    given = {name: value for name, value in options.items() if value is not None}
    if "reliability" in given:
        given["budget"] = True
    if given.keys() & {"x", "series", "measure", "baseline", "kind"}:
        given["title"] = ""
    filters = _filters(where or [])
    workspace.results.check_filters(runs, filters)
    warn_if_outdated(workspace, runs)
    return runs, replace(view.refiltered(filters), **given)


def _filters(conditions: list[str]) -> tuple[Filter, ...]:
    values: dict[tuple[str, bool], list[str]] = {}
    for condition in conditions:
        axis, sign, value = condition.partition("=")
        if not sign or not axis.rstrip("!"):
            raise HoldfastError(f"--where takes AXIS=VALUE, such as turn=1, and not “{condition}”.")
        values.setdefault((axis.removesuffix("!"), axis.endswith("!")), []).append(value)
    return tuple(Filter(axis, tuple(each), exclude) for (axis, exclude), each in values.items())
