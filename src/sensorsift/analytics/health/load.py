"""Remove from a sensor what its driver explained in the baseline."""

import numpy as np
import pandas as pd

from sensorsift.analytics.trend.compensation import LOAD_LAGS
from sensorsift.plant.arrays import FloatArray

STEPS_PER_TERM = 30


def load_columns(shares: FloatArray, step: int, stopped: float) -> FloatArray:
    """A row for each step, from the driver as a share of rated. The averages look back only."""
    size = pd.Series(np.abs(shares))
    running = (size > stopped).where(size.notna())
    lagged = [
        kind.ewm(alpha=1 - np.exp(-step / lag), ignore_na=True).mean()
        for lag in LOAD_LAGS[:3]
        for kind in (size, running.astype(float))
    ]
    return np.column_stack([np.ones(len(size)), size, size**2, size**3, *lagged])


def fit_load(columns: FloatArray, values: FloatArray) -> FloatArray:
    """Coefficients. The ridge, worth a load that varies by 1%, keeps a term that hardly varied from being trusted."""
    count = min(max(len(values) // STEPS_PER_TERM, 2), columns.shape[1])
    centred = columns[:, 1:count] - columns[:, 1:count].mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + 1e-4 * len(values) * np.eye(count - 1), centred.T @ values)
    return np.r_[0, slopes, np.zeros(columns.shape[1] - count)]
