"""A simulated model with known habits, run through the real study, scorers and analysis."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from studio.analysis import budget, findings
from studio.analysis.charts import query
from studio.analysis.overlays import rule_count
from studio.cli.app import main
from studio.core.dataset import Content
from studio.core.model import RECORDED, Setup
from studio.core.results.view import View
from studio.core.run import Plan
from tests.fakes import results
from tests.fakes.studies import keeping, verdict

SWEEP = View(x="rules", measure="all_kept", overlays=("power", "power_single", "logistic"))


def breaking(rules, broken):
    """A reply that keeps all the rules but the broken ones."""
    stand_ins, extra = [], []
    for rule in rules:
        p = rule.params
        if rule not in broken:
            stand_ins.append(rule)
        elif rule.scorer == "avoids":
            extra.append(p["phrases"][0])
        elif rule.scorer == "avoids_characters":
            extra.append("so,")
        elif rule.scorer == "letter_case":
            stand_ins.append(
                replace(rule, params={"case": "lower" if p["case"] == "upper" else "upper"})
            )
        elif "at_most" in p and "at_least" not in p:
            stand_ins.append(replace(rule, params=p | {"at_least": p["at_most"] + 1}))
    return keeping([*stand_ins, replace(rules[0], scorer="contains", params={"phrases": extra})])


def simulate(workspace, rate):
    """The many-rules study, with recorded replies that keep each rule at this rate.

    Returns the run's name, and for each task and n how many rules its reply was meant to break.
    """
    about = workspace.studies.generate("many-rules").about
    rules, chance, answered, meant = (
        workspace.datasets.rules("many-rules"),
        random.Random(0),
        [],
        [],
    )
    for each in workspace.datasets.conversations("many-rules"):
        own = rules.of(each.id)
        broken = [rule for rule in own if chance.random() > rate]
        answered.append(replace(each, turns=(replace(each.turns[0], reply=breaking(own, broken)),)))
        meant.append(len(broken))
    workspace.datasets.add("answered", Content(answered, rules, about))
    made = workspace.runs.create("answered", Plan((Setup("Simulated", RECORDED),)))
    return workspace.runs.execute(made.name).name, np.reshape(meant, (-1, 10))


def test_the_whole_study_gives_back_exactly_what_a_simulated_model_did(workspace, capsys):
    name, meant = simulate(workspace, 0.9)
    [overall] = workspace.results.chart(name, View(x="")).series[0].points
    assert overall.mean == pytest.approx(1 - meant.sum() / (234 * 55))
    assert overall.low <= 0.9 <= overall.high < overall.low + 0.02
    chart = workspace.results.chart(name, workspace.runs.get(name).about.views[0])
    assert [p.mean for p in chart.series[0].points] == pytest.approx((meant == 0).mean(axis=0))
    n = np.arange(1, 11)
    assert chart.curves[0].ys == pytest.approx((1 - meant.mean(axis=0) / n) ** n)

    assert main(["results", name, "--view", "1"]) == 0
    printed = capsys.readouterr().out
    assert all(f"{curve.name}: error " in printed for curve in chart.curves)
    # 0.9^3 is 0.729 and 0.9^4 is 0.656.
    assert main(["findings", name, "--reliability", "0.7"]) == 0
    assert "70% of replies keep every rule with up to 3 rules" in capsys.readouterr().out


def test_the_intervals_hold_p_its_powers_and_the_budget_nineteen_times_in_twenty():
    held = {"p": [], "powers": [], "budget": []}
    for seed in range(100):
        table = sweep(lambda n: n * 0 + 0.95, tasks=234, seed=seed)
        [rate] = query.chart(table, View(x="")).series[0].points
        points = query.chart(table, replace(SWEEP, overlays=())).series[0].points
        low = budget.from_sweep([(p.x, p.low) for p in points], 0.8)
        high = budget.from_sweep([(p.x, p.high) for p in points], 0.8)
        held["p"].append(rate.low <= 0.95 <= rate.high)
        held["powers"] += [p.low <= 0.95**p.x <= p.high for p in points]
        held["budget"].append(low <= 4 <= high)
    # Two standard errors of a hundred trials below 95%.
    assert all(np.mean(each) >= 0.906 for each in held.values())


def test_each_rule_of_a_set_can_be_broken_while_the_others_are_kept(workspace):
    workspace.studies.generate("many-rules", quick=True)
    for rules in workspace.datasets.rules("many-rules").own.values():
        reply = breaking(rules, rules[-1:])
        assert [rule for rule in rules if verdict(rule, reply).value < 1] == [rules[-1]], reply


@pytest.mark.parametrize(
    ("reliability", "rate", "rules"), [(0.95, 0.975, 2), (0.8, 0.95, 4), (0.9, 0.965, 2)]
)
def test_the_published_budgets_hold(reliability, rate, rules):
    assert budget.from_rate(rate, reliability) == rules


def sweep(rate_at, tasks=600, most=10, seed=1):
    """Outcomes in which a set of n keeps each rule at rate_at(n)."""
    rng, n = np.random.default_rng(seed), np.tile(np.arange(1, most + 1), tasks)
    outcomes = (rng.random((len(n), most)) < rate_at(n)[:, None]).astype(float)
    outcomes[np.arange(most) >= n[:, None]] = results.NA
    return results.table(outcomes[:, None, :], groups=[at // most for at in range(len(n))])


def test_where_rules_crowd_each_other_only_the_rate_at_that_n_predicts():
    table = sweep(lambda n: 0.99 - 0.012 * n)
    measured, single, _ = query.chart(table, SWEEP).curves
    assert measured.ys[-1] == pytest.approx(0.87**10, abs=0.03)
    assert measured.figures["error"] < 0.02
    assert single.ys[-1] == pytest.approx(single.figures["p"] ** 10)
    assert single.figures["last_error"] == pytest.approx(0.978**10 - 0.87**10, abs=0.1)
    titles = [each.title for each in findings.find(table, View(findings=("crowding",)))]
    assert "Rules crowd each other" in titles


def test_the_curves_are_plain_arithmetic_on_a_small_table():
    na = results.NA
    table = results.table([[[1, na]], [[1, na]], [[1, na]], [[0, na]], [[1, 1]], [[0, 0]]])
    measured, single, logistic = query.chart(table, SWEEP).curves
    assert measured.ys == (0.75, 0.5**2) and single.ys == (0.75, 0.75**2)
    assert measured.figures == {"error": 0.125, "last_error": 0.25}
    assert (logistic.ys, logistic.note) == ((), "too little to fit")


def test_the_logistic_fit_recovers_its_line():
    n = np.arange(1.0, 11)
    share = np.array([1 / (1 + math.exp(0.4 * each - 2.5)) for each in n])
    assert rule_count.fit(n, share, n * 0 + 200) == pytest.approx([2.5, -0.4], abs=1e-3)


def test_without_single_rules_there_is_no_curve_from_them():
    table = results.table([[[1, 1, results.NA]], [[1, 0, 1]]])
    assert query.chart(table, SWEEP).curves[1].note == "no reply had just one rule"


def test_time_is_shared_among_the_tasks_of_a_prompt():
    # Every call of the made table takes half a second.
    table = results.table([[[1, results.NA]], [[1, results.NA]], [[1, 0]], [[1, 1]]])
    points = query.chart(table, View(x="rules", measure="seconds")).series[0].points
    assert [(p.low, p.mean, p.high) for p in points] == [(0.5,) * 3, (0.25,) * 3]
