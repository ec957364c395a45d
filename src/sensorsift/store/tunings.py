"""Saved settings for finding conditions, by sensor or by group."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from sensorsift.store.database import Database, now
from sensorsift.store.schema import tuning
from sensorsift.store.settings import next_version


def latest(db: Database) -> dict[int | str, dict[str, Any]]:
    """By a sensor's id or a group's name."""
    with db.reading() as connection:
        rows = connection.execute(sa.select(tuning).order_by(tuning.c.id))
        return {row.sensor_id or row.group: row.settings for row in rows}


def save(db: Database, owner: int | str, settings: dict[str, Any], who: str) -> None:
    column = "sensor_id" if isinstance(owner, int) else "group"
    with db.writing() as connection:
        next_version(connection)
        connection.execute(tuning.insert(), {column: owner, "settings": settings, "who": who, "at": now()})


def saved_for(db: Database, sensor_ids: Sequence[int], group: str) -> list[tuple[int, str, bool]]:
    """When, by whom, and whether for the group."""
    query = sa.select(tuning).where(tuning.c.sensor_id.in_(sensor_ids) | (tuning.c.group == group))
    with db.reading() as connection:
        return [(row.at, row.who, row.group is not None) for row in connection.execute(query)]
