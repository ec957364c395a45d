"""What one sensor's readings show by themselves, at their own spacing: lapses, spikes and crossed limits."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sensorsift.analytics.compiled import kernel
from sensorsift.analytics.spacing import hold_time
from sensorsift.plant.arrays import BoolArray, FloatArray, IntArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import Period
from sensorsift.plant.units import is_temperature

# In standard deviations of the sensor's own noise.
SPIKE = 8.0
WIDEST_SPIKE = 3
SHORTEST_FLAT = 12
MOST_LAPSES = 200
# A flat value that was reached by such a jump is no plausible reading.
IMPOSSIBLE = 60


class Trouble(IntEnum):
    SILENT = 0
    BAD = 1
    ZERO = 2
    FLAT = 3


class Lapse(NamedTuple):
    """A stretch in which the readings tell nothing of the process."""

    trouble: Trouble
    start: int
    end: int
    value: float = np.nan
    jump: float = 0.0
    """From the reading before to a flat value, in standard deviations of the noise."""


class Spikes(NamedTuple):
    strength: float
    """The largest, in standard deviations of the noise."""
    size: float
    time: int
    times: IntArray
    """Of all that are at least a third as large."""
    ranges: float = 0.0
    """The largest, in times the sensor's usual range."""


NO_SPIKES = Spikes(1.0, 0.0, 0, np.empty(0, np.int64))


class Breach(NamedTuple):
    limit: float
    extreme: float
    first: int
    last: int
    readings: int


@dataclass(frozen=True)
class Inspection:
    sensor: Sensor
    spacing: int
    newest: int | None
    lapses: list[Lapse]
    spikes: Spikes
    breach: Breach | None
    has_usable: bool


def inspect(sensor: Sensor, readings: Readings, period: Period) -> Inspection:
    """`readings` may begin before the period, which shows a lapse that did."""
    hold = hold_time(sensor, readings.times)
    usable = readings.usable()
    values, first = np.require(usable.values, float, ["C", "W"]), int(usable.times.searchsorted(period.start))
    noise, level, extent, spacing = _usual(usable.times, values)
    spacing = spacing or hold * 2 // 3
    lapses = [
        Lapse(Trouble(trouble), start, end)
        for trouble, start, end in _absences(
            readings.times, readings.is_bad, 2 * hold or period.length // 2, spacing, period.end
        )
    ]
    for trouble, start, stop in _flats(values, noise, level):
        end = int(usable.times[stop]) if stop < len(values) else period.end
        jump = abs(values[start] - values[start - 1]) / noise if start else 0.0
        # What runs down to zero and rests there has stopped. A temperature does not.
        if values[start] or trouble == Trouble.ZERO or jump > IMPOSSIBLE or is_temperature(sensor.unit):
            lapses.append(Lapse(Trouble(trouble), int(usable.times[start]), end, float(values[start]), jump))
    sizes = _spikes(values, noise, level, first)
    top = int(np.abs(sizes).argmax()) if len(sizes) else 0
    spikes = NO_SPIKES
    if len(sizes) and abs(sizes[top]) > extent / 10:
        large = np.abs(sizes) >= max(abs(sizes[top]) / 3, SPIKE * noise)
        spikes = Spikes(
            abs(sizes[top]) / noise,
            float(sizes[top]),
            int(usable.times[top]),
            usable.times[large],
            abs(sizes[top]) / max(extent, 3 * noise),
        )
    newest = int(readings.times[-1]) if len(readings) else None
    lapses = [lapse for lapse in lapses if lapse.end > period.start]
    return Inspection(
        sensor, spacing, newest, lapses, spikes, breach_of(sensor, usable[first:]), bool(len(usable))
    )


def breach_of(sensor: Sensor, usable: Readings) -> Breach | None:
    """Of the high limit if both are crossed."""
    for limit, sign in ((sensor.high, 1), (sensor.low, -1)):
        if limit is not None and len(usable):
            extreme = float(usable.values.max() if sign > 0 else usable.values.min())
            if sign * extreme > sign * limit:
                times = usable.times[sign * usable.values > sign * limit]
                return Breach(limit, extreme, int(times[0]), int(times[-1]), len(times))
    return None


