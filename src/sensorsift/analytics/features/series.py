"""A few dozen series of one length, with the intermediate results that features share."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

from sensorsift.analytics.features import stl, summaries
from sensorsift.plant.arrays import FloatArray

Value = TypeVar("Value")


class shared(Generic[Value]):
    """`functools.cached_property` without its class-wide lock, which Python 3.11 holds across threads."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, instance: object, owner: type) -> Value:
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


class Series:
    """`values` has a series per row. Sums run over `deviations`, so that a large offset costs no digits."""

    def __init__(self, values: FloatArray, period: int) -> None:
        self.values = values
        self.period = period
        self.n = values.shape[1]
        self.mean, self.deviations = summaries.centre(values)
        self.squares, self.lag_products, self.cubes = summaries.power_sums(values, self.deviations)
        self.variance = self.squares / (self.n - 1)

    @shared
    def ordered(self) -> FloatArray:
        return np.sort(self.values, axis=1)

    def quantile(self, share: float) -> FloatArray:
        below, part = divmod(share * (self.n - 1), 1)
        low, high = self.ordered[:, int(below)], self.ordered[:, min(int(below) + 1, self.n - 1)]
        return low + part * (high - low)

    @shared
    def shifts(self) -> FloatArray:
        resolution = np.spacing(np.abs(self.mean))
        return summaries.largest_shifts(self.deviations, self.period, resolution, np.sqrt(self.variance))

    @shared
    def tiles(self) -> FloatArray:
        return summaries.tile_variances(self.deviations, self.period)

    @shared
    def trend_and_remainder(self) -> tuple[FloatArray, FloatArray]:
        return stl.decompose(self.deviations, self.period)

    def trend_along(self, degree: int) -> FloatArray:
        """The trend's projection on the unit-length orthogonal polynomial of time of degree 1 or 2."""
        polynomial = np.linspace(-1, 1, self.n) ** degree
        polynomial -= polynomial.mean()
        return np.einsum("ij,j->i", self.trend_and_remainder[0], polynomial) / np.sqrt(np.sum(polynomial**2))
