"""How often rules were really kept, from a judge's verdicts on everything and a person's on some.

This is prediction-powered inference for verdicts in three classes. The labels show what each of
the judge's answers turns out to be, and those shares are applied to all the answers of that kind.
So labels may be drawn more often from one kind than from another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

from studio.core.results.review import LABELS_FOR_AGREEMENT, CorrectedRate
from studio.core.score import Score, Status

Counts = NDArray[np.float64]
Counted = tuple[int, str, bool, int, int]
"""A setup, a group, whether a person overrode them, a kind of verdict, and how many there are."""
Labelled = tuple[int, str, Score, Score]
"""A setup, a group, the judge's verdict and the person's."""

KEPT, BROKEN, NOT_UP = range(3)
FEWEST_GROUPS = 5

_DRAWS = 4000
_PRIOR = np.array([[0.4, 0.22, 0.03], [0.22, 0.4, 0.03], [0.04, 0.01, 0.5]])
"""In labels, by the judge's answer and the person's. A few that agree must not pass for proof."""


@dataclass(frozen=True, slots=True)
class Rate:
    value: float
    low: float
    high: float
    """The ends of a 95% interval."""


def corrected_rates(
    counts: Sequence[Counted], sample: Sequence[Labelled], setups: Mapping[int, str]
) -> tuple[CorrectedRate, ...]:
    """For the run, and for each of several setups, where there are labels enough."""
    groups = {name: at for at, name in enumerate(dict.fromkeys(each[1] for each in counts))}
    parts = {"": set(setups)} | {name: {row} for row, name in setups.items() if len(setups) > 1}
    found = []
    for name, rows in parts.items():
        verdicts, labels = np.zeros((2, len(groups), 3)), np.zeros((len(groups), 3, 3))
        for setup, group, overridden, kind, count in counts:
            verdicts[int(overridden), groups[group], kind] += count * (setup in rows)
        for setup, group, judged, labelled in sample:
            labels[groups[group], _kind(judged), _kind(labelled)] += setup in rows
        if labels.sum() >= LABELS_FOR_AGREEMENT and (
            rate := corrected_rate(verdicts[0], labels, verdicts[1])
        ):
            kept, broken, _ = verdicts[0].sum(axis=0).tolist()
            alone = kept / (kept + broken) if kept + broken else None
            found.append(CorrectedRate(name, alone, rate.value, rate.low, rate.high))
    return tuple(found)


def corrected_rate(verdicts: Counts, labels: Counts, known: Counts) -> Rate | None:
    """The share kept, of the times that a rule came up. None where too little is known.

    For each group of conversations, `verdicts` counts the judge's three answers, and `labels`
    counts the labelled ones among them by the judge's answer and then the person's. `known` counts
    those that a person picked out and settled, which are no sample and need no correcting.
    """
    seen = labels.sum(axis=0)
    # With no label of some answer, the judge is taken at its word, and the interval says how far.
    value = _rates(verdicts.sum(axis=0), seen + np.diag(seen.sum(axis=1) == 0), known.sum(axis=0))
    groups = int(labels.any(axis=(1, 2)).sum())
    if np.isnan(value) or groups < FEWEST_GROUPS:
        return None
    # A Bayesian bootstrap over groups. Those with the same counts share one draw.
    rows = np.hstack([verdicts, known, labels.reshape(-1, 9)])
    kinds, counts = np.unique(rows, axis=0, return_counts=True)
    random = np.random.default_rng(0)
    drawn = random.gamma(counts, size=(_DRAWS, len(counts))) @ kinds
    tables = drawn[:, 6:].reshape(-1, 3, 3) + random.gamma(_PRIOR, size=(_DRAWS, 3, 3))
    tail = _tail(groups)
    low, high = np.nanquantile(_rates(drawn[:, :3], tables, drawn[:, 3:6]), [tail, 1 - tail])
    return Rate(float(value), float(min(low, value)), float(max(high, value)))


def _kind(score: Score) -> int:
    return NOT_UP if score.status is Status.NOT_APPLICABLE else BROKEN if score.broken else KEPT


def _tail(groups: int) -> float:
    """Less than 2.5%, since a bootstrap over few groups is too narrow, by Student's t."""
    return float(ndtr(stdtrit(groups - 1, 0.025) * np.sqrt((groups + 1) / (groups - 1))))


def _rates(answers: Counts, tables: Counts, known: Counts) -> Counts:
    truly = known + (answers[..., None] * tables / tables.sum(axis=-1, keepdims=True)).sum(axis=-2)
    with np.errstate(invalid="ignore"):
        return np.asarray(truly[..., KEPT] / (truly[..., KEPT] + truly[..., BROKEN]))
