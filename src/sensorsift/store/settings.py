"""What holds for the whole plant: its time zone, its shifts, and the version of its data."""

from hashlib import sha256
from typing import NamedTuple

import sqlalchemy as sa

from sensorsift.store.database import Database
from sensorsift.store.schema import plant


class Versions(NamedTuple):
    data: int
    edition: int | None
    """It changes with everything but live readings."""


def versions(db: Database) -> Versions:
    with db.reading() as connection:
        return Versions(*connection.execute(sa.select(plant.c.version, plant.c.edition)).one())


def next_version(connection: sa.Connection, *, live: bool = False) -> int:
    """Call this first in a transaction that changes readings or catalog: its row lock orders the writers."""
    raised = dict.fromkeys(["version"] if live else ["version", "edition"], plant.c.version + 1)
    return connection.execute(plant.update().values(raised).returning(plant.c.version)).scalar_one()


def zone_name(db: Database) -> str:
    with db.reading() as connection:
        return connection.execute(sa.select(plant.c.zone)).scalar_one()


def shift_starts(db: Database) -> str:
    with db.reading() as connection:
        return connection.execute(sa.select(plant.c.shifts)).scalar_one()


def signing_key(db: Database) -> str:
    with db.reading() as connection:
        return connection.execute(sa.select(plant.c.signing_key)).scalar_one()


def change(db: Database, **values: str) -> None:
    """Of `zone` and `shifts`."""
    with db.writing() as connection:
        next_version(connection)
        connection.execute(plant.update().values(values))


def identity(db: Database) -> str:
    """The same from every address of one store, and no secret."""
    return sha256(f"identity {signing_key(db)}".encode()).hexdigest()[:16]
