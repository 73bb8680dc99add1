"""Where each figure of the web report leads: to the conversations that are behind it.

A link is the query that the page's script reads. It sets the reader's own filters where those can
say what the figure is about, and otherwise names a Pick, which lists the conversations.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlencode

import numpy as np

from studio.analysis import wording
from studio.analysis.charts import axes
from studio.analysis.charts.chart import Chart, Point, Series
from studio.analysis.findings.contract import Finding
from studio.analysis.summary import RuleCount, RuleResult
from studio.analysis.tables.rows import Rows
from studio.analysis.tables.selection import narrow, select
from studio.core.results.view import Filter, View
from studio.sharing.outgoing import Outgoing
from studio.sharing.report.figures import unchecked
from studio.sharing.report.first_page import ShownBreak
from studio.sharing.report.transcripts import Pass

_BROKE, _UNCHECKED, _ANY = "broke", "unchecked", ""
_WHICH = {_BROKE: "the breaks behind", _UNCHECKED: "the missing verdicts behind", _ANY: "all of"}


@dataclass(frozen=True, slots=True)
class Pick:
    title: str
    turns: Mapping[int, int]
    """By a conversation's number in the page, the turn to open it at."""


class Links:
    """Each method gives a query, or "" where there is nothing to lead to."""

    def __init__(
        self,
        leaving: Outgoing,
        held: Mapping[Pass, int],
        rules: Mapping[str, int],
        setups: Mapping[str, int],
    ) -> None:
        self._leaving, self._held = leaving, held
        self._numbers = {"setup": setups, "rule": rules}
        table = leaving.table()
        self._side = {check.label for check in table.checks if not check.counts}
        self._round = axes.spelling(table, "round")
        self._rows = lru_cache(4)(self._select)
        self._made: dict[tuple[View, tuple[Filter, ...], bool], str] = {}
        self.picks: list[Pick] = []

    def of_rule(self, rule: RuleResult, count: RuleCount) -> str:
        if not count.times and not count.missing:
            return ""
        filters = Filter("setup", (count.setup,)), Filter("rule", (rule.label,))
        outcome = _outcome(count.broke, count.times)
        return self._link(View(), filters, wording.quoted(rule.text), outcome)

    def of_setup(self, name: str) -> str:
        return self._link(View(), (Filter("setup", (name,)),), name, _ANY)

    def of_example(self, example: ShownBreak) -> str:
        if example.source not in self._held:
            return ""
        return self._pick("the example", {self._held[example.source]: example.turn})

    def of_point(self, chart: Chart, series: Series, point: Point) -> str:
        if chart.kind == "correlation" or (point.mean is None and not unchecked(point)):
            return ""
        place = wording.tooltip(chart, series, point).partition("\n")[0]
        title = wording.quoted(f"{chart.title}: {place}", 200)
        known = None if point.broke is None else _outcome(point.broke, 1)
        return self._link(chart.view, point.filters, title, known)

    def of_finding(self, finding: Finding) -> str:
        """A warning, or good news, is as much about the replies that broke nothing."""
        title = f"the finding {wording.quoted(finding.title)}"
        whole = finding.tone == "caution" or (finding.tone == "good" and not finding.pair)
        return self._link(finding.view, finding.filters, title, whole=whole)

    def _link(
        self,
        view: View,
        filters: tuple[Filter, ...],
        title: str,
        outcome: str | None = None,
        *,
        whole: bool = False,
    ) -> str:
        if not self._held:
            return ""
        fields = self._fields(view, (*view.filters, *filters))
        if fields is not None and outcome is not None:
            return _query(fields, outcome)
        if (key := (view, filters, whole)) not in self._made:
            rows = self._rows(view, filters)
            rows = rows.take(rows.scored | rows.missing)
            outcome = _outcome(0 if whole else int(rows.broken.sum()), int(rows.scored.sum()))
            if not len(rows):
                self._made[key] = ""
            elif fields is not None:
                self._made[key] = _query(fields, outcome)
            else:
                turns = self._turns(rows.take(rows.broken) if outcome == _BROKE else rows)
                self._made[key] = self._pick(f"{_WHICH[outcome]} {title}", turns)
        return self._made[key]

    def _select(self, view: View, filters: tuple[Filter, ...]) -> Rows:
        """The points of a series share all their filters but the last, and so most of the work."""
        if filters:
            return narrow(self._rows(view, filters[:-1]), filters[-1:])
        return select(self._leaving.table(view), view)

    def _fields(self, view: View, filters: tuple[Filter, ...]) -> dict[str, str] | None:
        """The reader's filters that select the same checks, if there are such."""
        if self._round in (view.x, view.series) or view.lenient or view.cut_offs is not None:
            return None
        fields: dict[str, str] = {}
        for each in filters:
            if each.exclude or each.axis not in ("setup", "rule", "turn"):
                return None
            if each.axis == "setup" and {*each.values} >= {*self._numbers["setup"]}:
                continue
            if len(each.values) != 1 or (each.axis == "rule" and each.values[0] in self._side):
                return None
            [value] = each.values
            value = value if each.axis == "turn" else str(self._numbers[each.axis].get(value))
            if fields.setdefault(each.axis, value) != value:
                return None
        return fields

    def _turns(self, rows: Rows) -> dict[int, int]:
        """For each conversation that the page holds, its first break or else its first check."""
        table, order = rows.table, np.lexsort((rows.turn, ~rows.broken))
        first = order[np.unique(rows.thread[order], return_index=True)[1]]
        columns = rows.line, rows.case, table.calls.repeat[rows.call], rows.turn
        found = {}
        for line, case, repeat, turn in zip(*(c[first].tolist() for c in columns), strict=True):
            key = Pass(table.lines[line].name, table.cases[case].id, repeat)
            if key in self._held:
                found[self._held[key]] = turn
        return found

    def _pick(self, title: str, turns: Mapping[int, int]) -> str:
        self.picks.append(Pick(title, turns))
        return urlencode({"pick": len(self.picks) - 1})


def _outcome(broke: int, scored: int) -> str:
    return _BROKE if broke else _ANY if scored else _UNCHECKED


def _query(fields: dict[str, str], outcome: str) -> str:
    return urlencode({**fields, "outcome": outcome})
