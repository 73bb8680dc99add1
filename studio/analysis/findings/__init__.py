"""Findings in plain sentences, computed from the scores and never written by a model.

A new finder is a module beside these, and an entry below in USUAL. One that a View must ask
for by name belongs to a study.
"""

from dataclasses import replace
from functools import cache

from studio.analysis import budget
from studio.analysis.charts import axes
from studio.analysis.findings import (
    capacity,
    data_quality,
    decline,
    floor,
    must_never,
    ranking,
    remedies,
    weakest,
)
from studio.analysis.findings.contract import Finder, Finding, NamedFinder, Subject
from studio.analysis.tables.selection import select
from studio.core import study_parts
from studio.core.language import names
from studio.core.results.table import ScoreTable
from studio.core.results.view import View

USUAL: tuple[Finder, ...] = (
    ranking.find,
    weakest.find,
    decline.find,
    capacity.find,
    remedies.find,
    data_quality.find,
)
_DESCRIPTIVE = ("weakest", "failures", "must_never", "pace")
"""The kinds that only count what happened, and so are told of a setup at the floor too."""


@cache
def _by_name() -> dict[str, NamedFinder]:
    return {
        each.name: each for module in study_parts.modules("findings") for each in module.FINDERS
    }


def find(table: ScoreTable, view: View) -> tuple[Finding, ...]:
    """The most important first. They follow the view's filters and switches, not its axes."""
    budget.checked(view.reliability)
    for name in view.findings:
        if name not in _by_name():
            raise names.unknown(name, "finding", _by_name())
    # Keeping only the checks that got some score or label would settle every finding beforehand.
    fair = (each for each in view.filters if axes.find(table, each.axis).level != "score")
    view = replace(view, filters=tuple(fair))
    subject = Subject(view, select(table, replace(view, x="", series="setup")))
    if not len(subject.rows):
        return ()
    asked = [_by_name()[name] for name in view.findings]
    usual = (data_quality.find,) if any(each.alone for each in asked) else USUAL
    finders = (must_never.find, *(each.find for each in asked), *usual)
    found = [finding for finder in finders for finding in finder(subject)]
    if usual is USUAL:
        # A study that stands alone has controls of its own.
        low = list(floor.find(subject))
        found = [*low, *(each for each in found if not _claims_effect(each, low))]
    told = {each.rule for each in found if each.kind == must_never.KIND and each.rule}
    found = sorted((f for f in found if f.kind != "weakest" or f.rule not in told), key=_rank)
    rules = [finding.rule for finding in found]
    for at, finding in enumerate(found):
        if finding.rule and finding.rule in rules[:at]:
            found[at] = replace(finding, rank=finding.rank + 15)
    return tuple(sorted(found, key=_rank))


def _claims_effect(finding: Finding, at_floor: list[Finding]) -> bool:
    if finding.kind in _DESCRIPTIVE or finding.tone == "caution" or finding.pair:
        return False
    return any(each.filters[0] in finding.filters for each in at_floor)


def _rank(finding: Finding) -> int:
    return finding.rank
