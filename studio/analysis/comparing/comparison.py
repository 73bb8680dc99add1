"""Two setups, paired on the same conversations: the difference, and what it comes from."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from studio.analysis import empty_replies, measures, wording
from studio.analysis.charts import axes, figures, notes
from studio.analysis.charts.chart import Chart, Point, Series, Tick
from studio.analysis.comparing import rule_edits, verdicts
from studio.analysis.comparing.gap import Gap, allowance, gap_at
from studio.analysis.comparing.matching import Matched, match
from studio.analysis.comparing.rule_edits import RuleEdit
from studio.analysis.measures.checks import KEPT
from studio.analysis.measures.contract import Cells, Measure
from studio.analysis.statistics import paired, sequential
from studio.analysis.statistics.intervals import ALPHA, Observed
from studio.analysis.tables.rows import Rows
from studio.analysis.tables.selection import select
from studio.core.errors import HoldfastError
from studio.core.language import names
from studio.core.results.table import ScoreTable, SetupInfo, combine
from studio.core.results.view import BY_TURN, Filter, View

_MORE_EVASIVE = 0.2
"""A setup that evades so much more of the time than the other is not called better."""


@dataclass(frozen=True, slots=True)
class RuleChange:
    rule: str
    """Or another value of the axis that the comparison is broken down by."""
    gap: Gap
    """Whether it is clear allows for the number of rules that changed."""
    text: str = ""
    """The rule in full."""
    before: tuple[int, int] = (0, 0)
    after: tuple[int, int] = (0, 0)
    """Breaks, and the times that it came up, in the conversations that both have."""


@dataclass(frozen=True, slots=True)
class ConversationChange:
    conversation: str
    before: float
    after: float
    """The share of rules kept."""
    turn: int
    """The first turn on which the two differ."""
    repeat: int
    """A repeat in which the worse of the two did worst on that turn."""


@dataclass(frozen=True, slots=True)
class Comparison:
    before: SetupInfo
    after: SetupInfo
    measure: str
    unit: Literal["share", "number"]
    group_noun: str
    gap: Gap
    verdict: str
    notes: tuple[str, ...]
    rules: tuple[RuleChange, ...]
    """From the most worsened to the most improved."""
    conversations: tuple[ConversationChange, ...]
    """The largest changes first. There may be more than these."""
    improved: int
    worsened: int
    by: axes.Axis = axes.AXES["rule"]
    """What `rules` is broken down by: the rule, or the x of a headline view."""
    edits: tuple[RuleEdit, ...] = ()
    """The rules that were edited, added or removed between two runs. They are in no figure."""
    remarks: str = ""
    """The end of the verdict, which is about single rules."""

    def chart(self) -> Chart:
        """Each rule's change."""
        points = tuple(
            Point(
                *(each.rule, each.rule, at, each.gap.difference, each.gap.low, each.gap.high),
                n=each.gap.groups,
                groups=each.gap.groups,
                filters=(Filter(self.by.name, (each.rule,)),),
                remark=verdicts.direction(each.gap),
            )
            for at, each in enumerate(self.rules)
        )
        by_rule = self.by.name == "rule"
        what = "Rules kept" if by_rule else self.measure
        title = f"{what} by {self.after.name}, against {self.before.name}"
        return Chart(
            view=View(x=self.by.name, baseline=self.before.name),
            kind="bars",
            title=title,
            x_title=self.by.title,
            y_title=f"Change in {what.lower()}",
            series_title="",
            unit="points",
            noun=self.group_noun,
            group_noun=self.group_noun,
            help="Compared on the turns that both were scored on.",
            ticks=tuple(Tick(p.x, p.label, p.position) for p in points),
            numeric=False,
            series=(Series(self.after.name, self.after.colour, points),),
            notes=self.notes,
        )


