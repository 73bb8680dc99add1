"""Intervals that stay valid however often they are looked at, for a run that stops when clear.

docs/methods/statistics.md explains the methods, and gives their measured error rates.
"""

import math
from dataclasses import replace

import numpy as np

from studio.analysis.comparing.gap import Gap
from studio.analysis.statistics.intervals import ALPHA, Observed
from studio.core.results.table import Floats, ScoreTable

MARGIN = 0.05
"""A difference in a share that is surely smaller than this does not matter."""
_MOST_STAKED = 0.75
_FIRST_GUESS = 0.25
"""Of a change's mean square, before any has been seen."""
_HALVINGS = 12
_TIGHTEST_AT = 50
"""The number of groups at which `allowing` widens an interval least."""


def refutes(changes: Floats, weights: Floats, mean: float, alpha: float = ALPHA) -> bool:
    """Whether betting on each change in turn, that it exceeds `mean`, has paid 2 / alpha fold.

    Each stake is set from the earlier changes alone. If the true mean is no higher, Ville's
    inequality gives the capital a chance of alpha / 2 of ever getting there.
    """
    gain = (changes - mean) * weights / np.maximum.accumulate(weights)
    seen, squares = np.cumsum(gain) - gain, np.cumsum(gain**2) - gain**2
    stake = np.clip(seen / (_FIRST_GUESS + squares), 0, _MOST_STAKED / max(1 + mean, 1e-9))
    return bool(np.log1p(stake * gain).sum() >= math.log(2 / alpha))


def lower_bound(changes: Floats, weights: Floats) -> float:
    """Of the weighted mean of changes in -1..1, in the order in which they were drawn."""
    mean = float(np.average(changes, weights=weights))
    above = mean > 0 and refutes(changes, weights, 0)
    low, high = (0.0, mean) if above else (-1.0, min(mean, 0))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if refutes(changes, weights, middle) else (low, middle)
    return low


def betting(gap: Gap, before: Observed, after: Observed, alpha: float) -> Gap:
    """The gap between two shares with a betting confidence sequence as its range."""
    if gap.difference is None:
        return gap
    changes, weights = after.value - before.value, before.weights
    clear = refutes(changes * np.sign(gap.difference), weights, 0, alpha)
    low, high = lower_bound(changes, weights), -lower_bound(-changes, weights)
    return replace(gap, low=low, high=high, clear=clear, needed=None)


def is_negligible(gap: Gap) -> bool:
    ends = [each for each in (gap.low, gap.high, gap.worst, gap.best) if each is not None]
    return bool(ends) and not gap.doubt and max(map(abs, ends)) < MARGIN


def allowing(table: ScoreTable, alpha: float = ALPHA) -> float:
    """The alpha at which a usual interval is as wide as Robbins's normal mixture boundary."""
    if not table.stops_when_clear or not table.cases:
        return alpha
    surprise = -2 * math.log(alpha)
    time = (int(table.group_of_case.max()) + 1) * (surprise + math.log1p(surprise)) / _TIGHTEST_AT
    return math.erfc(math.sqrt((1 + 1 / time) * (math.log1p(time) + surprise) / 2))
