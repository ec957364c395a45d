"""Readings as CSV."""

from collections.abc import Iterator

from sensorsift.app.workflows.selecting import select_period, select_sensors
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import ALL_TIME, Period
from sensorsift.store.files import export

LINES_AT_ONCE = 200_000


def export_csv(snapshot: Snapshot, selection: Selection) -> Iterator[bytes]:
    """Sensor by sensor, at their own spacing. With no period, everything."""
    sensors = select_sensors(snapshot, selection) if snapshot.sensors else []
    period = Period(ALL_TIME.start if selection.start is None else selection.start, ALL_TIME.end)
    if selection.end is not None or selection.last:
        period = select_period(snapshot, sensors, selection, ALL_TIME.length)
    yield export.HEADER
    for sensor, readings in zip(sensors, snapshot.read(sensors, period), strict=True):
        for first in range(0, len(readings), LINES_AT_ONCE):
            yield export.csv_lines(sensor.name, readings[first : first + LINES_AT_ONCE])
