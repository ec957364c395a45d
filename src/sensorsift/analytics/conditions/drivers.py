"""Suggest a sensor's driver and covariates. Names and units say who may be one; the data ranks them."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.units import is_temperature, standard_unit

SHORTLIST = 6
FEWEST_STEPS = 12
WEAKEST_DRIVER = 0.25
# Power tells a stop from a run best, so another kind of driver must be clearly better.
POWER_BONUS = 0.2


class Role(StrEnum):
    POWER = "power"
    LOAD = "current, speed or flow"
    AMBIENT = "ambient"
    COOLING = "cooling water"

    @property
    def drives(self) -> bool:
        return self in (Role.POWER, Role.LOAD)


_AMBIENT = {
    "ambient",
    "amb",
    "outdoor",
    "outside",
    "external",
    "weather",
    "umgebung",
    "außentemperatur",
    "umgebungstemperatur",
}
_COOLING = {"cooling", "coolant", "cw", "kühlwasser", "river"}
_HEATED = {"outlet", "out", "return", "bearing", "winding", "oil"}
_POWER_UNIT = re.compile(r"[kmg]?(w|va)", re.I)
_LOAD_UNIT = re.compile(r"k?a|rpm|1/min|r/min|(m[3³]|l|kg|t)/(s|min|h)|gpm", re.I)
_LOAD_WORDS = {"current", "speed", "rpm", "flow", "discharge", "torque", "throughput", "drehzahl", "strom"}
_NO_LOAD = {"reactive", "factor", "vibration", "temperature", "temp", "wind"} | _COOLING


def role_of(sensor: Sensor) -> Role | None:
    words = sensor.words
    if sensor.kind is not Kind.ANALOGUE:
        return None
    if (is_temperature(sensor.unit) or not sensor.unit) and not words & (
        _HEATED | _LOAD_WORDS | {"pressure", "humidity"}
    ):
        if words & _AMBIENT or ("air" in words and words & {"temperature", "temp"}):
            return Role.AMBIENT
        if words & _COOLING:
            return Role.COOLING
    if _POWER_UNIT.fullmatch(sensor.unit) and "reactive" not in words:
        return Role.POWER
    if is_temperature(sensor.unit) or words & _NO_LOAD or sensor.unit == "mm/s":
        return None
    if words & {"power", "load", "leistung", "wirkleistung", "mw", "kw"}:
        return Role.POWER
    return Role.LOAD if words & _LOAD_WORDS or _LOAD_UNIT.fullmatch(standard_unit(sensor.unit)) else None


def may_explain(sensor: Sensor, own: Role | None, other: Sensor, role: Role) -> bool:
    """Never a sibling, whose wear would hide the sensor's own, and never another asset's sensor but the weather."""
    if own in (Role.POWER, Role.AMBIENT) or other.name == sensor.name or (own is role is Role.COOLING):
        return False
    if own is role and standard_unit(other.unit) == standard_unit(sensor.unit):
        return False
    return role is Role.AMBIENT or not sensor.asset or other.asset in ("", sensor.asset)


@dataclass(frozen=True)
class Candidate:
    sensor: Sensor
    role: Role
    r: float
    """With the signal, after a straight line in time is taken from both."""
    loading: float | None
    """On the factor that the signal and the candidates share."""

    @property
    def score(self) -> float:
        fit = abs(self.r) if self.loading is None else (abs(self.r) + abs(self.loading)) / 2
        return fit + POWER_BONUS * (self.role is Role.POWER)


def rank(
    signal: FloatArray, others: Sequence[tuple[Sensor, Role, FloatArray]], *, explain: bool = False
) -> list[Candidate]:
    """Best first. All values lie on one grid. The factor analysis runs if it has a choice to make or to `explain`."""
    known = ~np.isnan(signal)
    own = _standardised(signal[known])
    scored = []
    for sensor, role, values in others:
        shared = ~np.isnan(values[known])
        if shared.sum() >= max(FEWEST_STEPS, known.sum() / 2):
            column = _standardised(values[known])
            r = float(own[shared] @ column[shared]) / max(
                np.sqrt(own[shared] @ own[shared] * shared.sum()), 1e-12
            )
            scored.append((Candidate(sensor, role, r, None), column))
    scored.sort(key=lambda pair: -pair[0].score)
    drivers, covariates = (
        [pair for pair in scored if pair[0].role.drives is drives][:SHORTLIST] for drives in (True, False)
    )
    ranked = [candidate for candidate, _ in drivers + covariates]
    if len(drivers) > 1 or (explain and len(ranked) > 1):
        loadings = _loadings(np.column_stack([own, *(column for _, column in drivers + covariates)]))
        ranked = [
            Candidate(c.sensor, c.role, c.r, float(loading))
            for c, loading in zip(ranked, loadings, strict=True)
        ]
    return sorted(ranked, key=lambda candidate: (not candidate.role.drives, -candidate.score))


def _standardised(values: FloatArray) -> FloatArray:
    """Without the line in time, so that wear neither hides a driver nor makes one. A gap becomes 0."""
    known, result = ~np.isnan(values), np.zeros(len(values))
    if known.sum() > 2:
        x, y = np.flatnonzero(known) - np.flatnonzero(known).mean(), values[known] - values[known].mean()
        rest = y - x * (x @ y) / (x @ x)
        result[known] = rest / rest.std() if rest.std() > 1e-9 * np.abs(values[known]).max() else 0
    return result


def _loadings(columns: FloatArray) -> FloatArray:
    """Of the other columns, on the rotated factor that carries the first column."""
    from sklearn.decomposition import FactorAnalysis  # slow to import

    factors = 1 if columns.shape[1] < 5 else 2
    warnings.filterwarnings("ignore", "FactorAnalysis did not converge")  # a ranking does not need it to
    model = FactorAnalysis(factors, max_iter=15, svd_method="lapack", rotation="varimax").fit(columns)
    factor = model.components_[np.abs(model.components_[:, 0]).argmax()]
    return np.clip(factor[1:] * np.sign(factor[0]), -1, 1)


def choose(sensor: Sensor, ranked: Sequence[Candidate]) -> tuple[Sensor | None, tuple[Sensor, ...]]:
    """The best driver, and the best covariate of each role.

    A season shows little in a correlation without time, so a temperature takes its covariates regardless.
    """
    drivers = [c for c in ranked if c.role.drives]
    close = [
        c
        for c in drivers
        if abs(c.r) >= WEAKEST_DRIVER
        or (c.role is Role.POWER and c.sensor.asset == sensor.asset and (sensor.asset or len(drivers) == 1))
    ]
    takes_any = is_temperature(sensor.unit) or not sensor.unit
    covariates = {
        c.role: c.sensor
        for c in reversed(ranked)
        if not c.role.drives and (takes_any or abs(c.r) >= WEAKEST_DRIVER)
    }
    return close[0].sensor if close else None, tuple(covariates.values())
