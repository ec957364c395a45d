"""Take from each sensor what the fleet and its own asset do in common."""

from dataclasses import dataclass

import numpy as np

from sensorsift.analytics.compiled import kernel
from sensorsift.analytics.noise import robust_sd
from sensorsift.plant.arrays import BoolArray, FloatArray, IntArray

FEWEST_ON_AN_ASSET = 4
FEWEST_FOR_PATTERNS = 30
PATTERNS = 2
SAMPLE = 200
# A sensor may follow a common movement by so many robust standard deviations more or less than the others do.
# Beyond that the fit would explain a fault away.
GAINS = 3.5


@dataclass(frozen=True)
class Residuals:
    from_fleet: FloatArray
    own: FloatArray
    """What is left after its asset's movement too."""
    assets: dict[int, FloatArray]
    """Each asset's movement against the fleet, for those with enough sensors."""
    unfitted: dict[int, FloatArray]
    """The same, had every sensor followed the fleet one for one."""
    shared: FloatArray
    """The fleet's movements, a row each."""

    def basis(self, neighbours: IntArray | None = None) -> FloatArray:
        """Orthonormal rows that span what was removed, with the movement of these neighbours if they are enough."""
        rows = self.shared
        if neighbours is not None and len(neighbours) >= FEWEST_ON_AN_ASSET - 1:
            movement = np.nan_to_num(median_rows(self.from_fleet[neighbours]))[None]
            rows = np.vstack([rows, movement, _rates(movement)])
        rows = rows - rows.mean(axis=1, keepdims=True)
        _, strengths, basis = np.linalg.svd(
            rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300), full_matrices=False
        )
        return basis[strengths > 1e-3]


def remove_common_movement(values: FloatArray, assets: list[IntArray]) -> Residuals:
    """`values` has a centred row for each sensor and NaN in gaps. `assets` lists each asset's rows."""
    gaps, stride = np.isnan(values), len(values) // SAMPLE + 1
    middle = np.nan_to_num(median_rows(values[::stride]))[None]
    rest = values.copy()
    _remove(rest, middle if len(values) >= FEWEST_FOR_PATTERNS else _median_of_the_others(values), gaps)
    own, shared = rest.copy(), [middle, _rates(middle)]
    large = {
        index: rows
        for index, rows in enumerate(assets)
        if len(rows) >= FEWEST_ON_AN_ASSET and len(assets) > 1
    }
    movements, others = {}, np.zeros_like(values)
    for index, rows in large.items():
        ordered, counts = _ranked(part := rest[rows])
        movements[index], others[rows] = _middle(ordered, counts), _leave_one_out(part, ordered, counts)
    if large:
        _remove(own, others, gaps)
    # Such as the weather beside the load, which each sensor feels in its own measure.
    for pattern in _patterns(np.nan_to_num(own[::stride])) if len(values) >= FEWEST_FOR_PATTERNS else ():
        _subtract(own, pattern[None], gaps)
        shared.append(pattern[None])
    unfitted = {
        index: median_rows(values[rows[:: len(rows) // 12 + 1]]) - middle[0] for index, rows in large.items()
    }
    return Residuals(rest, own, movements, unfitted, np.vstack(shared))


def _remove(values: FloatArray, movement: FloatArray, gaps: BoolArray) -> None:
    """Its rate is removed too, which allows for a sensor that follows sooner or later than the others."""
    movement[np.isnan(movement)] = 0
    _subtract(values, movement, gaps)
    _subtract(values, _rates(movement), gaps)


def _subtract(values: FloatArray, movement: FloatArray, gaps: BoolArray) -> None:
    gains = _gains(values, movement, gaps)
    if len(fitted := gains[gains != 0]):
        middle = np.median(fitted)
        reach = GAINS * robust_sd(fitted - middle)
        _take(values, movement, np.clip(gains, middle - reach, middle + reach))


@kernel
def _gains(values: FloatArray, movement: FloatArray, gaps: BoolArray) -> FloatArray:
    """`movement` has one row for all, or a row for each."""
    gains = np.zeros(len(values))
    for row in range(len(values)):
        own = movement[row % len(movement)]
        n = x = y = xx = xy = 0.0
        for i in range(len(own)):
            if not gaps[row, i]:
                n, x, y = n + 1, x + own[i], y + values[row, i]
                xx, xy = xx + own[i] ** 2, xy + own[i] * values[row, i]
        if n > 2 and xx - x * x / n > 1e-9 * xx:
            gains[row] = (xy - x * y / n) / (xx - x * x / n)
    return gains


@kernel
def _take(values: FloatArray, movement: FloatArray, gains: FloatArray) -> None:
    for row in range(len(values)):
        own = movement[row % len(movement)]
        for i in range(len(own)):
            values[row, i] -= gains[row] * own[i]


@kernel
def _rates(movement: FloatArray) -> FloatArray:
    """Each row less its lagged average."""
    rates, share = np.empty_like(movement), min(60 / movement.shape[1], 0.5)
    for row in range(len(movement)):
        lagged = movement[row, 0]
        for i in range(movement.shape[1]):
            lagged += share * (movement[row, i] - lagged)
            rates[row, i] = movement[row, i] - lagged
    return rates


def _patterns(rest: FloatArray) -> FloatArray:
    """The leading principal components, with every sensor given the same weight so that no fault can be one."""
    unit = rest - rest.mean(axis=1, keepdims=True)
    unit /= np.maximum(np.linalg.norm(unit, axis=1, keepdims=True), 1e-300)
    coarse = np.add.reduceat(unit, np.arange(0, unit.shape[1], unit.shape[1] // 48 + 1), axis=1)
    return np.linalg.svd(coarse, full_matrices=False)[0][:, :PATTERNS].T @ unit


def _ranked(values: FloatArray) -> tuple[FloatArray, IntArray]:
    ordered = np.sort(np.ascontiguousarray(values.T), axis=1)
    return ordered, len(values) - np.isnan(values).sum(axis=0)


def median_rows(values: FloatArray) -> FloatArray:
    """Each column's median, of the rows that have a value. It is several times as fast as `nanmedian`."""
    return _middle(*_ranked(values))


def _middle(ordered: FloatArray, counts: IntArray) -> FloatArray:
    steps = np.arange(len(ordered))
    return (ordered[steps, (counts - 1) // 2] + ordered[steps, counts // 2]) / 2


def _median_of_the_others(values: FloatArray) -> FloatArray:
    return _leave_one_out(values, *_ranked(values))


@kernel
def _leave_one_out(values: FloatArray, ordered: FloatArray, counts: IntArray) -> FloatArray:
    result = np.full(values.shape, np.nan)
    for i in range(values.shape[1]):
        if counts[i] > 2:
            low, high = (counts[i] - 2) // 2, (counts[i] - 1) // 2
            a, b, c, d = ordered[i, low], ordered[i, low + 1], ordered[i, high], ordered[i, high + 1]
            for row in range(len(values)):
                own = values[row, i]
                result[row, i] = ((a if own > a else b) + (c if own > c else d)) / 2
    return result
