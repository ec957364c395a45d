"""The grid and the statuses of its sensors."""

from dataclasses import dataclass
from enum import StrEnum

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
    statuses: list[Status]
    coverage: FloatArray
    """The share of steps with a value, of the steps that the sensor's peers have."""
    live_steps: BoolArray
    """The steps that at least one analysed sensor has."""
    has_readings: bool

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
