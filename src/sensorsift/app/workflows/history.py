"""Every decision that was made about a sensor."""

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.decisions import Deed
from sensorsift.plant.sensors import Sensor
from sensorsift.store import rounds, tunings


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
    return sorted(deeds, key=lambda deed: -deed.at)
