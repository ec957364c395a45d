"""Put readings into the table that a recipe starts from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from sensorsift.analytics.grid.build import build_grid
from sensorsift.analytics.preparation.results import HELD, UNCERTAIN, UNMEASURED, Table, check_size
from sensorsift.plant.readings import Quality, Readings
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.time import Period


def align(sensors: Sequence[Sensor], readings: Iterable[Readings], period: Period, step: int) -> Table:
    """A row holds the mean of an analogue sensor's readings, and the last of any other kind's."""
    rows = -(-period.length // step)
    check_size(rows, len(sensors))
    edges, marks = period.start + step * np.arange(rows + 1), np.zeros((len(sensors), rows), np.uint8)

    def noted() -> Iterator[Readings]:
        for sensor, own, row in zip(sensors, readings, marks, strict=True):
            if sensor.kind is not Kind.ANALOGUE and len(own):
                own = own[np.append(np.diff((own.times - period.start) // step) > 0, True)]
            places = own.times.searchsorted(edges)
            is_empty = places[1:] == places[:-1]
            row[is_empty] = HELD
            if (doubts := own.quality == Quality.UNCERTAIN).any():
                so_far = np.r_[0, doubts.cumsum()]
                row[so_far[places[1:]] > so_far[np.maximum(places[:-1] - is_empty, 0)]] |= UNCERTAIN
            yield own

    values = build_grid(
        [replace(sensor, kind=Kind.ANALOGUE) for sensor in sensors], noted(), period, step
    ).values
    marks[np.isnan(values)] = UNMEASURED
    catalog = {sensor.name: sensor for sensor in sensors}
    return Table(
        period.start, step, list(catalog), values.T, marks.T, np.ones(rows, bool), catalog, (0, step)
    )
