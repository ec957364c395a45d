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


# Built once, since building a statement takes longer than running it for one sensor.
_IDS = sa.bindparam("ids", expanding=True, type_=sa.Integer)
_VERSION = sa.bindparam("version", type_=sa.BigInteger)
_START, _END, _EARLIEST = (sa.bindparam(name, type_=Time) for name in ("start", "end", "earliest"))
_VISIBLE = (batch.c.published <= _VERSION) & (batch.c.withdrawn.is_(None) | (batch.c.withdrawn > _VERSION))
_TOUCHING = (_VISIBLE, block.c.sensor_id.in_(_IDS), block.c.last_time >= _START, block.c.first_time < _END)
_EXTENTS = (
    sa.select(
        block.c.sensor_id,
        sa.func.min(block.c.first_time),
        sa.func.max(block.c.last_time),
        sa.func.sum(block.c["count"]),
        sa.func.min(block.c.min),
        sa.func.max(block.c.max),
    )
    .join(batch)
    .where(*_TOUCHING)
    .group_by(block.c.sensor_id)
)
_LAST_BLOCK = (
    sa.select(block.c.last_time)
    .join(batch)
    .where(block.c.sensor_id == sensor.c.id, _VISIBLE)
    .order_by(block.c.last_time.desc())
    .limit(1)
)
_NEWEST = sa.select(sensor.c.id, _LAST_BLOCK.scalar_subquery()).where(sensor.c.id.in_(_IDS))
# For each sensor, the last block before the period that is a whole lead-in by itself.
_LEADING = _LAST_BLOCK.where(
    block.c["count"] >= sa.bindparam("lead_in"), block.c.last_time >= _EARLIEST, block.c.last_time < _START
)
_LEAD_IN = (
    sa.select(sensor.c.id, sa.func.coalesce(_LEADING.scalar_subquery(), _EARLIEST).label("since"))
    .where(sensor.c.id.in_(_IDS))
    .cte("lead_in")
    .prefix_with("MATERIALIZED")
)
_BLOCKS = sa.select(block.c.sensor_id, batch.c.published, block.c.first_time, block.c.payload).join(batch)
_WITHOUT_LEAD_IN = _BLOCKS.where(*_TOUCHING)
_WITH_LEAD_IN = _BLOCKS.join(
    _LEAD_IN, (block.c.sensor_id == _LEAD_IN.c.id) & (block.c.last_time >= _LEAD_IN.c.since)
).where(_VISIBLE, block.c.last_time >= _EARLIEST, block.c.first_time < _END)


class BlockReader:
    """Reads the store as it was at one data version, whatever is published meanwhile."""

    def __init__(self, db: Database, version: int, cache: BlockCache | None = None) -> None:
        self.db, self.version, self._cache = db, version, cache
        self._extents = lru_cache(8)(self._find_extents)

    def extents(self, sensors: Sequence[Sensor], period: Period = ALL_TIME) -> dict[int, Extent]:
        """By sensor id, for the sensors that have any."""
        return self._extents(tuple(entry.id for entry in sensors), period)

    def _find_extents(self, ids: tuple[int, ...], period: Period) -> dict[int, Extent]:
        return {row[0]: Extent(*row[1:]) for row in self._for_each(_EXTENTS, ids, period)}

    def newest(self, sensors: Sequence[Sensor]) -> dict[int, int]:
        """The time of the last reading, by sensor id. It costs the same however long the history is."""
        rows = self._for_each(_NEWEST, [entry.id for entry in sensors], ALL_TIME)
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
        with self.db.reading() as connection:
            rows = connection.execute(
                sa.select(*block.c[fields]).join(batch).where(*_TOUCHING).order_by(block.c.first_time),
                self._parameters([entry.id], period),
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

    def _parameters(self, ids: Sequence[int], period: Period) -> dict[str, Any]:
        return {"ids": ids, "version": self.version, "start": period.start, "end": period.end}

    def _for_each(
        self, query: sa.Select[*tuple[Any, ...]], ids: Sequence[int], period: Period
    ) -> Iterator[Any]:
        with self.db.reading() as connection:
            for first in range(0, len(ids), SENSORS_AT_ONCE):
                yield from connection.execute(
                    query, self._parameters(ids[first : first + SENSORS_AT_ONCE], period)
                ).all()

    def _payloads(self, sensors: Sequence[Sensor], period: Period, lead_in: int) -> Sequence[Any]:
        query = _WITH_LEAD_IN if lead_in else _WITHOUT_LEAD_IN
        given = self._parameters([entry.id for entry in sensors], period)
        given |= {"lead_in": lead_in, "earliest": period.start - LONGEST_HOLD}
        with self.db.reading() as connection:
            if self._cache and (rows := self._cache.rows(connection, query, given)) is not None:
                return rows
            return connection.execute(query, given).all()
