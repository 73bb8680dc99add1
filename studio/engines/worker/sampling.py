"""Drawing one token from a row of scores."""

import numpy as np
from numpy.typing import NDArray

from studio.engines.worker.backend import Scores

_BLOCK = 512
_FLOOR = -60.0
"""Lower exponents change no draw, and are slow to compute as they near zero."""
_COLDEST = 1e-6


def draw(scores: Scores, temperature: float, top_p: float, chance: float) -> int:
    """`chance` is a random number from 0 up to 1. The whole row is passed over only in 32 bits."""
    weights = (scores - scores.max()) / np.float32(max(temperature, _COLDEST))
    np.exp(np.maximum(weights, _FLOOR, out=weights), out=weights)
    if top_p >= 1:
        block, rest = _pick(np.add.reduceat(weights, np.arange(0, len(weights), _BLOCK)), chance)
        return block * _BLOCK + _pick(weights[block * _BLOCK : (block + 1) * _BLOCK], rest)[0]
    # Tokens this unlikely cannot be in the nucleus, and sorting them would be most of the cost.
    total = float(weights.sum())
    order = np.flatnonzero(weights >= min(1, total * (1 - top_p) / len(weights)))
    order = order[np.argsort(-weights[order], kind="stable")]
    order = order[: np.searchsorted(weights[order].cumsum(dtype=np.float64), top_p * total) + 1]
    return int(order[_pick(weights[order], chance)[0]])


def _pick(weights: NDArray[np.float32], chance: float) -> tuple[int, float]:
    """The index into whose share `chance` falls, and how far into it."""
    edges = weights.cumsum(dtype=np.float64)
    point = min(chance * edges[-1], np.nextafter(edges[-1], 0))
    index = int(np.searchsorted(edges, point, side="right"))
    start = edges[index - 1] if index else 0.0
    return index, float((point - start) / (edges[index] - start))
