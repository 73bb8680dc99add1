"""Comparisons whose right answer is known."""

from dataclasses import replace

import numpy as np
import pytest

from studio.analysis import findings
from studio.analysis.charts import query
from studio.analysis.comparing.comparison import compare
from studio.analysis.comparing.gap import allowance
from studio.analysis.statistics import paired
from studio.analysis.statistics.intervals import Observed
from studio.core.results.table import RuleInfo
from studio.core.results.view import View
from tests.fakes.results import CUT, NA, store, table


def test_twelve_small_gains_and_no_loss_are_clear():
    before = np.ones((24, 8, 20))
    before[:12, 0, 0] = 0
    gap = compare(table({"A": before, "B": np.ones_like(before)}), "A", "B").gap
    assert gap.clear and gap.low > 0


def test_a_mended_rule_does_not_hide_behind_rules_that_never_changed():
    before, after = np.ones((2, 11, 1, 22))
    before[3:, 0, 0], after[10:, 0, 0] = 0, 0
    found = compare(table({"A": before, "B": after}), "A", "B")
    assert [each.rule for each in found.rules if each.gap.clear] == ["0"]
    assert "“0” clearly got better, from 27% to 91%." in found.verdict


def test_among_many_noisy_rules_one_is_seldom_called_changed():
    rng = np.random.default_rng(1)
    rates, (rule, group) = np.linspace(0.5, 0.99, 20), np.indices((20, 24)).reshape(2, -1)

    def alarm():
        a, b = (Observed(rule, group, rng.binomial(2, rates[rule]) / 2) for _ in "ab")
        return (paired.difference(a, b, 20).p < allowance(a, b, 20)).any()

    assert np.mean([alarm() for _ in range(600)]) <= 0.05


@pytest.mark.parametrize(("cut", "clear"), [(7, True), (9, False), (55, False)])
def test_nobody_is_better_whom_the_missing_verdicts_could_overturn(cut, clear):
    before, after = np.ones((2, 200, 1))
    before[:8], after[200 - cut :] = 0, CUT
    found = compare(table({"A": before, "B": after}), "A", "B")
    assert (found.gap.clear, found.rules[0].gap.clear) == (clear, clear)
    assert found.verdict.startswith("B keeps" if clear else "Cannot be called")


def test_a_rule_that_no_longer_comes_up_was_mended():
    before, after = np.full((2, 20, 3), float(NA))
    before[:14, 1] = 0
    found = compare(table({"A": before, "B": after}), "A", "B")
    assert (found.gap.before, found.gap.after, found.gap.clear) == (0, 1, True)
    assert "In 14 checks a rule came up for only one" in " ".join(found.notes)


def test_a_whole_conversation_rule_pairs_wherever_its_verdict_stands():
    before, after = np.full((2, 20, 4), float(NA))
    before[:10, 1], before[10:, 3], after[:, 3] = 0, 1, 1
    made = table({"A": before, "B": after}, rules=[RuleInfo("Confirm.", "Confirm.", whole=True)])
    gap = compare(made, "A", "B").gap
    assert (gap.before, gap.after) == (0.5, 1)


def test_a_rules_change_has_the_range_that_its_chart_has():
    rng = np.random.default_rng(2)
    made = table({name: 1.0 * (rng.random((30, 4, 5)) < 0.7) for name in "AB"})
    drawn = query.chart(made, View(x="rule", baseline="A")).series[0].points
    told = {each.rule: (each.gap.low, each.gap.high) for each in compare(made, "A", "B").rules}
    assert told == {point.label: (point.low, point.high) for point in drawn}


@pytest.fixture
def two_weeks(workspace):
    old, new = np.ones((2, 30, 2, 3))
    new[:12, :, 0], old[:5, 0, 1] = 0, 0
    store(
        workspace, "last week", table(old, rules=["Be kind.", "Use under 50 words.", "No links."])
    )
    made = table(new, rules=["Be kind.", "Use under 80 words.", "No links."])
    made = replace(made, checks=(*made.checks[:2], RuleInfo("Gone", "Gone", counts=False)))
    store(workspace, "this week", made)
    return workspace.results


@pytest.mark.parametrize("runs", [["last week", "this week"], ["this week", "last week"]])
def test_the_older_run_is_before_however_they_are_named(two_weeks, runs):
    [found] = [each for each in two_weeks.findings(runs) if each.kind == "ranking"]
    assert found.pair == ("A (last week)", "A (this week)")
    assert found.tone == "bad" and found.text.startswith("Worse than before: ")


def test_rules_that_were_edited_added_or_removed_are_listed(two_weeks):
    runs, names = ["last week", "this week"], ["A (last week)", "A (this week)"]
    assert [each.sentence for each in two_weeks.compare(runs, *names).edits] == [
        "Edited: “Use under 50 words” broke 5 of the 60 times that it came up; "
        "now “Use under 80 words” broke 0 of the 60 times that it came up.",
        "Removed: “No links” broke 0 of the 60 times that it came up.",
    ]
    backwards = two_weeks.compare(runs, *names[::-1])
    assert [each.change for each in backwards.edits] == ["edited", "added"]
    assert backwards.verdict.startswith("Worse than before: ")


def test_a_weak_rule_has_the_range_that_its_chart_has():
    made = np.ones((30, 2, 8))
    made[:, :, 0] = 0
    [found] = [each for each in findings.find(table(made), View()) if each.kind == "weakest"]
    assert f"likely 0 to {query.chart(table(made), found.view).series[0].points[0].high:.0%}" in (
        found.text
    )


def test_the_best_and_worst_case_take_in_the_likely_range():
    [point] = query.chart(table([[1]] * 5 + [[0]] * 4 + [[CUT]]), View()).series[0].points
    assert point.worst <= point.low < 0.5 and 0.6 < point.high <= point.best
