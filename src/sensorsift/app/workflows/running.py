"""When a sensor's machine was stopped or out of service, so that its readings are not to be judged."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sensorsift.analytics.conditions.decomposition import STOPPED_SHARE
from sensorsift.analytics.conditions.drivers import Role
from sensorsift.analytics.naming import suggest_places
from sensorsift.app.workflows.conditions import readings_of, roles_in, usual_top
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.errors import BadInput
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import Period


@remembered
def placed(snapshot: Snapshot) -> dict[str, Sensor]:
    """The sensors by name. Where the catalog has no assets at all, they get those that their names suggest."""
    if any(sensor.asset for sensor in snapshot.sensors):
        return snapshot.by_name
    places = suggest_places(snapshot.sensors)
    return {s.name: replace(s, asset=places.get(s.name, {}).get("asset", "")) for s in snapshot.sensors}


@remembered
def _powers(snapshot: Snapshot) -> dict[str, Sensor]:
    """By asset, where it has just one."""
    found = defaultdict(list)
    for sensor, role in roles_in(snapshot).items():
        if role is Role.POWER:
            found[placed(snapshot)[sensor.name].asset].append(sensor)
    return {asset: own[0] for asset, own in found.items() if len(own) == 1}


def drivers_of(snapshot: Snapshot, sensors: Sequence[Sensor]) -> list[Sensor | None]:
    """The catalog's, else the power of the sensor's asset."""
    powers = _powers(snapshot)
    return [
        snapshot.known_as.get(sensor.driver) if sensor.driver else powers.get(sensor.asset)
        for sensor in sensors
    ]


def rated_of(snapshot: Snapshot, driver: Sensor) -> float | None:
    try:
        return driver.rated or usual_top(snapshot, driver)
    except BadInput:
        return None


def stops_of(snapshot: Snapshot, driver: Sensor, period: Period) -> list[Period]:
    """From the last reading of a run to the first of the next. A stop lasts while the driver is silent."""
    readings, rated = readings_of(snapshot, driver, period).usable(), rated_of(snapshot, driver)
    if not rated:
        return []
    edges = np.flatnonzero(np.diff(np.r_[False, np.abs(readings.values) <= STOPPED_SHARE * rated, False]))
    times = np.r_[readings.times, period.end].tolist()
    return [Period(times[max(first - 1, 0)], times[last]) for first, last in edges.reshape(-1, 2)]
