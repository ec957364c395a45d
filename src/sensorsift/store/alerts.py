"""The outbox of the webhook. An alert is noted before it is posted, and stays until it has been."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from sensorsift.plant.time import HOUR, SECOND
from sensorsift.store.database import Database, now
from sensorsift.store.schema import alert

# A finding's start is an estimate, and a weak one can come and go.
SAME_WITHIN = 2 * HOUR
CLAIM_LASTS = 30 * SECOND


class Alert(NamedTuple):
    family: str
    sensor_ids: list[int]
    since: int
    seen: int
    body: dict[str, Any]


def note(db: Database, alerts: Sequence[Alert]) -> None:
    """One that shares a sensor and some time with an earlier one of its family is that one, going on."""
    with db.writing(alone=True) as connection:
        for own in alerts:
            going_on = sa.select(alert).where(
                alert.c.family == own.family, alert.c.seen >= own.since - SAME_WITHIN
            )
            same = next(
                (
                    row
                    for row in connection.execute(going_on).all()
                    if set(row.sensor_ids) & set(own.sensor_ids)
                ),
                None,
            )
            if same:
                values = {
                    "seen": max(own.seen, same.seen),
                    "sensor_ids": sorted({*own.sensor_ids, *same.sensor_ids}),
                }
                connection.execute(alert.update().where(alert.c.id == same.id).values(values))
            else:
                connection.execute(
                    alert.insert(),
                    {name: getattr(own, name) for name in ("family", "sensor_ids", "seen", "body")},
                )


def claim(db: Database) -> tuple[int, dict[str, Any]] | None:
    """The next one to post, which no other watcher will take meanwhile."""
    is_free = alert.c.posted.is_(None) & (alert.c.tried.is_(None) | (alert.c.tried < now() - CLAIM_LASTS))
    with db.writing(alone=True) as connection:
        row = connection.execute(
            sa.select(alert.c.id, alert.c.body)
            .where(is_free)
            .order_by(alert.c.tried.nulls_first(), alert.c.id)
            .limit(1)
        ).first()
        if row:
            connection.execute(alert.update().where(alert.c.id == row.id).values(tried=now()))
    return (row.id, row.body) if row else None


def release(db: Database, id_: int, *, posted: bool) -> None:
    """One that failed goes to the back, so that it holds up no other."""
    outcome = {"posted": now()} if posted else {"tried": now() - CLAIM_LASTS}
    with db.writing() as connection:
        connection.execute(alert.update().where(alert.c.id == id_).values(outcome))
