"""Means and their intervals, where whole groups, not single checks, are the independent units.

docs/methods/statistics.md explains the methods, and gives their measured coverage.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from studio.core.results.table import Floats, Ints, combine

ALPHA = 0.05


@dataclass(frozen=True, eq=False)
class Observed:
    """Values in 0..ceiling, each belonging to one cell of a chart and to one group."""

    cell: Ints
    group: Ints
    value: Floats
    weight: Floats | None = None
    """How many observations each value is the mean of. None is one each."""
    ceiling: float = 1.0

    def by_group(self) -> "Observed":
        """One value for each group in each cell, sorted by cell and then group."""
        number, first = combine(self.cell, self.group)
        weight = np.bincount(number, self.weight).astype(np.float64)
        values = self.value if self.weight is None else self.value * self.weight
        means = np.bincount(number, values) / weight
        return Observed(self.cell[first], self.group[first], means, weight, self.ceiling)

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.value)) if self.weight is None else self.weight


@dataclass(frozen=True, eq=False)
class Estimates:
    """An entry for each cell; NaN where it has no observations."""

    mean: Floats
    low: Floats
    high: Floats
    n: Floats
    groups: Ints


def normal_quantile(alpha: float) -> float:
    return NormalDist().inv_cdf(1 - alpha / 2)


def t_quantile(groups: Ints, alpha: float) -> Floats:
    from scipy.special import stdtrit

    distinct, back = np.unique(np.maximum(groups - 1, 1), return_inverse=True)
    return np.asarray(stdtrit(distinct, 1 - alpha / 2), dtype=np.float64)[back]


def jackknife(groups: Observed, size: int) -> tuple[Floats, Floats, Floats, Ints]:
    """By cell: the mean, its variance from leaving out each group in turn, n, and the groups."""
    cell, weight = groups.cell, groups.weights
    n = np.bincount(cell, weight, size).astype(np.float64)
    count = np.bincount(cell, minlength=size)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.bincount(cell, groups.value * weight, size) / n
        shift = np.nan_to_num(
            weight * (groups.value - mean[cell]) / (n[cell] - weight), posinf=0, neginf=0
        )
        variance = np.bincount(cell, shift**2, size) * (count - 1) / count
    return mean, variance, n, count


def estimate(observed: Observed, size: int, alpha: float = ALPHA) -> Estimates:
    groups, top = observed.by_group(), observed.ceiling
    mean, variance, n, count = jackknife(groups, size)
    with np.errstate(divide="ignore", invalid="ignore"):
        fewest = n**2 / np.bincount(groups.cell, groups.weights**2, size)
    low, high = interval(mean / top, variance / top**2, n, count, fewest, alpha)
    return Estimates(mean, np.minimum(low * top, mean), np.maximum(high * top, mean), n, count)


def interval(
    share: Floats, variance: Floats, n: Floats, groups: Ints, fewest: Floats, alpha: float = ALPHA
) -> tuple[Floats, Floats]:
    """Wilson's interval, at the number of independent observations that the data are worth.

    `fewest` is that number if each group were all kept or all broken. A variance that rests on
    few breaks (or few successes) cannot show that it is any better, so we lean towards `fewest`
    then; at 0% and 100% it is all that we have, and the interval stays open.
    """
    z = normal_quantile(alpha)
    share = np.clip(share, 0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = share * (1 - share)
        measured = (t_quantile(groups, alpha) / z) ** 2 * variance / np.maximum(spread, 1e-12)
        prior = np.minimum(2.5 * np.sqrt(n / groups), 7)
        doubt = np.where(groups > 1, (prior / (prior + n * np.minimum(share, 1 - share))) ** 2, 1)
        q = z**2 * np.minimum((1 - doubt) * measured + doubt / fewest, 1 / fewest)
        centre = (share + q / 2) / (1 + q)
        half = np.sqrt(q * spread + q**2 / 4) / (1 + q)
    # Conversations that fail from start to end may be rare enough to be missing from the sample,
    # so the interval reaches the share with five more groups, half all kept and half all broken.
    unseen = (share * fewest + 2.5) / (fewest + 5)
    low, high = np.minimum(centre - half, unseen), np.maximum(centre + half, unseen)
    return np.clip(low, 0, share), np.clip(high, share, 1)
