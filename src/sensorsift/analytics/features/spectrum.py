"""Spectral entropy from a Burg autoregression, as R's `spec.ar` and feasts compute it."""

import math

import numpy as np

from sensorsift.analytics.compiled import kernel, summing_kernel
from sensorsift.plant.arrays import FloatArray

UNIFORM_SHARE = 0.001
# Below this share of the variance the prediction error is rounding noise, and higher orders fit nothing.
EXHAUSTED = 1e-24


def spectral_entropy(deviations: FloatArray) -> FloatArray:
    n = deviations.shape[1]
    angles = np.linspace(0, np.pi, math.ceil(n / 2 + 1))
    highest_order = min(n - 1, math.floor(10 * math.log10(n)))
    shares = _spectral_shares(deviations, highest_order, np.cos(angles), np.sin(angles))
    terms = shares * np.log(shares)
    # Every frequency but zero appears twice in the mirrored spectrum.
    return np.minimum(1.0, (terms[:, 0] - 2 * terms.sum(axis=1)) / math.log(n))


@summing_kernel
def _reflect(forward: FloatArray, backward: FloatArray) -> float:
    """One step of Burg's recursion: update both prediction errors, and return the reflection coefficient."""
    product = energy = 0.0
    for i in range(len(forward)):
        product += forward[i] * backward[i]
        energy += forward[i] * forward[i] + backward[i] * backward[i]
    reflection = 2 * product / energy
    for i in range(len(forward)):
        ahead, behind = forward[i], backward[i]
        forward[i] = ahead - reflection * behind
        backward[i] = behind - reflection * ahead
    return reflection


@kernel
def _fit_by_aic(x: FloatArray, coefficients: FloatArray) -> int:
    """Fill `coefficients[order, :order]` for each order, and return the order with the lowest AIC."""
    n = len(x)
    forward, backward = x.copy(), x.copy()
    unexplained, best_aic, best_order = 1.0, 0.0, 0
    for order in range(1, len(coefficients)):
        reflection = _reflect(forward[order:], backward[: n - order])
        previous = coefficients[order - 1]
        for j in range(order - 1):
            coefficients[order, j] = previous[j] - reflection * previous[order - 2 - j]
        coefficients[order, order - 1] = reflection
        unexplained *= 1 - reflection * reflection
        aic = n * np.log(max(unexplained, EXHAUSTED)) + 2 * order
        if aic < best_aic and not np.isnan(reflection):
            best_aic, best_order = aic, order
        if not unexplained > EXHAUSTED:
            break
    return best_order


@summing_kernel
def _spectral_shares(series: FloatArray, highest_order: int, cos: FloatArray, sin: FloatArray) -> FloatArray:
    count = len(cos)
    shares = np.empty((len(series), count))
    coefficients = np.zeros((highest_order + 1, highest_order))
    real, imaginary = np.empty(count), np.empty(count)
    for row in range(len(series)):
        order = _fit_by_aic(series[row], coefficients)
        for f in range(count):
            real[f] = imaginary[f] = 0.0
        for j in range(order - 1, -1, -1):  # Horner's rule on the unit circle
            coefficient = coefficients[order, j]
            for f in range(count):
                a, b = real[f] + coefficient, imaginary[f]
                real[f], imaginary[f] = a * cos[f] - b * sin[f], a * sin[f] + b * cos[f]
        power, total = shares[row], 0.0
        for f in range(count):
            power[f] = 1 / ((1 - real[f]) ** 2 + imaginary[f] ** 2 + 1e-100)
            total += power[f]
        scale = (1 - UNIFORM_SHARE) / (2 * total - power[0])
        for f in range(count):
            power[f] = power[f] * scale + UNIFORM_SHARE / (2 * count - 1)
    return shares
