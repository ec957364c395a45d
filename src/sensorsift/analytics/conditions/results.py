"""Windows and their conditions."""

from dataclasses import dataclass

import numpy as np

from sensorsift.plant.arrays import IntArray
from sensorsift.plant.rules import Rule
from sensorsift.plant.time import Period

STOPPED, FOLLOWING, MOVING, STEADY = "C1", "C2", "C3", "C4"
CONDITIONS = {STOPPED: "Stopped", FOLLOWING: "Following load", MOVING: "Moving", STEADY: "Steady"}


@dataclass(frozen=True)
class Thresholds:
    alpha1: float | None
    """In the driver's unit. None without a driver."""
    eta2: float
    eta3: float


@dataclass(frozen=True, eq=False)
class Segments:
    period: Period
    window: int
    thresholds: Thresholds
    windows: dict[str, np.ndarray]
    """Columns with a row for each window: its measures, `condition` ("" for none), the user's `rule` if one claims
    it, and `why`, the place in `reasons` of the test that placed it."""
    reasons: tuple[str, ...]
    rules: tuple[Rule, ...]

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.windows.values())

    @property
    def labels(self) -> np.ndarray:
        """The user's rule, else the condition."""
        return np.where(self.windows["rule"] != "", self.windows["rule"], self.windows["condition"])

    @property
    def steady(self) -> IntArray:
        return np.flatnonzero(self.labels == STEADY)

    @property
    def by_influence(self) -> IntArray:
        """The rows that eta3 decides, which the last two tests place."""
        return np.flatnonzero(self.windows["why"] >= len(self.reasons) - 2)

    @property
    def at_even_load(self) -> IntArray:
        """The rows in which the machine runs without a swing of load, whatever the signal does."""
        return np.flatnonzero(self.windows["even_load"] & (self.windows["rule"] == ""))
