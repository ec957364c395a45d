"""Read sensors' readings from the blocks of the visible batches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from sensorsift.errors import BadInput
from sensorsift.plant.readings import Overview, Readings, merge
from sensorsift.plant.sensors import LONGEST_HOLD, Sensor
from sensorsift.plant.time import ALL_TIME, Period
from sensorsift.store.block_cache import BlockCache
from sensorsift.store.blocks import Codec
from sensorsift.store.database import Database
from sensorsift.store.schema import Time, batch, block, sensor

READINGS_AT_ONCE = 4_000_000
SENSORS_AT_ONCE = 1000
MOST_READINGS_OF_A_SENSOR = 200_000_000
# A summary stands for its block where that is at most one part in so many of the period.
SUMMARIES_ENOUGH = 200


class Extent(NamedTuple):
    """Of the blocks that touch a period. A reading that was replaced counts twice."""

    first: int
    last: int
    readings: int
    low: float | None = None
    high: float | None = None
    """Of the usable values, where the source knows them."""


class Steps(NamedTuple):
    """A grid."""

    origin: int
    step: int


def in_chunks(sensors: Sequence[Sensor], extents: Mapping[int, Extent]) -> Iterator[list[Sensor]]:
    """So many sensors at a time as fit in memory with ease."""
    chunk: list[Sensor] = []
    size = 0
    for entry in sensors:
        count = extents[entry.id].readings if entry.id in extents else 0
        if count > MOST_READINGS_OF_A_SENSOR:
            raise BadInput(
                f"{entry.name} has {count:,} readings in this period, and the limit is "
                f"{MOST_READINGS_OF_A_SENSOR:,}. Choose a shorter period."
            )
        if chunk and (size + count > READINGS_AT_ONCE or len(chunk) == SENSORS_AT_ONCE):
            yield chunk
            chunk, size = [], 0
        chunk.append(entry)
        size += count
    if chunk:
        yield chunk


class BlockReader:
    """Reads the store as it was at one data version, whatever is published meanwhile."""

    def __init__(self, db: Database, version: int, cache: BlockCache | None = None) -> None:
        self.db, self.version, self._cache = db, version, cache
        self._extents = lru_cache(8)(self._find_extents)
        self._visible = sa.and_(
            batch.c.published <= self.version,
            sa.or_(batch.c.withdrawn.is_(None), batch.c.withdrawn > self.version),
        )

    def extents(self, sensors: Sequence[Sensor], period: Period = ALL_TIME) -> dict[int, Extent]:
        """By sensor id, for the sensors that have any."""
        return self._extents(tuple(entry.id for entry in sensors), period)

    def _find_extents(self, ids: tuple[int, ...], period: Period) -> dict[int, Extent]:
        query = (
            sa.select(
                block.c.sensor_id,
                sa.func.min(block.c.first_time),
                sa.func.max(block.c.last_time),
                sa.func.sum(block.c["count"]),
                sa.func.min(block.c.min),
                sa.func.max(block.c.max),
            )
            .join(batch)
            .where(self._visible, block.c.last_time >= period.start, block.c.first_time < period.end)
            .group_by(block.c.sensor_id)
        )
        return {row[0]: Extent(*row[1:]) for row in self._for_each(query, block.c.sensor_id, ids)}

    def newest(self, sensors: Sequence[Sensor]) -> dict[int, int]:
        """The time of the last reading, by sensor id. It costs the same however long the history is."""
        query = sa.select(sensor.c.id, self._last_block_end(ALL_TIME))
        rows = self._for_each(query, sensor.c.id, [entry.id for entry in sensors])
        return {id_: time for id_, time in rows if time is not None}

    def read(
        self,
        sensors: Sequence[Sensor],
        period: Period = ALL_TIME,
        *,
        lead_in: int = 0,
        steps: Steps | None = None,
    ) -> Iterator[Readings]:
        """Each sensor's readings in turn, after up to `lead_in` earlier ones. Holds few sensors at a time.

        `steps` allows a source to give each step's mean instead. Blocks decode faster than that would be.
        """
        codec = Codec()
        for chunk in in_chunks(sensors, self.extents(sensors, period)):
            payloads = defaultdict(list)
            rows = self._payloads(chunk, period, lead_in)
            for sensor_id, _, _, payload in sorted(rows, key=lambda row: (row[1], row[2])):
                payloads[sensor_id].append(payload)
            for entry in chunk:
                yield merge([codec.readings(part) for part in payloads[entry.id]]).within(
                    period, lead_in=lead_in
                )

    def overview(self, entry: Sensor, period: Period, hold: int) -> Overview:
        """From the blocks' summaries. A block is decoded only if they would hide something in it."""
        fields = ("first_time", "last_time", "min_time", "max_time", "min", "max", "bad", "longest_interval")
        touching = (
            block.c.sensor_id == entry.id,
            self._visible,
            block.c.last_time >= period.start,
            block.c.first_time < period.end,
        )
        with self.db.reading() as connection:
            rows = connection.execute(
                sa.select(*block.c[fields]).join(batch).where(*touching).order_by(block.c.first_time)
            ).all()
        first, last, min_time, max_time, low, high, bad, longest = map(np.array, zip(*rows, strict=True))
        overlaps = np.r_[False, first[1:] <= np.maximum.accumulate(last)[:-1]]
        is_wide = last - first > period.length // SUMMARIES_ENOUGH
        decoded = (
            overlaps
            | np.r_[overlaps[1:], False]
            | (bad > 0)
            | (longest > hold)
            | is_wide
            | (first < period.start)
            | (last >= period.end)
        )
        parts, inside = [], []
        for run in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(decoded)) + 1):
            if decoded[run[0]]:
                span = Period(
                    max(int(first[run[0]]), period.start), min(int(last[run].max()) + 1, period.end)
                )
                parts.append(next(self.read([entry], span)))
            else:
                times, which = np.unique(
                    np.r_[min_time[run], max_time[run]].astype(np.int64), return_index=True
                )
                parts.append(Readings.good(times, np.r_[low[run], high[run]][which]))
                inside.append(run)
        summed = np.concatenate([np.empty(0, int), *inside])
        # A gap between blocks lies between their ends, which have no value of their own in a summary.
        readings = merge(parts)
        edges = np.unique(np.r_[readings.times, first[summed], last[summed]])
        silent = np.diff(edges)
        if len(summed):
            owner = first[summed].searchsorted(edges[:-1], "right") - 1
            silent[(owner >= 0) & (edges[:-1] < last[summed][owner])] = 0
        places = edges.searchsorted(readings.times)
        intervals = (
            np.maximum.reduceat(silent[: places[-1]], places[:-1]) if len(readings) > 1 else silent[:0]
        )
        return Overview(readings, intervals)

    def _for_each(
        self, query: sa.Select[*tuple[Any, ...]], column: sa.Column[int], ids: Sequence[int]
    ) -> Iterator[Any]:
        with self.db.reading() as connection:
            for first in range(0, len(ids), SENSORS_AT_ONCE):
                yield from connection.execute(
                    query.where(column.in_(ids[first : first + SENSORS_AT_ONCE]))
                ).all()

    def _last_block_end(self, period: Period, fewest: int = 1) -> sa.ScalarSelect[Any]:
        """For the enclosing query's sensor, the end of its last block of so many readings within the period."""
        return (
            sa.select(block.c.last_time)
            .join(batch)
            .where(block.c.sensor_id == sensor.c.id, self._visible, block.c["count"] >= fewest)
            .where(block.c.last_time >= period.start, block.c.last_time < period.end)
            .order_by(block.c.last_time.desc())
            .limit(1)
            .scalar_subquery()
        )

    def _payloads(self, sensors: Sequence[Sensor], period: Period, lead_in: int) -> Sequence[Any]:
        ids = [entry.id for entry in sensors]
        query = (
            sa.select(block.c.sensor_id, batch.c.published, block.c.first_time)
            .join(batch)
            .where(self._visible, block.c.first_time < period.end)
        )
        if lead_in:
            before = Period(period.start - LONGEST_HOLD, period.start)
            since = sa.func.coalesce(self._last_block_end(before, lead_in), sa.literal(before.start, Time))
            starts = sa.select(sensor.c.id, since.label("since")).where(sensor.c.id.in_(ids))
            lead = starts.cte("lead_in").prefix_with("MATERIALIZED")
            query = query.join(
                lead, sa.and_(block.c.sensor_id == lead.c.id, block.c.last_time >= lead.c.since)
            )
            query = query.where(block.c.last_time >= before.start)
        else:
            query = query.where(block.c.sensor_id.in_(ids), block.c.last_time >= period.start)
        with self.db.reading() as connection:
            if self._cache and (rows := self._cache.rows(connection, query)) is not None:
                return rows
            return connection.execute(query.add_columns(block.c.payload)).all()
