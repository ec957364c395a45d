"""Read an attached table. Grids and long traces are bucketed in the database."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sqlalchemy as sa

from sensorsift.errors import StoreUnavailable
from sensorsift.plant.readings import Overview, Readings, merge
from sensorsift.plant.sensors import LONGEST_HOLD, Kind, Sensor
from sensorsift.plant.time import ALL_TIME, HOUR, MINUTE, Period
from sensorsift.store.attached.columns import Columns, columns_of
from sensorsift.store.attached.registry import Attachment
from sensorsift.store.database import connected
from sensorsift.store.readings import SENSORS_AT_ONCE, Extent, Steps, in_chunks

PAIR = np.dtype([("time", ">i8"), ("value", ">f8")])
BUCKETS = 1600


class TableReader:
    """It connects only when it is asked for something."""

    def __init__(self, attachment: Attachment) -> None:
        self.attachment = attachment
        self._extents = lru_cache(8)(self._find_extents)
        self._newest: dict[str, int | None] = {}

    @property
    def _columns(self) -> Columns:
        try:
            return columns_of(self.attachment)
        except StoreUnavailable as error:
            if "password" not in str(error):
                raise
            raise StoreUnavailable(
                f"{error}. Put its password in {self.attachment.password_variable}."
            ) from None

    def _rows(self, query: sa.Select[*tuple[Any, ...]]) -> Sequence[Any]:
        with connected(self._columns.engine) as connection:
            return connection.execute(query).all()

    def tags(self) -> list[str]:
        distinct = sa.select(self._columns.raw_tag.label("tag")).distinct().subquery()
        return [
            tag for (tag,) in self._rows(sa.select(sa.cast(distinct.c.tag, sa.Text))) if tag and tag.strip()
        ]

    def rows_without_time(self) -> int:
        c = self._columns
        return self._rows(sa.select(sa.func.count()).select_from(c.table).where(c.time.is_(None)))[0][0]

    def extents(self, sensors: Sequence[Sensor], period: Period = ALL_TIME) -> dict[int, Extent]:
        by_tag = self._extents(tuple(sensor.tag for sensor in sensors), period)
        return {sensor.id: by_tag[sensor.tag] for sensor in sensors if sensor.tag in by_tag}

    def _find_extents(self, tags: tuple[str, ...], period: Period) -> dict[str, Extent]:
        c = self._columns
        found: dict[str, Extent] = {}
        query = sa.select(c.tag, sa.func.min(c.time), sa.func.max(c.time), sa.func.count()).group_by(
            c.raw_tag
        )
        for first in range(0, len(tags), SENSORS_AT_ONCE):
            rows = self._rows(query.where(c.has_tag(tags[first : first + SENSORS_AT_ONCE]), c.within(period)))
            edges = c.to_utc(np.array([row[1:3] for row in rows], np.int64).ravel()).reshape(-1, 2).tolist()
            found |= {
                row[0]: Extent(start, end, row[3]) for row, (start, end) in zip(rows, edges, strict=True)
            }
        return found

    def newest(self, sensors: Sequence[Sensor]) -> dict[int, int]:
        """It looks at the table's last hour first, and at all of it only for tags that are silent there."""
        c = self._columns
        if wanted := {sensor.tag for sensor in sensors} - self._newest.keys():
            last = self._rows(
                sa.select(c.time).where(c.raw_time.is_not(None)).order_by(c.raw_time.desc()).limit(1)
            )
            recent = min((last and last[0][0]) or 0, ALL_TIME.end)
            found: dict[str, Extent] = {}
            for start in (int(c.to_utc(np.array([recent]))[0]) - HOUR, ALL_TIME.start):
                found |= self._find_extents(tuple(wanted - found.keys()), Period(start, ALL_TIME.end))
            self._newest |= {tag: found[tag].last if tag in found else None for tag in wanted}
        return {sensor.id: time for sensor in sensors if (time := self._newest[sensor.tag]) is not None}

    def read(
        self,
        sensors: Sequence[Sensor],
        period: Period = ALL_TIME,
        *,
        lead_in: int = 0,
        steps: Steps | None = None,
    ) -> Iterator[Readings]:
        extents = self.extents(sensors, period)
        for chunk in in_chunks(sensors, extents):
            counts = [extents[sensor.id].readings for sensor in chunk if sensor.id in extents]
            is_dense = steps and counts and np.mean(counts) > 2 * period.length / steps.step
            # A counter's rises cannot be had from its means.
            can_bucket = (
                steps
                and is_dense
                and self._lines_up(steps, period)
                and all(s.kind is not Kind.COUNTER for s in chunk)
            )
            found = self._fetch([sensor.tag for sensor in chunk], period, steps if can_bucket else None)
            # The readings before: from a short look back, and from a long one for tags that it misses.
            wanted = [sensor.tag for sensor in chunk] if lead_in else []
            for reach in (10 * MINUTE, 12 * HOUR, LONGEST_HOLD):
                before = (
                    self._fetch(wanted, Period(period.start - reach, period.start), None) if wanted else {}
                )
                found |= {tag: merge([before[tag], found[tag]]) for tag in wanted}
                wanted = [tag for tag in wanted if not len(before[tag]) or len(found[tag]) < lead_in]
            yield from (found[sensor.tag].within(period, lead_in=lead_in) for sensor in chunk)

    def _lines_up(self, steps: Steps, period: Period) -> bool:
        """Buckets on the wall clock are the grid's, unless a clock change shifts them by part of a step."""
        offsets = {
            self._columns.from_utc(time) - time
            for time in np.linspace(period.start, period.end, 24).astype(np.int64).tolist()
        }
        return len(offsets) == 1 or HOUR % steps.step == 0

    def _fetch(self, tags: Sequence[str], period: Period, steps: Steps | None) -> dict[str, Readings]:
        c = self._columns
        query = sa.select(c.tag, c.time, c.value).where(c.has_tag(tags), c.within(period))
        if steps:
            name, time, value = query.subquery().c
            low, high = sa.func.min(value), sa.func.max(value)
            mean = sa.case((low == high, low), else_=sa.func.avg(value))  # a constant must stay exactly that
            bucket = (time - c.from_utc(steps.origin)) // steps.step
            query = sa.select(name, sa.func.max(time).label("moment"), mean.label("number")).group_by(
                name, bucket
            )
        pairs: dict[str, Any] = defaultdict(list)
        if c.is_sqlite:
            for tag, moment, number in self._rows(query):
                pairs[tag].append((moment, np.nan if number is None else number))
        else:  # a row of bytes for each tag spares Python a million objects
            name, time, value = query.subquery().c
            packed = sa.func.int8send(time).op("||")(
                sa.func.float8send(sa.func.coalesce(value, sa.cast("NaN", sa.Double)))
            )
            rows = self._rows(sa.select(name, sa.func.string_agg(packed, sa.literal(b""))).group_by(name))
            pairs |= {tag: np.frombuffer(data, PAIR) for tag, data in rows}
        return {tag: self._readings(np.asarray(pairs[tag], PAIR)) for tag in tags}

    def _readings(self, pairs: np.ndarray) -> Readings:
        """Of two rows with one time, the higher value stands, so that the result never depends on row order."""
        times, values = self._columns.to_utc(pairs["time"].astype(np.int64)), pairs["value"].astype(float)
        readings = Readings.bad_where_nan(times, values)
        if (np.diff(times) > 0).all():
            return readings
        return merge([readings[np.argsort(np.nan_to_num(values, nan=-np.inf))], Readings.empty()])

    def overview(self, entry: Sensor, period: Period, hold: int) -> Overview:
        """Each bucket's lowest and highest, at its first and last time."""
        c, func = self._columns, sa.func
        since_last = (c.time - func.lag(c.time).over(order_by=c.time)).label("silence")
        time, value, silence = (
            sa.select(c.time, c.value, since_last)
            .where(c.has_tag([entry.tag]), c.within(period))
            .subquery()
            .c
        )
        first = func.min(time)
        sums = (
            first,
            func.max(time),
            func.min(value),
            func.max(value),
            func.count() - func.count(value),
            func.coalesce(func.max(silence), 0),
        )
        rows = self._rows(sa.select(*sums).group_by(time // max(period.length // BUCKETS, 1)).order_by(first))
        start, end, low, high, bad, longest = np.array([tuple(row) for row in rows], float).reshape(-1, 6).T
        times = c.to_utc(np.c_[start, (start + end) // 2, end].astype(np.int64).ravel())
        values = np.c_[low, np.where(bad > 0, np.nan, high), high].ravel()
        readings = Readings.bad_where_nan(times, values)
        distinct = np.r_[True, np.diff(times) > 0][: len(times)]
        silences = np.c_[longest, 0 * longest, 0 * longest].astype(np.int64).ravel()
        return Overview(readings[distinct], silences[distinct][1:])
