"""Attach a plant's own table, so that its tags become sensors."""

from dataclasses import dataclass, replace
from typing import Any

from sensorsift.analytics.kinds import guess_kind
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput, StoreUnavailable, unknown
from sensorsift.plant.sensors import Sensor, checked_name
from sensorsift.plant.time import DAY, Period
from sensorsift.store.attached import registry
from sensorsift.store.attached.columns import without_password
from sensorsift.store.attached.reader import TableReader


@dataclass(frozen=True)
class Attached:
    sensors: int
    new: int
    dropped_password: bool
    rows_without_time: int


def attach(snapshot: Snapshot, given: registry.Attachment, prefix: str, unit: str, who: str) -> Attached:
    """Attaching again under the same name takes in new tags, and keeps the catalog of the others."""
    if bool(given.quality) != bool(given.good):
        raise BadInput(
            "Pass --quality with the column, and --good with each of its values that means usable."
        )
    address, had_password = without_password(given.address)
    reader = TableReader(replace(given, name=checked_name(given.name), address=address))
    try:
        tags = reader.tags()
    except StoreUnavailable as error:
        raise BadInput(str(error)) from None
    everyone = [*snapshot.sensors, *(part for parts in snapshot.parts.values() for part in parts)]
    known = {sensor.tag for sensor in everyone if sensor.source == reader.attachment.name}
    new = [
        Sensor(checked_name(prefix + tag), index, unit=unit, tag=tag)
        for index, tag in enumerate(tags)
        if tag not in known
    ]
    taken = [snapshot.known_as[sensor.name] for sensor in new if sensor.name in snapshot.known_as]
    has_readings = snapshot.newest(taken)
    for sensor in taken:
        if sensor.id in has_readings or sensor.formula or sensor.source:
            raise BadInput(f"There is a sensor {sensor.name} already. Tell the table's apart with --prefix.")
    changes: dict[str, dict[str, Any]] = {}
    end = max(reader.newest(new).values(), default=0) + 1
    for sensor, readings in zip(new, reader.read(new, Period(end - DAY, end)), strict=True):
        entry = snapshot.known_as.get(sensor.name)
        guessed = (
            {}
            if entry
            else {"kind": guess_kind(sensor, readings.usable().values)} | ({"unit": unit} if unit else {})
        )
        changes[(entry or sensor).name] = {"source": reader.attachment.name, "tag": sensor.tag, **guessed}
    if len(changes) < len(new):
        raise BadInput("Some tags differ only in the spaces around them. Attach a view that trims them.")
    registry.replace(snapshot.db, reader.attachment.name, reader.attachment, changes, who)
    return Attached(len(tags), len(new), had_password, reader.rows_without_time())


def detach(snapshot: Snapshot, name: str, who: str) -> int:
    """Its sensors stay in the catalog, without readings, and return to it if it is attached again."""
    if name not in snapshot.attachments:
        raise unknown("attached table", name, snapshot.attachments)
    changes = {sensor.name: {"source": "", "tag": ""} for sensor in snapshot.sensors if sensor.source == name}
    registry.replace(snapshot.db, name, None, changes, who)
    return len(changes)
