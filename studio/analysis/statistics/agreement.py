"""How well two raters agree: Cohen's kappa, with an interval that respects conversations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_DRAWS = 4000


@dataclass(frozen=True, slots=True)
class Kappa:
    value: float
    low: float
    high: float
    """The ends of a 95% interval."""


def kappa(first: Sequence[str], second: Sequence[str], clusters: Sequence[str]) -> Kappa | None:
    """None where both raters only ever gave one and the same answer, which chance explains.

    The interval is a Bayesian bootstrap over clusters, with a prior worth two ratings spread over
    the table. A plain bootstrap would call thirty agreeing labels certain proof of kappa = 1.
    """
    categories, codes = np.unique([*first, *second], return_inverse=True)
    size = len(categories)
    if size < 2:
        return None
    names, cluster = np.unique(clusters, return_inverse=True)
    tables = np.zeros((len(names), size * size))
    np.add.at(tables, (cluster, codes[: len(first)] * size + codes[len(first) :]), 1)
    # Clusters with the same table share one draw, so that the cost does not grow with the labels.
    kinds, counts = np.unique(tables, axis=0, return_counts=True)
    random = np.random.default_rng(0)
    drawn = random.gamma(counts, size=(_DRAWS, len(counts))) @ kinds
    drawn += random.gamma(2 / size**2, size=drawn.shape)
    value = float(_kappas(tables.sum(axis=0).reshape(1, size, size))[0])
    low, high = np.quantile(_kappas(drawn.reshape(_DRAWS, size, size)), [0.025, 0.975])
    return Kappa(value, min(float(low), value), max(float(high), value))


def _kappas(tables: NDArray[np.float64]) -> NDArray[np.float64]:
    shares = tables / tables.sum(axis=(1, 2), keepdims=True)
    observed = np.trace(shares, axis1=1, axis2=2)
    chance = (shares.sum(axis=1) * shares.sum(axis=2)).sum(axis=1)
    return np.asarray((observed - chance) / (1 - chance), dtype=np.float64)