def compare(
    table: ScoreTable,
    before: str,
    after: str,
    view: View = BY_TURN,
    limit: int = 200,
    alpha: float = ALPHA,
) -> Comparison:
    lines = {line.name: line for line in table.lines}
    for name in (before, after):
        if name not in lines:
            raise names.unknown(name, "setup", lines)
    if before == after:
        raise HoldfastError("Choose a different before and after.")
    measure = for_whole_setups(view.measure)
    view = replace(view, filters=tuple(f for f in view.filters if f.axis != "setup"))
    filters = (*view.filters, Filter("setup", (before, after)))
    rows = select(table, replace(view, x="", series="setup", filters=filters))
    cells = Cells(rows, np.equal(rows.line, list(lines).index(after)).astype(np.intp), 1, 2)
    matched = match(cells, 0, 1, same_checks=True)
    old, new = (list(lines).index(name) for name in (before, after))
    gap, verdict = judged(rows, old, new, overall(cells, matched, measure, 0, 1, alpha), measure)
    changes, improved, worsened = _conversations(matched, limit)
    by = axes.find(table, view.x if view.headline else "rule")
    parts = _parts(cells, by, measure if view.headline else KEPT, gap.doubt == "hollow")
    edits: tuple[RuleEdit, ...] = ()
    if lines[before].rules_version != lines[after].rules_version:
        edits = rule_edits.between(rows.take(cells.cell == 0), rows.take(cells.cell == 1))
    remarks = ""
    if by.name == "rule":
        parts, remarks = _counted(parts, cells), _standing_out(parts)
    if edits:
        remarks += f" Not counted: {wording.many(len(edits), 'rule')} edited, added or removed."
    return Comparison(
        before=lines[before],
        after=lines[after],
        measure=measure.title,
        unit=measure.unit,
        group_noun=table.group_noun,
        gap=gap,
        verdict=verdict + remarks,
        notes=_notes(view, rows, matched, lines[before], lines[after]),
        rules=parts,
        conversations=changes,
        improved=improved,
        worsened=worsened,
        by=by,
        edits=edits,
        remarks=remarks.strip(),
    )


def for_whole_setups(name: str) -> Measure:
    """The measure, or the nearest to it that gives one figure for a setup."""
    measure = measures.find(name)
    if measure.by_turn:
        return measures.find("flawless")
    return measures.find("kept") if measure.better == "neither" else measure


def overall(
    cells: Cells, matched: Matched, measure: Measure, before: int, after: int, alpha: float = ALPHA
) -> Gap:
    table, sides = cells.rows.table, paired.pair(*matched.observed(measure))
    gaps = gap_at(*sides, 1, sequential.allowing(table, alpha), sequential.allowing(table))
    if table.stops_when_clear and measure.unit == "share" and not measure.signed:
        gaps = [sequential.betting(gaps[0], *sides, alpha)]
    return _allowing_for_missing(gaps, cells, measure, before, after)[0]


def _allowing_for_missing(
    gaps: list[Gap], cells: Cells, measure: Measure, before: int, after: int
) -> list[Gap]:
    """No gap is clear that the missing verdicts could reverse, however few they are."""
    shares = figures.missing_share(figures.count_statuses(cells))
    missing = shares.reshape(-1, cells.width)[[before, after]].max(axis=0)
    if not measure.monotone or not missing.any():
        return gaps
    least, most = figures.extreme_differences(cells, measure, before, after, True)
    found = []
    for gap, share, worst, best in zip(gaps, missing, least.tolist(), most.tolist(), strict=True):
        if gap.low is not None and gap.high is not None and best > worst:
            if gap.clear and (worst <= 0 if gap.low > 0 else best >= 0):
                gap = replace(gap, clear=False, doubt="missing")
            if gap.doubt or share > figures.TOLERATED:
                gap = replace(gap, worst=min(worst, gap.low or 0), best=max(best, gap.high or 0))
        found.append(gap)
    return found


def judged(rows: Rows, before: int, after: int, gap: Gap, measure: Measure) -> tuple[Gap, str]:
    """The gap between two lines, given what their replies say, and its verdict."""
    old, new = rows.table.lines[before], rows.table.lines[after]
    lead = ""
    if gap.clear and gap.difference and measure.better == "higher":
        ahead, behind = (after, before) if gap.difference > 0 else (before, after)
        found = empty_replies.by_line(rows)
        if ahead in found:
            lead = f"{rows.table.lines[ahead].name} may lead by saying nothing: "
            lead += f"{found[ahead].sentence}. "
            theirs = found[behind].evasive_share if behind in found else 0
            if found[ahead].evasive_share - theirs >= _MORE_EVASIVE:
                gap = replace(gap, clear=False, doubt="hollow")
    sentence = verdicts.verdict(old, new, gap, measure, rows.table.group_noun)
    if gap.groups and (checked := notes.coverage(rows.take(np.isin(rows.line, (before, after))))):
        sentence += f" That is with {checked}."
    return gap, lead + sentence


def _parts(cells: Cells, by: axes.Axis, measure: Measure, doubt: bool) -> tuple[RuleChange, ...]:
    coding = by.code(cells.rows)
    width = max(len(coding.labels), 1)
    split = Cells(cells.rows, cells.cell * width + coding.codes, width, 2 * width)
    split = split.take(coding.codes >= 0)
    sides = paired.pair(*match(split, 0, 1, same_checks=True).observed(measure))
    alphas = (sequential.allowing(cells.rows.table, a) for a in (allowance(*sides, width), ALPHA))
    gaps = gap_at(*sides, width, *alphas)
    gaps = _allowing_for_missing(gaps, split, measure, 0, 1)
    if doubt:
        gaps = [replace(gap, clear=False, doubt="hollow") if gap.clear else gap for gap in gaps]
    changes = (RuleChange(coding.labels[at], gap) for at, gap in enumerate(gaps) if gap.groups)
    return tuple(sorted(changes, key=lambda change: change.gap.difference or 0))


