"""The tables, the same on SQLite, PostgreSQL and TimescaleDB. A change here needs a migration."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Column, ForeignKey

from sensorsift.plant.time import from_datetime, to_datetime

VERSION_TABLE = "sift_schema"


class Time(sa.TypeDecorator[int]):
    """Microseconds in Python; a UTC timestamp for whoever reads the database with SQL."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: int | None, dialect: Any) -> datetime | None:
        return None if value is None else to_datetime(value)

    def process_result_value(self, value: datetime | None, dialect: Any) -> int | None:
        return None if value is None else from_datetime(value if value.tzinfo else value.replace(tzinfo=UTC))


def _required(name: str, *kind: Any) -> Column[Any]:
    return Column(name, *kind, nullable=False)


def _who_and_when() -> list[Column[Any]]:
    return [_required("who", sa.Text), _required("at", Time)]


metadata = sa.MetaData()

# One row. `version` rises with every change to readings or catalog, and keys the caches.
# `edition` is the last version that was more than live readings.
plant = sa.Table(
    "sift_plant",
    metadata,
    Column("id", sa.Integer, primary_key=True, autoincrement=False),
    _required("version", sa.BigInteger),
    *(_required(name, sa.Text) for name in ("zone", "shifts", "signing_key")),
    Column("edition", sa.BigInteger),
)

# An import reserves ids for its new sensors, and lists them only when it is published.
# A merged sensor keeps its row and its blocks, and is read as a part of the other.
sensor = sa.Table(
    "sift_sensor",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    Column("name", sa.Text, nullable=False, unique=True),
    _required("listed", sa.Boolean),
    *(
        _required(name, sa.Text)
        for name in ("description", "unit", "kind", "asset", "group", "driver", "formula")
    ),
    *(_required(name, sa.JSON) for name in ("covariates", "aliases")),
    *(Column(name, sa.Double) for name in ("rated", "low", "high", "min_change")),
    Column("hold", sa.BigInteger),
    *(_required(name, sa.Text) for name in ("source", "tag")),
    Column("merged_into", sa.Integer),
)

# A batch is visible in the versions from `published` up to `withdrawn`.
# `compacted` is empty for an import. For live readings it says whether their small blocks have been merged.
batch = sa.Table(
    "sift_batch",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    _required("source", sa.Text),
    *_who_and_when(),
    Column("published", sa.BigInteger),
    Column("withdrawn", sa.BigInteger),
    Column("summary", sa.JSON),
    Column("compacted", sa.Boolean, index=True),
    sqlite_autoincrement=True,
)

# Min, max and mean are of the usable readings. The payload comes after them, so SQLite reads them without it.
block = sa.Table(
    "sift_block",
    metadata,
    Column("sensor_id", ForeignKey(sensor.c.id), primary_key=True),
    Column("last_time", Time, primary_key=True),
    Column("first_time", Time, primary_key=True),
    Column("batch_id", ForeignKey(batch.c.id), primary_key=True, index=True),
    _required("count", sa.Integer),
    _required("bad", sa.Integer),
    *(Column(name, sa.Double) for name in ("min", "max", "mean")),
    *(Column(name, Time) for name in ("min_time", "max_time")),
    _required("longest_interval", sa.BigInteger),
    _required("payload", sa.LargeBinary),
)

# Rounds form a tree: stepping back and going on makes a branch. No row is ever changed.
round_ = sa.Table(
    "sift_round",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    Column("parent_id", ForeignKey("sift_round.id"), index=True),
    _required("selection", sa.JSON),
    _required("note", sa.Text),
    *_who_and_when(),
)

exclusion = sa.Table(
    "sift_exclusion",
    metadata,
    Column("round_id", ForeignKey(round_.c.id), primary_key=True),
    Column("sensor_id", ForeignKey(sensor.c.id), primary_key=True, index=True),
)

round_undo = sa.Table(
    "sift_round_undo",
    metadata,
    Column("round_id", ForeignKey(round_.c.id), primary_key=True),
    *_who_and_when(),
)

event = sa.Table(
    "sift_event",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    _required("time", Time),
    Column("end", Time),
    *(_required(name, sa.Text) for name in ("asset", "kind", "note")),
    *_who_and_when(),
)

