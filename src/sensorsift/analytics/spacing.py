"""How often a sensor logs, and how long its last value stands."""

from collections.abc import Iterable

import numpy as np

from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import LONGEST_HOLD, Sensor
from sensorsift.plant.time import MINUTE, ROUND_DURATIONS, round_up

# So many readings from before a period tell the spacing of a sensor that hardly logs within it.
LEAD_IN = 50


def hold_time(sensor: Sensor, times: IntArray) -> int:
    """How long a reading stands before there is a gap: the catalog's `hold`, else inferred.

    A regular logger holds for one and a half of its intervals, so one missed reading is a gap. One that
    logs on change holds for four times its long intervals. Two readings show no habit and are not held.
    """
    if sensor.hold is not None:
        return sensor.hold
    if len(times) < 3:
        return 0
    intervals = np.sort(times[1:] - times[:-1])
    last = len(intervals) - 1
    usual, long = int(intervals[last // 2]), int(intervals[last * 9 // 10])
    return min(usual * 3 // 2 if long <= 1.5 * usual else 4 * long, LONGEST_HOLD)


def usual_spacing(sensors_times: Iterable[IntArray]) -> int:
    """The middle sensor's median interval: as it is for a clockwork logger, else a round value near it."""
    intervals = [np.sort(np.diff(times)) for times in sensors_times if len(times) > 1]
    if not intervals:
        return MINUTE
    middle = sorted(intervals, key=_median)[(len(intervals) - 1) // 2]
    spacing = _median(middle)
    if spacing in ROUND_DURATIONS or np.mean(middle == spacing) > 0.75:
        return spacing
    return round_up(0.9 * spacing)


def _median(ordered: IntArray) -> int:
    return int(ordered[(len(ordered) - 1) // 2])


def held_at(sensor: Sensor, readings: Readings, times: IntArray) -> FloatArray:
    """The value that stands at each of these times. NaN in a gap, and while the last reading is bad."""
    values = np.where(readings.is_bad, np.nan, readings.values)
    if np.array_equal(readings.times, times):
        return values
    if not len(readings):
        return np.full(len(times), np.nan)
    last = readings.times.searchsorted(times, "right") - 1
    age = times - readings.times[last]
    # An inferred hold allows for a late reading. One that is missing at its time must not be covered up.
    hold = sensor.hold or hold_time(sensor, readings.times) * 2 // 3
    return np.where((last >= 0) & (age < max(hold, 1)), values[last], np.nan)


def with_held_values(sensor: Sensor, readings: Readings) -> Readings:
    """A sensor that logs on change says nothing while it is steady. This repeats its value in those silences."""
    intervals = np.diff(readings.times)
    if len(intervals) < 2:
        return readings
    every = max(int(np.median(intervals[:: len(intervals) // 1000 + 1])), MINUTE)
    silent = intervals > 3 * every
    if not silent.any() or not (silent := silent & (intervals <= hold_time(sensor, readings.times))).any():
        return readings
    counts = np.r_[np.where(silent, intervals // every, 1), 1]
    repeated = readings[np.repeat(np.arange(len(readings)), counts)]
    later = every * (np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts))
    return Readings(repeated.times + later, repeated.values, repeated.quality)
