"""What holds for the whole plant: its time zone and the version of its data."""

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


def set_zone_name(db: Database, name: str) -> None:
    with db.writing() as connection:
        connection.execute(plant.update().values(zone=name))