event_removal = sa.Table(
    "sift_event_removal",
    metadata,
    Column("event_id", ForeignKey(event.c.id), primary_key=True),
    *_who_and_when(),
)

# How a sensor's or a group's conditions are found. The latest row for each holds.
tuning = sa.Table(
    "sift_tuning",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    Column("sensor_id", ForeignKey(sensor.c.id)),
    Column("group", sa.Text),
    _required("settings", sa.JSON),
    *_who_and_when(),
)

batch_undo = sa.Table(
    "sift_batch_undo",
    metadata,
    Column("batch_id", ForeignKey(batch.c.id), primary_key=True),
    *_who_and_when(),
)

# A plant's own table of readings. Its address holds no password.
attachment = sa.Table(
    "sift_attachment",
    metadata,
    Column("name", sa.Text, primary_key=True),
    _required("settings", sa.JSON),
    *_who_and_when(),
)

# An engineer's word on a finding. `since` and `seen` are times in the data: its start, and the end of the view.
review = sa.Table(
    "sift_review",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    _required("sensor_ids", sa.JSON),
    *(_required(name, Time) for name in ("since", "seen")),
    *(_required(name, sa.Text) for name in ("found", "kind", "verdict", "reason", "note")),
    *_who_and_when(),
)

# A sensor stays excluded from periods that end after `start`, up to `until`. A later row overrules an earlier one.
standing = sa.Table(
    "sift_standing_exclusion",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    _required("sensor_id", ForeignKey(sensor.c.id)),
    *(_required(name, Time) for name in ("start", "until")),
    Column("round_id", ForeignKey(round_.c.id)),
    _required("note", sa.Text),
    *_who_and_when(),
)

# `token` stands for the account in a login cookie. Changing it ends all its logins.
account = sa.Table(
    "sift_account",
    metadata,
    Column("name", sa.Text, primary_key=True),
    *(_required(name, sa.Text) for name in ("role", "password_hash", "token")),
)

# What people wrote for a shift. `shift` is its start. An edit is a new row that refers to the old one.
remark = sa.Table(
    "sift_remark",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    Column("shift", Time, nullable=False, index=True),
    *(_required(name, sa.Text) for name in ("kind", "text", "subject")),
    Column("refers_to", ForeignKey("sift_remark.id")),
    *_who_and_when(),
)

# A signed report, as it was rendered. `remark_ids` are those in it; any other of its shift came later.
handover = sa.Table(
    "sift_handover",
    metadata,
    Column("start", Time, primary_key=True),
    _required("end", Time),
    *_who_and_when(),
    *(_required(name, sa.JSON) for name in ("summary", "remark_ids")),
    *(_required(name, sa.Text) for name in ("words", "html")),
)

# A fitted baseline, as plain numbers. The latest row for an asset holds, and one without a model withdraws it.
baseline = sa.Table(
    "sift_baseline",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    _required("asset", sa.Text),
    Column("model", sa.JSON(none_as_null=True)),
    *_who_and_when(),
)

# A watcher's last sign of life, under the names of its sources.
watcher = sa.Table(
    "sift_watcher",
    metadata,
    Column("name", sa.Text, primary_key=True),
    _required("at", Time),
    _required("stopped", sa.Boolean),
    _required("problems", sa.JSON),
)

# The watcher's latest result of each kind, as JSON. Without an edition, what a feed must know after a restart.
result = sa.Table(
    "sift_result",
    metadata,
    Column("name", sa.Text, primary_key=True),
    _required("edition", sa.Text),
    _required("at", Time),
    _required("content", sa.Text),
)

# A message or file that the watcher set aside.
reject = sa.Table(
    "sift_reject",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    _required("at", Time),
    *(_required(name, sa.Text) for name in ("source", "reason")),
    _required("content", sa.LargeBinary),
)

# An urgent finding that is posted to the webhook. `seen` is the last time in the data at which it went on.
alert = sa.Table(
    "sift_alert",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    _required("family", sa.Text),
    _required("sensor_ids", sa.JSON),
    _required("seen", Time),
    _required("body", sa.JSON),
    *(Column(name, Time) for name in ("tried", "posted")),
)
