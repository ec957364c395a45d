"""Accounts."""

from dataclasses import asdict

import sqlalchemy as sa

from sensorsift.plant.accounts import Access, Account
from sensorsift.store.database import Database
from sensorsift.store.schema import account


def accounts(db: Database) -> list[Account]:
    with db.reading() as connection:
        rows = connection.execute(sa.select(account).order_by(account.c.name))
        return [Account(name, Access(role), *secrets) for name, role, *secrets in rows]


def add(db: Database, new: Account) -> bool:
    """False if the name is taken."""
    with db.writing() as connection:
        statement = db.insert(account).values(asdict(new)).on_conflict_do_nothing().returning(account.c.name)
        return connection.scalar(statement) is not None


def change(db: Database, name: str, **values: str) -> None:
    with db.writing() as connection:
        connection.execute(account.update().where(account.c.name == name).values(values))


def remove(db: Database, name: str) -> None:
    with db.writing() as connection:
        connection.execute(account.delete().where(account.c.name == name))
