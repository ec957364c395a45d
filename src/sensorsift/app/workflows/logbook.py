"""Check events and add them to the log."""

from collections.abc import Sequence
from dataclasses import replace

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.decisions import checked_note
from sensorsift.plant.events import Event, standard_kind
from sensorsift.plant.time import show_time
from sensorsift.store import events


def add_events(snapshot: Snapshot, new: Sequence[Event], who: str) -> int:
    """All or nothing. Returns how many were not in the log already."""
    known = {"", *snapshot.by_name, *(sensor.asset for sensor in snapshot.sensors)}
    for event in new:
        if event.asset not in known:
            cause = unknown("asset", event.asset, {sensor.asset for sensor in snapshot.sensors} - {""})
            raise BadInput(
                f"{cause} An event names an asset of the catalog, a sensor, or nothing for the plant."
            )
        if event.end is not None and event.end < event.time:
            raise BadInput(f"The event of {show_time(event.time, snapshot.zone)} ends before it starts.")
    tidy = [replace(e, kind=standard_kind(checked_note(e.kind)), note=checked_note(e.note)) for e in new]
    return events.add(snapshot.db, tidy, who)
