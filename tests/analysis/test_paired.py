"""The paired test's power and false alarms, beside SciPy's t test and a sign-flip test."""

import numpy as np
import pytest
from scipy import stats

from studio.analysis.statistics import paired
from studio.analysis.statistics.intervals import Observed
from studio.analysis.statistics.sign_flips import sign_flip

SIZES = {
    "yes or no": lambda rng, shape: np.ones(shape),
    "small": lambda rng, shape: rng.integers(1, 4, shape) / 160,
    "lumpy": lambda rng, shape: np.where(rng.random(shape) < 0.15, 0.8, 0.02),
    "skewed": lambda rng, shape: np.minimum(rng.lognormal(-3, 1.2, shape), 1),
}


def changes(rng, kind, trials, groups, moving, upward):
    shape = trials, groups
    signs = np.where(rng.random(shape) < upward, 1, -1) * (rng.random(shape) < moving)
    return signs * SIZES[kind](rng, shape)


def ours(made):
    trial, group = np.indices(made.shape)
    return paired.against_zero(Observed(trial.ravel(), group.ravel(), made.ravel()), len(made))


def best_power(rng, made, flips=999):
    mean, spread = made.mean(axis=1), made.std(axis=1, ddof=1) / np.sqrt(made.shape[1])
    by_t = np.abs(mean) > stats.t.ppf(0.975, made.shape[1] - 1) * spread
    totals = np.abs(made @ rng.choice([-1.0, 1.0], (made.shape[1], flips)))
    by_flips = (totals >= np.abs(made.sum(axis=1))[:, None] - 1e-12).mean(axis=1) < 0.05
    return max(by_t.mean(), by_flips.mean())


@pytest.mark.parametrize("kind", SIZES)
@pytest.mark.parametrize(("groups", "moving"), [(12, 0.6), (24, 0.2), (24, 0.5), (100, 0.1)])
def test_it_is_nearly_as_strong_as_the_better_of_t_and_sign_flips(kind, groups, moving):
    rng = np.random.default_rng(1)
    made = changes(rng, kind, 500, groups, moving, 0.92)
    assert (ours(made).p < 0.05).mean() >= best_power(rng, made) - 0.05


@pytest.mark.parametrize("kind", SIZES)
def test_changes_that_go_either_way_alike_are_seldom_clear(kind):
    rng = np.random.default_rng(2)
    settings = (12, 0.6), (24, 0.2), (24, 1), (100, 0.1)
    assert np.mean([ours(changes(rng, kind, 1000, *s, 0.5)).p < 0.05 for s in settings]) <= 0.05


def test_the_sign_flip_test_is_scipys_exact_one():
    made = np.array([0.5, 0.25, 0.25, -0.1, 1, 0.2, -0.25, 0.4, 0.75])
    expected = stats.permutation_test((made,), np.sum, permutation_type="samples").pvalue
    assert sign_flip(made) == pytest.approx(expected)
    assert sign_flip(np.full(12, 0.01)) == pytest.approx(stats.binomtest(12, 12).pvalue)
