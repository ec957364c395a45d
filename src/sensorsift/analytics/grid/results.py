"""The grid and the statuses of its sensors."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from sensorsift.plant.arrays import BoolArray, FloatArray, IntArray
from sensorsift.plant.time import Period


class Status(StrEnum):
    ANALYSED = "analysed"
    CONSTANT = "constant"
    NO_DATA = "no_data"
    BAD_QUALITY = "bad_quality"
    EXCLUDED = "excluded"


@dataclass(frozen=True)
class Grid:
    """A row per sensor and a column per step. A step holds the mean of its readings, or NaN in a gap."""

    period: Period
    step: int
    values: FloatArray
    facts: FloatArray
    """For each sensor: its steps with a value, those with only bad readings, and whether it varies."""
    standard: float
    """The steps that its peers have."""
    statuses: list[Status]
    live_steps: BoolArray
    """The steps that at least one analysed sensor has."""

    @property
    def has_readings(self) -> bool:
        return bool(self.facts[:, :2].any())

    @cached_property
    def coverage(self) -> FloatArray:
        return np.minimum(self.facts[:, 0] / self.standard, 1)

    def rows(self, status: Status) -> IntArray:
        return np.flatnonzero([own is status for own in self.statuses])

    @property
    def times(self) -> IntArray:
        return np.arange(self.period.start, self.period.end, self.step)


@dataclass(frozen=True)
class Band:
    """Where the middle 80% of a group lies at each step."""

    times: IntArray
    low: FloatArray
    middle: FloatArray
    high: FloatArray
