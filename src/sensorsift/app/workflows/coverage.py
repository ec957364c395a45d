"""How fresh and how complete each sensor's readings are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sensorsift.analytics.grid.build import build_grid
from sensorsift.analytics.spacing import LEAD_IN
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.time import DAY, Period
from sensorsift.store.readings import Steps

STEPS = 288


class Coverage(NamedTuple):
    share: float
    """Of the period in which a usable value stood."""
    newest: int | None


def coverage(snapshot: Snapshot, sensors: Sequence[Sensor], period: Period | None = None) -> list[Coverage]:
    """Without a period, of the 24 hours up to these sensors' newest reading, or as much of them as there is."""
    newest = snapshot.newest(sensors)
    end = max(newest.values(), default=0) + 1
    if period is None:
        firsts = [extent.first for extent in snapshot.extents(sensors, Period(end - DAY, end)).values()]
        period = Period(max(end - DAY, min(firsts, default=end - DAY)), end)
    step = max(period.length // STEPS, 1)
    readings = snapshot.read(sensors, period, lead_in=LEAD_IN, steps=Steps(period.start, step))
    span = Period(period.start, period.start + period.length // step * step)
    grid = build_grid([replace(sensor, kind=Kind.ANALOGUE) for sensor in sensors], readings, span, step)
    shares = np.isfinite(grid.values).mean(axis=1).tolist()
    return [Coverage(share, newest.get(sensor.id)) for sensor, share in zip(sensors, shares, strict=True)]
