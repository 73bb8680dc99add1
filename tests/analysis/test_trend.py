"""Declines and curves by turn, on simulated chats whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

from studio.analysis import findings, wording
from studio.analysis.charts import query
from studio.core.results.table import RuleInfo
from studio.core.results.view import BY_TURN, CURVE, View
from tests.fakes.results import ENDED, NA, table


def chats(rng, count, rates, leaving=0.0, *, lag=0, coming_up=1.0, spread=0.0):
    """Users leave `lag` turns after a break, with this chance. Each chat has a rate of its own."""
    own = np.array(rates) + rng.uniform(-spread, spread, (count, 1))
    made = (rng.random(own.shape) < own).astype(float)
    made[rng.random(own.shape) >= coming_up] = NA
    leaves = (made == 0) & (rng.random(own.shape) < leaving)
    last = np.where(leaves.any(axis=1), leaves.argmax(axis=1) + lag, len(rates))
    made[np.arange(len(rates)) > last[:, None]] = ENDED
    return table(made)


def claims(made):
    said = findings.find(made, View())
    return any(f.kind in ("decline", "fading") and f.tone == "bad" for f in said)


def curve(made, view=CURVE):
    return query.chart(made, view).series[0].points


def means(made, view=CURVE):
    return [point.mean for point in curve(made, view)]


@pytest.mark.parametrize("more", [{}, {"lag": 1}, {"coming_up": 0.4}, {"spread": 0.14}])
def test_users_who_leave_after_a_break_make_no_decline(more):
    rng = np.random.default_rng(1)
    assert np.mean([claims(chats(rng, 200, [0.85] * 8, 0.4, **more)) for _ in range(80)]) <= 0.05


def test_a_real_decline_is_still_found_where_users_leave():
    rng, rates = np.random.default_rng(2), np.linspace(0.95, 0.7, 8)
    assert np.mean([claims(chats(rng, 200, rates, 0.4)) for _ in range(30)]) >= 0.8


def hard_ones_last_longer():
    """Every turn of the long conversations keeps half, and every turn of the short ones all."""
    made = np.ones((120, 8))
    made[60:, 3:] = ENDED
    made[:60] = (np.arange(60)[:, None] + np.arange(8)) % 2
    return table(made)


def test_hard_conversations_that_last_longer_draw_a_flat_curve_and_no_half_life():
    made = hard_ones_last_longer()
    assert means(made, BY_TURN) == [0.75] * 3 + [0.5] * 5
    assert means(made) == pytest.approx([(180 + 240) / (180 + 480)] * 8)
    for view in (BY_TURN, CURVE):
        [fit] = query.chart(made, replace(view, overlays=("exponential",))).curves
        assert "half_life" not in fit.figures


def test_a_rule_for_the_first_reply_alone_makes_no_rise():
    made = np.ones((30, 4, 2))
    made[:, 0, 1], made[:, 1:, 1] = 0, NA
    assert means(table(made), BY_TURN) == [0.5, 1, 1, 1]
    assert means(table(made)) == pytest.approx([0.8] * 4)


def test_a_curve_that_is_far_from_the_plain_shares_says_so_and_gives_them():
    made = np.ones((30, 4, 2))
    made[:, 0, 1], made[:, 1:, 1] = 0, NA
    chart = query.chart(table(made), CURVE)
    points = chart.series[0].points
    assert [point.unadjusted for point in points] == [0.5, 1, 1, 1]
    assert chart.notes[0].startswith("Adjusted for")
    assert "Before adjusting for which rules came up: 100%" in wording.describe(chart, points[1])
    assert not query.chart(table(np.ones((30, 4))), CURVE).notes[0].startswith("Adjusted")


def test_a_whole_conversation_rule_draws_no_trend_by_where_its_verdict_stands():
    made = np.ones((40, 4, 2))
    made[..., 1] = NA
    made[:20, 1, 1], made[20:, 3, 1] = 0, 1
    rules = ["Be kind.", RuleInfo("Confirm first.", "Confirm first.", whole=True)]
    assert means(table(made, rules=rules)) == pytest.approx([0.9] * 4)


def test_where_nothing_is_uneven_it_is_the_plain_curve():
    made = chats(np.random.default_rng(3), 30, np.linspace(0.9, 0.5, 6))
    assert curve(made) == curve(made, BY_TURN)


def test_it_is_the_least_squares_fit_with_a_level_for_each_conversation():
    made = chats(np.random.default_rng(4), 40, np.linspace(0.8, 0.4, 5), coming_up=0.6)
    scored = made.scores.status == 0
    turn, case = made.calls.turn[scored] - 1, made.calls.case[scored]
    design = np.hstack([np.eye(5)[turn], np.eye(40)[case]])
    effects = np.linalg.lstsq(design, made.scores.value[scored])[0][:5]
    assert np.diff(means(made)) == pytest.approx(np.diff(effects))


def test_its_intervals_cover_a_real_decline_in_sparse_verdicts():
    rng, rates = np.random.default_rng(5), np.linspace(0.85, 0.55, 6)
    curves = (curve(chats(rng, 60, rates, coming_up=0.4, spread=0.15)) for _ in range(80))
    covered = [p.low <= rate <= p.high for each in curves for p, rate in zip(each, rates)]  # noqa: B905
    assert 0.92 <= np.mean(covered) <= 0.99


def test_rules_that_come_up_once_in_a_conversation_draw_no_curve():
    made = np.full((20, 2), float(NA))
    made[:10, 0], made[10:, 1] = 1, 0
    chart = query.chart(table(made), CURVE)
    assert chart.empty and "No rule came up twice in one conversation" in chart.notes[-1]


def test_a_fading_rules_figures_are_those_of_its_chart():
    made = chats(np.random.default_rng(6), 300, np.linspace(0.95, 0.5, 6), 0.2)
    [found] = [each for each in findings.find(made, View()) if each.kind == "fading"]
    points = {point.label: point.mean for point in curve(made, found.view)}
    end = found.filters[-1].values[0]
    assert f"{points['1']:.0%} of first replies and {points[end]:.0%} by turn {end}" in found.text
