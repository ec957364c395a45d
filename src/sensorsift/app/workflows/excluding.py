"""Exclusions that carry into later shifts."""

from collections.abc import Sequence

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.decisions import StandingExclusion, checked_note
from sensorsift.plant.time import DAY
from sensorsift.store import decisions
from sensorsift.store.database import now

USUAL_LENGTH = 7 * DAY


def in_force(
    snapshot: Snapshot, end: int, *, rounds_before: int | None = None
) -> dict[str, StandingExclusion]:
    """By name, for a period with this end. A round's own period is triaged from its first round, without them."""
    begun = [
        entry
        for entry in decisions.exclusions(snapshot.db)
        if entry.start < (rounds_before if entry.round_id and rounds_before else end)
        and entry.sensor_id in snapshot.by_id
    ]
    latest = {snapshot.by_id[entry.sensor_id].name: entry for entry in begun}
    return {name: entry for name, entry in latest.items() if end <= entry.until}


def exclude(
    snapshot: Snapshot,
    names: Sequence[str],
    start: int,
    length: int,
    note: str,
    who: str,
    round_id: int | None = None,
) -> None:
    """From the periods that end after `start`. A length of 0 takes them back in."""
    entries = [
        StandingExclusion(
            snapshot.sensor(name).id, start, start + length, round_id, checked_note(note), who, now()
        )
        for name in names
    ]
    decisions.add_exclusions(snapshot.db, entries)
