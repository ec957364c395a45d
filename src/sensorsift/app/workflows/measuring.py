"""A group's grid and features, worked out in parts that can run on different computers.

Statuses, live steps and kelvin depend on the whole group. Each part first assumes that the others are like itself,
and the few for which that was wrong are done again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from sensorsift.analytics.compiled import CORES
from sensorsift.analytics.features.extract import default_period, extract
from sensorsift.analytics.grid.build import build_grid, standard_of, statuses_of, without_gaps
from sensorsift.analytics.grid.results import Grid, Status
from sensorsift.app.workflows.gridding import Layout, readings_on
from sensorsift.app.workflows.logbook import is_out_of_service
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.arrays import BoolArray, FloatArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.units import KELVIN, is_temperature, standard_unit

FEWEST_STEPS = 24
VALUES_AT_ONCE = 1_200_000
VALUES_IN_A_PART = 3_000_000


@dataclass(frozen=True, eq=False)
class Common:
    """What the sensors of a group share."""

    standard: float
    live_steps: BoolArray
    in_kelvin: bool

    @property
    def steps(self) -> int:
        """Those that the features see."""
        return int(self.live_steps.sum()) or len(self.live_steps)


@dataclass(frozen=True, eq=False)
class Measured:
    grid: Grid
    are_temperatures: bool
    """All the analysed ones."""
    assumed: Common
    window: int
    features: pd.DataFrame | None
    """None if there are too few steps."""

    def holds_under(self, common: Common) -> bool:
        if statuses_of(self.grid.facts, common.standard) != self.grid.statuses:
            return False
        return self.assumed.in_kelvin == common.in_kelvin and np.array_equal(
            self.assumed.live_steps, common.live_steps
        )


def measure(
    snapshot: Snapshot, sensors: Sequence[Sensor], layout: Layout, window: int | None, *, keep_values: bool
) -> Measured:
    """Unless they are kept, the grid has no values, and memory grows little with the sensors."""
    work = partial(_measure_part, layout=layout, window=window, keep_values=keep_values)
    size = len(sensors) if keep_values else max(VALUES_IN_A_PART * layout.step // layout.span.length, 1)
    size = min(size, len(sensors) // 4 + 1) if snapshot.cluster else size
    shares = [sensors[first : first + size] for first in range(0, len(sensors), size)]
    parts = list(snapshot.spread(work, shares))
    while True:  # twice at most: the standard settles the statuses, and those the rest
        facts = np.concatenate([part.grid.facts for part in parts])
        live = np.any([part.grid.live_steps for part in parts], axis=0)
        common = Common(standard_of(facts), live, all(part.are_temperatures for part in parts))
        if not (wrong := [place for place, part in enumerate(parts) if not part.holds_under(common)]):
            break
        for place, part in zip(
            wrong, snapshot.spread(partial(work, common=common), [shares[i] for i in wrong]), strict=True
        ):
            parts[place] = part
    if len(parts) == 1:
        return parts[0]
    statuses = [status for part in parts for status in part.grid.statuses]
    values = np.concatenate([part.grid.values for part in parts])
    grid = Grid(layout.span, layout.step, values, facts, common.standard, statuses, live)
    features = None if common.steps < FEWEST_STEPS else pd.concat([part.features for part in parts])
    return Measured(grid, common.in_kelvin, common, parts[0].window, features)


def _measure_part(
    snapshot: Snapshot,
    sensors: Sequence[Sensor],
    layout: Layout,
    window: int | None,
    keep_values: bool,
    common: Common | None = None,
) -> Measured:
    period, span, step = layout
    readings = (
        Readings.empty() if is_out_of_service(snapshot, sensor, period) else own
        for sensor, own in zip(sensors, readings_on(snapshot, sensors, layout), strict=True)
    )
    grid = build_grid(sensors, readings, span, step, common.standard if common else None)
    analysed = [sensors[row] for row in grid.rows(Status.ANALYSED)]
    are_temperatures = all(is_temperature(sensor.unit) for sensor in analysed)
    common = common or Common(grid.standard, grid.live_steps, are_temperatures)
    window = default_period(step, common.steps) if window is None else window
    features = None
    if common.steps >= FEWEST_STEPS:
        in_kelvin = common.in_kelvin and are_temperatures
        features = _features(
            replace(grid, live_steps=common.live_steps), analysed, common.steps, window, in_kelvin
        )
    grid = grid if keep_values else replace(grid, values=np.empty((len(sensors), 0)))
    return Measured(grid, are_temperatures, common, window, features)


def _features(grid: Grid, analysed: list[Sensor], steps: int, window: int, in_kelvin: bool) -> pd.DataFrame:
    parts, rows, size = [], grid.rows(Status.ANALYSED), max(VALUES_AT_ONCE // steps, CORES)
    for first in range(0, max(len(rows), 1), size):
        part = slice(first, first + size)
        values = without_gaps(grid, rows[part]) if len(rows) else np.empty((0, steps))
        parts.append(extract(_to_kelvin(values, analysed[part]) if in_kelvin else values, window))
    return pd.concat(parts).set_axis(pd.Index([sensor.name for sensor in analysed], object, name="sensor"))


def _to_kelvin(values: FloatArray, sensors: list[Sensor]) -> FloatArray:
    factors = np.array([KELVIN[standard_unit(sensor.unit)] for sensor in sensors]).reshape(-1, 2)
    values *= factors[:, :1]
    values += factors[:, 1:]
    return values
