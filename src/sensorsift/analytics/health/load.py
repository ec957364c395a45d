"""Remove from a sensor what its driver explained in the baseline."""

import numpy as np
import pandas as pd

from sensorsift.analytics.trend.compensation import COVARIATE_LAGS, LOAD_LAGS
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.time import MINUTE

STEPS_PER_TERM = 30
BUMP = 0.06
START_UP = 30 * MINUTE


def _lagged(series: pd.Series, rate: float) -> pd.Series:
    """Unlike the trends' average, it needs no time to settle from its first value. Saved baselines rest on it."""
    return series.ewm(alpha=1 - np.exp(-rate), ignore_na=True).mean()


def load_columns(shares: FloatArray, step: int, stopped: float) -> FloatArray:
    """A row for each step, from the driver as a share of rated. The averages look back only. NaN while starting."""
    size = pd.Series(np.abs(shares))
    running = (size > stopped).where(size.notna())
    lagged = [_lagged(kind, step / lag) for lag in LOAD_LAGS[:3] for kind in (size, running.astype(float))]
    bumps = [
        np.exp(-0.5 * ((size - centre) / BUMP) ** 2) for centre in np.arange(0.1, 1.05, BUMP)
    ]  # for a rough zone
    columns = np.column_stack([np.ones(len(size)), size, size**2, *lagged, *bumps])
    is_starting = (running == 0).rolling(max(START_UP // step, 1) + 1, min_periods=1).max() > 0
    return np.where(is_starting.to_numpy()[:, None], np.nan, columns)


def covariate_columns(values: FloatArray, step: int) -> FloatArray:
    return np.column_stack([values, *(_lagged(pd.Series(values), step / lag) for lag in COVARIATE_LAGS[:2])])


def fit_load(columns: FloatArray, values: FloatArray) -> FloatArray:
    """Coefficients. The ridge, worth a load that varies by 2%, keeps a term that hardly varied from being trusted."""
    count = min(max(len(values) // STEPS_PER_TERM, 2), columns.shape[1])
    centred = columns[:, 1:count] - columns[:, 1:count].mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + 4e-4 * len(values) * np.eye(count - 1), centred.T @ values)
    return np.r_[0, slopes, np.zeros(columns.shape[1] - count)]
