"""Choose among candidate sets by the L2-star discrepancy that they leave."""

import numpy as np
from scipy.stats import qmc

from sensorsift.plant.arrays import FloatArray

MOST_POINTS = 1000
"""The discrepancy takes every pair of points, so it is worked out on no more than these at a time."""
CHANCE = 4
"""The squared discrepancy of uniform points is seldom more than this many times its mean."""


def discrepancy(points: FloatArray) -> float:
    return float(qmc.discrepancy(points.clip(0, 1), method="L2-star"))


def most_even(originals: FloatArray, candidates: FloatArray) -> FloatArray:
    """One of each row's candidates. Rows are settled a set at a time, by the set that leaves the least discrepancy.

    Small sets pull hard towards an even spread. That mends the chance gaps of an even table, but would bend any
    other, so sets grow with the originals' discrepancy over that of as many uniform points.
    """
    rows, features = originals.shape
    by_chance = CHANCE * (2.0**-features - 3.0**-features) / rows
    size = min(int(np.ceil(features * max(discrepancy(originals) ** 2 / by_chance, 1))), MOST_POINTS // 10)
    chosen = []
    for start in range(0, len(candidates), MOST_POINTS):
        kept, part = originals, candidates[start : start + MOST_POINTS]
        for sets in np.split(part, range(size, len(part), size)):
            kept = np.vstack([kept, min(sets.swapaxes(0, 1), key=lambda own: added_discrepancy(kept, own))])
        chosen.append(kept[rows:])
    return np.vstack(chosen)


def added_discrepancy(kept: FloatArray, new: FloatArray) -> float:
    """The terms of Warnock's formula that depend on the new points. SciPy would work out all the others anew."""
    both = np.vstack([kept, new])
    shared = np.ones((len(new), len(both)))
    for own, others in zip(1 - new.T, 1 - both.T, strict=True):
        shared *= np.minimum.outer(own, others)
    pairs = shared.sum() + shared[:, : len(kept)].sum()
    return float(pairs / len(both) ** 2 - 2 * ((1 - new**2) / 2).prod(1).sum() / len(both))
