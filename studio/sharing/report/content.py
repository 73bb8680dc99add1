"""What a report says, whether as a web page or on paper."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from studio.analysis import findings, wording
from studio.analysis.charts import framing, notes, offers, query
from studio.analysis.charts.chart import Chart, Series
from studio.analysis.findings.contract import Finding
from studio.analysis.summary import RuleResult, Summary, summarise
from studio.analysis.tables.selection import select
from studio.core.errors import HoldfastError
from studio.core.progress import Progress
from studio.core.results.view import BY_TURN, Filter, View
from studio.core.run_views import about_of
from studio.sharing.outgoing import Outgoing
from studio.sharing.report import figures, first_page, glossary, methods, prompts
from studio.sharing.report.first_page import BeforeAfter, BrokenRule
from studio.sharing.report.prompts import ShownPrompt

_USUAL = ("Rules kept, by turn", "Conversations still unbroken", "Rules kept, by rule")
_MOST_TABLES = 12
_MOST_LEADING = 4
_MOST_BARS = 20
"""More would crowd the verdict off page one."""


@dataclass(frozen=True, slots=True)
class ReportContent:
    title: str
    facts: tuple[str, ...]
    """For the line under the title."""
    description: str
    study: bool
    """Page one then says what was asked, and has findings in place of the worst rules."""
    held_back: str
    omissions: tuple[str, ...]
    """The charts and tables that could not be put in."""
    overall: Chart
    findings: tuple[Finding, ...]
    curve: Chart | None
    """The chart that stands for the whole result."""
    charts: tuple[Chart, ...]
    """The others."""
    saved: tuple[Chart, ...]
    """Those among them that the sender saved, and a study's first, its curve and its headline."""
    tables: tuple[tuple[Series, Chart], ...]
    """Rule by turn, for each setup of `overall`."""
    methods: tuple[str, ...]
    settings: tuple[tuple[str, dict[str, str]], ...]
    """By setup."""
    summary: Summary
    worst: tuple[BrokenRule, ...]
    untested: str
    change: BeforeAfter | None
    checked: str
    """Such as "1 of 8 rules checked", unless all were."""
    note: str
    """The sender's."""
    note_title: str
    prompts: tuple[ShownPrompt, ...]
    noun: str
    """What the reader would call a setup."""

    @property
    def several(self) -> bool:
        """Whether a figure must say whose it is."""
        return len(self.settings) > 1

    @property
    def leading(self) -> tuple[Finding, ...]:
        """A study's next findings, since its verdict may tell of only one model."""
        rest = (each for each in self.findings if each.text != self.summary.verdict)
        told = [each for each in rest if each.kind not in ("weakest", "unfinished")]
        return tuple(told[:_MOST_LEADING]) if self.study else ()

    @property
    def overall_of(self) -> str:
        """The words that follow each setup's one figure."""
        usual = f"kept where checked ({self.checked})" if self.checked else "of rules kept"
        return self.overall.view.title.lower() or usual

    @property
    def words(self) -> dict[str, str]:
        """Those that it uses and that need explaining, with their meanings."""
        tiles = (wording.describe(self.overall, each.points[0]) for each in self.overall.series)
        charts = (*filter(None, [self.curve]), *self.charts, *(chart for _, chart in self.tables))
        said = (
            *(line for tile in tiles for line in tile),
            *(f"{each.title} {each.text}" for each in self.findings),
            *(f"{each.title} {figures.caption(each)}" for each in charts),
            *self.methods,
        )
        return glossary.used_in(" ".join(said))


