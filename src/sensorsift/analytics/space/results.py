"""The fitted plane."""

from dataclasses import dataclass

import pandas as pd

from sensorsift.plant.arrays import FloatArray


@dataclass(frozen=True)
class Plane:
    scores: pd.DataFrame
    """`pc1` and `pc2` of each sensor."""
    loadings: pd.DataFrame
    """`pc1` and `pc2` of each feature in use; both columns have unit length."""
    explained_variance: tuple[float, float]
    z_scores: pd.DataFrame
    left_out: dict[str, str]
    """The chosen features that could not be used, each with the reason."""

    @property
    def distances(self) -> pd.Series:
        """How far each sensor lies from the centre over all features: the root of its mean squared z-score."""
        return (self.z_scores**2).mean(axis=1) ** 0.5


@dataclass(frozen=True)
class Outlines:
    x: FloatArray
    y: FloatArray
    density: FloatArray
    """A row for each y."""
    levels: dict[float, float]
    """For each share of the sensors, the density within which they lie."""
    hull: FloatArray
    """Edges, each of two points."""
