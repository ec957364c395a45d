"""The size of a signal's noise and of its last digit."""

import numpy as np

from sensorsift.plant.arrays import FloatArray

SAMPLE = 20_000


def robust_sd(deviations: FloatArray) -> float:
    """Of values that centre on zero. It equals the standard deviation for normal ones."""
    middle = len(deviations) // 2
    return 1.4826 * float(np.partition(np.abs(deviations), middle)[middle]) if len(deviations) else 0.0


def _differences(values: FloatArray, order: int) -> FloatArray:
    """At an even sample of places."""
    places = np.arange(0, len(values) - order, len(values) // SAMPLE + 1)
    return np.diff(values[places + np.arange(order + 1)[:, None]], order, axis=0)[0]


def noise_level(values: FloatArray) -> float:
    """The white noise's standard deviation. Second differences are blind to ramps."""
    return robust_sd(_differences(values, 2)) / np.sqrt(6)


def resolution(values: FloatArray) -> float:
    """The smallest change, if that is small enough beside the level to be a last digit."""
    changes = np.abs(_differences(values, 1))
    smallest = float(changes[changes > 0].min(initial=np.inf))
    return smallest if len(changes) and smallest <= 0.05 * np.abs(values).max() else 0.0


def quantiles(values: FloatArray, *shares: float) -> FloatArray:
    """As `np.quantile`, whose checks take far longer than the sorting of a few hundred values."""
    return np.interp(np.multiply(shares, len(values) - 1), np.arange(len(values)), np.sort(values))
