"""Compute every feature of every series."""

import numpy as np
import pandas as pd

from sensorsift.analytics.compiled import CORES, on_all_cores
from sensorsift.analytics.features.definitions import FORMULAS
from sensorsift.analytics.features.series import Series
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.time import DAY, HOUR

# Enough values that Python's overhead vanishes, and few enough that the work stays in the CPU's cache.
VALUES_AT_ONCE = 150_000


def default_period(step: int, n: int) -> int:
    """An hour where that is 12 steps or more, else a day; at most a quarter of the series."""
    window = HOUR if 12 * step <= HOUR else DAY
    return max(2, min(round(window / step), n // 4))


def extract(values: FloatArray, period: int, *, threads: int = CORES) -> pd.DataFrame:
    """A row of features for each row of `values`, which has no gaps. NaN where a feature is undefined.

    `period` is the features' window in steps: the length of a tile, of a shift and of a season.
    """
    count, n = values.shape
    if not 2 <= period <= n - 2:
        raise BadInput(
            f"A window of {period} steps does not fit {n} steps. Choose --period from 2 to {n - 2}."
        )
    table = np.empty((len(FORMULAS), count))
    size = max(1, VALUES_AT_ONCE // n)

    def fill(first: int) -> None:
        with np.errstate(all="ignore"):
            series = Series(np.require(values[first : first + size], np.float64, ["C", "W"]), period)
            for row, formula in zip(table, FORMULAS.values(), strict=True):
                row[first : first + size] = formula(series)

    on_all_cores(fill, range(0, count, size), threads)
    table[~np.isfinite(table)] = np.nan
    return pd.DataFrame(table.T, columns=list(FORMULAS))
