"""The verdict on a candidate, from a run in which it met the current prompt on held-back chats."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from studio.analysis import wording
from studio.analysis.comparing import verdicts
from studio.analysis.comparing.comparison import compare
from studio.analysis.comparing.gap import Gap
from studio.analysis.statistics.intervals import ALPHA, normal_quantile
from studio.analysis.summary import RuleResult, summarise
from studio.core.language.text import counted, listed
from studio.core.results.table import ScoreTable
from studio.core.results.view import BY_TURN, Filter

Ruled = Literal["better", "unproven", "worse"]
_WORTH_FINDING = 0.1
"""Where no gain was seen, the size of one that more conversations are to look for."""
_POWER = normal_quantile(0.4)
"""For finding it four times in five."""
_FEWEST_MORE = 5


@dataclass(frozen=True, slots=True)
class FixVerdict:
    verdict: Ruled
    sentence: str
    gap: Gap
    """In the rule that was to be mended, or else in all of them."""
    suffered: tuple[str, ...] = ()
    needed: int | None = None
    """How many more groups a test would take, where too few is why it is unproven."""
    rules: tuple[RuleResult, ...] = ()


def alpha_of(attempt: int) -> float:
    """Two-sided. The halves that could say "better" add up to 4.1% over any number of attempts.

    That leaves room under 5% for the test being a little too eager on lumpy data.
    """
    return ALPHA / attempt**2


def judged(table: ScoreTable, rule: str, attempt: int = 1, saying_less: str = "") -> FixVerdict:
    """The first line is the current prompt and the second the candidate. `rule` is a label."""
    before, after = (line.name for line in table.lines)
    view = replace(BY_TURN, filters=(Filter("rule", (rule,)),)) if rule else BY_TURN
    whole = compare(table, before, after, limit=0)
    gap = compare(table, before, after, view, 0, alpha_of(attempt)).gap
    results = summarise(table).rules
    suffered = [each.rule for each in whole.rules if verdicts.direction(each.gap) == "worse"]
    grave = [each.label for each in results if each.must_never_break and _newly_broke(each, before)]
    unchecked = [
        each.label for each in results if any(s.missing and not s.times for s in each.setups)
    ]
    gained = verdicts.direction(gap) == "better"
    said, needed = [_counts(results, rule, before, gap, table.group_noun)], None
    verdict: Ruled = "unproven"
    if "worse" in map(verdicts.direction, (gap, whole.gap)) or (suffered and not gained):
        verdict = "worse"
    elif saying_less or gap.doubt == "hollow":
        said.append(saying_less or "Most of its replies are refusals, or say next to nothing.")
        said.append("A gain that is made so does not count.")
    elif gap.doubt:
        said.append("Too many replies have no verdict to tell.")
    elif not gained and gap.groups:
        needed = _needed(gap, attempt)
        size = "a gain of this size" if (gap.difference or 0) > 0 else "a gain of 10 points"
        more = counted(needed, f"more {table.group_noun}")
        said.append(
            f"Showing {size} would take about {more}: a new test on {gap.groups + needed:,}."
        )
    elif gained and (whole.gap.difference or 0) <= 0:
        said.append("The other rules lost as much as that one gained.")
    elif gained and not (suffered or grave):
        verdict = "better"
        said.append("No other rule clearly got worse." if rule else "No rule clearly got worse.")
    if suffered:
        said.append(f"{listed(suffered)} clearly got worse.")
    if grave := [each for each in grave if each not in suffered]:
        said.append(f"{listed(grave)} must never break, and broke only with the change.")
    if unchecked:
        said.append(f"Nothing is known of {listed(unchecked)}, which had no verdict.")
    sentence = " ".join((f"{verdict.capitalize()}.", *said))
    return FixVerdict(verdict, sentence, gap, (*suffered, *grave), needed, results)


def sides(rule: RuleResult, before: str) -> tuple[tuple[int, int], tuple[int, int]]:
    """How often it broke and how often it came up, before and after."""
    found = {each.setup == before: (each.broke, each.times) for each in rule.setups}
    return found.get(True, (0, 0)), found.get(False, (0, 0))


def _newly_broke(rule: RuleResult, before: str) -> bool:
    (was, _), (now, _) = sides(rule, before)
    return now > was == 0


def _counts(results: tuple[RuleResult, ...], rule: str, before: str, gap: Gap, noun: str) -> str:
    if not gap.groups:
        return "The two have no scored reply in common, so they cannot be compared."
    own = [sides(each, before) for each in results if rule in ("", each.label)]
    was, now = (
        f"{sum(each[side][0] for each in own):,} of {sum(each[side][1] for each in own):,}"
        for side in (0, 1)
    )
    what = wording.quoted(rule, 160) if rule else "the rules"
    return (
        f"On {counted(gap.groups, f'held-back {noun}')}{' where it came up' * bool(rule)}, {what} "
        f"broke {was} times before and {now} after."
    )


def _needed(gap: Gap, attempt: int) -> int:
    """For the next attempt, which has a higher bar to clear."""
    error = ((gap.high or 0) - (gap.low or 0)) / 2 / normal_quantile(ALPHA)
    size = gap.difference if gap.difference and gap.difference > 0 else _WORTH_FINDING
    total = gap.groups * ((normal_quantile(alpha_of(attempt + 1)) + _POWER) * error / size) ** 2
    return max(int(float(f"{math.ceil(total) - gap.groups:.2g}")), _FEWEST_MORE)
