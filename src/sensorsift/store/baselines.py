"""Saved baselines. Rows are only added."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from sensorsift.store.database import Database, now
from sensorsift.store.schema import baseline
from sensorsift.store.settings import next_version


class Saved(NamedTuple):
    model: dict[str, Any]
    who: str
    at: int


def latest(db: Database) -> dict[str, Saved]:
    """By asset."""
    newest = sa.select(sa.func.max(baseline.c.id)).group_by(baseline.c.asset)
    with db.reading() as connection:
        rows = connection.execute(sa.select(baseline).where(baseline.c.id.in_(newest)))
        return {row.asset: Saved(row.model, row.who, row.at) for row in rows if row.model}


def save(db: Database, asset: str, model: dict[str, Any] | None, who: str) -> None:
    with db.writing() as connection:
        next_version(connection)
        connection.execute(baseline.insert(), {"asset": asset, "model": model, "who": who, "at": now()})
