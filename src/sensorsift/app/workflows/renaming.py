"""Rename and merge sensors. The former name becomes an alias, which imports, links and events follow."""

from typing import Any

import numpy as np

from sensorsift.analytics.formulas import REFERENCE, renamed
from sensorsift.app.workflows.cataloguing import checked
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput
from sensorsift.plant.sensors import checked_name
from sensorsift.plant.units import standard_unit
from sensorsift.store import catalog

INHERITED = (
    "description",
    "unit",
    "asset",
    "group",
    "driver",
    "covariates",
    "rated",
    "low",
    "high",
    "min_change",
    "hold",
)


def rename(snapshot: Snapshot, old: str, new: str) -> None:
    sensor, new = snapshot.sensor(old), checked_name(new)
    if (other := snapshot.known_as.get(new, sensor)) != sensor:
        raise BadInput(f'"{new}" already means {other.name}. If the two are one sensor, merge them.')
    changes = _references(snapshot, sensor.name, new)
    aliases = tuple(name for name in (*sensor.aliases, sensor.name) if name != new)
    changes.setdefault(sensor.name, {})["aliases"] = aliases
    catalog.rename(snapshot.db, sensor, new, changes)


def merge(snapshot: Snapshot, old: str, into: str) -> int:
    """Where both have a usable reading at one time, that of `into` shows. Returns how many that hides."""
    former, heir = snapshot.sensor(old), snapshot.sensor(into)
    if former == heir:
        raise BadInput(f"{old} and {into} are one sensor already.")
    if former.formula or heir.formula:
        raise BadInput("A calculated sensor has no readings of its own to merge. Change its formula instead.")
    if former.unit and heir.unit and standard_unit(former.unit) != standard_unit(heir.unit):
        raise BadInput(
            f"{former.name} is in {former.unit} and {heir.name} in {heir.unit}, so they cannot be merged."
        )
    changes = _references(snapshot, former.name, heir.name)
    changes.pop(former.name, None)
    blanks = {name: getattr(former, name) for name in INHERITED if getattr(heir, name) in ("", (), None)}
    changes[heir.name] = (
        blanks | changes.get(heir.name, {}) | {"aliases": (*heir.aliases, former.name, *former.aliases)}
    )
    checked(snapshot, changes, without=former.name)
    for part in (former, *snapshot.parts.get(former.id, ())):
        changes[part.name] = {"listed": False, "merged_into": heir.id}
    one, other = (readings.usable() for readings in snapshot.read([former, heir]))
    _, here, there = np.intersect1d(one.times, other.times, assume_unique=True, return_indices=True)
    catalog.update(snapshot.db, changes)
    return int(np.count_nonzero(one.values[here] != other.values[there]))


def _references(snapshot: Snapshot, old: str, new: str) -> dict[str, dict[str, Any]]:
    """The entries that name the sensor. A name that no formula could hold stays there as the alias."""
    changes = {}
    for sensor in snapshot.sensors:
        fields = {
            "driver": new if sensor.driver == old else sensor.driver,
            "covariates": tuple(new if name == old else name for name in sensor.covariates),
            "formula": renamed(sensor.formula, old, new)
            if REFERENCE.fullmatch(f"[{new}]")
            else sensor.formula,
        }
        if different := {name: value for name, value in fields.items() if value != getattr(sensor, name)}:
            changes[sensor.name] = different
    return changes
