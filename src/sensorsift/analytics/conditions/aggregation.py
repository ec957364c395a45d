"""Sum up a steady window: drop its outliers, check that it is stationary, and keep its mean."""

import numpy as np

from sensorsift.analytics.compiled import kernel
from sensorsift.plant.arrays import FloatArray, IntArray

# Beyond so many robust standard deviations from the window's median.
OUTLIER = 3.5
# The test has next to no power on fewer readings.
FEWEST_FOR_ADF = 20


def aggregate(
    values: FloatArray, starts: IntArray, ends: IntArray, resolution: float
) -> dict[str, FloatArray]:
    """For each `values[start:end]`: `mean`, `outliers`, `adf` and `stationary` (1, 0, or NaN if untested)."""
    mean, outliers, adf = _aggregate(np.require(values, float, ["C", "W"]), starts, ends, resolution)
    rows = np.maximum(ends - starts - outliers - 2, 1)
    critical = -2.86154 - 2.8903 / rows - 4.234 / rows**2 - 40.04 / rows**3  # at 5% (MacKinnon 2010)
    return {
        "mean": mean,
        "outliers": outliers,
        "adf": adf,
        "stationary": np.where(np.isnan(adf), np.nan, adf < critical),
    }


@kernel
def _aggregate(values: FloatArray, starts: IntArray, ends: IntArray, resolution: float) -> FloatArray:
    table = np.full((3, len(starts)), np.nan)
    for row in range(len(starts)):
        window = values[starts[row] : ends[row]]
        middle = np.median(window)
        distances = np.abs(window - middle)
        # Where most readings are equal, the next digit is no outlier.
        kept = window[distances <= OUTLIER * max(1.4826 * np.median(distances), resolution)] - middle
        table[0, row], table[1, row] = middle + kept.mean(), len(window) - len(kept)
        if len(kept) >= FEWEST_FOR_ADF:
            table[2, row] = _dickey_fuller(kept)
    return table


@kernel
def _dickey_fuller(y: FloatArray) -> float:
    """The augmented statistic, with a constant and one lagged difference. A constant is stationary."""
    n = len(y) - 2
    mean_a, mean_b, mean_c = y[1:-1].mean(), (y[-2] - y[0]) / n, (y[-1] - y[1]) / n
    aa = bb = cc = ab = ac = bc = 0.0
    for i in range(2, len(y)):
        a, b, c = y[i - 1] - mean_a, y[i - 1] - y[i - 2] - mean_b, y[i] - y[i - 1] - mean_c
        aa, bb, cc, ab, ac, bc = aa + a * a, bb + b * b, cc + c * c, ab + a * b, ac + a * c, bc + b * c
    if aa == 0:
        return -np.inf
    determinant = aa * bb - ab * ab
    level, lag = (ac * bb - bc * ab) / determinant, (bc * aa - ac * ab) / determinant
    return level / np.sqrt((cc - level * ac - lag * bc) / (n - 3) * bb / determinant)
