"""Seasonal-trend decomposition by loess (Cleveland, Cleveland, McRae and Terpenning 1990).

Without robustness passes STL is a fixed chain of banded filters. Their weights depend only on the
length and the period, so they are computed once and shared by every series.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sensorsift.analytics.compiled import kernel, summing_kernel
from sensorsift.plant.arrays import FloatArray, IntArray

SEASONAL_WINDOW = 11
INNER_PASSES = 2


class Smoother(NamedTuple):
    """Output `at[k]` is `weights[k]` times the input from `left[k]` on; the rest are interpolated."""

    at: IntArray
    left: IntArray
    weights: FloatArray


def decompose(series: FloatArray, period: int) -> tuple[FloatArray, FloatArray]:
    """Trend and remainder of each row. Up to two periods there is no season, only the trend smoother."""
    n = series.shape[1]
    cycles = max(n // period, 2)
    return _decompose(
        series,
        period,
        _loess(cycles, SEASONAL_WINDOW, degree=0, beyond=1),
        _loess(cycles + 1, SEASONAL_WINDOW, degree=0, beyond=1),
        _loess(n, period | 1, degree=1),
        _loess(n, math.ceil(1.5 * period / (1 - 1.5 / SEASONAL_WINDOW)) | 1, degree=1),
    )


@lru_cache(maxsize=32)
def _loess(n: int, window: int, *, degree: int, beyond: int = 0) -> Smoother:
    """Tricube weights at every tenth of a window, also `beyond` points past each end."""
    jump = min(math.ceil(window / 10), n - 1)
    at = np.unique(np.r_[-beyond, np.arange(0, n, jump), n - 1, n - 1 + beyond]).astype(np.int64)
    width = min(window, n)
    left = np.clip(at - window // 2, 0, n - width)
    offsets = (left - at)[:, None] + np.arange(width)
    reach = np.abs(offsets).max(axis=1, keepdims=True) + max(window - n, 0) // 2
    distance = np.abs(offsets) / reach
    weights = np.where(distance <= 0.001, 1.0, np.where(distance <= 0.999, (1 - distance**3) ** 3, 0.0))
    weights /= weights.sum(axis=1, keepdims=True)
    if degree == 1:
        centre = (weights * offsets).sum(axis=1, keepdims=True)
        spread = (weights * (offsets - centre) ** 2).sum(axis=1, keepdims=True)
        # As in the original Fortran, a window that is narrow against the series fits no slope.
        spread[np.sqrt(spread) <= 0.001 * (n - 1)] = np.inf
        weights *= 1 - centre * (offsets - centre) / spread
    return Smoother(at + beyond, left, weights)


@summing_kernel
def _smooth(smoother: Smoother, x: FloatArray, out: FloatArray) -> None:
    at, left, weights = smoother
    previous = 0.0
    for k in range(len(at)):
        first, total = np.uint64(left[k]), 0.0
        for j in range(weights.shape[1]):
            total += weights[k, j] * x[first + np.uint64(j)]  # unsigned: no check for negative indices
        gap = at[k] - at[k - 1] if k else 1
        slope = (total - previous) / gap
        for back in range(gap):
            out[np.uint64(at[k] - back)] = total - back * slope
        previous = total


@kernel
def _moving_mean(x: FloatArray, n: int, window: int) -> int:
    """Replace the start of x[:n] by the means of its whole windows, and return how many there are."""
    total, share = 0.0, 1.0 / window
    for i in range(window):
        total += x[i]
    ahead = x[window:]
    for i in range(n - window):
        change = ahead[i] - x[i]
        x[i] = total * share
        total += change
    x[n - window] = total * share
    return n - window + 1


@kernel
def _decompose(
    series: FloatArray, period: int, short: Smoother, long: Smoother, low_pass: Smoother, slow: Smoother
) -> tuple[FloatArray, FloatArray]:
    n = series.shape[1]
    trends, remainders = np.zeros(series.shape), np.empty(series.shape)
    cycle, work = np.empty(n + 2 * period), np.empty(n + 2 * period)
    phase_values, phase_smooth, low = np.empty(n // period + 1), np.empty(n // period + 3), np.empty(n)
    for row in range(len(series)):
        x, trend, adjusted = series[row], trends[row], remainders[row]
        if n <= 2 * period:
            for i in range(n):
                adjusted[i] = x[i]
            _smooth(slow, adjusted, trend)
        for _ in range(INNER_PASSES if n > 2 * period else 0):
            for phase in range(period):
                is_long = phase < n % period
                count = n // period + is_long
                for k in range(count):
                    at = np.uint64(phase + k * period)
                    phase_values[k] = x[at] - trend[at]
                if is_long:
                    _smooth(long, phase_values, phase_smooth)
                else:
                    _smooth(short, phase_values, phase_smooth)
                for k in range(count + 2):
                    at = np.uint64(phase + k * period)
                    cycle[at] = work[at] = phase_smooth[k]
            length = _moving_mean(work, _moving_mean(work, len(work), period), period)
            _moving_mean(work, length, 3)
            _smooth(low_pass, work, low)
            season = cycle[period:]
            for i in range(n):
                adjusted[i] = x[i] - (season[i] - low[i])
            _smooth(slow, adjusted, trend)
        for i in range(n):
            adjusted[i] -= trend[i]
    return trends, remainders
