"""What holds for the whole plant: its time zone, its shifts, and the version of its data."""

import sqlalchemy as sa

from sensorsift.store.database import Database
from sensorsift.store.schema import plant


def data_version(db: Database) -> int:
    with db.reading() as connection:
        return connection.execute(sa.select(plant.c.version)).scalar_one()


def next_version(connection: sa.Connection) -> int:
    """Call this first in a transaction that changes readings or catalog: its row lock orders the writers."""
    statement = plant.update().values(version=plant.c.version + 1).returning(plant.c.version)
    return connection.execute(statement).scalar_one()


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
