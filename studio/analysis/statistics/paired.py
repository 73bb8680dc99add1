"""Differences between two things measured on the same groups, and whether they are noise."""

from dataclasses import dataclass

import numpy as np

from studio.analysis.statistics.intervals import ALPHA, Estimates, Observed, jackknife, t_quantile
from studio.analysis.statistics.sign_flips import MOST_CHANGES, sign_flip
from studio.core.results.table import Floats, Ints, combine

FEWEST_CHANGES = 4
"""Fewer groups that changed are never a clear difference."""
_NO_CHANGE = 1e-12
_FOR_THE_CHOICE = 1.09
_FEWEST_FOR_T = 6
_ALIKE, _MOSTLY = 0.9, 0.75


@dataclass(frozen=True, eq=False)
class Differences(Estimates):
    error: Floats
    p: Floats
    """Two-sided. It is under alpha exactly where the interval leaves out 0."""
    moved: Ints
    """How many of the groups changed."""


def pair(before: Observed, after: Observed) -> tuple[Observed, Observed]:
    """Both by group, kept to the groups that both have in a cell, and weighted alike."""
    a, b = before.by_group(), after.by_group()
    key = combine(np.concatenate([a.cell, b.cell]), np.concatenate([a.group, b.group]))[0]
    both = (np.bincount(key) == 2)[key]
    in_a, in_b = both[: len(a.cell)], both[len(a.cell) :]
    weight = np.minimum(a.weights[in_a], b.weights[in_b])
    cell, group, top = a.cell[in_a], a.group[in_a], max(a.ceiling, b.ceiling)
    return (
        Observed(cell, group, a.value[in_a], weight, top),
        Observed(cell, group, b.value[in_b], weight, top),
    )


def difference(before: Observed, after: Observed, size: int, alpha: float = ALPHA) -> Differences:
    """After minus before, by cell."""
    a, b = pair(before, after)
    changes = Observed(a.cell, a.group, b.value - a.value, a.weight, a.ceiling)
    # Sides that are differences themselves can lie further apart than the ceiling.
    signed = bool((a.value < 0).any() or (b.value < 0).any())
    return against_zero(changes, size, alpha, bounded=not signed)


def against_zero(
    changes: Observed, size: int, alpha: float = ALPHA, *, bounded: bool = True
) -> Differences:
    """A test by cell on changes, one for each group. The ceiling is the size of a large one."""
    from scipy.special import stdtrit

    mean, variance, n, groups = jackknife(changes, size)
    cell, top = changes.cell, changes.ceiling
    moved = np.bincount(cell[np.abs(changes.value) > _NO_CHANGE], minlength=size)
    p = _p_values(changes, mean, variance, groups, moved)
    critical = t_quantile(groups, alpha)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Two imagined groups, one changed each way by a typical amount, keep the interval open
        # when few groups changed. For yes-or-no outcomes this is Bonett and Price's adjustment.
        unseen = top**2 * np.minimum(groups / n, 1)
        typical = (np.bincount(cell, changes.value**2, size) + unseen) / (moved + 1)
        error = np.sqrt(variance + 2 * typical / groups**2)
        # Where the test is surer than that, the interval is the one which agrees with it.
        implied = np.abs(mean / stdtrit(np.maximum(groups - 1, 1), np.maximum(p, 1e-100) / 2))
    half = critical * np.where(p < alpha, np.minimum(error, implied), error)
    limit = top if bounded else np.inf
    low, high = np.maximum(mean - half, -limit), np.minimum(mean + half, limit)
    unsure = p >= alpha
    low, high = (
        np.where(unsure, np.minimum(low, 0), low),
        np.where(unsure, np.maximum(high, 0), high),
    )
    return Differences(mean, low, high, n, groups, error, p, moved)


def _p_values(
    changes: Observed, mean: Floats, variance: Floats, groups: Ints, moved: Ints
) -> Floats:
    """The t test is the stronger where few groups changed, and the sign-flip test where one change
    dwarfs the rest. This takes the lesser of the two, made stricter for having had the choice."""
    from scipy.special import stdtr

    with np.errstate(divide="ignore", invalid="ignore"):
        by_t = 2 * stdtr(np.maximum(groups - 1, 1), -np.abs(mean) / np.sqrt(variance))
    p = np.where(moved >= FEWEST_CHANGES, by_t * _FOR_THE_CHOICE, 1)
    pull = changes.value * changes.weights
    changed = np.flatnonzero(np.abs(changes.value) > _NO_CHANGE)
    changed = changed[np.argsort(changes.cell[changed], kind="stable")]
    ends = np.cumsum(moved)
    # A total within one standard deviation of zero is common under any flipping of signs.
    total, spread = (np.bincount(changes.cell, each, len(p)) for each in (pull, pull**2))
    promising = (total**2 > spread) & (moved >= FEWEST_CHANGES) & (moved <= MOST_CHANGES)
    for at in np.flatnonzero(promising).tolist():
        mine = pull[changed[ends[at] - moved[at] : ends[at]]]
        exact = sign_flip(mine)
        alike = np.abs(mine).min() > _ALIKE * np.abs(mine).max()
        # The t test raises too many alarms where most groups changed, and all by much the same.
        if groups[at] < _FEWEST_FOR_T or (alike and moved[at] > _MOSTLY * groups[at]):
            p[at] = exact
        else:
            p[at] = min(max(p[at], 2.0 ** (1 - groups[at])), exact * _FOR_THE_CHOICE)
    return np.where(groups > 0, np.minimum(p, 1), np.nan)


def holm(p: Floats) -> Floats:
    """P-values corrected for there being many of them. NaN is no test, and becomes 1."""
    tested = np.flatnonzero(~np.isnan(p))
    order = tested[np.argsort(p[tested])]
    corrected = np.ones(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
