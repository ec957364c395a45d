"""Merge the small blocks of live readings.

A merged block joins the earliest batch among its parts, in one transaction. So a reader at an older version never
misses a reading, though it may see a newer one. Imports are never touched, and keep their precedence.
"""

import time
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from sensorsift.plant.readings import merge
from sensorsift.plant.time import DAY
from sensorsift.store.blocks import WHOLE_BLOCK, Codec
from sensorsift.store.database import Database
from sensorsift.store.schema import batch, block

BATCHES_AT_ONCE = 2000
BLOCKS_AT_ONCE = 5000
SENSORS_AT_ONCE = 500
# An earlier block is rewritten only if it is tiny, or not so many times larger than what joins it.
TINY, LARGER = 64, 8
_KEY = ("sensor_id", "last_time", "first_time", "batch_id")
_PARAMETERS = [f"its_{name}" for name in _KEY]
_THIS_BLOCK = [block.c[name] == sa.bindparam(own) for name, own in zip(_KEY, _PARAMETERS, strict=True)]


def compact(db: Database) -> None:
    """It can be stopped at any moment, and run by several watchers."""
    fresh = sa.select(batch.c.id).where(batch.c.compacted == sa.false(), batch.c.published.is_not(None))
    with db.reading() as connection:
        ids = connection.scalars(fresh.order_by(batch.c.published)).all()
    for first in range(0, len(ids), BATCHES_AT_ONCE):
        _compact(db, ids[first : first + BATCHES_AT_ONCE])


def _compact(db: Database, ids: Sequence[int]) -> None:
    spans = sa.select(block.c.sensor_id, sa.func.min(block.c.first_time), sa.func.count())
    with db.reading() as connection:
        # By time, so that one late reading does not widen the search for all.
        rows = sorted(
            connection.execute(spans.where(block.c.batch_id.in_(ids)).group_by(block.c.sensor_id)),
            key=lambda row: row[1],
        )
    size = min(max(BLOCKS_AT_ONCE * len(rows) // max(sum(row[2] for row in rows), 1), 1), SENSORS_AT_ONCE)
    touched = set(ids)
    for first in range(0, len(rows), size):
        sensors, starts, _ = zip(*rows[first : first + size], strict=True)
        with db.writing(alone=True) as connection:
            touched |= _rewrite(connection, sensors, min(starts) - DAY, set(ids))
        if db.is_sqlite and first + size < len(rows):
            time.sleep(0.1)  # SQLite does not queue its writers, and this lets the readings in
    with db.writing(alone=True) as connection:
        connection.execute(batch.update().where(batch.c.id.in_(ids)).values(compacted=True))
        is_empty = ~sa.exists().where(block.c.batch_id == batch.c.id)
        connection.execute(batch.delete().where(batch.c.id.in_(touched), is_empty))


def _blocks(connection: sa.Connection, sensors: Sequence[int], since: int) -> Sequence[Any]:
    """In time order. Only the small live ones come with their payload."""
    is_small = batch.c.compacted.is_not(None) & (block.c["count"] < WHOLE_BLOCK)
    columns = (*block.c[_KEY], block.c["count"].label("size"), batch.c.published, batch.c.compacted)
    query = sa.select(*columns, sa.case((is_small, block.c.payload)).label("payload")).join(batch)
    wanted = (block.c.sensor_id.in_(sensors), block.c.last_time >= since, batch.c.published.is_not(None))
    return connection.execute(query.where(*wanted).order_by(block.c.first_time)).all()


def _rewrite(connection: sa.Connection, sensors: Sequence[int], since: int, fresh: set[int]) -> set[int]:
    """Returns the batches that lost blocks."""
    by_sensor, codec = defaultdict(list), Codec()
    for row in _blocks(connection, sensors, since):
        by_sensor[row.sensor_id].append(row)
    old, new = [], []
    for sensor_id, blocks in by_sensor.items():
        seen, sets = since, list(_to_merge(blocks, fresh))
        # A set that reaches back out of view may overlap other blocks there.
        while (first := min((part.first_time for parts in sets for part in parts), default=seen)) < seen:
            seen, sets = first, list(_to_merge(_blocks(connection, [sensor_id], first), fresh))
        for parts in sets:
            keys = [dict(zip(_PARAMETERS, part, strict=False)) for part in parts]
            payloads = [
                part.payload or connection.scalar(sa.select(block.c.payload).where(*_THIS_BLOCK), key)
                for part, key in zip(parts, keys, strict=True)
            ]
            place = {"sensor_id": sensor_id, "batch_id": parts[0].batch_id}
            new += [row | place for row in codec.rows(merge([codec.readings(own) for own in payloads]))]
            old += keys
    if old:
        connection.execute(block.delete().where(*_THIS_BLOCK), old)
        connection.execute(block.insert(), new)
    return {key["its_batch_id"] for key in old}


def _to_merge(blocks: Sequence[Any], fresh: set[int]) -> Iterator[list[Any]]:
    """Sets of one sensor's blocks, each in the order in which they were published."""
    imports = [own for own in blocks if own.compacted is None]
    for run in _runs([own for own in blocks if own.compacted is not None], fresh):
        first, last = run[0].first_time, max(own.last_time for own in run)
        between = sorted(
            {own.published for own in imports if own.first_time <= last and own.last_time >= first}
        )
        sets = defaultdict(list)
        for own in sorted(run, key=lambda own: own.published):
            sets[bisect(between, own.published)].append(own)
        yield from (parts for parts in sets.values() if len(parts) > 1)


def _runs(blocks: list[Any], fresh: set[int]) -> Iterator[list[Any]]:
    """Neighbours in time around the fresh blocks. No block outside a run overlaps it."""
    clusters: list[list[Any]] = []
    reach = None
    for own in blocks:
        if reach is None or own.first_time > reach:
            clusters.append([])
        clusters[-1].append(own)
        reach = own.last_time if reach is None else max(reach, own.last_time)
    run: list[Any] = []
    size = 0
    for cluster in reversed(clusters):
        count = sum(own.size for own in cluster)
        is_cheap = run and count < WHOLE_BLOCK and count <= max(TINY, LARGER * size)
        is_whole = len(cluster) == 1 and count >= WHOLE_BLOCK
        if is_cheap or (not is_whole and any(own.batch_id in fresh for own in cluster)):
            run, size = cluster + run, size + count
        elif run:
            yield run
            run, size = [], 0
    if run:
        yield run
