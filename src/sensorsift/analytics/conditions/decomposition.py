"""Give each window its condition: by the published rules, or by ours, which also weigh amplitude."""

from dataclasses import dataclass

import numpy as np

from sensorsift.analytics.conditions.aggregation import aggregate
from sensorsift.analytics.conditions.results import FOLLOWING, MOVING, STEADY, STOPPED, Segments, Thresholds
from sensorsift.analytics.conditions.windows import FEWEST_READINGS, measure_windows, window_edges
from sensorsift.analytics.noise import noise_level, quantiles, resolution
from sensorsift.plant.arrays import BoolArray, FloatArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.rules import OPERATORS, ROOT, Rule
from sensorsift.plant.time import Period

STOPPED_SHARE = 0.03
ETA2 = 0.2
FIRST_ETA3 = 0.6


@dataclass(frozen=True)
class Load:
    """The driver at the times of the signal's readings."""

    values: FloatArray
    rated: float


def decompose(
    signal: Readings,
    load: Load | None,
    period: Period,
    window: int,
    *,
    published: bool = False,
    eta3: float | None = None,
    rules: tuple[Rule, ...] = (),
) -> Segments:
    """`signal` holds usable readings. Without `eta3`, k-means on the influences sets it."""
    table = measure_windows(signal, load.values if load else None, period, window)
    rated = load.rated if load else np.nan
    alpha1 = STOPPED_SHARE * rated
    running = ~(table["driver_size"] <= alpha1) & (table["readings"] >= FEWEST_READINGS)
    digit = resolution(signal.values)
    least = 0.0 if published else _least_movement(signal.values, table["mean"][running], digit)
    scale = np.maximum(table["spread"], least)
    table["slope"] = table["rise"] / np.where(scale == 0, 1, scale)
    table["influence"] = 1 - np.abs(np.tanh(table["slope"]))
    moves = table["driver_sd"] > (1e-9 if published else 0.005) * rated
    tests = [
        (
            "",
            table["readings"] < FEWEST_READINGS,
            f"It has fewer than {FEWEST_READINGS} usable readings{' with a value of the driver' * bool(load)}.",
        ),
        (STOPPED, table["driver_size"] <= alpha1, "The driver's mean size is at most alpha1."),
        (
            FOLLOWING,
            moves & (1 - np.abs(table["r"]) <= ETA2),
            "The driver moves, and 1 − |r| is at most eta2.",
        ),
    ]
    if not published:
        at_rest = (table["driver_min"] <= alpha1) & (table["driver_max"] >= -alpha1)
        usual_sd = np.median(table["driver_sd"][running]) if running.any() else 0
        swings = table["driver_sd"] > max(0.04 * rated, 2 * usual_sd)
        tests += [
            (MOVING, at_rest, "It holds a start or a stop."),
            (MOVING, swings, "The load changes, and the signal has yet to follow."),
        ]
        table["even_load"] = running & ~at_rest & ~swings
    if eta3 is None:
        undecided = ~np.any([passes for _, passes, _ in tests], axis=0)
        eta3 = two_means_threshold(table["influence"][undecided])
        # K-means splits any sample in two, also one in which every window is steady.
        eta3 = eta3 if published else float(np.clip(eta3, 0.4, 0.7))
    tests += [
        (MOVING, table["influence"] <= eta3, "Its influence is at most eta3."),
        (STEADY, np.ones(len(running), bool), "Its influence is above eta3."),
    ]
    table["why"] = np.argmax([passes for _, passes, _ in tests], axis=0)
    table["condition"] = np.array([name for name, _, _ in tests], object)[table["why"]]
    steady, edges = (
        np.flatnonzero((table["condition"] == STEADY) | table.get("even_load", False)),
        window_edges(signal.times, period, window),
    )
    for name, column in aggregate(signal.values, edges[steady], edges[steady + 1], digit).items():
        table.setdefault(name, np.full(len(running), np.nan))[steady] = column
    for name in ("", "_min", "_max", "_drop"):
        table[f"load{name}"] = 100 * table[f"driver{name}"] / rated
    table["rule"] = _walk(table, rules)
    thresholds = Thresholds(alpha1 if load else None, ETA2, eta3)
    return Segments(period, window, thresholds, table, tuple(reason for _, _, reason in tests), rules)


def _least_movement(values: FloatArray, running_means: FloatArray, digit: float) -> float:
    """A window is scaled by at least this, so that noise and a flickering digit count as level."""
    span = np.ptp(quantiles(running_means, 0.05, 0.95)) if len(running_means) else 0.0
    return float(max(8 * noise_level(values), 6 * digit, 0.1 * span))


def two_means_threshold(influences: FloatArray) -> float:
    """Midway between the centres of the best two clusters. In one dimension every split can be tried."""
    ordered = np.sort(influences)
    if len(ordered) < 2 or ordered[-1] - ordered[0] < 1e-9:
        return FIRST_ETA3
    sizes, sums = np.arange(1, len(ordered)), ordered.cumsum()
    lower, upper = sums[:-1] / sizes, (sums[-1] - sums[:-1]) / sizes[::-1]
    best = np.argmax(sizes * sizes[::-1] * (upper - lower) ** 2)
    return float(lower[best] + upper[best]) / 2


def _walk(table: dict[str, np.ndarray], rules: tuple[Rule, ...]) -> np.ndarray:
    """Depth first. Among siblings the first match wins, and the root's own rules come before C1."""
    claimed = np.full(len(table["start"]), "", object)
    if rules:
        left = _descend(table, rules, ROOT, table["condition"] != "", claimed)
        for condition in (STOPPED, FOLLOWING, MOVING, STEADY):
            _descend(table, rules, condition, left & (table["condition"] == condition), claimed)
    return claimed


def _descend(
    table: dict[str, np.ndarray], rules: tuple[Rule, ...], parent: str, rows: BoolArray, claimed: np.ndarray
) -> BoolArray:
    """Returns the rows that no child of `parent` claims."""
    for rule in (rule for rule in rules if rule.parent == parent):
        passes = [OPERATORS[sign](table[measure], number) for measure, sign, number in rule.comparisons]
        matches = rows & np.all(passes, axis=0)
        claimed[matches] = rule.name
        _descend(table, rules, rule.name, matches, claimed)
        rows = rows & ~matches
    return rows
