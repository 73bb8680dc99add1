"""What a report says, whether as a web page or on paper."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from studio.analysis import findings, wording
from studio.analysis.charts import framing, notes, offers, query
from studio.analysis.charts.chart import Chart, Series
from studio.analysis.findings.contract import Finding
from studio.analysis.summary import Summary, summarise
from studio.analysis.tables.selection import select
from studio.core.errors import HoldfastError
from studio.core.language.text import listed
from studio.core.progress import Progress
from studio.core.results.view import BY_TURN, Filter, View
from studio.core.run_views import about_of
from studio.sharing.outgoing import Outgoing
from studio.sharing.report import figures, glossary, methods, transcripts
from studio.sharing.report.first_page import BrokenRule, what_changed, worst_rules

_USUAL = ("Rules kept, by turn", "Conversations still unbroken", "Rules kept, by rule")
_MOST_TABLES = 12
MOST_RULES = 300


@dataclass(frozen=True, slots=True)
class ReportContent:
    title: str
    facts: tuple[str, ...]
    """For the line under the title."""
    description: str
    cautions: tuple[str, ...]
    overall: Chart
    findings: tuple[Finding, ...]
    charts: tuple[Chart, ...]
    tables: tuple[tuple[Series, Chart], ...]
    """Rule by turn, for each setup of `overall`."""
    methods: tuple[str, ...]
    settings: tuple[tuple[str, dict[str, str]], ...]
    """By setup."""
    summary: Summary
    worst: tuple[BrokenRule, ...]
    changed: str
    checked: str
    """Such as "1 of 8 rules checked", unless all were."""
    note: str
    """The sender's."""
    prompts: tuple[tuple[str, str], ...]
    """The system prompts of the first conversation, each under its heading."""

    @property
    def curve(self) -> Chart | None:
        """The chart that stands for the whole result."""
        lines = (each for each in self.charts if figures.form(each) == "plot")
        return next(lines, None)

    @property
    def overall_of(self) -> str:
        """The words that follow each setup's one figure."""
        usual = f"kept where checked ({self.checked})" if self.checked else "of rules kept"
        return self.overall.view.title.lower() or usual

    @property
    def words(self) -> dict[str, str]:
        """Those that it uses and that need explaining, with their meanings."""
        tiles = (wording.describe(self.overall, each.points[0]) for each in self.overall.series)
        charts = (*self.charts, *(chart for _, chart in self.tables))
        said = (
            *(line for tile in tiles for line in tile),
            *(each.text for each in self.findings),
            *(f"{each.title} {figures.caption(each)}" for each in charts),
            *self.methods,
        )
        return glossary.used_in(" ".join(said))


def gather(leaving: Outgoing, progress: Progress) -> ReportContent:
    progress.report("Working out the figures")
    table, released = leaving.table(), leaving.released
    about, cautions = about_of(released), methods.cautions(leaving)
    asked = tuple(dict.fromkeys(name for view in about.views for name in view.findings))
    overall = query.chart(leaving.table(about.headline), query.whole(about.headline))

    def drawn(view: View) -> Chart | None:
        progress.check()
        try:
            chart = query.chart(leaving.table(view), view)
        except HoldfastError as error:
            cautions.append(f"The chart “{view.title}” could not be drawn. {error}")
            return None
        against_itself = chart.kind == "correlation" and len(chart.series) < 2
        return None if chart.empty or against_itself else framing.trimmed(chart)

    offered = offers.offers(table)
    usual = [view for title in _USUAL for view in offered.views if view.title == title]
    given = offers.of_dataset(about.views)
    own = set(map(_figures_of, given))
    usual = [] if about.headline.headline else [v for v in usual if _figures_of(v) not in own]
    views = {view.title or view: view for view in (*given, *usual, *leaving.saved_views())}
    charts = tuple(filter(None, map(drawn, views.values())))
    tables = [(each, drawn(_rule_by_turn(each.name))) for each in overall.series[:_MOST_TABLES]]
    if len(overall.series) > _MOST_TABLES:
        cautions.append(f"Only the first {_MOST_TABLES} setups have a rule-by-turn table.")
    found, summary = findings.find(table, replace(BY_TURN, findings=asked)), summarise(table)
    if about.headline.headline and found:
        # Such a dataset's rules must not be pooled, so its own first finding is the verdict.
        tone = found[0].tone
        summary = Summary(found[0].text, "caution" if tone == "neutral" else tone, (), ())
    return ReportContent(
        title=" + ".join(run.name for run in released),
        facts=(
            *dict.fromkeys(run.dataset for run in released if run.dataset != run.name),
            wording.many(offered.conversations, "conversation"),
            wording.many(methods.checks(leaving)[0], "check"),
            f"{f'from {leaving.sender}, ' if leaving.sender else ''}{methods.day(time.time())}",
        ),
        description=about.description,
        cautions=tuple(cautions),
        overall=overall,
        findings=found,
        charts=charts,
        tables=tuple((s, _unfiltered(chart)) for s, chart in tables if chart),
        methods=tuple(methods.paragraphs(leaving)),
        settings=tuple(_settings(leaving)),
        summary=summary,
        worst=worst_rules(leaving, summary),
        changed=what_changed(leaving),
        checked=notes.coverage(select(table, BY_TURN)),
        note=leaving.note,
        prompts=_prompts(leaving),
    )


def _prompts(leaving: Outgoing) -> tuple[tuple[str, str], ...]:
    users: dict[str, dict[str, None]] = {}
    for passes in transcripts.of_cases(leaving, leaving.table().calls.case[:1].tolist()):
        for each in (each for each in passes if each.system):
            users.setdefault(each.system or "", {})[each.line.name] = None
    title = "The system prompt of the first conversation"
    return tuple(
        (f"{title}, for {listed(list(names))}" if len(users) > 1 else title, prompt)
        for prompt, names in users.items()
    )


def _figures_of(view: View) -> View:
    """The same for two views that differ only in their words and fitted curves."""
    return replace(view, title="", description="", findings=(), overlays=())


def _rule_by_turn(setup: str) -> View:
    return View(setup, series="rule", kind="heatmap", filters=(Filter("setup", (setup,)),))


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
