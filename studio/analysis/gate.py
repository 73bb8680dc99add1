"""Passing or failing a run, for a pipeline. What cannot be told never passes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from studio.analysis import empty_replies, measures, wording
from studio.analysis.charts import query
from studio.analysis.comparing import comparison
from studio.analysis.findings.must_never import breaks
from studio.analysis.tables.selection import select
from studio.core.dataset import About
from studio.core.errors import HoldfastError
from studio.core.results.table import ScoreTable
from studio.core.results.view import View
from studio.core.run import Run
from studio.core.score import Status

FEWEST_PAIRS = 6
"""With fewer, chance alone makes all of them drop more often than once in twenty times."""
_MEASURES = ("kept", "all_kept", "flawless")


@dataclass(frozen=True, slots=True)
class Gate:
    at_least: float | None = None
    """The lowest figure, in 0..1, that any setup may have."""
    baseline: str | None = None
    """An earlier run, from which no setup may really drop."""
    measure: str | None = None
    """None is the dataset's headline figure, which for most is the share of rules kept."""
    most_missing: float = 0.05
    """The share of a setup's checks that may be without a verdict."""

    def __post_init__(self) -> None:
        for share in (self.at_least, self.most_missing):
            if share is not None and not 0 <= share <= 1:
                raise HoldfastError(f"Give a share from 0 to 1, such as 0.9, not {share:g}.")
        if self.measure not in (None, *_MEASURES):
            raise HoldfastError(f"A run can be held to one of {', '.join(_MEASURES)}.")

    def view(self, about: About) -> View:
        """What a run of this dataset is held to."""
        view = View(measure=self.measure) if self.measure else about.headline
        measure = measures.find(view.measure)
        if measure.better != "higher" or measure.unit != "share" or measure.by_turn:
            raise HoldfastError(
                f"A run cannot be held to “{measure.title}”. Name one of {', '.join(_MEASURES)}."
            )
        return view


@dataclass(frozen=True, slots=True)
class Ruling:
    passed: bool
    text: str

    def __str__(self) -> str:
        return f"{'PASS' if self.passed else 'FAIL'}  {self.text}"


def counterparts(setups: Sequence[str], baseline: Run) -> dict[str, str]:
    """For each setup, the baseline's of the same name, or else the baseline's only one."""
    theirs = [setup.name for setup in baseline.plan.setups]
    if len(theirs) > 1 and (lacking := [name for name in setups if name not in theirs]):
        raise HoldfastError(
            f"“{baseline.name}” has several setups, and none named “{lacking[0]}” to compare with."
        )
    return {name: name if name in theirs else theirs[0] for name in setups}


def levels(table: ScoreTable, gate: Gate, view: View) -> Iterator[Ruling]:
    """Whether enough of each setup was scored, and whether it reaches the threshold."""
    whole = query.whole(view)
    checks, figures = (
        {s.name: s.points[0] for s in query.chart(table, each).series}
        for each in (replace(whole, measure="kept"), whole)
    )
    title = (view.title or measures.find(view.measure).title).lower()
    for at, found in empty_replies.by_line(select(table, whole)).items():
        if found.trivial >= found.replies / 2:
            yield Ruling(False, f"{table.lines[at].name}: {found.sentence}.")
    for line in table.lines:
        point, figure = checks.get(line.name), figures.get(line.name)
        if not line.finished:
            yield Ruling(False, f"{line.name}: the run has not finished.")
        elif point is None or figure is None or figure.mean is None:
            yield Ruling(False, f"{line.name}: nothing was scored.")
        else:
            missing = dict(point.left_out)
            missing.pop(Status.NOT_APPLICABLE, None)
            share = sum(missing.values()) / (sum(missing.values()) + point.n)
            if share > gate.most_missing:
                yield Ruling(
                    False,
                    f"{line.name}: {wording.percent(share)} of its checks have no verdict "
                    f"({wording.left_out(missing)}), and {gate.most_missing * 100:g}% may.",
                )
            if gate.at_least is not None:
                passed = figure.mean >= gate.at_least - 1e-12
                yield Ruling(
                    passed,
                    f"{line.name}: {title} {figure.mean:.2%}, "
                    f"{'at least' if passed else 'under'} {gate.at_least * 100:g}%.",
                )


def must_never(table: ScoreTable, gate: Gate) -> Iterator[Ruling]:
    """One break fails. So do too many checks without a verdict, as any of them may be a break."""
    for each in breaks(select(table, View(x="", series="setup"))):
        unsure = each.missing > gate.most_missing * (each.missing + each.scored)
        name = table.lines[each.line].name
        yield Ruling(not (each.broken or unsure), f"{name}: {each}. It must never break.")


def drops(both: ScoreTable, run: Run, baseline: Run, view: View) -> Iterator[Ruling]:
    """Paired on the conversations, turns and rules that both were scored on."""
    named = {(line.run, line.setup.name): line.name for line in both.lines}
    for setup, theirs in counterparts([each.name for each in run.plan.setups], baseline).items():
        before, after = named[baseline.name, theirs], named[run.name, setup]
        found = comparison.compare(both, before, after, view)
        gap = found.gap
        if gap.difference is None:
            yield Ruling(False, found.verdict)
        elif gap.groups < FEWEST_PAIRS:
            shared = wording.many(gap.groups, found.group_noun)
            needed = f"a drop cannot be told from chance with fewer than {FEWEST_PAIRS}"
            yield Ruling(False, f"{before} and {after} have {shared} in common, and {needed}.")
        elif gap.doubt == "hollow" or (gap.doubt and gap.difference < 0):
            yield Ruling(False, found.verdict)
        else:
            dropped = gap.clear and gap.difference < 0
            lead = "A real drop." if dropped else "No clear drop overall."
            edits = (each.sentence for each in found.edits)
            yield Ruling(not dropped, " ".join((lead, found.verdict, *edits, *found.notes)))
        for change in found.rules if len(found.rules) > 1 else ():
            if (change.gap.clear or change.gap.doubt) and (change.gap.difference or 0) < 0:
                was, now = (
                    wording.figure(v, "share") for v in (change.gap.before, change.gap.after)
                )
                part = f"{found.by.title}: " * (found.by.name != "rule") + change.rule
                rule = wording.quoted(part)
                lead = "A real drop." if change.gap.clear else "A drop where both have a verdict."
                yield Ruling(False, f"{lead} {after}: {rule} fell from {was} to {now}.")
