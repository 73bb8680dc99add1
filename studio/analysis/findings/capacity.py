"""How many rules each setup can carry at the chosen reliability."""

from collections.abc import Iterator

import numpy as np

from studio.analysis import budget, wording
from studio.analysis.charts import notes
from studio.analysis.findings.contract import FEWEST_GROUPS, Finding, Subject
from studio.analysis.measures.checks import ALL_KEPT
from studio.analysis.measures.contract import Cells
from studio.analysis.statistics.intervals import Estimates, Observed, estimate
from studio.core.language.text import counted
from studio.core.results.table import Floats, Ints, combine
from studio.core.results.view import Filter

_SWEEP = 3
"""So many different numbers of rules make a sweep."""
_MOST_SETUPS = 8
_BY_EXTRAPOLATION = (
    "The largest n at which the per-rule rate, to the power n, meets the target. It "
    "assumes that rules break independently and that more of them cost nothing."
)


def find(subject: Subject) -> Iterator[Finding]:
    rows = subject.scored
    # With some rules filtered away, "every rule" would no longer mean all that are in force.
    if not len(rows) or any(each.axis in ("rule", "position") for each in subject.view.filters):
        return
    asked = subject.view.target is not None
    # Only a sweep over the number of rules is told unasked, and nothing where rules went unchecked.
    if not (asked or "power_law" in subject.view.findings) or notes.coverage(subject.rows):
        return
    in_force = rows.table.in_force_of_call[rows.call]
    width, lines = int(in_force.max()) + 1, len(rows.table.lines)
    if width <= 2:
        return
    by_load = ALL_KEPT.estimates(Cells(rows, rows.line * width + in_force, width, lines * width))
    rate = estimate(Observed(rows.line, rows.group, np.where(rows.broken, 0.0, 1.0)), lines)
    # A reply whose other rules went unscored says nothing about carrying all of them.
    step, some = combine(rows.step)
    whole = np.bincount(step) >= in_force[some]
    complete = np.bincount(rows.line[some], whole, lines) / np.maximum(
        np.bincount(rows.line[some], minlength=lines), 1
    )
    ranked = [
        each for each in np.argsort(-rate.mean).tolist() if rate.groups[each] >= FEWEST_GROUPS
    ]
    told: list[tuple[list[int], str, str]] = []
    short: list[int] = []
    target = subject.view.reliability
    for line in ranked:
        loads = np.flatnonzero(by_load.groups[line * width : (line + 1) * width] >= FEWEST_GROUPS)
        cells = line * width + loads
        # Where rules break together, more can be carried than their rate alone suggests.
        guess = budget.from_rate(rate.mean[line], target)
        outdone = guess is not None and _carried(by_load.mean[cells], loads, target) > guess
        if (len(loads) >= _SWEEP or outdone) and complete[line] >= 0.95:
            method = (
                "The most rules up to which enough replies kept them all. A number of rules counts "
                f"as tested once {subject.groups(FEWEST_GROUPS)} have had it."
            )
            text = _measured(by_load, cells, loads, target, asked=asked)
            told.append(([line], subject.about(line, text), method))
        elif not asked:
            continue
        elif guess == 0:
            short.append(line)
        else:
            text = _extrapolated(rate, line, target, width - 1)
            told.append(([line], subject.about(line, text), _BY_EXTRAPOLATION))
    del told[_MOST_SETUPS:]
    if short:
        told.append((short, _falling_short(subject, rate, short), _BY_EXTRAPOLATION))
    told.sort(key=lambda each: ranked.index(each[0][0]))
    for place, (about, text, method) in enumerate(told):
        yield Finding(
            kind="budget",
            title="Rules it can carry" if len(about) == 1 else "Rules they can carry",
            text=text,
            tone="neutral",
            method=method,
            view=subject.chart(x="rules", measure="all_kept"),
            filters=(Filter("setup", tuple(rows.table.lines[each].name for each in about)),),
            rank=70 if place else 13 if "rules" in rows.table.tags else 40,
        )


def _falling_short(subject: Subject, rate: Estimates, lines: list[int]) -> str:
    """One sentence for all the setups, the best first, that can carry no rule at all."""
    target, best, worst = subject.view.reliability, lines[0], lines[-1]
    claim = "carry even one typical rule: the average rule is kept"
    goal = f"of the time, and the target is {target * 100:g}%."
    close = sum(budget.from_rate(rate.high[line], target) != 0 for line in lines)
    most, least = (_short_of(rate.mean[line], target) for line in (best, worst))
    if len(lines) == 1:
        noise = " That shortfall could be noise." if close else ""
        return subject.about(best, f"it cannot {claim} {most} {goal}{noise}")
    names, total = subject.rows.table.lines, len(subject.lines)
    who = "No model can" if len(lines) == total else f"{len(lines)} of {total} models cannot"
    rates = f"{least} ({names[worst].name}) to {most} ({names[best].name})"
    noise = f" For {close} of them the shortfall could be noise." if close else ""
    return f"{who} {claim} {rates} {goal}{noise}"


def _short_of(share: float, target: float) -> str:
    """Never rounded up to the target that it misses."""
    said = wording.percent(share)
    return (
        said if float(said.strip("<>%")) < target * 100 - 1e-9 else f"{share * 1000 // 1 / 10:g}%"
    )


def _carried(rates: Floats, loads: Ints, target: float) -> int:
    return budget.from_sweep(list(zip(loads.tolist(), rates.tolist(), strict=True)), target)


def _measured(found: Estimates, cells: Ints, loads: Ints, target: float, *, asked: bool) -> str:
    most, low, high = (
        _carried(r[cells], loads, target) for r in (found.mean, found.low, found.high)
    )
    goal = f"{target * 100:g}% of replies"
    if not most:
        first = cells[0]
        return (
            f"even with {counted(loads[0], 'rule')} in force, the fewest tested, only "
            f"{_short_of(found.mean[first], target)} of replies keep them all (likely "
            f"{wording.span(found.low[first], found.high[first], 'share')})"
            + (f", against a target of {target * 100:g}%." if asked else ".")
        )
    text = f"{goal} keep every rule with up to {counted(most, 'rule')} in force"
    if most == loads[-1]:
        text += ", the most tested"
    if not low and loads[0] > 1:
        text += ", though within the noise it could be fewer"
    elif low < high:
        text += f" (likely {low} to {high}{' or more' if high == loads[-1] else ''})"
    return f"at least {text}."


def _extrapolated(rate: Estimates, line: int, target: float, tested: int) -> str:
    most, low, high = (budget.from_rate(r[line], target) for r in (rate.mean, rate.low, rate.high))
    if most is None or most > 2 * tested:
        return f"rules break too seldom to find a limit; at most {tested} were in force at once."
    each = f"the average rule is kept {wording.percent(rate.mean[line])} of the time"
    goal = f"{target * 100:g}% of replies"
    likely = f" (likely {low} to {high})" if low != high and high is not None else ""
    return (
        f"{each}. By extrapolation, {goal} would keep every rule with up to "
        f"{counted(most, 'rule')}{likely}."
    )
