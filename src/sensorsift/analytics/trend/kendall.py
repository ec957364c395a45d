"""The Mann-Kendall test and Sen's slope, exact, in O(n log n) time and O(n) memory."""

import math
from statistics import NormalDist

import numpy as np

from sensorsift.analytics.trend.inversions import count_inversions, rising_order, slopes_of_inversions
from sensorsift.analytics.trend.results import Kendall, Slope
from sensorsift.plant.arrays import FloatArray


def mann_kendall(values: FloatArray) -> Kendall:
    """Of values in time order: two-sided, with the tie-corrected variance and the continuity correction."""
    untied, variance = _pairs_and_variance(values)
    s = untied - 2 * count_inversions(values)
    return Kendall(s, variance, math.erfc((abs(s) - 1) / math.sqrt(2 * variance)) if s else 1.0)


def _pairs_and_variance(values: FloatArray) -> tuple[int, float]:
    n, ties = len(values), np.unique(values, return_counts=True)[1]
    tied = ties * (ties - 1)
    return (n * (n - 1) - int(tied.sum())) // 2, (
        n * (n - 1) * (2 * n + 5) - float(tied @ (2.0 * ties + 5))
    ) / 18


def sen_slope(days: FloatArray, values: FloatArray, *, confidence: float = 0.95) -> Slope:
    """The median of all pairwise slopes per day, and its interval for independent points (Sen 1968).

    Days rise strictly, and there are at least two.
    """
    slopes = _PairSlopes(days, values)
    reach = NormalDist().inv_cdf(0.5 + confidence / 2) * math.sqrt(max(_pairs_and_variance(values)[1], 0))
    count = slopes.count
    low, high = max(round((count - reach) / 2) - 1, 0), min(round((count + reach) / 2), count - 1)
    slopes.probe_around(low, high)
    middle = (slopes.ranked((count - 1) // 2) + slopes.ranked(count // 2)) / 2
    return Slope(middle, slopes.ranked(low), slopes.ranked(high))


class _PairSlopes:
    """Finds a slope by its rank among all pairs (after Matoušek 1991).

    A pair's slope is below b if it is out of order in `values - b * days`. Counting those brackets the
    rank, until the bracket holds few enough pairs to list them.
    """

    def __init__(self, days: FloatArray, values: FloatArray) -> None:
        n = len(values)
        self.count, self._most = n * (n - 1) // 2, max(3 * n, 5000)
        self._days, self._values = np.array(days, float), np.array(values, float)
        self._x, self._y = days - days[n // 2], values - np.median(values)
        self._spacing = float(np.median(np.diff(days)))
        self._sizes = float(np.abs(self._x).max()), float(np.abs(self._y).max())
        neighbours = np.diff(values) / np.diff(days)
        lowest, highest = neighbours.min(), neighbours.max()
        margin = (highest - lowest) / 100 + self._rounding(max(-lowest, highest))
        self._below = {lowest - margin: 0, highest + margin: self.count}
        self._listed = (0, np.empty(0))

    def _rounding(self, slope: float) -> float:
        """Slopes closer than this cannot be told apart by counting."""
        return max(4 * math.ulp(self._sizes[1] + abs(slope) * self._sizes[0]) / self._spacing, 1e-300)

    def _probe(self, slope: float) -> None:
        if slope not in self._below:
            self._below[slope] = count_inversions(self._y - slope * self._x)

    def probe_around(self, low: int, high: int) -> None:
        """A first bracket for these ranks, from a sample of pairs."""
        if self.count > self._most:
            n = len(self._x)
            first, second = np.random.default_rng(0).integers(0, n, (2, n))
            first, second = first[first != second], second[first != second]
            sample = (self._y[first] - self._y[second]) / (self._x[first] - self._x[second])
            shares = np.clip(
                [low / self.count - 1.2 / math.sqrt(n), high / self.count + 1.2 / math.sqrt(n)], 0, 1
            )
            for slope, side in zip(np.quantile(sample, shares), (-1, 1), strict=True):
                self._probe(slope + side * self._rounding(slope))

    def _between(self, low: float, high: float) -> FloatArray:
        order = rising_order(self._y - low * self._x)
        return slopes_of_inversions(self._y - high * self._x, self._days, self._values, order, 2 * self._most)

    def ranked(self, rank: int) -> float:
        first, listed = self._listed
        if 0 <= rank - first < len(listed):
            return _ranked(listed, rank - first)
        sizes = [math.inf] * 3
        while True:
            high = min(slope for slope, below in self._below.items() if below > rank)
            low = max(slope for slope in self._below if slope < high)
            before, size = self._below[low], self._below[high] - self._below[low]
            if size <= self._most or high - low <= 3 * self._rounding(max(abs(low), abs(high))):
                break
            if size > sizes[-2] / 2:  # many pairs share one slope, as quantised values do
                inside = np.sort(self._between(low, high))
                shared = inside[len(inside) // 2] if len(inside) else low
                guesses = [shared - self._rounding(shared), shared + self._rounding(shared), (low + high) / 2]
            else:
                aim = rank + (self._most / 3 if rank - before < size / 2 else -self._most / 3)
                guesses = [low + (high - low) * (aim - before) / size]
            for guess in guesses:
                if low < guess < high:
                    self._probe(guess)
            sizes.append(size)
        listed = self._between(low, high)
        if len(listed) == size:
            self._listed = before, listed
        return _ranked(listed, min(rank - before, len(listed) - 1)) if len(listed) else (low + high) / 2


def _ranked(slopes: FloatArray, rank: int) -> float:
    return float(np.partition(slopes, rank)[rank])
