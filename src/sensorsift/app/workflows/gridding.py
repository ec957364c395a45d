"""Choose a group's period and step, and read it onto that grid."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sensorsift.analytics.grid.build import default_step
from sensorsift.analytics.spacing import LEAD_IN, usual_spacing
from sensorsift.app.workflows.logbook import in_service
from sensorsift.app.workflows.selecting import select_period, with_readings
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.arrays import IntArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import ALL_TIME, DAY, Period
from sensorsift.store.readings import Steps

ENOUGH_STEPS = 200
SAMPLE = 32


class Layout(NamedTuple):
    period: Period
    """As chosen."""
    span: Period
    """The part of it that has readings, from the start of a step."""
    step: int


def lay_out(
    snapshot: Snapshot, sensors: Sequence[Sensor], selection: Selection, *, widen: bool = True
) -> Layout:
    """Without `widen`, the step is the readings' spacing however long the period is."""
    period = select_period(snapshot, sensors, selection, DAY, step=1)
    spacing = usual_spacing(_sample_times(snapshot, sensors, period))
    if not (widen or selection.step):
        selection = replace(selection, step=spacing)
    if selection.end is None:
        step = selection.step or default_step(spacing, with_readings(snapshot, sensors, period).length)
        period = select_period(snapshot, sensors, selection, DAY, step=step)
    if selection.start is None and not selection.last:
        period = _extended(snapshot, sensors, period, selection.step or spacing)
    filled = with_readings(snapshot, sensors, period)
    step = selection.step or default_step(spacing, filled.length)
    return Layout(period, Period(filled.start - (filled.start - period.start) % step, filled.end), step)


def readings_on(snapshot: Snapshot, sensors: Sequence[Sensor], layout: Layout) -> Iterator[Readings]:
    """What a grid of this layout is built from: each sensor's readings while it was in service."""
    stored = snapshot.read(
        sensors, layout.period, lead_in=LEAD_IN, steps=Steps(layout.span.start, layout.step)
    )
    return (
        in_service(snapshot, sensor, own, layout.period) for sensor, own in zip(sensors, stored, strict=True)
    )


def _sample_times(
    snapshot: Snapshot, sensors: Sequence[Sensor], period: Period, lead_in: int = LEAD_IN
) -> list[IntArray]:
    """The times of an even sample of the sensors that have readings in the period."""
    extents = snapshot.extents(sensors, period)
    logging = [sensor for sensor in sensors if sensor.id in extents]
    sample = logging[:: len(logging) // SAMPLE + 1]
    return [readings.times for readings in snapshot.read(sample, period, lead_in=lead_in)]


def _extended(snapshot: Snapshot, sensors: Sequence[Sensor], day: Period, step: int) -> Period:
    """Back by whole days, until the period holds enough steps with data or all that there is."""
    period, oldest = day, None
    while True:
        times = [np.empty(0, np.int64), *_sample_times(snapshot, sensors, period, lead_in=0)]
        steps_back = np.unique((day.end - 1 - np.concatenate(times)) // step)
        if len(steps_back) >= ENOUGH_STEPS:
            break
        if oldest is None:
            oldest = with_readings(snapshot, sensors, Period(ALL_TIME.start, day.end)).start
        if period.start <= oldest:
            break
        period = Period(max(day.end - 4 * period.length, oldest), day.end)
    reach = (int(steps_back[:ENOUGH_STEPS].max(initial=0)) + 1) * step
    return Period(day.end - -(-reach // DAY) * DAY, day.end)
