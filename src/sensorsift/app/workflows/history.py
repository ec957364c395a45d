"""Every decision that was made about a sensor."""

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.decisions import Deed
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import show_time
from sensorsift.store import decisions, rounds, tunings


def history_of(snapshot: Snapshot, sensor: Sensor) -> list[Deed]:
    """Newest first."""
    db, ids = snapshot.db, snapshot.ids_of(sensor)
    deeds = [
        Deed(entry.at, entry.who, f"Excluded in a round{', since undone' * entry.undone}", entry.note, entry)
        for entry in rounds.exclusions_of(db, ids)
    ]
    deeds += [
        Deed(at, who, f"Trend settings saved{' for its group' * for_group}")
        for at, who, for_group in tunings.saved_for(db, ids, sensor.peer_group)
    ]
    deeds += [
        Deed(entry.at, entry.who, f"{entry.summary}. {entry.reason}", entry.note)
        for entry in decisions.reviews(db)
        if not set(ids).isdisjoint(entry.sensor_ids)
    ]
    for entry in decisions.exclusions(db):
        if entry.sensor_id in ids and entry.round_id is None:
            what = (
                f"Excluded until {show_time(entry.until, snapshot.zone)}"
                if entry.until > entry.start
                else "Taken back in"
            )
            deeds.append(Deed(entry.at, entry.who, what, entry.note))
    return sorted(deeds, key=lambda deed: -deed.at)
