"""Read sensors for a plot."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sensorsift.analytics.grid.build import build_grid
from sensorsift.analytics.grid.results import Grid
from sensorsift.analytics.spacing import LEAD_IN, held_at, hold_time
from sensorsift.analytics.traces.results import Pairs, Trace
from sensorsift.analytics.traces.thinning import COLUMNS, thin, thin_pairs
from sensorsift.app.workflows.selecting import no_readings
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput
from sensorsift.plant.readings import Quality
from sensorsift.plant.selection import LAST_SHIFT
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import SECOND, Period, parse_duration, parse_time
from sensorsift.store.readings import Extent, Steps

# Past so many readings a trace is drawn from summaries, and a sample of the last tells the sensor's spacing.
MANY_READINGS, SAMPLE = 400_000, 1000
MOST_DOWNLOADED = 1_000_000
MOST_HEAT_ROWS, HEAT_CELLS = 3000, 250_000


def read_traces(
    snapshot: Snapshot, sensors: Sequence[Sensor], period: Period, columns: int = COLUMNS
) -> list[Trace]:
    extents = snapshot.extents(sensors, period)
    traces = [_trace(snapshot, sensor, period, extents.get(sensor.id), columns) for sensor in sensors]
    return [replace(trace, events=snapshot.events_of(trace.sensor, period)) for trace in traces]


def _trace(snapshot: Snapshot, sensor: Sensor, period: Period, extent: Extent | None, columns: int) -> Trace:
    if extent and extent.readings > MANY_READINGS:
        end = min(extent.last + 1, period.end)
        recent = Period(end - (end - max(extent.first, period.start)) * SAMPLE // extent.readings, end)
        hold = hold_time(sensor, next(snapshot.read([sensor], recent, lead_in=LEAD_IN)).times)
        if overview := snapshot.overview(sensor, period, hold):
            return thin(sensor, overview.readings, period, hold, columns, intervals=overview.intervals)
    readings = next(snapshot.read([sensor], period, lead_in=LEAD_IN))
    return thin(
        sensor, readings.within(period, lead_in=1), period, hold_time(sensor, readings.times), columns
    )


def earlier_by(snapshot: Snapshot, period: Period, earlier: str) -> int:
    """How far back an overlay lies: a shift, a duration, or up to the time at which it starts."""
    if earlier == LAST_SHIFT:
        return snapshot.shifts.last(period.start).length
    if not re.match(r"\d{4}-", earlier):
        return parse_duration(earlier)
    return period.start - parse_time(earlier, snapshot.zone)


def read_overlays(snapshot: Snapshot, sensors: Sequence[Sensor], period: Period, back: int) -> list[Trace]:
    """The traces of an earlier period, moved onto this one."""
    traces = read_traces(snapshot, sensors, Period(period.start - back, period.end - back))
    return [Trace(trace.sensor, trace.times + back, trace.values, trace.bad_times + back) for trace in traces]


def statistics(snapshot: Snapshot, sensors: Sequence[Sensor], period: Period) -> list[dict[str, Any]]:
    """Of the usable readings, each counted once."""
    rows = []
    for sensor, readings in zip(sensors, snapshot.read(sensors, period), strict=True):
        values = readings.usable().values
        row = {
            "sensor": sensor.name,
            "unit": sensor.unit,
            "readings": len(values),
            "bad": len(readings) - len(values),
        }
        if len(values):
            row |= {"min": values.min(), "mean": values.mean(), "max": values.max(), "last": values[-1]}
            row |= {"sd": values.std(ddof=1)} if len(values) > 1 else {}
        rows.append(row)
    return rows


def readings_table(snapshot: Snapshot, sensors: Sequence[Sensor], period: Period) -> pd.DataFrame:
    """The columns of `export`, for a download."""
    parts, count = [], 0
    for sensor, readings in zip(sensors, snapshot.read(sensors, period), strict=True):
        if (count := count + len(readings)) > MOST_DOWNLOADED:
            raise BadInput(
                f"A download holds at most {MOST_DOWNLOADED:,} readings, as a spreadsheet does. "
                "Zoom in, or use `sensorsift export`."
            )
        unit = "us" if (readings.times % SECOND).any() else "s"
        times = np.datetime_as_string(readings.times.astype("M8[us]"), unit, "UTC")  # type: ignore[call-overload]
        quality = np.array([quality.name.lower() for quality in Quality])[readings.quality]
        parts.append(
            pd.DataFrame({"time": times, "sensor": sensor.name, "value": readings.values, "quality": quality})
        )
    return pd.concat(parts)


def read_pairs(snapshot: Snapshot, across: Sensor, up: Sensor, period: Period) -> Pairs:
    """At the times of the second. Of very many, one from each cell of a fine mesh, so that no outlier is lost."""
    first, second = snapshot.read([across, up], period, lead_in=LEAD_IN)
    second = second.within(period).usable()
    x = held_at(across, first, second.times)
    x, second = x[~np.isnan(x)], second[~np.isnan(x)]
    if not len(x):
        raise BadInput(
            f"{across.name} and {up.name} have no readings at the same times here. Choose another period."
        )
    kept = thin_pairs(x, second.values)
    r = float(np.corrcoef(x, second.values)[0, 1]) if np.ptp(x) and np.ptp(second.values) else None
    return Pairs(across, up, second.times[kept], x[kept], second.values[kept], len(x), r)


def read_heat(snapshot: Snapshot, sensors: Sequence[Sensor], period: Period) -> Grid:
    if len(sensors) > MOST_HEAT_ROWS:
        raise BadInput(
            f"A heat map holds {MOST_HEAT_ROWS:,} sensors, and these are {len(sensors):,}. Choose some assets."
        )
    step = -(-period.length // min(HEAT_CELLS // len(sensors), 600))
    readings = snapshot.read(sensors, period, lead_in=LEAD_IN, steps=Steps(period.start, step))
    grid = build_grid(sensors, readings, period, step)
    if not grid.has_readings:
        raise no_readings(snapshot, sensors, period)
    return grid
