"""Store live messages, and settle the kinds of the sensors that they bring."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sensorsift.analytics.kinds import guess_kind
from sensorsift.app.workflows.importing import FEWEST_LIVE_VALUES, new_fields, stored_name
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.store import catalog, watching
from sensorsift.store.batches import Batch
from sensorsift.store.files.messages import Reading, read_message
from sensorsift.store.files.options import ReadOptions
from sensorsift.store.watching import Reject

# With so many readings and no sign of another kind, a sensor is analogue for good.
ENOUGH_FOR_ANALOGUE = 1000


def store_messages(
    snapshot: Snapshot, messages: Sequence[tuple[str, bytes]], options: ReadOptions, who: str
) -> list[Reject]:
    """Each has a topic and a payload. On return, each is stored or set aside. Storing one again changes nothing."""
    by_sensor: dict[str, dict[int, Reading]] = defaultdict(dict)
    changes: dict[str, dict[str, Any]] = {}
    rejects, senders = [], dict[tuple[str, int], str]()
    for topic, payload in messages:
        try:
            named = [
                (stored_name(snapshot, own.sensor), own) for own in read_message(payload, topic, options)
            ]
            readings = [(name, own) for name, own in named if name]
            for name, own in readings:
                if (
                    senders.get((name, own.time), topic) != topic
                    and by_sensor[name][own.time].value != own.value
                ):
                    raise BadInput(
                        f"{name} has another value for this time on {senders[name, own.time]}. "
                        "Give each sensor its own name."
                    )
            changes |= _catalog_changes(snapshot, readings, changes)
        except BadInput as error:
            rejects.append(Reject(topic, str(error), payload))
            continue
        for name, own in readings:
            by_sensor[name][own.time], senders[name, own.time] = own, topic
    if rejects:
        watching.set_aside(snapshot.db, rejects)
    if by_sensor:
        new = by_sensor.keys() - snapshot.by_name.keys()
        ids = catalog.reserve_ids(snapshot.db, new) if new else {}
        with Batch(snapshot.db, "MQTT", who, live=True) as batch:
            for name, by_time in by_sensor.items():
                _, _, times, values, quality = zip(*(by_time[time] for time in sorted(by_time)), strict=True)
                id_ = ids[name] if name in new else snapshot.by_name[name].id
                batch.add(id_, Readings(np.array(times), np.array(values), np.array(quality, np.uint8)))
            batch.publish(changes, {})
    return rejects


def _catalog_changes(
    snapshot: Snapshot, readings: list[tuple[str, Reading]], earlier: catalog.Changes
) -> dict[str, dict[str, Any]]:
    changes: dict[str, dict[str, Any]] = {}
    for name, reading in readings:
        known = snapshot.by_name.get(name)
        if not known or reading.unit not in ("", known.unit):
            so_far = {**earlier.get(name, {}), **changes.get(name, {})}
            fields = new_fields(Sensor(name, unit=reading.unit), replace(known or Sensor(name), **so_far), "")
            if fields or not known:
                changes[name] = so_far | fields
    return changes


def settle_kinds(snapshot: Snapshot) -> None:
    """As an import would have, once there are enough readings."""
    settled = catalog.names_with_kind(snapshot.db)
    unsettled = [s for s in snapshot.sensors if s.name not in settled and not (s.source or s.formula)]
    extents, changes = snapshot.extents(unsettled), {}
    ripe = [s for s in unsettled if s.id in extents and extents[s.id].readings >= FEWEST_LIVE_VALUES]
    for sensor, readings in zip(ripe, snapshot.read(ripe), strict=True):
        kind = guess_kind(sensor, readings.usable().values)
        if kind is not Kind.ANALOGUE or len(readings) >= ENOUGH_FOR_ANALOGUE:
            changes[sensor.name] = {"kind": kind}
    if changes:
        catalog.update(snapshot.db, changes)
