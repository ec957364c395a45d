"""Join short segments into a series, nearest neighbour to nearest neighbour."""

from collections.abc import Mapping, Sequence

import numpy as np

from sensorsift.analytics.generation.neighbours import NEIGHBOURS
from sensorsift.plant.arrays import BoolArray, FloatArray, IntArray

SEGMENT = 5
"""Steps. The first only serves to match the end of the segment before."""


class Joins:
    """The changes from step to step that real series show, given how their channels move together."""

    def __init__(self, series: Sequence[FloatArray]) -> None:
        changes = np.vstack([np.diff(own, axis=0) for own in series])
        self._precision = np.linalg.inv(changes.T @ changes / len(changes) + 1e-9 * np.eye(changes.shape[1]))
        self._limit = np.quantile(self.strain(changes), 0.95)

    def strain(self, changes: FloatArray) -> FloatArray:
        """The squared Mahalanobis distance: large where channels that move together would part."""
        return np.sum(changes @ self._precision * changes, 1)

    def allow(self, changes: FloatArray) -> BoolArray:
        """The usual ones, or failing any, the least unusual."""
        strain = self.strain(changes)
        return strain <= max(self._limit, strain.min())


def splice(
    segments: Mapping[int, FloatArray], stages: IntArray, joins: Joins, rng: np.random.Generator
) -> FloatArray:
    """A row for each of `stages`, from that stage's segments, which are arrays of steps by channels."""
    rows = list(rng.choice(segments[stages[0]]))
    while len(rows) < len(stages):
        pool = segments[stages[len(rows)]]
        near = pool[np.argsort(np.linalg.norm(pool[:, 0] - rows[-1], axis=1))[:NEIGHBOURS]]
        rows.extend(rng.choice(near[joins.allow(near[:, 1] - rows[-1])])[1:])
    return np.array(rows[: len(stages)])
