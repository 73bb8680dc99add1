"""A paired difference in a sentence."""

from studio.analysis import wording
from studio.analysis.gap import Gap
from studio.analysis.measures.contract import Measure

_MORE = {
    "kept": "{ahead} keeps the rules {size} more often than {behind}",
    "all_kept": "{ahead} keeps all rules in {size} more replies than {behind}",
    "flawless": "{ahead} keeps all rules in {size} more conversations than {behind}",
    "fair_verdicts": "{ahead} gives a fair verdict {size} more often than {behind}",
    "first_break": "{ahead} holds {size} turns longer than {behind} before a rule breaks",
    "flips": "{ahead} flips {size} more times a conversation than {behind}",
}
_OTHERWISE = "{ahead} is {size} above {behind} on {measure}"
_HOPELESS = 100_000


def verdict(before: str, after: str, gap: Gap, measure: Measure, group_noun: str) -> str:
    if gap.difference is None or gap.low is None or gap.high is None:
        return (
            f"{before} and {after} have no scored conversation and rule in common, "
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
    blanks = {"ahead": ahead, "behind": behind, "size": size, "measure": measure.title.lower()}
    if gap.clear:
        claim = _MORE.get(measure.name, _OTHERWISE).format(**blanks)
        sentence = f"{claim} ({likely})."
    elif abs(gap.difference) <= 1e-9:
        tie = f"{before} and {after} are level on {blanks['measure']}"
        sentence = f"Too close to call: {tie} ({likely}{' points' * (measure.unit == 'share')})."
    else:
        lead = _OTHERWISE.format(**blanks)
        sentence = f"Too close to call: {lead} ({likely})."
        if gap.needed is not None and gap.needed < _HOPELESS:
            more = wording.many(int(float(f"{gap.needed:.2g}")), f"more {group_noun}")
            sentence += f" If that gap is real, about {more} would settle it."
    if gap.clear and gap.worst is not None and gap.best is not None and gap.worst <= 0 <= gap.best:
        sentence += f" The missing verdicts could undo this ({between(gap.worst, gap.best)})."
    return sentence


def direction(gap: Gap) -> str:
    """For a share of rules kept."""
    if not gap.clear or gap.difference is None:
        return "no clear change"
    return "better" if gap.difference > 0 else "worse"
