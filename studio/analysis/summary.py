"""The answer at a glance: one sentence, then each rule with how often it broke, the worst first."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from studio.analysis import empty_replies, wording
from studio.analysis.charts import axes, evidence, figures, notes
from studio.analysis.charts.evidence import Exhibit
from studio.analysis.charts.sparklines import Sparkline, sparklines
from studio.analysis.measures.contract import Cells
from studio.analysis.statistics import sequential
from studio.analysis.statistics.intervals import Observed, estimate
from studio.analysis.tables.rows import Rows
from studio.analysis.tables.selection import select
from studio.core.results.table import NOT_APPLICABLE, SCORED, STATUSES, ScoreTable, SetupInfo
from studio.core.results.view import BY_TURN, View
from studio.core.score import Status

_UNSEEN = 3
"""Rules are ranked as if each had held so many more times, so that 1 of 1 is not the worst."""
_MOST_CURVES = 120
Tone = Literal["good", "neutral", "bad", "caution"]


@dataclass(frozen=True, slots=True)
class RunVerdict:
    text: str
    tone: Tone


@dataclass(frozen=True, slots=True)
class RuleCount:
    """How one rule fared under one setup."""

    setup: str
    colour: int
    broke: int
    times: int
    """How often it came up and was given a verdict."""
    missing: int
    """Checks with no verdict."""
    likely: tuple[float, float, float] | None
    """The share kept and its interval, as the chart by rule has them."""
    example: Exhibit | None
    why_missing: str = ""
    curve: Sparkline = ()
    """Only where it broke."""

    @property
    def sentence(self) -> str:
        """To follow the rule's name."""
        if not self.times:
            return "was not checked" if self.missing else "never came up"
        more = f"; left out: {self.why_missing}" if self.missing else ""
        return wording.broke(self.broke, self.times) + more

    @property
    def severity(self) -> float:
        return self.broke / (self.times + _UNSEEN)


@dataclass(frozen=True, slots=True)
class RuleResult:
    label: str
    text: str
    """In full. Rules that pool under one kind have its name."""
    must_never_break: bool
    setups: tuple[RuleCount, ...]

    @property
    def worst(self) -> RuleCount:
        return max(self.setups, key=lambda each: (each.severity, each.times))


@dataclass(frozen=True, slots=True)
class Summary:
    verdict: str
    tone: Tone
    cautions: tuple[str, ...]
    """What else a reader must know before trusting the list."""
    rules: tuple[RuleResult, ...]
    unjudged: bool = False
    """Some check waits for a judge."""


def summarise(table: ScoreTable, view: View = BY_TURN) -> Summary:
    """Under the view's filters and switches. Of several runs, the newest gets the verdict."""
    fair = tuple(each for each in view.filters if axes.find(table, each.axis).level != "score")
    rows = select(table, replace(view, x="", series="setup", filters=fair))
    rules, lines = _rules(rows), notes.lines_of(rows)
    newest = max((line.created for line in lines), default=0)
    current = [line for line in lines if line.created == newest]
    names = {line.name for line in current}
    theirs = (replace(r, setups=tuple(s for s in r.setups if s.setup in names)) for r in rules)
    judged = sorted((rule for rule in theirs if rule.setups), key=_rank)
    empty = [
        f"{_whose(table.lines[line], lines)}{found.sentence}"
        for line, found in empty_replies.by_line(rows).items()
    ]
    mine = np.isin(rows.line, [table.lines.index(line) for line in current])
    verdict, tone = _verdict(judged, rows.take(mine), named=len(lines) > 1)
    cautions = [f"{each}, which makes most rules easy to keep." for each in empty]
    if cautions and not (judged[0].must_never_break and judged[0].worst.broke):
        verdict, tone, cautions = (
            f"Not a fair test: {cautions[0]}",
            "caution",
            [*cautions[1:], verdict],
        )
    if not all(line.finished for line in lines):
        cautions.append("The run has not finished, so these counts will still move.")
    unjudged = Status.UNJUDGED in notes.unscored(rows)
    return Summary(verdict, tone, tuple(cautions), tuple(rules), unjudged)


