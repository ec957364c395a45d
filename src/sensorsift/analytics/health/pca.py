"""PCA monitoring: Hotelling's T² within the leading components, and Q beside them."""

from dataclasses import dataclass

import numpy as np

from sensorsift.plant.arrays import FloatArray


@dataclass(frozen=True)
class Components:
    axes: FloatArray
    """A column for each."""
    variances: FloatArray

    def scores(self, centred: FloatArray) -> FloatArray:
        """Each with a variance of 1 in the baseline."""
        return centred @ self.axes / np.sqrt(self.variances)

    def t2(self, centred: FloatArray) -> FloatArray:
        return (self.scores(centred) ** 2).sum(axis=1)

    def q(self, centred: FloatArray) -> FloatArray:
        return ((centred - centred @ self.axes @ self.axes.T) ** 2).sum(axis=1)


def fit_components(centred: FloatArray, count: int | None = None) -> Components:
    """Without a count, as many as hold nine tenths of the variance."""
    variances, axes = np.linalg.eigh(centred.T @ centred / (len(centred) - 1))
    variances, axes = variances[::-1], axes[:, ::-1]
    count = count or int(np.searchsorted(variances.cumsum(), 0.9 * variances.sum())) + 1
    count = min(count, int(np.count_nonzero(variances > 1e-9 * variances[0])))
    axes = axes[:, :count]
    return Components(axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)]), variances[:count])
