"""Which features to look at, which sensors lie far out, and which traces are alike."""

import numpy as np
import pandas as pd

from sensorsift.analytics.findings.common import median_rows
from sensorsift.analytics.space.results import Plane
from sensorsift.plant.arrays import FloatArray

REDUNDANT = 0.8
# Far out is so many times the root mean square that robust z-scores have for the bulk.
FAR = 8.0


def _robust_z(features: pd.DataFrame) -> pd.DataFrame:
    """Skewed features are scaled on each side by that side's own spread."""
    low, middle, high = (features.quantile(share) for share in (0.1, 0.5, 0.9))
    centred = features - middle
    spread = np.where(centred > 0, high - middle, middle - low) / 1.28
    return (centred / np.where(spread > 0, spread, np.nan)).dropna(axis=1, how="all").fillna(0)


def recommend_features(features: pd.DataFrame, count: int = 6) -> list[str]:
    """Those that set the most sensors apart, without any that ranks the sensors as an earlier one does."""
    z = _robust_z(features.dropna(axis=1))
    telling = np.log1p((z.abs() - 3).clip(lower=0)).sum().sort_values(ascending=False, kind="stable")
    alike = z.rank().corr().abs()
    chosen: list[str] = []
    for name in telling.index:
        if len(chosen) < count and not (alike.loc[name, chosen] > REDUNDANT).any():
            chosen.append(name)
    return chosen


def far_out(plane: Plane) -> list[str]:
    """The sensors that stretch this round's plane, the furthest first."""
    distances = np.hypot(
        *_robust_z(plane.scores).reindex(columns=plane.scores.columns, fill_value=0).to_numpy().T
    )
    return list(plane.scores.index[np.argsort(-distances)[: np.count_nonzero(distances > FAR)]])


def project(plane: Plane, fitted_on: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """Other features in this plane. `fitted_on` holds the features that it was fitted to."""
    basis = fitted_on.loc[plane.scores.index, plane.loadings.index]
    return ((features[basis.columns] - basis.mean()) / basis.std(ddof=0)) @ plane.loadings


def similarity(values: FloatArray, row: int) -> FloatArray:
    """Each row's correlation with that one, after the movement that all share is taken out."""
    rest = values - np.nanmean(values, axis=1, keepdims=True)
    if len(values) >= 10:
        rest -= median_rows(rest[:: len(rest) // 200 + 1])
    rest = np.nan_to_num(rest, copy=False)
    sizes = np.maximum(np.linalg.norm(rest, axis=1), 1e-300)
    return rest @ rest[row] / sizes / sizes[row]
