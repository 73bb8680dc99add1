"""The exact sign-flip test: how often chance alone would tip these changes as far one way."""

import numpy as np

from studio.core.results.table import Floats

_STEPS = 120
"""Sizes are rounded to so many steps, which keeps halves, thirds, quarters and fifths exact."""
MOST_CHANGES = 200
"""Beyond this the t test gives the same answer, and sooner."""


def sign_flip(changes: Floats) -> float:
    """The two-sided p-value. None of the changes is zero."""
    sizes = np.maximum(np.rint(np.abs(changes) / np.abs(changes).max() * _STEPS), 1).astype(np.intp)
    against = int(sizes[changes * changes.sum() < 0].sum())
    # The chance of each total that the changes against the trend could have, up to the one seen.
    chances = np.zeros(against + 1)
    chances[0] = 1
    for size in sizes[sizes <= against].tolist():
        chances[size:] += chances[:-size].copy()
    return min(float(chances.sum()) * 2.0 ** (1 - len(sizes)), 1)
