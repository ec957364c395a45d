"""The unit cube that generators work in. What lies inside it lies within the originals' bounds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import skew

from sensorsift.plant.arrays import FloatArray

SKEWED = 1.0
_NO_BEND = 1e-9


def in_ranges(values: FloatArray, originals: FloatArray) -> FloatArray:
    """From 0 at each column's lowest original to 1 at its highest."""
    low, high = np.nanmin(originals, 0), np.nanmax(originals, 0)
    return (values - low) / np.where(high > low, high - low, 1)


def correlations(values: FloatArray) -> FloatArray:
    """Pearson's, with zero for a column that does not vary."""
    centred = values - values.mean(0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    return unit.T @ unit


@dataclass(frozen=True)
class Scale:
    """A long upper tail is drawn in by asinh, or a gas's few large values would squeeze the rest into a point."""

    ends: FloatArray
    bend: FloatArray

    @classmethod
    def fit(cls, values: FloatArray) -> Self:
        ends = np.array([np.nanmin(values, 0), np.nanmax(values, 0)])
        return cls(ends, np.array([_bend(own[~np.isnan(own)]) for own in in_ranges(values, ends).T]))

    def to_cube(self, values: FloatArray) -> FloatArray:
        return np.arcsinh(in_ranges(values, self.ends) * self.bend) / np.arcsinh(self.bend)

    def from_cube(self, points: FloatArray) -> FloatArray:
        low, high = self.ends
        shares = np.sinh(points.clip(0, 1) * np.arcsinh(self.bend)) / self.bend
        return (low + shares * (high - low)).clip(low, high)


def _bend(shares: FloatArray) -> float:
    if not shares.any() or skew(shares) < SKEWED:
        return _NO_BEND
    bends = np.geomspace(0.1, 30, 12) / np.median(shares[shares > 0])
    return float(min(bends, key=lambda bend: abs(skew(np.arcsinh(shares * bend)))))
