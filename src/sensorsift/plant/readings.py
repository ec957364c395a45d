"""One sensor's readings."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from sensorsift.plant.arrays import BoolArray, ByteArray, FloatArray, IntArray
from sensorsift.plant.time import Period


class Quality(IntEnum):
    GOOD = 0
    UNCERTAIN = 1
    BAD = 2


@dataclass(frozen=True, slots=True)
class Readings:
    """Times rise strictly. Only a bad reading can have a value that is not finite."""

    times: IntArray
    values: FloatArray
    quality: ByteArray

    @classmethod
    def good(cls, times: IntArray, values: FloatArray) -> Self:
        return cls(np.asarray(times, np.int64), np.asarray(values, float), np.zeros(len(times), np.uint8))

    @classmethod
    def bad_where_nan(cls, times: IntArray, values: FloatArray) -> Self:
        return cls(times, values, np.where(np.isnan(values), Quality.BAD, Quality.GOOD).astype(np.uint8))

    @classmethod
    def empty(cls) -> Self:
        return cls.good(np.empty(0, np.int64), np.empty(0))

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, which: slice | BoolArray | IntArray) -> "Readings":
        return Readings(self.times[which], self.values[which], self.quality[which])

    @property
    def nbytes(self) -> int:
        return 17 * len(self)

    @property
    def is_bad(self) -> BoolArray:
        return self.quality == Quality.BAD.value

    def usable(self) -> "Readings":
        """The good and the uncertain ones."""
        bad = self.is_bad
        return self[~bad] if bad.any() else self

    def found_in(self, other: "Readings") -> tuple[BoolArray, BoolArray]:
        """For each: whether the other has its time, and whether it has the very same reading."""
        if not len(other):
            return np.zeros(len(self), bool), np.zeros(len(self), bool)
        twins = other[np.minimum(other.times.searchsorted(self.times), len(other) - 1)]
        equal = (twins.values == self.values) | (np.isnan(twins.values) & np.isnan(self.values))
        return (known := twins.times == self.times), known & equal & (twins.quality == self.quality)

    def within(self, period: Period, *, lead_in: int = 0) -> "Readings":
        """Those in the period, after up to `lead_in` earlier ones."""
        first, last = self.times.searchsorted((period.start, period.end))
        return self[max(first - lead_in, 0) : last]


def merge(parts: Sequence[Readings]) -> Readings:
    """All readings in time order. Where parts share a time, the later part wins."""
    if len(parts) <= 1:
        return parts[0] if parts else Readings.empty()
    joined = Readings(
        np.concatenate([part.times for part in parts]),
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.quality for part in parts]),
    )
    if (joined.times[1:] > joined.times[:-1]).all():
        return joined
    order = np.argsort(joined.times, kind="stable")
    return joined[order[np.append(np.diff(joined.times[order]) > 0, True)]]


@dataclass(frozen=True)
class Overview:
    """Enough readings to draw a long period: of each stretch that has no gap, only its lowest and highest."""

    readings: Readings
    intervals: IntArray
    """From each of them to the next, the longest time without a reading."""
