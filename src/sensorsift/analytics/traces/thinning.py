"""Bound the points of a plot, and keep every spike and gap (M4: Jugel et al. 2014)."""

import numpy as np

from sensorsift.analytics.compiled import kernel
from sensorsift.analytics.traces.results import Trace
from sensorsift.plant.arrays import BoolArray, ByteArray, FloatArray, IntArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import Period

COLUMNS = 800
SPARK_GAP = 255


def thin(
    sensor: Sensor,
    readings: Readings,
    period: Period,
    hold: int,
    columns: int = COLUMNS,
    intervals: IntArray | None = None,
) -> Trace:
    """For each column of the plot: the first, lowest, highest and last reading, and the first gap.

    `intervals` is an overview's, where the readings are not all that there are.
    """
    intervals = np.diff(readings.times) if intervals is None else intervals
    width = max(period.length // columns, 1)
    is_bad = readings.is_bad
    breaks = np.append((intervals > hold) | is_bad[1:], False)[: len(readings)][~is_bad]
    usable = readings.usable()
    keep, breaks = _extremes((usable.times - period.start) // width, usable.values, breaks)
    times, values, after = usable.times[keep], usable.values[keep], np.flatnonzero(breaks[keep])
    bad = readings.times[is_bad]
    return Trace(
        sensor,
        np.insert(times, after + 1, times[after]),
        np.insert(values, after + 1, np.nan),
        bad[np.unique((bad - period.start) // width, return_index=True)[1]],
    )


@kernel
def _extremes(columns: IntArray, values: FloatArray, breaks: BoolArray) -> tuple[BoolArray, BoolArray]:
    """Which readings to draw, and after which of them the line breaks."""
    n = len(values)
    keep, shown = np.zeros(n, np.bool_), np.zeros(n, np.bool_)
    i = 0
    while i < n:
        first = low = high = i
        broken = False
        while i < n and columns[i] == columns[first]:
            low = i if values[i] < values[low] else low
            high = i if values[i] > values[high] else high
            if breaks[i] and not broken:
                broken = shown[i] = keep[i] = keep[min(i + 1, n - 1)] = True
            i += 1
        keep[first] = keep[low] = keep[high] = keep[i - 1] = True
        shown[i - 1] = breaks[i - 1]
    return keep, shown


def sparklines(values: FloatArray, columns: int = 64) -> ByteArray:
    """Each row's lowest and highest value in each column, scaled from 0 to 254. A gap is 255."""
    edges = np.unique(np.linspace(0, values.shape[1], columns, endpoint=False).astype(int))
    low, high = np.fmin.reduceat(values, edges, axis=1), np.fmax.reduceat(values, edges, axis=1)
    pairs = np.stack([low, high], axis=2).reshape(len(values), -1)
    pairs -= np.fmin.reduce(low, axis=1, keepdims=True)
    pairs *= 254 / np.fmax(np.fmax.reduce(pairs, axis=1, keepdims=True), 1e-300)
    return np.nan_to_num(pairs.round(), nan=SPARK_GAP).astype(np.uint8)


def thin_pairs(x: FloatArray, y: FloatArray, most: int = 6000) -> IntArray:
    """Which points of a scatter to draw: one from each cell of the finest mesh that leaves few enough."""
    kept, cells = np.random.default_rng(0).permutation(len(x)), 400
    while len(kept) > most:
        across, up = (((own[kept] - own.min()) / (np.ptp(own) or 1) * cells).astype(int) for own in (x, y))
        kept = kept[np.sort(np.unique(across * (cells + 1) + up, return_index=True)[1])]
        cells = cells * 2 // 3
    return np.sort(kept)
