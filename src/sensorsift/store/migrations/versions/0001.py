"""The first schema."""

import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op
from tzlocal import get_localzone_name

revision = "0001"
down_revision = None

TIME = sa.DateTime(timezone=True)


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def reference(name: str, table: str, **options: bool) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id"), **options)  # type: ignore[arg-type]


def signed(name: str, *columns: sa.Column[Any], **options: Any) -> None:
    """A table of things that someone did at some time."""
    op.create_table(name, *columns, *required(sa.Text, "who"), *required(TIME, "at"), **options)


def serial() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def upgrade() -> None:
    plant = op.create_table(
        "sift_plant",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        *required(sa.BigInteger, "version"),
        *required(sa.Text, "zone", "shifts", "signing_key"),
    )
    defaults = {"zone": get_localzone_name() or "UTC", "shifts": "06:00, 14:00, 22:00"}
    op.bulk_insert(plant, [{"id": 1, "version": 0, "signing_key": secrets.token_hex(32), **defaults}])
    op.create_table(
        "sift_sensor",
        serial(),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        *required(sa.Boolean, "listed"),
        *required(sa.Text, "description", "unit", "kind", "asset", "group", "driver", "formula"),
        *required(sa.JSON, "covariates", "aliases"),
        *optional(sa.Double, "rated", "low", "high", "min_change"),
        *optional(sa.BigInteger, "hold"),
        *required(sa.Text, "source", "tag"),
        *optional(sa.Integer, "merged_into"),
    )
    signed(
        "sift_batch",
        serial(),
        *required(sa.Text, "source"),
        *optional(sa.BigInteger, "published", "withdrawn"),
        *optional(sa.JSON, "summary"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sift_block",
        reference("sensor_id", "sift_sensor", primary_key=True),
        sa.Column("last_time", TIME, primary_key=True),
        sa.Column("first_time", TIME, primary_key=True),
        reference("batch_id", "sift_batch", primary_key=True, index=True),
        *required(sa.Integer, "count", "bad"),
        *optional(sa.Double, "min", "max", "mean"),
        *optional(TIME, "min_time", "max_time"),
        *required(sa.BigInteger, "longest_interval"),
        *required(sa.LargeBinary, "payload"),
    )
    signed(
        "sift_round",
        serial(),
        reference("parent_id", "sift_round", index=True),
        *required(sa.JSON, "selection"),
        *required(sa.Text, "note"),
    )
    op.create_table(
        "sift_exclusion",
        reference("round_id", "sift_round", primary_key=True),
        reference("sensor_id", "sift_sensor", primary_key=True, index=True),
    )
    signed("sift_round_undo", reference("round_id", "sift_round", primary_key=True))
    signed(
        "sift_event",
        serial(),
        *required(TIME, "time"),
        *optional(TIME, "end"),
        *required(sa.Text, "asset", "kind", "note"),
    )
    signed("sift_event_removal", reference("event_id", "sift_event", primary_key=True))
    signed(
        "sift_tuning",
        serial(),
        reference("sensor_id", "sift_sensor"),
        *optional(sa.Text, "group"),
        *required(sa.JSON, "settings"),
    )
    signed("sift_batch_undo", reference("batch_id", "sift_batch", primary_key=True))
    signed("sift_attachment", sa.Column("name", sa.Text, primary_key=True), *required(sa.JSON, "settings"))
    signed(
        "sift_review",
        serial(),
        *required(sa.JSON, "sensor_ids"),
        *required(TIME, "since", "seen"),
        *required(sa.Text, "found", "kind", "verdict", "reason", "note"),
    )
    signed(
        "sift_standing_exclusion",
        serial(),
        reference("sensor_id", "sift_sensor", nullable=False),
        *required(TIME, "start", "until"),
        reference("round_id", "sift_round"),
        *required(sa.Text, "note"),
    )
    op.create_table(
        "sift_account",
        sa.Column("name", sa.Text, primary_key=True),
        *required(sa.Text, "role", "password_hash", "token"),
    )
    signed(
        "sift_remark",
        serial(),
        sa.Column("shift", TIME, nullable=False, index=True),
        *required(sa.Text, "kind", "text", "subject"),
        reference("refers_to", "sift_remark"),
    )
    signed(
        "sift_handover",
        sa.Column("start", TIME, primary_key=True),
        *required(TIME, "end"),
        *required(sa.JSON, "summary", "remark_ids"),
        *required(sa.Text, "words", "html"),
    )
    signed("sift_baseline", serial(), *required(sa.Text, "asset"), *optional(sa.JSON, "model"))
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE sift_block ALTER payload SET STORAGE EXTERNAL")  # it is compressed already
        if op.get_bind().scalar(sa.text("SELECT 1 FROM pg_extension WHERE extname = 'timescaledb'")):
            op.execute(
                "SELECT create_hypertable('sift_block', 'last_time', "
                "chunk_time_interval => INTERVAL '90 days', create_default_indexes => false)"
            )
