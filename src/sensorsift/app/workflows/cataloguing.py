"""Check and apply edits to the catalog."""

from dataclasses import dataclass, replace

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.sensors import NONE, Sensor
from sensorsift.store import catalog


@dataclass(frozen=True)
class Edits:
    changed: list[str]
    added: list[str]


def edit_catalog(snapshot: Snapshot, changes: catalog.Changes) -> Edits:
    """All or nothing. A name that the store does not know becomes a sensor, ready for its readings."""
    edited = {
        name: replace(snapshot.by_name.get(name, Sensor(name)), **fields) for name, fields in changes.items()
    }
    after = snapshot.by_name | edited
    for sensor in edited.values():
        _check(sensor, after)
    if changes:
        catalog.update(snapshot.db, changes)
    changed = [name for name, sensor in edited.items() if snapshot.by_name.get(name, sensor) != sensor]
    return Edits(changed, [name for name in edited if name not in snapshot.by_name])


def _check(sensor: Sensor, everyone: dict[str, Sensor]) -> None:
    if sensor.low is not None and sensor.high is not None and sensor.low >= sensor.high:
        raise BadInput(f"{sensor.name}: low is {sensor.low:g}, which is not below high, {sensor.high:g}.")
    for name in filter(None, (sensor.driver, *sensor.covariates)):
        if name not in everyone and name != NONE:
            raise BadInput(f"{sensor.name}, driver or covariates: {unknown('sensor', name, everyone)}")
