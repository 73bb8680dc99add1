"""The rules that are kept least."""

from collections.abc import Iterator

import numpy as np

from studio.analysis import wording
from studio.analysis.charts import figures, notes
from studio.analysis.findings.contract import Finding, Subject
from studio.analysis.measures.contract import Cells
from studio.analysis.statistics.intervals import ALPHA, Observed, estimate
from studio.analysis.statistics.sequential import allowing
from studio.core.results.table import NOT_APPLICABLE, SCORED, Ints
from studio.core.results.view import Filter

_MOST = 3
_WEAK = 0.9


def find(subject: Subject) -> Iterator[Finding]:
    rows, scored, width = subject.rows, subject.scored, len(subject.rules)
    if not len(scored):
        return
    if not scored.broken.any():
        yield _none_broke(subject)
        return
    size = len(rows.table.lines) * width
    observed = Observed(scored.line * width + scored.rule, scored.group, scored.value).by_group()
    tested = len(np.unique(observed.cell))
    found, widened = (
        estimate(observed, size, allowing(rows.table, alpha)) for alpha in (ALPHA, ALPHA / tested)
    )
    breaks = np.bincount((scored.line * width + scored.rule)[scored.broken], minlength=size)
    statuses = figures.count_statuses(Cells(rows, rows.line * width + rows.rule, width, size))
    # By the top of the interval, so that one break in one check does not head the list.
    broken = np.flatnonzero(found.mean < 1)
    named: list[int] = []
    for cell in broken[np.argsort(widened.high[broken], kind="stable")].tolist():
        line, rule = divmod(cell, width)
        if rule in named:
            continue
        named.append(rule)
        mean, label = found.mean[cell], subject.rules[rule]
        partial = (scored.value[(scored.line == line) & (scored.rule == rule)] % 1 > 0).any()
        low, high = found.low[cell], found.high[cell]
        text = (
            f"{wording.quoted(label)} {wording.broke(int(breaks[cell]), round(found.n[cell]))}: "
            f"{'it scores' if partial else 'kept'} {wording.percent(mean)} "
            f"(likely {wording.span(low, high, 'share')})."
        )
        rivals = np.delete(widened.low[line * width : (line + 1) * width], rule)
        alone = subject.rule_count > 1 and not (rivals <= widened.high[cell]).any()
        weak = widened.high[cell] < _WEAK
        title = "Weakest rule" if alone else "A weak rule" if weak else "A rule that broke"
        yield Finding(
            kind="weakest",
            title=title,
            text=subject.about(line, text + _extremes(mean, low, high, statuses[cell])),
            tone="bad" if mean < _WEAK else "neutral",
            method="A rule is called weak, or the weakest, only after allowing for the "
            f"{tested:,} rules and models that it was picked from.",
            view=subject.chart(x="rule"),
            filters=(subject.setup(line), Filter("rule", (label,))),
            rank=20 if len(named) == 1 else 60,
            rule=label,
        )
        if len(named) == _MOST:
            return


def _extremes(mean: float, low: float, high: float, statuses: Ints) -> str:
    if figures.missing_share(statuses[None])[0] <= figures.TOLERATED:
        return ""
    applied, scored = statuses.sum() - statuses[NOT_APPLICABLE], statuses[SCORED]
    worst = mean * scored / applied
    cases = wording.span(min(worst, low), max(worst + 1 - scored / applied, high), "share")
    return f" Another {applied - scored:,} had no verdict, so it could be {cases}."


def _none_broke(subject: Subject) -> Finding:
    scored = subject.scored
    observed = Observed(scored.line, scored.group, scored.value)
    found = estimate(observed, len(scored.table.lines), allowing(scored.table))
    checks, checked = wording.many(len(scored), "scored check"), notes.coverage(subject.rows)
    text = (
        f"No rule broke in {checks}. With {subject.groups(found.groups[found.groups > 0].min())}, "
        f"the true rate could still be as low as {wording.percent(np.nanmin(found.low))}."
    )
    if checked:
        text = f"{checked}, with no break in {checks}. Nothing is known of the rest."
    return Finding(
        kind="weakest",
        title="No breaks where checked" if checked else "No breaks",
        text=text,
        tone="neutral" if subject.rows.missing.any() else "good",
        method="The bottom of the likely range (95%), counting each conversation once.",
        view=subject.chart(x="rule"),
        rank=20,
    )
