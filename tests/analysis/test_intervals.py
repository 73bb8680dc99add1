"""The intervals and tests hold their promises in seeded simulations with correlated turns."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from studio.analysis.statistics import paired
from studio.analysis.statistics.intervals import Observed, estimate

RATES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
TRIALS = 2000


def observed(means, turns):
    """Each row of the arrays is a trial, and becomes a cell; each column is a conversation."""
    trial, group = np.indices(means.shape)
    return Observed(trial.ravel(), group.ravel(), means.ravel(), turns.ravel().astype(float))


def lengths(rng, conversations, turns):
    shape = (TRIALS, conversations)
    return rng.integers(1, 17, shape) if turns == "ragged" else np.full(shape, turns)


def own_rates(rng, rate, correlation, shape):
    strength = 1 / correlation - 1
    return rng.beta(rate * strength, (1 - rate) * strength, shape)


def coverage(conversations, turns, correlation, all_or_nothing=False):
    rng, covered = np.random.default_rng(7), []
    for rate in RATES:
        n = lengths(rng, conversations, turns)
        kept = rng.binomial(n, own_rates(rng, rate, correlation, n.shape))
        if all_or_nothing:
            whole = n * (rng.random(n.shape) < rate)
            kept = np.where(rng.random(n.shape) < correlation, whole, rng.binomial(n, rate))
        found = estimate(observed(kept / n, n), TRIALS)
        covered.append(((found.low <= rate) & (rate <= found.high)).mean())
    return np.mean(covered), min(covered)


@pytest.mark.parametrize("conversations", [30, 100])
@pytest.mark.parametrize(
    ("turns", "correlation"),
    [(1, 0.5), (8, 0.02), (8, 0.3), (8, 0.7), ("ragged", 0.3), (80, 0.05), (80, 0.3), (40, 0.6)],
)
def test_intervals_cover_the_truth_about_95_times_in_100(conversations, turns, correlation):
    average, lowest = coverage(conversations, turns, correlation)
    assert 0.93 <= average <= 0.97
    assert lowest >= 0.90


@pytest.mark.parametrize("conversations", [30, 100])
@pytest.mark.parametrize(("turns", "share"), [(8, 0.3), (20, 0.3)])
def test_they_cover_it_where_some_conversations_are_all_or_nothing(conversations, turns, share):
    average, lowest = coverage(conversations, turns, share, all_or_nothing=True)
    assert 0.93 <= average <= 0.97
    assert lowest >= 0.90


@pytest.mark.parametrize("kept", [0, 1, 11, 29, 30])
def test_one_verdict_a_conversation_gives_wilsons_interval(kept):
    values = (np.arange(30) < kept).astype(float)
    found = estimate(Observed(np.zeros(30, int), np.arange(30), values), 1)
    expected = stats.binomtest(kept, 30).proportion_ci(method="wilson")
    assert (found.low[0], found.high[0]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("value", [0.0, 1.0])
def test_a_perfect_record_counts_each_conversation_once(value):
    found = estimate(observed(np.full((1, 30), value), np.full((1, 30), 200)), 1)
    assert found.high[0] - found.low[0] == pytest.approx(1.96**2 / (30 + 1.96**2), rel=1e-3)


@given(st.lists(st.tuples(st.integers(0, 5), st.floats(0, 1)), min_size=1, max_size=40))
def test_an_interval_holds_its_mean_and_never_collapses(pairs):
    group, value = map(np.array, zip(*pairs, strict=True))
    found = estimate(Observed(np.zeros_like(group), group, value), 1)
    assert found.mean[0] == pytest.approx(value.mean())
    assert 0 <= found.low[0] <= found.mean[0] <= found.high[0] <= 1 + 1e-12
    assert found.high[0] - found.low[0] > 1e-3


def false_alarms(conversations, turns, rate):
    rng = np.random.default_rng(11)
    n = lengths(rng, conversations, turns)
    shared = own_rates(rng, rate, 0.2, n.shape).clip(0.001, 0.999)
    a, b = (rng.binomial(n, own_rates(rng, shared, 0.3, n.shape)) / n for _ in range(2))
    return (paired.difference(observed(a, n), observed(b, n), TRIALS).p < 0.05).mean()


@pytest.mark.parametrize("conversations", [5, 12, 30, 200])
@pytest.mark.parametrize("turns", [1, 8, "ragged"])
def test_identical_models_are_seldom_called_different(conversations, turns):
    # One standard error of these simulations is half a point.
    assert max(false_alarms(conversations, turns, rate) for rate in (0.5, 0.8, 0.95)) <= 0.06


def test_a_real_gap_is_found_and_its_interval_covers_it():
    rng = np.random.default_rng(3)
    n = lengths(rng, 100, 8)
    shared = own_rates(rng, 0.8, 0.3, n.shape)
    a, b = rng.binomial(n, shared) / n, rng.binomial(n, shared * 0.875) / n
    found = paired.difference(observed(a, n), observed(b, n), TRIALS)
    assert (found.p < 0.05).mean() > 0.95
    assert 0.93 <= ((found.low <= -0.1) & (found.high >= -0.1)).mean() <= 0.97


def test_with_many_changes_it_is_the_paired_t_test():
    a, b = np.random.default_rng(5).random((2, 1, 3000))
    found = paired.difference(observed(a, np.ones_like(a)), observed(b, np.ones_like(b)), 1)
    expected = stats.ttest_rel(b[0], a[0])
    assert found.p[0] == pytest.approx(expected.pvalue, rel=0.1)
    assert (found.low[0], found.high[0]) == pytest.approx(expected.confidence_interval(), abs=1e-4)


@pytest.mark.parametrize(("changed", "clear"), [(0, False), (3, False), (5, True)])
def test_a_few_changes_one_way_are_judged_as_a_t_test_would(changed, clear):
    ones, after = np.ones((1, 30)), (np.arange(30) < changed)[None].astype(float)
    found = paired.difference(observed(0 * ones, ones), observed(after, ones), 1)
    assert (found.p[0] < 0.05) == (found.low[0] > 0) == clear
    assert found.high[0] > found.mean[0]


def test_holm_multiplies_by_the_tests_that_remain():
    corrected = paired.holm(np.array([0.01, np.nan, 0.04, 0.03]))
    assert corrected == pytest.approx([0.03, 1, 0.06, 0.06])
