"""Charts, summaries and comparisons as text for the terminal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from studio.cli.terminal import say, say_table

if TYPE_CHECKING:
    from studio.analysis.charts.chart import Chart
    from studio.analysis.comparing.comparison import Comparison
    from studio.analysis.summary import Summary


def say_summary(summary: "Summary", since: "Mapping[str, Comparison]", *, named: bool) -> None:
    from studio.analysis.comparing import changes
    from studio.analysis.wording import percent, span

    news = (f"{setup}: " * named + changes.since(each) for setup, each in since.items())
    for sentence in (summary.verdict, *news, *summary.cautions):
        say(sentence)
    moved = {setup: changes.listed(each) for setup, each in since.items()}
    for rule in summary.rules:
        say(f"\n{' '.join(rule.text.split())}{' (must never break)' * rule.must_never_break}")
        for each in rule.setups:
            said = f"{each.setup}: " * named + each.sentence
            if each.likely:
                mean, low, high = each.likely
                said += f" (kept {percent(mean)}, likely {span(low, high, 'share')})"
            say(f"  {said}")
            if change := changes.of_rule(moved.get(each.setup, ()), rule, each):
                say(f"  {change.way.capitalize()}. {changes.last_time(change, each)}")
        if example := rule.worst.example:
            quote = f"“{example.excerpt}”" if example.excerpt else example.reason
            say(f"  Turn {example.turn} of “{example.thread.conversation}”: {quote}")


def say_chart(chart: "Chart") -> None:
    from studio.analysis import wording
    from studio.analysis.charts import framing

    def number(value: float | None) -> str:
        return "–" if value is None else f"{value:.3f}"

    rows, floor = [], ["floor"] if framing.floors(chart) else []
    for series in chart.series:
        for p in series.points:
            aside = wording.left_out(p.left_out)
            if p.best is not None:
                aside += f"; worst {number(p.worst)}, best {number(p.best)}"
            figures = (p.mean, p.low, p.high, *[p.floor] * len(floor))
            rows.append((series.name, p.label, *map(number, figures), p.n, aside))
    say(chart.title)
    say_table(("series", chart.view.x, "mean", "low", "high", *floor, "n", "left out"), rows)
    if floor:
        say("The floor is what a model that ignores the prompt would score.")


def say_comparison(found: "Comparison") -> None:
    from studio.analysis.comparing import changes, verdicts
    from studio.analysis.wording import figure, many, span

    if moved := changes.lead(found):
        say(moved)
    say(found.verdict)
    for edit in found.edits:
        say(edit.sentence)
    if not found.rules:
        return
    say()
    say_table(
        (found.by.name, found.before.name, found.after.name, "change", "likely", ""),
        (
            (
                each.rule,
                *(figure(side, "share") for side in (each.gap.before, each.gap.after)),
                figure(each.gap.difference, "points"),
                span(each.gap.low, each.gap.high, "points"),
                verdicts.direction(each.gap),
            )
            for each in found.rules
        ),
    )
    say(f"\n{many(found.improved, 'conversation')} got better, and {found.worsened:,} worse.")
    if found.conversations:
        say_table(
            ("conversation", found.before.name, found.after.name, "from turn"),
            (
                (c.conversation, figure(c.before, "share"), figure(c.after, "share"), c.turn)
                for c in found.conversations[:10]
            ),
        )
