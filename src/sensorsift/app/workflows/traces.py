"""Read sensors for a plot."""

from collections.abc import Sequence
from dataclasses import replace

from sensorsift.analytics.spacing import LEAD_IN, hold_time
from sensorsift.analytics.traces.results import Trace
from sensorsift.analytics.traces.thinning import thin
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import Period


def read_traces(snapshot: Snapshot, sensors: Sequence[Sensor], period: Period) -> list[Trace]:
    traces = [
        thin(sensor, readings.within(period, lead_in=1), period, hold_time(sensor, readings.times))
        for sensor, readings in zip(sensors, snapshot.read(sensors, period, lead_in=LEAD_IN), strict=True)
    ]
    return [replace(trace, events=snapshot.events_of(trace.sensor, period)) for trace in traces]