def _whose(line: SetupInfo, lines: list[SetupInfo]) -> str:
    return f"with {line.name}, " if len(lines) > 1 else ""


def _rank(rule: RuleResult) -> tuple[bool, float, bool, bool]:
    """After those that broke come the unchecked, those that held, and those that never came up."""
    worst = rule.worst
    unchecked = any(each.missing and not each.times for each in rule.setups)
    fatal = rule.must_never_break and worst.broke > 0
    return not fatal, -worst.severity, not unchecked, not worst.times


def _rules(rows: Rows) -> list[RuleResult]:
    table = rows.table
    labels, width = table.rule_labels, len(table.lines)
    cell, size = rows.rule * width + rows.line, len(labels) * width
    statuses = figures.count_statuses(Cells(rows, cell, width, size))
    scored = rows.scored
    observed = Observed(cell[scored], rows.group[scored], rows.value[scored])
    kept = estimate(observed, size, sequential.allowing(table))
    broken = np.flatnonzero(rows.broken)
    broke = np.bincount(cell[broken], minlength=size)
    first = np.zeros(size, dtype=np.intp)
    first[cell[broken[::-1]]] = broken[::-1]
    worst = np.argsort(-broke / (statuses[:, SCORED] + _UNSEEN), kind="stable")[:_MOST_CURVES]
    curves = sparklines(rows, cell, worst[broke[worst] > 0].tolist())
    starred = {check.label for check in table.checks if check.must_never_break}

    def breaks(at: int) -> RuleCount:
        line, counts = table.lines[at % width], statuses[at].tolist()
        times, count = counts[SCORED], int(broke[at])
        why = {
            STATUSES[s]: n for s, n in enumerate(counts) if n and s not in (SCORED, NOT_APPLICABLE)
        }
        likely = float(kept.mean[at]), float(kept.low[at]), float(kept.high[at])
        example = evidence.exhibit(rows, int(first[at]), times, count) if count else None
        return RuleCount(
            *(line.name, line.colour, count, times, sum(why.values())),
            *(likely if times else None, example, wording.left_out(why), curves.get(at, ())),
        )

    by_age = sorted(range(width), key=lambda line: table.lines[line].created)
    found = []
    for rule, label in enumerate(labels):
        places = (rule * width + line for line in by_age)
        if setups := tuple(breaks(at) for at in places if statuses[at].any()):
            found.append(RuleResult(label, rows.rule_texts[label], label in starred, setups))
    return sorted(found, key=_rank)


def _verdict(rules: list[RuleResult], rows: Rows, *, named: bool) -> tuple[str, Tone]:
    checked = notes.coverage(rows)
    if not rows.scored.any():
        if checked:
            return f"{checked}, so there is no result yet.", "caution"
        return ("No rule came up." if rules else "Nothing has been scored yet."), "caution"
    rule, worst = rules[0], rules[0].worst
    if not worst.broke:
        chats = wording.many(len(np.unique(rows.group[rows.scored])), rows.table.group_noun)
        idle = sum(not any(s.times or s.missing for s in each.setups) for each in rules)
        rest = f", though {wording.many(idle, 'rule')} never came up" if idle else ""
        if checked:
            return f"{checked}, with no break in {chats}; nothing is known of the rest.", "caution"
        if missing := int(rows.missing.sum()):
            unknown = f"{missing:,} of {wording.many(missing + int(rows.scored.sum()), 'check')}"
            return f"No break was found in {chats}, but {unknown} had no verdict.", "caution"
        return f"No rule broke in {chats}{rest}.", "good"
    name, did = wording.quoted(rule.text, 160), wording.broke(worst.broke, worst.times)
    did += f" with {worst.setup}" * named + f" ({checked})" * bool(checked)
    if rule.must_never_break:
        return f"Not ready: {name} must never break, and {did}.", "bad"
    count = sum(each.worst.broke > 0 for each in rules)
    if count == 1:
        return f"{'One rule broke: ' * (len(rules) > 1)}{name} {did}.", "bad"
    total = "" if checked else f" of {len(rules):,}"
    return f"{count:,}{total} rules broke, and the worst, {name}, {did}.", "bad"
