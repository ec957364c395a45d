"""Put readings on a regular grid and give every sensor one status."""

from collections.abc import Iterable, Sequence

import numpy as np

from sensorsift.analytics.compiled import kernel
from sensorsift.analytics.grid.results import Band, Grid, Status
from sensorsift.analytics.spacing import hold_time
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import BoolArray, FloatArray, IntArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.time import Period, round_up, show_duration

USUAL_STEPS = 2100
MOST_STEPS = 1_000_000
MOST_VALUES = 300_000_000


def default_step(spacing: int, length: int) -> int:
    """The usual spacing, widened to a round value where the period would exceed about 2,000 steps."""
    return spacing if length <= spacing * USUAL_STEPS else round_up(length / USUAL_STEPS)


def build_grid(
    sensors: Sequence[Sensor],
    readings: Iterable[Readings],
    period: Period,
    step: int,
    standard: float | None = None,
) -> Grid:
    """`readings` follows the order of `sensors`, and may begin before the period so that values are held.

    For a part of a group, `standard` is the whole group's.
    """
    steps = -(-period.length // step)
    if steps > MOST_STEPS or steps * len(sensors) > MOST_VALUES:
        raise BadInput(
            f"{len(sensors):,} sensors at {show_duration(step)} make {steps:,} steps each, which is too many. "
            "Choose a longer step, a shorter period or fewer sensors."
        )
    values = np.full((len(sensors), steps), np.nan)
    facts = np.empty((len(sensors), 3))
    for row, (sensor, own) in enumerate(zip(sensors, readings, strict=True)):
        hold = hold_time(sensor, own.times)
        if sensor.kind is Kind.COUNTER:
            own = increments(own, step)
        facts[row] = _place(own.times, own.values, own.is_bad, period.start, step, hold, values[row])
    standard = standard or standard_of(facts)
    statuses, live = statuses_of(facts, standard), np.zeros(steps, bool)
    for status, own_values in zip(statuses, values, strict=True):
        if status is Status.ANALYSED:
            live |= ~np.isnan(own_values)
    return Grid(period, step, values, facts, standard, statuses, live)


def standard_of(facts: FloatArray) -> float:
    """The steps that the best-covered tenth has, so that many dead sensors cannot vouch for each other."""
    reached = facts[:, :2].sum(axis=1)
    return float(np.quantile(reached[reached > 0], 0.9, method="higher")) if reached.any() else 1


def statuses_of(facts: FloatArray, standard: float) -> list[Status]:
    filled, flagged, varies = facts.T
    enough, is_flagged = filled >= standard / 2, (filled + flagged >= standard / 2) | (flagged > filled)
    codes = np.select([enough & (varies > 0), enough, is_flagged], [0, 1, 2], 3)
    return [(Status.ANALYSED, Status.CONSTANT, Status.BAD_QUALITY, Status.NO_DATA)[code] for code in codes]


def increments(counter: Readings, step: int) -> Readings:
    """A counter's rise per step. A reset tells nothing of the rise, and leaves a gap."""
    counter = counter.usable()
    rises = np.diff(counter.values) * (step / np.diff(counter.times))
    # Totals carry rounding errors that would make a steady rate look as if it varied.
    if len(rises) and np.ptp(rises) <= 4 * np.spacing(np.abs(counter.values).max()):
        rises[:] = rises[0]
    return Readings(counter.times[1:], rises, counter.quality[1:])[rises >= 0]


@kernel
def _place(
    times: IntArray, values: FloatArray, is_bad: BoolArray, start: int, step: int, hold: int, row: FloatArray
) -> tuple[int, int, bool]:
    """Fill the row. Returns the steps with a value, those with only bad readings, and whether it varies."""
    filled = flagged = i = 0
    low, high = np.inf, -np.inf
    while i < len(times) and times[i] < start:
        i += 1
    for column in range(len(row)):
        end, first, total, count = start + (column + 1) * step, i, 0.0, 0
        while i < len(times) and times[i] < end:
            if not is_bad[i]:
                total += values[i]
                count += 1
            i += 1
        held = i == first and i > 0 and end - step // 2 - times[i - 1] < hold
        if count or (held and not is_bad[i - 1]):
            row[column] = total / count if count else values[i - 1]
            low, high = min(low, row[column]), max(high, row[column])
            filled += 1
        elif held or i > first:
            flagged += 1
    # Means of equal readings differ in their last bits, by more the more readings a step holds.
    rounding = 2.3e-16 * max(abs(low), abs(high)) * (len(times) / max(filled, 1) + 4)
    return filled, flagged, high - low > rounding


def without_gaps(grid: Grid, rows: IntArray) -> FloatArray:
    """A copy of these rows for the features: steps that no sensor has are left out, other gaps interpolated."""
    live = np.flatnonzero(grid.live_steps)
    values = grid.values[rows] if len(live) == len(grid.live_steps) else grid.values[np.ix_(rows, live)]
    for index in np.flatnonzero(np.isnan(values).any(axis=1)):
        row = values[index]
        gaps = np.isnan(row)
        row[gaps] = np.interp(live[gaps], live[~gaps], row[~gaps])
    return values


def peer_band(grid: Grid, rows: IntArray, *, most: int = 400) -> Band:
    """The 10th, 50th and 90th percentile of these rows, from an even sample where they are many."""
    ordered = np.sort(grid.values[rows[:: -(-len(rows) // most)]].T, axis=1)
    last = np.maximum(np.isfinite(ordered).sum(axis=1) - 1, 0)
    steps = np.arange(len(ordered))
    return Band(grid.times, *(ordered[steps, np.rint(last * share).astype(int)] for share in (0.1, 0.5, 0.9)))
