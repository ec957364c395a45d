"""Cut a signal and its driver into windows, and measure each."""

import numpy as np

from sensorsift.analytics.compiled import kernel
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import MINUTE, Period, round_up, show_duration

SLOW_WINDOW, FAST_WINDOW = 100 * MINUTE, 20 * MINUTE
WANTED_READINGS = 6
FEWEST_READINGS = 4
MOST_WINDOWS = 500_000

_FAST_UNITS = {"mm/s", "µm", "μm", "um", "g", "m/s2", "m/s²", "mil", "mils", "in/s"}
_FAST_WORDS = {"vibration", "vib", "swing", "runout", "pulsation", "acceleration", "schwingung"}
_MEASURES = (
    "readings", "mean", "spread", "rise", "r",
    "driver", "driver_size", "driver_sd", "driver_min", "driver_max", "driver_drop",
)  # fmt: skip


def suggest_window(sensor: Sensor) -> int:
    return FAST_WINDOW if sensor.unit.lower() in _FAST_UNITS or sensor.words & _FAST_WORDS else SLOW_WINDOW


def widened(window: int, spacing: int) -> int:
    """So that it holds at least six readings."""
    least = WANTED_READINGS * spacing
    return window if window >= least else min(round_up(least), -(-least // MINUTE) * MINUTE)


def window_edges(times: IntArray, period: Period, window: int) -> IntArray:
    """Window k holds the readings from `edges[k]` up to `edges[k + 1]`."""
    count = -(-period.length // window)
    if count > MOST_WINDOWS:
        raise BadInput(
            f"Windows of {show_duration(window)} make {count:,} of them, and the limit is {MOST_WINDOWS:,}. "
            "Choose a longer window or a shorter period."
        )
    return times.searchsorted(period.start + window * np.arange(count + 1))


def measure_windows(
    signal: Readings, driver: FloatArray | None, period: Period, window: int
) -> dict[str, np.ndarray]:
    """`driver` has a value or NaN for each of the signal's readings. `rise` is the fitted line's, end to end."""
    edges = window_edges(signal.times, period, window)
    values = np.require(signal.values, float, ["C", "W"])
    measures = _measure(signal.times, values, np.zeros(len(values)) if driver is None else driver, edges)
    return {
        "start": period.start + window * np.arange(len(measures)),
        **dict(zip(_MEASURES, measures.T, strict=True)),
    }


@kernel
def _measure(times: IntArray, values: FloatArray, driver: FloatArray, edges: IntArray) -> FloatArray:
    table = np.full((len(edges) - 1, 11), np.nan)
    for row in range(len(table)):
        n, first, last = 0, 0, 0
        sum_t = sum_y = sum_d = size = tt = yy = dd = ty = dy = drop = 0.0
        low_y, high_y, low_d, high_d = np.inf, -np.inf, np.inf, -np.inf
        for i in range(edges[row], edges[row + 1]):
            if np.isnan(driver[i]):
                continue
            if n == 0:
                first = i
            before = last if n else max(i - 1, 0)  # a trip can fall between two windows
            if abs(driver[before]) - abs(driver[i]) > drop:
                drop = abs(driver[before]) - abs(driver[i])
            # Counted from the first reading, a constant gives exact zeros and a large offset costs no digits.
            t, y, d = float(times[i] - times[first]), values[i] - values[first], driver[i] - driver[first]
            sum_t, sum_y, sum_d, size = sum_t + t, sum_y + y, sum_d + d, size + abs(driver[i])
            tt, yy, dd, ty, dy = tt + t * t, yy + y * y, dd + d * d, ty + t * y, dy + d * y
            low_y, high_y = min(low_y, y), max(high_y, y)
            low_d, high_d = min(low_d, driver[i]), max(high_d, driver[i])
            n, last = n + 1, i
        table[row, 0] = n
        if n >= FEWEST_READINGS:
            tt, yy, dd = tt - sum_t**2 / n, yy - sum_y**2 / n, dd - sum_d**2 / n
            rise = (ty - sum_t * sum_y / n) / tt * (times[last] - times[first])
            r = (dy - sum_d * sum_y / n) / np.sqrt(dd * yy)
            measures = (
                values[first] + sum_y / n,
                high_y - low_y,
                rise,
                r,
                driver[first] + sum_d / n,
                size / n,
                np.sqrt(dd / (n - 1)),
                low_d,
                high_d,
                drop,
            )
            for column, measure in enumerate(measures):
                table[row, column + 1] = measure
    return table
