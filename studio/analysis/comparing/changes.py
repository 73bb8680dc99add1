"""What changed between two setups, rule by rule and in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from studio.analysis import wording
from studio.analysis.comparing import verdicts
from studio.analysis.comparing.comparison import Comparison, RuleChange
from studio.analysis.comparing.rule_edits import RuleEdit
from studio.analysis.summary import RuleCount, RuleResult

Way = Literal[
    "worse", "better", "edited", "added", "removed", "cannot be called", "no clear change", "same"
]
_ORDER: tuple[Way, ...] = (
    *("worse", "better", "edited", "added", "removed"),
    *("cannot be called", "no clear change", "same"),
)


@dataclass(frozen=True, slots=True)
class Change:
    text: str
    way: Way
    before: tuple[int, int] | None
    after: tuple[int, int] | None
    """Breaks, and the times that it came up, in the conversations that both have."""
    label: str = ""
    """Empty for a rule that the two do not have in common."""
    was: str = ""
    """Its earlier wording, where that differs."""
    likely: str = ""

    @property
    def counts(self) -> str:
        if self.before and self.before == self.after and not self.before[0] and self.before[1]:
            return f"Held all {self.before[1]:,} times, before and after"
        sides = ((self.before, "before"), (self.after, "after"))
        said = ", and ".join(f"{tally(each)} {when}" for each, when in sides if each)
        return said[:1].upper() + said[1:]


def tally(counts: tuple[int, int]) -> str:
    broke, times = counts
    return f"broke {broke:,} of {times:,}" if times else "had no verdict"


def listed(found: Comparison) -> tuple[Change, ...]:
    """What got worse comes first, and what stayed the same last. Only for a breakdown by rule."""
    by_size = sorted(found.rules, key=lambda e: (-abs(e.gap.difference or 0), -e.after[0]))
    every = (*map(_of_shared, by_size), *map(_of_edit, found.edits))
    return tuple(sorted(every, key=lambda each: _ORDER.index(each.way)))


def lead(found: Comparison) -> str:
    """What a comparison opens with. Empty where no rule clearly moved."""
    if not (said := _moved(found)):
        return ""
    if found.before.created < found.after.created:
        return f"Since “{found.before.run}”, {said}."
    return f"From {found.before.name} to {found.after.name}, {said}."


def _moved(found: Comparison) -> str:
    ways = [verdicts.direction(each.gap) for each in found.rules if found.by.name == "rule"]
    worse, better = ways.count("worse"), ways.count("better")
    if worse:
        rest = f", and {better:,} got better" if better else ""
        return f"{wording.many(worse, 'rule')} got worse{rest}"
    others = ", and none clearly got worse" * (len(ways) > better)
    return f"{wording.many(better, 'rule')} got better{others}" if better else ""


def since(found: Comparison) -> str:
    """For a run that is shown alone, of the run before it."""
    if not found.gap.groups:
        return f"Since “{found.before.run}”, the rules have changed too much to compare."
    said = _moved(found)
    if not said and found.gap.clear and found.gap.difference:
        way = "more" if found.gap.difference > 0 else "less"
        said = f"the rules are kept {way} often overall, though no single one clearly changed"
    return f"Since “{found.before.run}”, {said or 'no rule has clearly changed'}."


def of_rule(changes: Sequence[Change], rule: RuleResult, now: RuleCount) -> Change | None:
    """None for a rule that has never broken, of which there is nothing to tell."""
    for each in changes:
        if each.after and (each.label == rule.label if each.label else each.text == rule.text):
            return each if each.way != "same" or now.broke else None
    return None


def last_time(change: Change, now: RuleCount) -> str:
    if change.before is None or change.after is None:
        return "The last run did not have it."
    if change.after == (now.broke, now.times):
        return f"In the last run it {tally(change.before)}."
    return f"In the chats that both runs had: {change.counts.lower()}."


def _of_shared(change: RuleChange) -> Change:
    gap, way = change.gap, verdicts.direction(change.gap)
    same = way == "no clear change" and change.before == change.after
    size, span = wording.figure(gap.difference, "points"), wording.span(gap.low, gap.high, "points")
    likely = f"The share kept changed by {size} (likely {span})."
    return Change(
        change.text, "same" if same else way, change.before, change.after, change.rule, "", likely
    )


def _of_edit(edit: RuleEdit) -> Change:
    old, new = edit.before, edit.after
    latest = new or old
    assert latest is not None
    before, after = ((each.broke, each.times) if each else None for each in (old, new))
    was = old.text if old and old.text != latest.text else ""
    return Change(latest.text, edit.change, before, after, was=was)
