"""Live readings, and the watcher's tables."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("sift_plant", sa.Column("edition", sa.BigInteger))
    op.add_column("sift_batch", sa.Column("compacted", sa.Boolean))
    op.create_index("ix_sift_batch_compacted", "sift_batch", ["compacted"])
    op.create_table(
        "sift_watcher",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("at", TIME, nullable=False),
        sa.Column("stopped", sa.Boolean, nullable=False),
        sa.Column("problems", sa.JSON, nullable=False),
    )
    op.create_table(
        "sift_result",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("edition", sa.Text, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_table(
        "sift_reject",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("at", TIME, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "sift_alert",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("family", sa.Text, nullable=False),
        sa.Column("sensor_ids", sa.JSON, nullable=False),
        sa.Column("seen", TIME, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.Column("tried", TIME),
        sa.Column("posted", TIME),
    )
