"""Kernels for sums, runs and windows. Each takes a series per row."""

import numpy as np

from sensorsift.analytics.compiled import kernel, summing_kernel
from sensorsift.plant.arrays import FloatArray


@summing_kernel
def _mean(x: FloatArray) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i]
    return total / len(x)


@kernel
def centre(series: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The means, and the deviations from them. A second pass removes the first one's rounding error."""
    means, deviations = np.empty(len(series)), np.empty(series.shape)
    for row in range(len(series)):
        x, d = series[row], deviations[row]
        rough = _mean(x)
        for i in range(len(x)):
            d[i] = x[i] - rough
        error = _mean(d)
        for i in range(len(x)):
            d[i] -= error
        means[row] = rough + error
    return means, deviations


@summing_kernel
def power_sums(series: FloatArray, deviations: FloatArray) -> FloatArray:
    """Three rows of sums: squared deviations, lag-1 products of deviations, and cubed values."""
    sums = np.empty((3, len(series)))
    for row in range(len(series)):
        x, d = series[row], deviations[row]
        squares = products = cubes = 0.0
        for i in range(len(x)):
            squares += d[i] * d[i]
            cubes += x[i] * x[i] * x[i]
        for i in range(len(x) - 1):
            products += d[i] * d[i + 1]
        sums[0, row], sums[1, row], sums[2, row] = squares, products, cubes
    return sums


@summing_kernel
def mean_between(series: FloatArray, low: FloatArray, high: FloatArray, origin: FloatArray) -> FloatArray:
    """Mean of the values with low <= x <= high, less the origin."""
    means = np.empty(len(series))
    for row in range(len(series)):
        x, lowest, highest, zero = series[row], low[row], high[row], origin[row]
        total = count = 0.0
        for i in range(len(x)):
            inside = (x[i] >= lowest) & (x[i] <= highest)
            total += x[i] - zero if inside else 0.0
            count += 1.0 if inside else 0.0
        means[row] = total / count
    return means


@kernel
def longest_run_in_one_bin(series: FloatArray, low: FloatArray, high: FloatArray) -> FloatArray:
    """Of ten equal bins between low and high, each closed on the right."""
    longest = np.empty(len(series))
    bins = np.empty(series.shape[1], np.int64)
    for row in range(len(series)):
        x, lowest, width = series[row], low[row], (high[row] - low[row]) / 10
        for i in range(len(x)):
            edges_below = 0
            for edge in range(1, 10):
                edges_below += x[i] > lowest + edge * width
            bins[i] = edges_below
        best = run = 1
        for i in range(1, len(x)):
            run = run * (bins[i] == bins[i - 1]) + 1
            best = max(best, run)
        longest[row] = best
    return longest


@kernel
def _largest_change(trailing: FloatArray, period: int, first: int, noise: float) -> tuple[float, float]:
    largest = 0.0
    for i in range(first, len(trailing) - period):
        largest = max(largest, abs(trailing[i + period] - trailing[i]))
    # Quantised readings give exact ties, which rounding must not decide.
    for i in range(first, len(trailing) - period):
        if abs(trailing[i + period] - trailing[i]) >= largest * (1 - 1e-11) - noise:
            return largest, i + 2.0
    return np.nan, np.nan


@kernel
def largest_shifts(deviations: FloatArray, period: int, resolution: FloatArray, sd: FloatArray) -> FloatArray:
    """Four rows: size and position of the largest change in the trailing mean, then in the variance."""
    n = deviations.shape[1]
    shifts = np.empty((4, len(deviations)))
    means, variances = np.empty(n), np.empty(n)
    for row in range(len(deviations)):
        d = deviations[row]
        total = squares = 0.0
        for i in range(n):
            leaving = d[i - period] if i >= period else 0.0
            total += d[i] - leaving
            squares += d[i] * d[i] - leaving * leaving
            means[i], variances[i] = total, squares
        for i in range(n):
            count = min(i + 1, period)
            variances[i] = (variances[i] - means[i] * means[i] / count) / (count - 1)
            means[i] /= count
        shifts[0, row], shifts[1, row] = _largest_change(means, period, 0, resolution[row])
        shifts[2, row], shifts[3, row] = _largest_change(variances, period, 1, resolution[row] * sd[row])
    return shifts


@summing_kernel
def _variance(x: FloatArray) -> float:
    mean, squares = _mean(x), 0.0
    for i in range(len(x)):
        squares += (x[i] - mean) ** 2
    return squares / (len(x) - 1)


@kernel
def tile_variances(deviations: FloatArray, period: int) -> FloatArray:
    """Two rows: the variance of all tiles' means, and of the whole tiles' variances. 0 under two tiles."""
    n = deviations.shape[1]
    result = np.zeros((2, len(deviations)))
    means, variances = np.empty(-(-n // period)), np.empty(n // period)
    for row in range(len(deviations) if n >= 2 * period else 0):
        for tile in range(len(means)):
            x = deviations[row, tile * period : (tile + 1) * period]
            means[tile] = _mean(x)
            if tile < len(variances):
                variances[tile] = _variance(x)
        result[0, row], result[1, row] = _variance(means), _variance(variances)
    return result


@kernel
def spread_of_leave_one_out_variances(series: FloatArray) -> FloatArray:
    """As in feasts the mean stays that of all n, so leaving x out takes (x - mean)^2 off the sum."""
    n = series.shape[1]
    spread, squares = np.empty(len(series)), np.empty(n)
    for row in range(len(series)):
        x = series[row]
        mean = _mean(x)
        for i in range(n):
            squares[i] = (x[i] - mean) ** 2
        spread[row] = _variance(squares) / (n - 2) ** 2
    return spread
