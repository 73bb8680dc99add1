"""One paired difference, as plain figures."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from studio.analysis.statistics import paired
from studio.analysis.statistics.intervals import ALPHA, Observed, jackknife, normal_quantile

_FOUR_IN_FIVE = 0.8416
"""The normal quantile for 80% power."""


@dataclass(frozen=True, slots=True)
class Gap:
    """After minus before. The figures are None where the two have nothing in common."""

    groups: int = 0
    before: float | None = None
    after: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    clear: bool = False
    """Whether it is more than noise."""
    needed: int | None = None
    """For a close call: further groups that would show a gap of this size four times in five."""
    worst: float | None = None
    best: float | None = None
    """The difference at its extremes, where missing verdicts matter. They take in low and high."""
    doubt: Literal["", "missing", "hollow"] = ""
    """Why it is not clear although it is more than noise: missing verdicts could reverse it, or the
    one ahead says nothing."""


def allowance(before: Observed, after: Observed, size: int) -> float:
    """The alpha for each of many cells: Bonferroni's, with Tarone's refinement.

    A cell that would not be clear even had all its changes gone one way can raise no false alarm,
    and so takes no share.
    """
    sizes = Observed(before.cell, before.group, np.abs(after.value - before.value), before.weight)
    least = paired.against_zero(sizes, size).p
    return ALPHA / max(int((least < ALPHA).sum()), 1)


def gap_at(
    before: Observed, after: Observed, size: int, alpha: float, level: float = ALPHA
) -> list[Gap]:
    """For each cell. The two sides are as `paired.pair` gives them.

    A stricter alpha bears only on what is clear. The range is at `level`, as charts draw it.
    """
    found = paired.difference(before, after, size, level)
    a, b = jackknife(before, size)[0], jackknife(after, size)[0]
    gaps = []
    for at, groups in enumerate(found.groups.tolist()):
        if not groups:
            gaps.append(Gap())
            continue
        change, clear, needed = float(found.mean[at]), bool(found.p[at] < alpha), None
        if not clear and abs(change) > 1e-9:
            reach = (normal_quantile(alpha) + _FOUR_IN_FIVE) * float(found.error[at])
            needed = max(math.ceil(groups * (reach / change) ** 2) - groups, 5)
        low, high = float(found.low[at]), float(found.high[at])
        gaps.append(Gap(groups, float(a[at]), float(b[at]), change, low, high, clear, needed))
    return gaps
