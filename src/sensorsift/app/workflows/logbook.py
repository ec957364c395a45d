"""Check events and add them to the log."""

from collections.abc import Sequence
from dataclasses import replace

from sensorsift.app.workflows.selecting import select_period, select_sensors
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput
from sensorsift.plant.decisions import checked_note
from sensorsift.plant.events import OUT_OF_SERVICE, Event, standard_kind
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import ALL_TIME, Period, show_time
from sensorsift.store import events


def add_events(snapshot: Snapshot, new: Sequence[Event], who: str) -> int:
    """All or nothing. Returns how many were not in the log already."""
    for event in new:
        if event.end is not None and event.end < event.time:
            raise BadInput(f"The event of {show_time(event.time, snapshot.zone)} ends before it starts.")
    tidy = [
        replace(
            e,
            kind=standard_kind(checked_note(e.kind)),
            asset=checked_note(e.asset),
            note=checked_note(e.note),
        )
        for e in new
    ]
    spelling = {asset.casefold(): asset for asset in snapshot.assets}
    strangers = set(unknown_assets(snapshot, tidy))
    tidy = [
        replace(e, asset=spelling.get(e.asset.casefold(), e.asset)) if e.asset in strangers else e
        for e in tidy
    ]
    return events.add(snapshot.db, tidy, who)


def unknown_assets(snapshot: Snapshot, log: Sequence[Event]) -> list[str]:
    """Their events are kept, and take effect once the catalog has the asset."""
    return sorted({event.asset for event in log} - {"", *snapshot.known_as, *snapshot.assets})


def out_of_service(snapshot: Snapshot, sensor: Sensor, period: Period) -> list[Period]:
    return [Period(e.time, e.until) for e in snapshot.events_of(sensor, period) if e.kind == OUT_OF_SERVICE]


def in_service(snapshot: Snapshot, sensor: Sensor, readings: Readings, period: Period) -> Readings:
    """Without those from times at which its asset was out of service."""
    for spell in out_of_service(snapshot, sensor, period):
        readings = readings[(readings.times < spell.start) | (readings.times >= spell.end)]
    return readings


def is_out_of_service(snapshot: Snapshot, sensor: Sensor, period: Period) -> bool:
    """At the period's end, or for half of it."""
    spells = out_of_service(snapshot, sensor, period)
    idle = sum(min(spell.end, period.end) - max(spell.start, period.start) for spell in spells)
    return any(spell.end >= period.end for spell in spells) or 2 * idle >= period.length


def events_in(snapshot: Snapshot, selection: Selection) -> list[Event]:
    period = Period(
        ALL_TIME.start if selection.start is None else selection.start, selection.end or ALL_TIME.end
    )
    if not (selection.sensors or selection.group or selection.assets or selection.last):
        return [event for event in snapshot.events if event.touches(period)]
    sensors = select_sensors(snapshot, selection)
    period = select_period(snapshot, sensors, selection, ALL_TIME.length) if selection.last else period
    return snapshot.events_of(sensors, period)


def remove_event(snapshot: Snapshot, event_id: int, who: str) -> None:
    if event_id not in {event.id for event in snapshot.events}:
        raise BadInput("That event is no longer in the log.")
    events.remove(snapshot.db, event_id, who)
