"""One group over one period: every sensor's status, and the features of those that vary."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sensorsift.analytics.grid.results import Grid, Status
from sensorsift.app.workflows.gridding import ENOUGH_STEPS, lay_out
from sensorsift.app.workflows.logbook import is_out_of_service
from sensorsift.app.workflows.measuring import FEWEST_STEPS, measure
from sensorsift.app.workflows.selecting import by_group, no_readings, select_sensors
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.time import Period, round_up, show_duration
from sensorsift.plant.units import standard_unit


class TooShort(BadInput):
    def __init__(self, steps: int, step: int) -> None:
        self.offer = show_duration(round_up(ENOUGH_STEPS * step))
        super().__init__(
            f"The period is too short: it has {steps} steps of {show_duration(step)} with data, and the "
            f"features need {FEWEST_STEPS}. Choose a longer period, such as the last {self.offer}."
        )


@dataclass(frozen=True, eq=False)
class Fleet:
    group: str
    period: Period
    sensors: list[Sensor]
    """All that were selected, in the order of the grid's rows."""
    statuses: dict[str, Status]
    set_aside: dict[str, str]
    """Why a sensor is excluded before any round."""
    grid: Grid
    window: int
    """The features' window, in steps."""
    features: pd.DataFrame
    """A row for each analysed sensor."""
    in_kelvin: bool
    notes: list[str]

    @property
    def nbytes(self) -> int:
        return self.grid.values.nbytes + self.features.size * 8


@remembered
def group_selections(snapshot: Snapshot, selection: Selection) -> list[Selection]:
    """The selection split by group, the group with the most comparable sensors first."""
    groups = by_group(select_sensors(snapshot, selection))
    comparable = {name: sum(is_compared(s, selection) for s in members) for name, members in groups.items()}
    return [replace(selection, group=name) for name in sorted(groups, key=lambda name: -comparable[name])]


def is_compared(sensor: Sensor, selection: Selection) -> bool:
    """One on/off tag would shrink everyone else's spread, so such kinds come in only by their exact name."""
    return sensor.kind in (Kind.ANALOGUE, Kind.COUNTER) or not {sensor.name, *sensor.aliases}.isdisjoint(
        selection.sensors
    )


def each_fleet(snapshot: Snapshot, selection: Selection, window: int | None) -> Iterator[Fleet | str]:
    """Each group's fleet without the grid's values, or why it has none. Raises if no group has one."""
    parts, failures = group_selections(snapshot, selection), []
    for part in parts:
        try:
            yield load_fleet(snapshot, part, window, keep_values=False)
        except BadInput as error:
            failures.append(error)
            if len(failures) == len(parts):
                raise failures[0] from None
            yield f"{part.group}: left out. {error}"


@remembered
def load_fleet(
    snapshot: Snapshot, selection: Selection, window: int | None, *, keep_values: bool = True
) -> Fleet:
    """`selection` names a group."""
    selected = select_sensors(snapshot, selection)
    compared = [sensor for sensor in selected if is_compared(sensor, selection)]
    others = [sensor for sensor in selected if not is_compared(sensor, selection)]
    if not compared:
        raise BadInput(
            "The chosen sensors are all states, angles or setpoints. "
            "Name each one exactly to compare them, or change their kind in the catalog."
        )
    layout = lay_out(snapshot, compared, selection)
    period = layout.period
    idle = [sensor for sensor in compared if is_out_of_service(snapshot, sensor, period)]
    if len(idle) == len(compared):
        raise BadInput(
            "All the chosen sensors are out of service in this period. Choose others, or another period."
        )
    measured = measure(snapshot, compared, layout, window, keep_values=keep_values)
    grid, features, in_kelvin = measured.grid, measured.features, measured.are_temperatures
    if not grid.has_readings:
        raise no_readings(snapshot, compared, period)
    if features is None:
        raise TooShort(measured.assumed.steps, grid.step)
    analysed = [compared[row] for row in grid.rows(Status.ANALYSED)]
    statuses = dict(zip((sensor.name for sensor in compared), grid.statuses, strict=True))
    set_aside = {sensor.name: f"Its kind is {sensor.kind}" for sensor in others} | {
        s.name: "Out of service" for s in idle
    }
    statuses |= dict.fromkeys(set_aside, Status.EXCLUDED)
    notes = list(_notes(period, grid, analysed, features, in_kelvin))
    if assets := list(dict.fromkeys(sensor.asset or sensor.name for sensor in idle)):
        notes.append(
            f"Out of service, and counted as excluded: {', '.join(assets[:12])}{', ...' if assets[12:] else '.'}"
        )
    return Fleet(
        selection.group,
        period,
        compared + others,
        statuses,
        set_aside,
        grid,
        measured.window,
        features,
        in_kelvin,
        notes,
    )


def _notes(
    period: Period, grid: Grid, analysed: list[Sensor], features: pd.DataFrame, in_kelvin: bool
) -> Iterator[str]:
    if not analysed:
        return
    units = sorted({standard_unit(sensor.unit) or "none" for sensor in analysed})
    sizes = np.quantile(features[["min", "max"]].abs().max(axis=1), (0.05, 0.95), method="nearest")
    if len(units) > 1 and not in_kelvin:
        yield f"This group mixes units ({', '.join(units[:6])}). Give each its own group in the catalog."
    elif sizes[1] > 100 * sizes[0]:
        yield (
            f"This group mixes scales, from about {sizes[0]:.2g} to {sizes[1]:.3g}, so size alone may set "
            "sensors apart. Split it in the catalog, or leave out the features of level and spread."
        )
    missing = 1 - grid.live_steps.sum() * grid.step / period.length
    if missing > 0.05:
        yield f"No sensor has data for {missing:.0%} of this period. Those steps are left out."
