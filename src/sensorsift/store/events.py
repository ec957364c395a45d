"""The event log. Rows are only added; a removal is a record of its own."""

from collections.abc import Sequence

import sqlalchemy as sa

from sensorsift.plant.events import Event
from sensorsift.store.database import Database, now
from sensorsift.store.schema import event, event_removal
from sensorsift.store.settings import next_version

FIELDS = ("time", "end", "asset", "kind", "note")
_STANDS = event.c.id.not_in(sa.select(event_removal.c.event_id))


def events(db: Database) -> list[Event]:
    query = sa.select(*event.c[(*FIELDS, "id", "who")]).where(_STANDS).order_by(event.c.time, event.c.id)
    with db.reading() as connection:
        return [Event(*row) for row in connection.execute(query)]


def add(db: Database, new: Sequence[Event], who: str) -> int:
    """Returns how many were not in the log already."""
    with db.writing() as connection:
        next_version(connection)
        known = {tuple(row) for row in connection.execute(sa.select(*event.c[FIELDS]).where(_STANDS))}
        given = dict.fromkeys(tuple(getattr(entry, name) for name in FIELDS) for entry in new)
        rows = [dict(zip(FIELDS, values, strict=True)) for values in given if values not in known]
        if rows:
            connection.execute(event.insert().values(who=who, at=now()), rows)
    return len(rows)


def remove(db: Database, event_id: int, who: str) -> None:
    with db.writing() as connection:
        next_version(connection)
        connection.execute(
            db.insert(event_removal).on_conflict_do_nothing(), {"event_id": event_id, "who": who, "at": now()}
        )
