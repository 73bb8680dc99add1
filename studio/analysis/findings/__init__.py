"""Findings in plain sentences, computed from the scores and never written by a model.

A new finder is a module beside these, and an entry below: in USUAL if it suits any dataset, or
in BY_NAME if a View must ask for it.
"""

from dataclasses import replace
from functools import partial

from studio.analysis import axes, budget
from studio.analysis.findings import (
    capacity,
    captivity,
    decline,
    failures,
    must_never,
    piling_up,
    ranking,
    remedies,
    spoilers,
    variants,
    weakest,
)
from studio.analysis.findings.contract import Finder, Finding, Subject
from studio.analysis.selection import select
from studio.core import names
from studio.core.table import ScoreTable
from studio.core.view import View

USUAL: tuple[Finder, ...] = (
    ranking.find,
    weakest.find,
    decline.find,
    capacity.find,
    remedies.find,
    spoilers.find,
)
BY_NAME: dict[str, Finder] = {
    "power_law": piling_up.power_law,
    "crowding": piling_up.crowding,
    "costly_rules": piling_up.costly_rules,
    "failures": failures.find,
    "by_layout": partial(variants.by_tag, "layout", "Layout of the rules"),
    "by_order": partial(variants.by_tag, "order", "Order of the rules"),
    "by_wording": partial(variants.by_tag, "wording", "Across wordings"),
    "by_examples": partial(variants.by_tag, "examples", "With examples"),
    "by_asking": partial(variants.by_tag, "asked", "Together or apart"),
    "pace": partial(variants.pace, "asked"),
    "captivity": captivity.find,
}
ON_THEIR_OWN = frozenset({"captivity"})
"""Where one of these is asked for, a pooled share of rules kept would mislead, and is not told."""


def find(table: ScoreTable, view: View) -> tuple[Finding, ...]:
    """The most important first. They follow the view's filters and switches, not its axes."""
    budget.checked(view.reliability)
    for name in view.findings:
        if name not in BY_NAME:
            raise names.unknown(name, "finding", BY_NAME)
    # Keeping only the checks that got some score or label would settle every finding beforehand.
    fair = (each for each in view.filters if axes.find(table, each.axis).level != "score")
    view = replace(view, filters=tuple(fair))
    subject = Subject(view, select(table, replace(view, x="", series="setup")))
    if not len(subject.rows):
        return ()
    usual = USUAL if ON_THEIR_OWN.isdisjoint(view.findings) else (spoilers.find,)
    finders = (must_never.find, *(BY_NAME[name] for name in view.findings), *usual)
    found = [finding for finder in finders for finding in finder(subject)]
    found.sort(key=_rank)
    rules = [finding.rule for finding in found]
    for at, finding in enumerate(found):
        if finding.rule and finding.rule in rules[:at]:
            found[at] = replace(finding, rank=finding.rank + 15)
    return tuple(sorted(found, key=_rank))


def _rank(finding: Finding) -> int:
    return finding.rank