def gather(leaving: Outgoing, progress: Progress) -> ReportContent:
    progress.report("Working out the figures")
    table, released = leaving.table(), leaving.released
    about = about_of(released)
    omissions: list[str] = []
    asked = tuple(dict.fromkeys(name for view in about.views for name in view.findings))
    overall = query.chart(leaving.table(about.headline), query.whole(about.headline))

    def drawn(view: View) -> Chart | None:
        progress.check()
        try:
            chart = query.chart(leaving.table(view), view)
        except HoldfastError as error:
            omissions.append(f"The chart “{view.title}” could not be drawn. {error}")
            return None
        against_itself = chart.kind == "correlation" and len(chart.series) < 2
        return None if chart.empty or against_itself else framing.trimmed(chart)

    offered = offers.offers(table)
    usual = [view for title in _USUAL for view in offered.views if view.title == title]
    given = offers.of_dataset(about.views)
    own = set(map(_figures_of, given))
    usual = [] if about.headline.headline else [v for v in usual if _figures_of(v) not in own]
    saved = leaving.saved_views()
    views = {view.title or view: view for view in (*given, *usual, *saved)}
    charts = tuple(filter(None, map(drawn, views.values())))
    first = next((each for each in charts if each.view in given), None)
    plot = next((each for each in charts if figures.form(each) == "plot"), None)
    curve = first if first and _fits_page_one(first) else plot
    charts = tuple(each for each in charts if each is not curve)
    models = {line.setup.model for line in table.lines}
    noun = "version" if len(models) == 1 < len(table.lines) else "model"
    tables = [(each, drawn(_rule_by_turn(each.name))) for each in overall.series[:_MOST_TABLES]]
    if len(overall.series) > _MOST_TABLES:
        omissions.append(f"Only the first {_MOST_TABLES} {noun}s have a rule-by-turn table.")
    found, summary = findings.find(table, replace(BY_TURN, findings=asked)), summarise(table)
    if study := bool(about.views and found):
        # A rule's count pools the conditions that a study sets apart, so it is no verdict.
        rules = () if about.headline.headline else summary.rules
        summary = Summary(found[0].text, found[0].tone, (), rules)
    if not any("not finished" in each for each in summary.cautions):
        # A summary knows nothing of a run that has no score yet.
        summary = replace(summary, cautions=(*summary.cautions, *methods.unfinished(leaving)))
    leading, change = first_page.leading_rules(table, summary), first_page.what_changed(leaving)
    return ReportContent(
        title=" + ".join(run.name for run in released),
        facts=(
            *dict.fromkeys(run.dataset for run in released if run.dataset != run.name),
            *(line.name for line in table.lines if len(table.lines) == 1 and line.setup.model.live),
            wording.many(offered.conversations, "conversation"),
            wording.many(methods.checks(leaving)[0], "check"),
            f"{f'from {leaving.sender}, ' if leaving.sender else ''}{methods.day(time.time())}",
        ),
        description=about.description,
        study=study,
        held_back=" ".join(methods.held_back(leaving)),
        omissions=tuple(omissions),
        overall=overall,
        findings=tuple(each for each in found if not (change and change.tells(each))),
        curve=curve,
        charts=charts,
        saved=tuple(c for c in charts if c in (first, plot) or c.view in saved or c.view.headline),
        tables=tuple(
            (s, _worst_first(_unfiltered(chart), summary)) for s, chart in tables if chart
        ),
        methods=tuple(methods.paragraphs(leaving)),
        settings=tuple(_settings(leaving)),
        summary=summary,
        worst=() if study else first_page.worst_rules(leaving, summary, leading),
        untested=first_page.untested(leading),
        change=change,
        checked=notes.coverage(select(table, BY_TURN)),
        note=leaving.note,
        note_title=f"A note from {leaving.sender or 'the sender'}",
        prompts=prompts.gather(leaving),
        noun=noun,
    )


def unlisted(rules: Sequence[RuleResult]) -> str:
    """What is said of the rules that a list has no room for."""
    if not rules:
        return ""
    broke = sum(rule.worst.broke > 0 for rule in rules)
    unchecked = sum(any(each.missing and not each.times for each in r.setups) for r in rules)
    more = wording.many(len(rules), "more rule")
    return f"Not listed: {more}, of which {broke:,} broke and {unchecked:,} went unchecked."


def _fits_page_one(chart: Chart) -> bool:
    return figures.form(chart) == "plot" or len(chart.ticks) * len(chart.series) <= _MOST_BARS


def _figures_of(view: View) -> View:
    """The same for two views that differ only in their words and fitted curves."""
    return replace(view, title="", description="", findings=(), overlays=())


def _rule_by_turn(setup: str) -> View:
    return View(setup, series="rule", kind="heatmap", filters=(Filter("setup", (setup,)),))


def _worst_first(chart: Chart, summary: Summary) -> Chart:
    """With its rows in the order of the report's list."""
    places = {rule.label: at for at, rule in enumerate(summary.rules)}
    series = sorted(chart.series, key=lambda each: places.get(each.name, 0))
    return replace(chart, series=tuple(series))


def _unfiltered(chart: Chart) -> Chart:
    """Its heading names the setup already."""
    return replace(chart, notes=tuple(n for n in chart.notes if not n.startswith("Filtered to")))


def _settings(leaving: Outgoing) -> Iterator[tuple[str, dict[str, str]]]:
    lines = iter(leaving.table().lines)
    for own, run in zip(leaving.runs, leaving.released, strict=True):
        notes = leaving.notes(own)
        for before, setup in zip(own.plan.setups, run.plan.setups, strict=True):
            found = {**setup.settings, **run.facts.get(setup.name, {})}
            found["model"] = found["model"].removesuffix(" on this computer")
            if before.name in notes:
                found["notes"] = notes[before.name]
            yield next(lines).name, {name.replace("_", " "): v for name, v in found.items()}