@kernel
def _usual(times: IntArray, values: FloatArray) -> tuple[float, float, float, int]:
    """Noise, level, range and spacing, from a sample. Flat stretches say nothing of the noise, and are passed over."""
    n = len(values)
    if n < 3:
        return np.inf, 0.0, 0.0, 0
    places = np.arange(1, n - 1, n // 250 + 1)
    bends = np.abs(values[places + 1] - 2 * values[places] + values[places - 1])
    bends = bends[bends > 1e-12 * np.abs(values[places])]
    noise = 0.605 * np.median(bends) if len(bends) > 4 else np.inf
    ordered = np.sort(values[places])
    tail = len(ordered) // 10
    return (
        noise,
        ordered[len(ordered) // 2],
        ordered[-1 - tail] - ordered[tail],
        int(np.median(times[places] - times[places - 1])),
    )


@kernel
def _absences(
    times: IntArray, is_bad: BoolArray, longest: int, spacing: int, end: int
) -> list[tuple[int, int, int]]:
    """The first and the last so many stretches that are silent or bad."""
    found, i, n = [(0, 0, 0)][:0], 0, len(times)
    while i < n:
        first = i
        while is_bad[first] and i + 1 < n and is_bad[i + 1] and times[i + 1] - times[i] <= longest:
            i += 1
        following = times[i + 1] if i + 1 < n else end
        if is_bad[first]:
            found.append((1, times[first], following))
        elif following - times[i] > longest:
            found.append((0, times[i] + spacing, following))
        i += 1
    return found if len(found) <= 2 * MOST_LAPSES else found[:MOST_LAPSES] + found[-MOST_LAPSES:]


@kernel
def _flats(values: FloatArray, noise: float, level: float) -> list[tuple[int, int, int]]:
    """Falls to zero from far above it, and runs of one value that are far longer than the sensor's others."""
    found, n = [(0, 0, 0)][:0], len(values)
    near_zero = 0.01 * abs(level) if abs(level) > 30 * noise else -1.0
    squares, counted, runs, i = 0.0, 0, [(0, 0)][:0], 0
    while i < n:
        first = i
        falls = i > 0 and abs(values[i]) <= near_zero and abs(values[i - 1]) > abs(level) / 2
        while i + 1 < n and (abs(values[i + 1]) <= near_zero if falls else values[i + 1] == values[first]):
            i += 1
        i += 1
        if falls and len(found) < MOST_LAPSES:
            found.append((2, first, i))
        elif not falls:
            squares, counted = squares + (i - first) ** 2, counted + i - first
            if i - first >= SHORTEST_FLAT:
                runs.append((first - i, first))
    # The longest few are weighed against the rest, so that a sensor which sticks twice does not excuse itself.
    runs = sorted(runs)[:3]
    for count in range(len(runs), 0, -1):
        rest, rest_squares = counted, squares
        for minus_length, _ in runs[:count]:
            rest, rest_squares = rest + minus_length, rest_squares - minus_length**2
        if rest >= 5 and -runs[count - 1][0] >= 9 * rest_squares / rest:
            return found + [(3, first, first - minus_length) for minus_length, first in runs[:count]]
    return found


@kernel
def _spikes(values: FloatArray, noise: float, level: float, first: int) -> FloatArray:
    """At each reading that leaves a calm stretch and is soon back, by how much. Elsewhere 0."""
    n = len(values)
    sizes, i = np.zeros(n), max(first, 1)
    while i < n - 1:
        base = values[i - 1]
        size = values[i] - base
        if abs(size) > 4 * noise and not (abs(values[i]) <= 0.01 * abs(level) and abs(level) > 30 * noise):
            for back in range(i + 1, min(i + 1 + WIDEST_SPIKE, n)):
                if abs(values[back] - base) < 0.3 * abs(size):
                    before, after = values[max(i - 10, 0) : i], values[back : back + 10]
                    around = np.abs(np.concatenate((np.diff(before), np.diff(after))))
                    if len(around) > 5 and abs(size) > 6 * np.median(around):
                        sizes[i], i = size - (values[back] - base) / 2, back
                    break
        i += 1
    return sizes
