"""The sensors' catalog entries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any
from uuid import uuid4

import sqlalchemy as sa

from sensorsift.plant.sensors import Kind, Sensor, natural_order
from sensorsift.store.database import Database
from sensorsift.store.schema import sensor
from sensorsift.store.settings import next_version

Changes = Mapping[str, Mapping[str, Any]]
"""For each sensor's name, the fields to set."""

FIELDS = [field.name for field in fields(Sensor)]
BLANK = {field.name: field.default for field in fields(Sensor) if field.name not in ("name", "id")}
BLANK["kind"] = ""  # neither guessed nor chosen yet, and analogue until then


def sensors(db: Database) -> tuple[list[Sensor], dict[int, list[Sensor]]]:
    """The listed sensors, and by their ids the former sensors that were merged into them."""
    columns = sensor.c[("merged_into", *FIELDS)]
    with db.reading() as connection:
        query = sa.select(*columns).where(sensor.c.listed | sensor.c.merged_into.is_not(None))
        owned = defaultdict(list)
        for owner, *row in connection.execute(query.order_by(sensor.c.id)):
            owned[owner].append(_to_sensor(row))
    return sorted(owned.pop(None, []), key=lambda entry: natural_order(entry.name)), dict(owned)


def _to_sensor(row: Iterable[Any]) -> Sensor:
    entry = dict(zip(FIELDS, row, strict=True))
    entry.update(
        kind=Kind(entry["kind"] or Kind.ANALOGUE),
        covariates=tuple(entry["covariates"]),
        aliases=tuple(entry["aliases"]),
    )
    return Sensor(**entry)


def names_with_kind(db: Database) -> set[str]:
    with db.reading() as connection:
        return set(connection.scalars(sa.select(sensor.c.name).where(sensor.c.listed, sensor.c.kind != "")))


def reserve_ids(db: Database, names: Iterable[str]) -> dict[str, int]:
    """Every name's id. A new sensor stays out of the catalog until `apply` lists it."""
    # In one order, so that two importers cannot deadlock on each other's names.
    rows = [{**BLANK, "name": name, "listed": False} for name in sorted(names)]
    with db.writing() as connection:
        if rows:
            connection.execute(db.insert(sensor).on_conflict_do_nothing(), rows)
        return dict(connection.execute(sa.select(sensor.c.name, sensor.c.id)).all())


def apply(connection: sa.Connection, changes: Changes) -> None:
    """Set the given fields only, so that an edit never undoes someone else's edit of another field."""
    by_fields = defaultdict(list)
    for name, values in changes.items():
        by_fields[frozenset(values)].append({"listed": True, **values, "target": name})
    for rows in by_fields.values():
        connection.execute(sensor.update().where(sensor.c.name == sa.bindparam("target")), rows)


def update(db: Database, changes: Changes) -> None:
    reserve_ids(db, changes)
    with db.writing() as connection:
        next_version(connection)
        apply(connection, changes)


def rename(db: Database, entry: Sensor, name: str, changes: Changes) -> None:
    """`changes` goes by the names from before."""
    with db.writing() as connection:
        next_version(connection)
        apply(connection, changes)
        # An undone import can have left a hidden row with that name.
        hidden = (sensor.c.name == name) & ~sensor.c.listed
        connection.execute(sensor.update().where(hidden).values(name=sensor.c.name + f"\n{uuid4()}"))
        connection.execute(sensor.update().where(sensor.c.id == entry.id).values(name=name))
