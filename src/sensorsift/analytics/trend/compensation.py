"""Fit load, surroundings and time together, so that all but time can be removed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sensorsift.analytics.compiled import kernel
from sensorsift.analytics.noise import quantiles, robust_sd
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.time import MINUTE

# Time constants. Their weighted sum can stand in for any thermal lag between them.
LOAD_LAGS = (60 * MINUTE, 20 * MINUTE, 180 * MINUTE, 540 * MINUTE)
COVARIATE_LAGS = (120 * MINUTE, 30 * MINUTE, 600 * MINUTE)
WINDOWS_PER_TERM = 12
MOST_BUMPS = 24
# Where the other terms explain more than this of time itself, the two cannot be told apart.
MOST_OVERLAP = 0.96


@dataclass(frozen=True)
class Terms:
    """Window means of a driver or covariate (row 0) and of its lagged averages, the most useful first."""

    rows: FloatArray

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes


def load_terms(shares: FloatArray, step: int, per_window: int, stopped: float) -> Terms:
    """From the driver as a share of rated, on a grid. Friction warms a running machine even without load."""
    size = np.abs(shares)
    running = np.where(np.isnan(size), np.nan, size > stopped)
    series = [size, *(_lagged(kind, step / lag) for lag in LOAD_LAGS for kind in (size, running, size**2))]
    return _window_means(series, per_window)


def covariate_terms(values: FloatArray, step: int, per_window: int) -> Terms:
    return _window_means([values, *(_lagged(values, step / lag) for lag in COVARIATE_LAGS)], per_window)


def _window_means(series: Sequence[FloatArray], per_window: int) -> Terms:
    with np.errstate(invalid="ignore"):
        windows = (values.reshape(-1, per_window) for values in series)
        return Terms(np.array([np.nansum(own, axis=1) / np.isfinite(own).sum(axis=1) for own in windows]))


@kernel
def _lagged(values: FloatArray, rate: float) -> FloatArray:
    """An exponential average that stands still in a gap."""
    result, state, share = np.empty(len(values)), np.nan, 1 - np.exp(-rate)
    for i in range(len(values)):
        if not np.isnan(values[i]):
            state = values[i] if np.isnan(state) else state + share * (values[i] - state)
        result[i] = state
    return result


def basis_for(
    time: FloatArray, load: FloatArray | None, covariates: Sequence[FloatArray]
) -> FloatArray | None:
    """Orthonormal columns that span the richest model which the windows support and which leaves time apart.

    None if even the plainest model moves with time.
    """
    centred = time - time.mean()
    for columns in _models(len(time), load, covariates):
        terms = np.array([np.zeros(len(time)), *columns])
        sizes = np.abs(terms).max(axis=1, keepdims=True)
        terms -= terms.mean(axis=1, keepdims=True)
        terms /= np.maximum(terms.std(axis=1, keepdims=True), 1e-6 * sizes + 1e-9)
        strengths, directions = np.linalg.eigh(terms @ terms.T)
        real = strengths > 1e-6 * len(time)
        basis = terms.T @ (directions[:, real] / np.sqrt(strengths[real]))
        if np.sum((centred @ basis) ** 2) <= MOST_OVERLAP * (centred @ centred):
            return basis
    return None


def _models(
    count: int, load: FloatArray | None, covariates: Sequence[FloatArray]
) -> Iterator[list[FloatArray]]:
    for room in (count // WINDOWS_PER_TERM, min(count // WINDOWS_PER_TERM, 8), 0):
        columns = [row for terms in covariates for row in terms[: 1 + room // 4]]
        if load is not None:
            columns += [*load[: 2 + room // 2], *([load[0] ** 2] if room > 1 else [])]
            low, high = quantiles(load[0], 0.005, 0.995)
            # Bumps give the curve its local shape, such as a rough zone. None is narrower than 2% of rated.
            if (bumps := min(room // 2, MOST_BUMPS, int((high - low) / 0.02))) > 2:
                centres, width = np.linspace(low, high, bumps, retstep=True)
                columns += [np.exp(-0.5 * ((load[0] - centre) / width) ** 2) for centre in centres]
        yield columns


@dataclass(frozen=True)
class Fit:
    compensated: FloatArray
    """The values as they would be at the usual load and surroundings."""
    residuals: FloatArray
    size: float
    """The coefficient of the course in time."""
    leverage: FloatArray
    """How much each window's noise moves that coefficient."""


def fit(values: FloatArray, course: FloatArray, basis: FloatArray) -> Fit:
    """Huber's regression on the basis and a course in time: odd windows are pulled in, and it is fitted again."""
    apart = course - course.mean() - basis @ (course @ basis)
    leverage = apart / max(apart @ apart, 1e-12)
    tamed = values
    for _ in range(4):
        size = float(leverage @ tamed)
        rest = tamed - size * course
        explained = basis @ ((rest - rest.mean()) @ basis)
        fitted = rest.mean() + explained + size * course
        residuals = values - fitted
        reach = 2 * robust_sd(residuals)
        tamed = fitted + np.clip(residuals, -reach, reach)
    return Fit(values - explained, residuals, size, leverage)
