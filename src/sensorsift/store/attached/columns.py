"""Connect to an attached table, and express its columns as microseconds, text and numbers."""

import os
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import sqlalchemy as sa

from sensorsift.errors import BadInput, unknown
from sensorsift.plant.arrays import IntArray
from sensorsift.plant.time import DAY, HOUR, SECOND, Period, to_datetime
from sensorsift.store.attached.registry import Attachment
from sensorsift.store.database import connected, make_engine, parse_address

_DECIMAL = r"^\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?\s*$"
_ISO = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(?P<offset>Z|[+-]\d\d:\d\d)?)?"
_JULIAN_DAY_OF_1970 = 2440587.5


def without_password(address: str) -> tuple[str, bool]:
    """An address fit to be stored, and whether a password was taken out of it."""
    url = parse_address(address)
    secrets = [name for name in url.query if "password" in name.lower()]
    database = str(Path(url.database or "").resolve()) if url.drivername == "sqlite" else url.database
    clean = sa.URL.create(url.get_backend_name(), url.username, None, url.host, url.port, database, url.query)
    return clean.difference_update_query(secrets).render_as_string(), bool(url.password or secrets)


def _read_only_engine(attachment: Attachment) -> sa.Engine:
    url = parse_address(attachment.address)
    if url.drivername == "sqlite":
        return make_engine(
            url.set(database=Path(url.database or "").as_uri(), query={"mode": "ro", "uri": "true"})
        )
    url = url.set(password=os.environ.get(attachment.password_variable))
    return make_engine(url).execution_options(postgresql_readonly=True)


class Columns:
    time: sa.Label[int]
    tag: sa.Label[str]
    value: sa.Label[float]

    def __init__(self, attachment: Attachment) -> None:
        self.engine = _read_only_engine(attachment)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._zone: ZoneInfo | None = None
        with connected(self.engine) as connection:
            self.table = _reflect(connection, attachment.table)
            self.raw_time, self.raw_tag = self._column(attachment.time), self._column(attachment.tag)
            sample = sa.type_coerce(self.raw_time, sa.types.NullType())
            example = connection.scalar(sa.select(sample).where(self.raw_time.is_not(None)).limit(1))
        if example is None:
            raise BadInput(f"{attachment.table} holds no readings yet. Attach it once it does.")
        self.time = self._express_time(example, ZoneInfo(attachment.zone)).label("moment")
        """Microseconds, on the wall clock if the column knows no offset: see `to_utc`."""
        self.tag = sa.cast(self.raw_tag, sa.Text).label("name")
        value = self._express_value(self._column(attachment.value))
        is_good = (
            sa.cast(self._column(attachment.quality), sa.Text).in_(attachment.good)
            if attachment.quality
            else sa.true()
        )
        self.value = sa.case((is_good & (sa.func.abs(value) < 1e308), value)).label("number")
        """NULL for a bad reading."""

    def _column(self, name: str) -> sa.Column[Any]:
        for column in sorted(self.table.c, key=lambda column: column.name != name):
            if column.name.lower() == name.lower():
                return column
        raise unknown(f"column in {self.table.name} named", name, self.table.c.keys())

    def _express_time(self, example: Any, zone: ZoneInfo) -> sa.ColumnElement[int]:
        """Also sets `_bound`, which turns a time into what the column holds, so that its index serves."""
        column = self.raw_time
        if isinstance(example, datetime):
            self._zone = None if example.tzinfo else zone
            self._bound: Callable[[int], Any] = lambda time: to_datetime(time).replace(
                tzinfo=example.tzinfo and UTC
            )
            return sa.cast(sa.func.date_part("epoch", column) * SECOND, sa.BigInteger)
        if isinstance(example, str) and self.is_sqlite and (spelled := re.fullmatch(_ISO, example)):
            self._zone = None if spelled["offset"] else zone
            self._bound = lambda time: f"{to_datetime(time):%Y-%m-%d}"
            days = sa.func.julianday(column) - _JULIAN_DAY_OF_1970
            return sa.cast(sa.func.round(days * (DAY // 1000)), sa.BigInteger) * 1000
        for scale in (1, 10**3, 10**6, 10**9):
            if isinstance(example, int | float | Decimal) and 3.2e8 * scale <= float(example) < 4e9 * scale:
                self._bound = lambda time, scale=scale: time * scale // SECOND  # type: ignore[misc]
                return sa.cast(sa.func.round(sa.cast(column, sa.Double) * (SECOND / scale)), sa.BigInteger)
        raise BadInput(
            f'The column {column.name} holds "{str(example)[:40]}". Name one that holds timestamps, or seconds to '
            "nanoseconds since 1970, or attach a view that converts it."
        )

    def _express_value(self, column: sa.Column[Any]) -> sa.ColumnElement[float]:
        """Status text is NULL, never the 0 that a cast would make of it."""
        number = sa.cast(column, sa.Double)
        if self.is_sqlite:
            return sa.case((sa.cast(column, sa.Numeric) == sa.type_coerce(column, sa.Numeric), number))
        if isinstance(column.type, sa.String):
            return sa.case((column.regexp_match(_DECIMAL), number))
        if isinstance(column.type, sa.Boolean):
            return sa.cast(sa.cast(column, sa.Integer), sa.Double)
        if not isinstance(column.type, sa.Integer | sa.Numeric | sa.Float):
            raise BadInput(f"The column {column.name} holds no numbers. Name another with --value.")
        return number

    def to_utc(self, times: IntArray) -> IntArray:
        """Rows have no order, so the hour that the clocks repeat is taken as its first pass."""
        if self._zone is None:
            return times
        wall = pd.DatetimeIndex(times.astype("M8[us]"))
        return wall.tz_localize(
            self._zone, ambiguous=np.ones(len(wall), bool), nonexistent=pd.Timedelta("1h")
        ).asi8

    def from_utc(self, time: int) -> int:
        offset = self._zone and to_datetime(time).astimezone(self._zone).utcoffset()
        return time + (round(offset.total_seconds()) * SECOND if offset else 0)

    def has_tag(self, tags: Sequence[str]) -> sa.ColumnElement[bool]:
        if isinstance(self.raw_tag.type, sa.Integer) and not self.is_sqlite:
            return self.raw_tag.in_([int(tag) for tag in tags])
        return self.tag.in_(tags) if not isinstance(self.raw_tag.type, sa.String) else self.raw_tag.in_(tags)

    def within(self, period: Period) -> sa.ColumnElement[bool]:
        start, end = self.from_utc(period.start), self.from_utc(period.end)
        # A period that ends in the repeated hour's second pass holds all of its first.
        end = max(end, self.from_utc(period.end - HOUR) + HOUR)
        slack = 2 * DAY if self.is_sqlite else SECOND
        raw = sa.type_coerce(self.raw_time, sa.types.NullType())
        return (
            raw.between(self._bound(start - slack), self._bound(end + slack))
            & (self.time >= start)
            & (self.time < end)
        )


def _reflect(connection: sa.Connection, name: str) -> sa.Table:
    inspector, (schema, _, table) = sa.inspect(connection), name.rpartition(".")
    if inspector.has_table(name) or schema not in inspector.get_schema_names():
        schema, table = "", name
    if not inspector.has_table(table, schema or None):
        known = inspector.get_table_names(schema or None) + inspector.get_view_names(schema or None)
        raise BadInput(f'There is no table or view "{name}". There are: {", ".join(known[:20]) or "none"}.')
    return sa.Table(table, sa.MetaData(), schema=schema or None, autoload_with=connection, resolve_fks=False)


columns_of = lru_cache(32)(Columns)
