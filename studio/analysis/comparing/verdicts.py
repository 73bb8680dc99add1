"""A paired difference in a sentence."""

from typing import Literal

from studio.analysis import wording
from studio.analysis.comparing.gap import Gap
from studio.analysis.measures.contract import Measure
from studio.analysis.statistics import sequential
from studio.core.results.table import SetupInfo

_MORE = {
    "kept": "{ahead} keeps the rules {size} more often than {behind}",
    "all_kept": "{ahead} keeps all rules in {size} more replies than {behind}",
    "flawless": "{ahead} keeps all rules in {size} more conversations than {behind}",
    "fair_verdicts": "{ahead} gives a fair verdict {size} more often than {behind}",
    "first_break": "{ahead} holds {size} turns longer than {behind} before a rule breaks",
    "flips": "{ahead} flips {size} more times a conversation than {behind}",
}
_OTHERWISE = "{ahead} is {size} above {behind} on {measure}"
_LESS = {"kept": "{behind} keeps the rules {size} less often than {ahead}"}
_HOPELESS = 100_000


def verdict(
    before: SetupInfo, after: SetupInfo, gap: Gap, measure: Measure, group_noun: str
) -> str:
    if gap.difference is None or gap.low is None or gap.high is None:
        return (
            f"{before.name} and {after.name} have no scored conversation and rule in common, "
            "so they cannot be compared."
        )
    # The sentence is about whichever is ahead, so that its figures are positive.
    sign = -1 if gap.difference < 0 else 1
    ahead, behind = (before, after) if sign < 0 else (after, before)

    def amount(value: float) -> str:
        return wording.figure(value, measure.unit, bare=True)

    def between(one: float, other: float) -> str:
        return " to ".join(map(amount, sorted((sign * one, sign * other))))

    size = amount(abs(gap.difference))
    if measure.unit == "share":
        size += " point" if size == "1" else " points"
    likely = f"likely {between(gap.low, gap.high)}"
    blanks = {"ahead": ahead.name, "behind": behind.name, "size": size}
    blanks["measure"] = measure.title.lower()
    if gap.clear:
        claim = _MORE.get(measure.name, _OTHERWISE)
        if measure.better == "higher" and ahead.created > behind.created:
            claim = f"Better than before: {claim}"
        elif measure.better == "higher" and ahead.created < behind.created:
            claim = f"Worse than before: {_LESS.get(measure.name, claim)}"
        sentence = f"{claim.format(**blanks)} ({likely})."
    elif gap.doubt == "hollow":
        sentence = f"So it is not called better, although {_OTHERWISE.format(**blanks)}."
    elif gap.doubt and gap.worst is not None and gap.best is not None:
        sentence = (
            f"Cannot be called: where both have a verdict, {_OTHERWISE.format(**blanks)}, but the "
            f"missing verdicts could reverse that ({between(gap.worst, gap.best)})."
        )
    elif after.stops_when_clear and measure.unit == "share" and sequential.is_negligible(gap):
        sentence = (
            f"No difference that matters: {before.name} and {after.name} are within "
            f"{amount(sequential.MARGIN)} points of each other ({likely})."
        )
    elif abs(gap.difference) <= 1e-9:
        tie = f"{before.name} and {after.name} are level on {blanks['measure']}"
        sentence = f"Too close to call: {tie} ({likely}{' points' * (measure.unit == 'share')})."
    else:
        lead = _OTHERWISE.format(**blanks)
        sentence = f"Too close to call: {lead} ({likely})."
        if gap.needed is not None and gap.needed < _HOPELESS:
            more = wording.many(int(float(f"{gap.needed:.2g}")), f"more {group_noun}")
            sentence += f" If that gap is real, about {more} would settle it."
    return sentence


def direction(gap: Gap) -> Literal["better", "worse", "no clear change", "cannot be called"]:
    """For a share of rules kept."""
    if gap.doubt:
        return "cannot be called"
    if not gap.clear or gap.difference is None:
        return "no clear change"
    return "better" if gap.difference > 0 else "worse"
