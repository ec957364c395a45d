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

    def __init__(self, db: Database, source: str, who: str, *, live: bool = False) -> None:
        """A live one is left out of the history, and its blocks are compacted."""
        self._db, self._live = db, live
        self._codec = Codec()
        self._waiting: list[dict[str, Any]] = []
        self._is_published = False
        if not live:
            discard_abandoned(db)
        with db.writing() as connection:
            row = {"source": source, "who": who, "at": now(), "compacted": False if live else None}
            self.id: int = connection.execute(batch.insert().values(row).returning(batch.c.id)).scalar_one()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if not (self._is_published or isinstance(error, StoreUnavailable)):
            _discard(self._db, batch.c.id == self.id)

    def add(self, sensor_id: int, readings: Readings) -> None:
        for row in self._codec.rows(readings):
            self._waiting.append({**row, "sensor_id": sensor_id, "batch_id": self.id})
            if len(self._waiting) >= BLOCKS_AT_ONCE:
                self._flush()

    def publish(self, changes: catalog.Changes, summary: dict[str, Any]) -> None:
        """Show the readings and the catalog's changes, all at once."""
        with self._db.writing() as connection:
            version = next_version(connection, live=self._live and not changes)
            if self._waiting:
                connection.execute(block.insert(), self._waiting)
            connection.execute(
                batch.update().where(batch.c.id == self.id).values(published=version, summary=summary)
            )
            catalog.apply(connection, changes)
        self._is_published = True

    def _flush(self) -> None:
        with self._db.writing() as connection:
            connection.execute(block.insert(), self._waiting)
        self._waiting = []


def discard_abandoned(db: Database) -> None:
    """What a killed import or watcher left behind."""
    _discard(db, batch.c.at < now() - ABANDONED_AFTER)


def _discard(db: Database, which: sa.ColumnElement[bool]) -> None:
    unpublished = sa.and_(which, batch.c.published.is_(None))
    with db.writing() as connection:
        if ids := connection.scalars(sa.select(batch.c.id).where(unpublished)).all():
            _delete(connection, ids)


@dataclass(frozen=True)
class Entry:
    id: int
    source: str
    who: str
    at: int
    summary: dict[str, Any]
    undone: bool


def history(db: Database, count: int = 1000) -> list[Entry]:
    """The published imports, newest first."""
    columns = batch.c["id", "source", "who", "at", "summary"]
    query = sa.select(*columns, batch.c.withdrawn.is_not(None).label("undone")).where(
        batch.c.published.is_not(None), batch.c.compacted.is_(None)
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


def sensors_from(db: Database, source: str) -> set[int]:
    with db.reading() as connection:
        return set(
            connection.scalars(sa.select(block.c.sensor_id).join(batch).filter_by(source=source).distinct())
        )


def erase(db: Database, source: str) -> None:
    """Remove all batches of a source for good."""
    with db.writing(alone=True) as connection:
        next_version(connection)
        _delete(connection, sa.select(batch.c.id).where(batch.c.source == source))


def _delete(connection: sa.Connection, ids: Sequence[int] | sa.Select[int]) -> None:
    connection.execute(block.delete().where(block.c.batch_id.in_(ids)))
    connection.execute(batch_undo.delete().where(batch_undo.c.batch_id.in_(ids)))
    connection.execute(batch.delete().where(batch.c.id.in_(ids)))
