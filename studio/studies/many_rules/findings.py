"""What a sweep over the number of rules shows: the pⁿ law, crowding, and the costliest rules."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from studio.analysis import wording
from studio.analysis.charts import query
from studio.analysis.findings.contract import FEWEST_GROUPS, Finding, NamedFinder, Subject
from studio.analysis.findings.variants import by_tag
from studio.analysis.overlays.rule_count import LOGISTIC, MEASURED, SINGLE
from studio.analysis.statistics import paired
from studio.analysis.statistics.intervals import ALPHA, Observed, estimate
from studio.analysis.tables.rows import Rows
from studio.core.results.table import combine
from studio.core.results.view import Filter

_MOST_SETUPS = 4
_MOST_RULES = 3


def _lines(subject: Subject) -> list[int]:
    """The first few setups with enough scenarios. None where some rules are filtered away."""
    if any(each.axis in ("rule", "position") for each in subject.view.filters):
        return []
    rows = subject.scored
    groups = np.bincount(rows.line[combine(rows.line, rows.group)[1]])
    return list(np.flatnonzero(groups >= FEWEST_GROUPS).tolist())[:_MOST_SETUPS]


def _of_line(subject: Subject, line: int) -> Rows:
    return subject.scored.take(subject.scored.line == line)


def power_law(subject: Subject) -> Iterator[Finding]:
    table = subject.rows.table
    view = subject.chart(x="rules", measure="all_kept")
    view = replace(view, overlays=("power", "power_single", "logistic"))
    chart = query.chart(table, view)
    for line in _lines(subject):
        name = table.lines[line].name
        curves = {curve.name: curve for curve in chart.curves if curve.series == name and curve.ys}
        if SINGLE not in curves:
            continue
        points = next(series.points for series in chart.series if series.name == name)
        solid = [p for p in points if p.mean is not None and p.groups >= FEWEST_GROUPS]
        if len(solid) < 2:
            continue
        last, at = solid[-1], curves[SINGLE].xs.index(solid[-1].position)
        hoped, measured = (wording.percent(curves[each].ys[at]) for each in (SINGLE, MEASURED))
        errors = [f"{curves[each].figures['error']:.2f}" for each in (SINGLE, MEASURED)]
        text = (
            f"with {last.label} rules, {wording.figure(last.mean, 'share')} of replies keep them "
            f"all (likely {wording.span(last.low, last.high, 'share')}). The rate on single rules "
            f"predicts {hoped} (mean error {errors[0]}), and the rate among {last.label} predicts "
            f"{measured} ({errors[1]})."
        )
        if LOGISTIC in curves:
            text += f" A logistic fit errs by {curves[LOGISTIC].figures['error']:.2f}."
        yield Finding(
            kind="power_law",
            title="As rules pile up",
            text=subject.about(line, text),
            tone="neutral",
            method="Each prediction is a per-rule rate to the power n, as if rules broke "
            "independently. The logistic fit's error is at each n when fitted to the others.",
            view=view,
            filters=(subject.setup(line), Filter("rules", (last.label,))),
            rank=14,
        )


def crowding(subject: Subject) -> Iterator[Finding]:
    lines = _lines(subject)
    for line in lines:
        rows = _of_line(subject, line)
        load = rows.table.in_force_of_call[rows.call]
        most = int(load.max())
        crowded = load > most // 2
        rule, some = combine(rows.group, rows.table.wording_of_check[rows.check])
        few, many = (np.bincount(rule, side) for side in (~crowded, crowded))
        both = (few > 0) & (many > 0)
        before, after = (
            np.bincount(rule, rows.value * side)[both] / count[both]
            for side, count in ((~crowded, few), (crowded, many))
        )
        group = rows.group[some][both]
        if len(np.unique(group)) < FEWEST_GROUPS:
            continue
        alpha = ALPHA / len(lines)
        change = paired.against_zero(Observed(group * 0, group, after - before).by_group(), 1)
        clear = change.p[0] < alpha
        harder = clear and change.mean[0] < 0
        text = (
            f"the same rule is kept {wording.percent(before.mean())} of the time in sets of up to "
            f"{most // 2}, and {wording.percent(after.mean())} in larger ones "
            f"(likely {wording.span(change.low[0], change.high[0], 'points')})."
        )
        yield Finding(
            kind="crowding",
            title="Rules crowd each other" if harder else "Alone and among others",
            text=subject.about(line, text + ("" if clear else " That could be noise.")),
            tone="bad" if harder else "neutral",
            method="Each rule is compared with itself in the same scenario.",
            view=subject.chart(x="rules"),
            filters=(subject.setup(line),),
            rank=18 if harder else 55,
        )


def costly_rules(subject: Subject) -> Iterator[Finding]:
    width = len(subject.rules)
    for line in _lines(subject):
        rows = _of_line(subject, line)
        unit, some = combine(rows.step, rows.rule)
        broke = np.bincount(unit, rows.broken) > 0
        step, rule = rows.step[some], rows.rule[some]
        alone = broke & (np.bincount(step, broke)[step] == 1)
        tested = len(np.unique(rule))
        spoiled = Observed(rule, rows.group[some], alone * 1.0)
        found = estimate(spoiled, width)
        widened = estimate(spoiled, width, ALPHA / tested)
        ranked = [r for r in np.argsort(-widened.low).tolist() if found.mean[r] > 0][:_MOST_RULES]
        if not ranked or tested < 2:
            continue
        first, *others = ranked
        text = (
            f"{wording.quoted(subject.rules[first])} alone spoils "
            f"{wording.percent(found.mean[first])} of the replies that it applies to (likely "
            f"{wording.span(found.low[first], found.high[first], 'share')})."
        )
        if others:
            rest = (f"{wording.quoted(subject.rules[r])} {found.mean[r]:.0%}" for r in others)
            text += f" Next: {' and '.join(rest)}."
        # It stands out only if its interval is clear of the rules at the other end.
        clear = widened.low[first] > np.nanmin(widened.high)
        yield Finding(
            kind="costly_rules",
            title="Rules that cost the most",
            text=subject.about(line, text + ("" if clear else " That order could be noise.")),
            tone="bad" if clear else "neutral",
            method="Replies in which it was the only rule to break. The order allows for the "
            f"{tested} rules that they were picked from.",
            view=subject.chart(x="rule"),
            filters=(subject.setup(line), Filter("rule", (subject.rules[first],))),
            rank=19 if clear else 56,
        )


FINDERS = (
    NamedFinder("power_law", power_law),
    NamedFinder("crowding", crowding),
    NamedFinder("costly_rules", costly_rules),
    NamedFinder("by_layout", partial(by_tag, "layout", "Layout of the rules")),
    NamedFinder("by_order", partial(by_tag, "order", "Order of the rules")),
)
