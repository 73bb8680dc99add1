"""How often the interval of a rate corrected for a judge's errors covers the true rate."""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from studio.analysis.statistics.correction import corrected_rate


@dataclass(frozen=True)
class World:
    conversations: int
    verdicts: int
    """In each conversation."""
    labels: int
    came_up: float
    lean: float
    """The log odds of keeping, for a usual conversation."""
    spread: float
    """How much conversations differ in that."""
    judge: tuple
    """By the truth, the chances of its answers: kept, broken and did not come up."""


_FAIR = ((0.88, 0.08, 0.04), (0.17, 0.78, 0.05), (0.06, 0.02, 0.92))
_LENIENT = ((0.96, 0.02, 0.02), (0.45, 0.5, 0.05), (0.15, 0.01, 0.84))
_HARSH = ((0.7, 0.27, 0.03), (0.05, 0.93, 0.02), (0.02, 0.08, 0.9))
WORLDS = (
    World(25, 12, 30, 0.9, 1.0, 0.8, _FAIR),
    World(40, 20, 60, 0.5, 0.3, 1.2, _LENIENT),
    World(60, 8, 45, 0.7, 1.6, 0.6, _HARSH),
    World(120, 15, 150, 0.35, 0.8, 1.0, _FAIR),
    World(15, 30, 80, 0.6, -0.5, 1.5, _HARSH),
    World(200, 6, 100, 1.0, 2.0, 0.5, _LENIENT),
)


def coverage(world, trials, seed=0):
    """Labels are drawn as the queue draws them: one in four where the judge saw nothing come up."""
    chance, shape = np.random.default_rng(seed), (world.conversations, world.verdicts)
    truth = expit(world.lean + world.spread * chance.normal(size=400_000)).mean()
    groups, covered = np.repeat(np.arange(shape[0]), shape[1]), []
    for _ in range(trials):
        keeps = expit(world.lean + world.spread * chance.normal(size=(shape[0], 1)))
        real = np.where(
            chance.random(shape) < world.came_up, chance.random(shape) > keeps, 2
        ).ravel()
        said = (chance.random((real.size, 1)) > np.cumsum(world.judge, axis=1)[real, :2]).sum(
            axis=1
        )
        passed, others = (
            chance.permutation(np.flatnonzero((said == 2) == s)) for s in (True, False)
        )
        passed = passed[: world.labels // 4]
        picked = np.concatenate([passed, others[: world.labels - len(passed)]])
        verdicts, labels = np.zeros((shape[0], 3)), np.zeros((shape[0], 3, 3))
        np.add.at(verdicts, (groups, said), 1)
        np.add.at(labels, (groups[picked], said[picked], real[picked]), 1)
        if rate := corrected_rate(verdicts, labels, np.zeros_like(verdicts)):
            covered.append(rate.low <= truth <= rate.high)
    return float(np.mean(covered))


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_known_args(arguments)[0].trials
    for world in WORLDS:
        print(
            f"{world.conversations} conversations, {world.labels} labels: "
            f"{coverage(world, trials):.1%}"
        )
