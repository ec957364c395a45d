"""Allow for slow noise, which a textbook test takes for a trend.

Windows are averaged in blocks of equal time. That removes the fast noise, which would hide the slow
noise from a first-order model, and the blocks are then pre-whitened with Hamed's (2009) bias correction.
"""

import numpy as np
from scipy.special import stdtrit

from sensorsift.analytics.noise import robust_sd
from sensorsift.plant.arrays import FloatArray

# Noise has more than one time scale. Each of these is tried, and the one that shows the most doubt is used.
BLOCKS = (60, 24)
HIGHEST = 0.95
LASTS_DAYS = 1.0


class SlowNoise:
    """A first-order model of a fit's residuals. Its correlation falls with time apart, so gaps count."""

    def __init__(self, days: FloatArray, residuals: FloatArray, blocks: int) -> None:
        width = max((days[-1] - days[0]) / blocks, float(np.median(np.diff(days))))
        self._places, self._block, self._sizes = np.unique(
            ((days - days[0]) / width + 0.5).astype(int), return_inverse=True, return_counts=True
        )
        self.blocks = len(self._places)
        reach = 4 * robust_sd(residuals) or np.inf
        residuals = np.clip(residuals, -reach, reach)
        means = self.means(residuals)
        self._within = float(np.mean((residuals - means[self._block]) ** 2))
        tried = np.linspace(0, HIGHEST, 39)[:, None]
        squares = np.maximum((self._whiten(means, tried) ** 2).sum(axis=1), 1e-300)
        misfit = self.blocks * np.log(squares) + np.log(1 - tried ** (2 * np.diff(self._places))).sum(axis=1)
        corrected = (self.blocks * tried[misfit.argmin(), 0] + 2) / max(self.blocks - 4, 1)
        # A short record cannot show noise that lasts for days, which plants have all the same.
        assumed = np.exp(-width / LASTS_DAYS) if blocks == min(BLOCKS) else 0
        self.autocorrelation = float(min(max(corrected, assumed), HIGHEST))
        self._variance = float(np.sum(self._whiten(means, self.autocorrelation) ** 2)) / max(
            self.blocks - 2, 1
        )

    def means(self, values: FloatArray) -> FloatArray:
        return np.bincount(self._block, values) / self._sizes

    def _whiten(self, means: FloatArray, correlation: FloatArray | float) -> FloatArray:
        kept = correlation ** np.r_[np.inf, np.diff(self._places)]
        return (means - kept * np.roll(means, 1)) / np.sqrt(1 - kept**2)

    def whitened(self, values: FloatArray) -> FloatArray:
        """Block means that are independent if there is no trend. The first has nothing to be whitened by."""
        means = self.means(values)
        return self._whiten(means - means.mean(), self.autocorrelation)[1:]

    def reach(self, leverage: FloatArray) -> float:
        """Half the width of the 95% interval of `leverage @ values`."""
        return float(stdtrit(self.freedom, 0.975)) * self.error(leverage)

    def error(self, leverage: FloatArray) -> float:
        """The standard error of `leverage @ values`."""
        totals = np.bincount(self._block, leverage)
        correlations = self.autocorrelation ** np.abs(self._places[:, None] - self._places)
        within = np.sum((leverage - self.means(leverage)[self._block]) ** 2)
        return float(np.sqrt(self._variance * totals @ correlations @ totals + self._within * within))

    @property
    def freedom(self) -> float:
        """About the number of independent blocks."""
        return max(self.blocks * (1 - self.autocorrelation) / (1 + self.autocorrelation) - 2, 4)


def slow_noise(days: FloatArray, residuals: FloatArray, leverage: FloatArray) -> SlowNoise:
    return max(
        (SlowNoise(days, residuals, blocks) for blocks in BLOCKS), key=lambda noise: noise.reach(leverage)
    )