def _counted(parts: tuple[RuleChange, ...], cells: Cells) -> tuple[RuleChange, ...]:
    table, texts = cells.rows.table, cells.rows.rule_texts
    sides = rule_edits.in_common(*(cells.rows.take(cells.cell == side) for side in (0, 1)))
    # A rule that was edited may share its label with some that were not.
    old, new = (table.wording_of_check[np.unique(side.check)] for side in sides)
    alike = np.intersect1d(old, new)
    counts = []
    for side in sides:
        side = side.take(np.isin(table.wording_of_check, alike)[side.check])
        labels = table.rule_labels
        tallies = (
            np.bincount(side.rule[each], minlength=len(labels)).tolist()
            for each in (side.broken, side.scored)
        )
        counts.append(dict(zip(labels, zip(*tallies, strict=True), strict=True)))
    return tuple(
        RuleChange(each.rule, each.gap, texts[each.rule], *(side[each.rule] for side in counts))
        for each in parts
    )


def _standing_out(parts: tuple[RuleChange, ...]) -> str:
    """The rules that fell and rose the most, which the overall figure may not show."""
    said = ""
    for way, ordered in (("worse", parts), ("better", parts[::-1])):
        clear = [each for each in ordered if verdicts.direction(each.gap) == way]
        if clear and len(parts) > 1:
            gap = clear[0].gap
            was, now = (wording.figure(each, "share") for each in (gap.before, gap.after))
            said += f" {wording.quoted(clear[0].rule)} clearly got {way}, from {was} to {now}"
            said += f", as did {len(clear) - 1:,} more." if len(clear) > 1 else "."
    return said


def _conversations(matched: Matched, limit: int) -> tuple[tuple[ConversationChange, ...], int, int]:
    sides = matched.before.rows, matched.after.rows
    table = sides[0].table
    twins = [table.twin_of_case[side.case] for side in sides]
    before, after = paired.pair(
        *(Observed(twin, s.turn, s.value) for twin, s in zip(twins, sides, strict=True))
    )
    number, some = combine(before.cell)
    n = np.bincount(number, before.weights)
    a, b = (np.bincount(number, each.value * each.weights) / n for each in (before, after))
    first = np.full(len(some), np.iinfo(np.intp).max)
    # Of the turns that differ, the first that moved the way that the conversation did.
    agrees = (after.value - before.value) * np.sign(b - a)[number] > 1e-12
    np.minimum.at(first, number[agrees], before.group[agrees])
    changed = np.flatnonzero(np.abs(b - a) > 1e-9)
    largest = changed[np.argsort(-np.abs(b - a)[changed], kind="stable")][:limit]
    wanted = np.full(len(table.cases), -1)
    wanted[before.cell[some[largest]]] = first[largest]
    at_turn = [s.take(wanted[twin] == s.turn) for twin, s in zip(twins, sides, strict=True)]
    changes = []
    for each in largest.tolist():
        worse = at_turn[int(b[each] < a[each])]
        mine = np.flatnonzero(table.twin_of_case[worse.case] == before.cell[some[each]])
        row = mine[np.argmin(worse.value[mine])]
        name, repeat = table.cases[worse.case[row]].id, int(table.calls.repeat[worse.call[row]])
        changes.append(
            ConversationChange(name, float(a[each]), float(b[each]), int(first[each]), repeat)
        )
    return tuple(changes), int((b > a)[changed].sum()), int((b < a)[changed].sum())


def _notes(
    view: View, rows: Rows, matched: Matched, before: SetupInfo, after: SetupInfo
) -> tuple[str, ...]:
    said = notes.of_rows(view, rows)
    if matched.dropped:
        checks = wording.many(matched.dropped, "check")
        said.append(f"Also left out: {checks} scored for only one of the two.")
    if matched.one_sided:
        checks = wording.many(matched.one_sided, "check")
        said.append(f"In {checks} a rule came up for only one, and the other counts as keeping it.")
    if before.created > after.created:
        said.append(f"“{before.run}” is the newer run, but stands as before.")
    if len(rows.table.lines) > 2:
        said.append("This allows for one comparison, not for picking the pair after looking.")
    if before.history != after.history:
        said.append(f"{before.name} is on {before.history} and {after.name} on {after.history}.")
    return tuple(said)
