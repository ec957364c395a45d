"""Write readings in short transactions, and make them visible in one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa

from sensorsift.errors import StoreUnavailable
from sensorsift.plant.readings import Readings
from sensorsift.plant.time import DAY
from sensorsift.store import catalog
from sensorsift.store.blocks import Codec
from sensorsift.store.database import Database, now
from sensorsift.store.schema import batch, batch_undo, block
from sensorsift.store.settings import next_version

BLOCKS_AT_ONCE = 1000
ABANDONED_AFTER = 2 * DAY


class Batch:
    """A context manager. Whatever is not published by the end of the block is removed."""

    def __init__(self, db: Database, source: str, who: str) -> None:
        self._db = db
        self._codec = Codec()
        self._waiting: list[dict[str, Any]] = []
        _discard(db, batch.c.at < now() - ABANDONED_AFTER)  # what a killed import left behind
        with db.writing() as connection:
            statement = batch.insert().values(source=source, who=who, at=now()).returning(batch.c.id)
            self.id: int = connection.execute(statement).scalar_one()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if not isinstance(error, StoreUnavailable):
            _discard(self._db, batch.c.id == self.id)

    def add(self, sensor_id: int, readings: Readings) -> None:
        for row in self._codec.rows(readings):
            self._waiting.append({**row, "sensor_id": sensor_id, "batch_id": self.id})
            if len(self._waiting) >= BLOCKS_AT_ONCE:
                self._flush()

    def publish(self, changes: catalog.Changes, summary: dict[str, Any]) -> None:
        """Show the readings and the catalog's changes, all at once."""
        self._flush()
        with self._db.writing() as connection:
            version = next_version(connection)
            connection.execute(
                batch.update().where(batch.c.id == self.id).values(published=version, summary=summary)
            )
            catalog.apply(connection, changes)

    def _flush(self) -> None:
        if self._waiting:
            with self._db.writing() as connection:
                connection.execute(block.insert(), self._waiting)
            self._waiting = []


def _discard(db: Database, which: sa.ColumnElement[bool]) -> None:
    unpublished = sa.and_(which, batch.c.published.is_(None))
    with db.writing() as connection:
        _delete(connection, connection.scalars(sa.select(batch.c.id).where(unpublished)).all())


@dataclass(frozen=True)
class Entry:
    id: int
    source: str
    who: str
    at: int
    summary: dict[str, Any]
    undone: bool


def history(db: Database, count: int = 1000) -> list[Entry]:
    """The published batches, newest first."""
    columns = batch.c["id", "source", "who", "at", "summary"]
    query = sa.select(*columns, batch.c.withdrawn.is_not(None).label("undone")).where(
        batch.c.published.is_not(None)
    )
    with db.reading() as connection:
        return [
            Entry(**row)
            for row in connection.execute(query.order_by(batch.c.published.desc()).limit(count)).mappings()
        ]


def withdraw(db: Database, batch_id: int, changes: catalog.Changes, who: str) -> None:
    """Hide a batch from later versions. Its blocks stay, and what it replaced shows again."""
    with db.writing() as connection:
        version = next_version(connection)
        standing = (batch.c.id == batch_id) & batch.c.withdrawn.is_(None)
        if connection.execute(batch.update().where(standing).values(withdrawn=version)).rowcount:
            connection.execute(batch_undo.insert(), {"batch_id": batch_id, "who": who, "at": now()})
            catalog.apply(connection, changes)


def sensors_only_in(db: Database, batch_id: int) -> set[int]:
    """The ids of those that would have no readings without this batch."""
    others = (
        sa.select(block.c.sensor_id).join(batch).where(batch.c.id != batch_id, batch.c.withdrawn.is_(None))
    )
    with db.reading() as connection:
        return set(
            connection.scalars(
                sa.select(block.c.sensor_id).where(block.c.batch_id == batch_id).except_(others)
            )
        )


def erase(db: Database, ids: Sequence[int]) -> None:
    """Remove batches for good."""
    with db.writing() as connection:
        next_version(connection)
        _delete(connection, ids)


def _delete(connection: sa.Connection, ids: Sequence[int]) -> None:
    if ids:
        connection.execute(block.delete().where(block.c.batch_id.in_(ids)))
        connection.execute(batch_undo.delete().where(batch_undo.c.batch_id.in_(ids)))
        connection.execute(batch.delete().where(batch.c.id.in_(ids)))
