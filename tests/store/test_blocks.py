import numpy as np
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st

from sensorsift.errors import BadInput, StoreUnavailable
from sensorsift.plant.readings import Readings
from sensorsift.plant.time import MINUTE, Period
from sensorsift.store import catalog, schema
from sensorsift.store.batches import Batch
from sensorsift.store.blocks import Codec
from sensorsift.store.database import Database


def store(workspace, minutes, values, name="A"):
    with Batch(workspace.db, "test", "tester") as batch:
        batch.add(
            catalog.reserve_ids(workspace.db, [name])[name], Readings.good(np.array(minutes) * MINUTE, values)
        )
        batch.publish({name: {}}, {})


def read(snapshot, *period, **options):
    return next(snapshot.read([snapshot.sensor("A")], *period, **options))


@given(
    st.dictionaries(
        st.integers(-(10**15), 7 * 10**15), st.floats(allow_nan=False, allow_infinity=False), min_size=1
    )
)
def test_a_block_gives_back_every_bit(readings):
    times = sorted(readings)
    original = Readings.good(times, [readings[time] for time in times])
    (row,) = Codec().rows(original)
    back = Codec().readings(row["payload"])
    assert back.times.tolist() == times
    assert back.values.tobytes() == original.values.tobytes()


def test_a_block_summarises_only_usable_readings():
    (row,) = Codec().rows(Readings(np.array([0, 5, 20]), np.array([1.0, 99.0, 4.0]), np.uint8([0, 2, 1])))
    assert [row[name] for name in ("count", "bad", "min", "max", "mean", "longest_interval")] == [
        3,
        1,
        1,
        4,
        2.5,
        15,
    ]


def test_a_damaged_block_is_reported():
    (row,) = Codec().rows(Readings.good([1, 2], [1.5, 2.5]))
    with pytest.raises(StoreUnavailable, match="damaged"):
        Codec().readings(row["payload"][:-1] + bytes([row["payload"][-1] ^ 1]))


@pytest.mark.on_every_engine
class TestStore:
    def test_the_migrations_build_the_schema(self, workspace):
        with workspace.db.reading() as connection:
            context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
            assert compare_metadata(context, schema.metadata) == []

    def test_the_later_batch_wins_where_they_overlap(self, workspace):
        store(workspace, [1, 2, 3], [10, 20, 30])
        store(workspace, [0, 2], [0, 21])
        assert read(workspace.snapshot()).values.tolist() == [0, 10, 21, 30]

    def test_a_period_holds_its_start_and_not_its_end(self, workspace):
        store(workspace, range(5000), np.arange(5000))
        period = Period(1600 * MINUTE, 3400 * MINUTE)
        assert read(workspace.snapshot(), period).values.tolist() == list(range(1600, 3400))

    def test_a_lead_in_reaches_into_an_earlier_block(self, workspace):
        store(workspace, [1, 2, 3], [1, 2, 3])
        store(workspace, [500], [4])
        assert read(workspace.snapshot(), Period(100 * MINUTE, 600 * MINUTE), lead_in=2).values.tolist() == [
            2,
            3,
            4,
        ]

    def test_a_snapshot_does_not_see_later_batches(self, workspace):
        store(workspace, [1], [1])
        before = workspace.snapshot()
        store(workspace, [2], [2])
        assert (len(read(before)), len(read(workspace.snapshot()))) == (1, 2)

    def test_a_batch_that_is_not_published_leaves_nothing(self, workspace):
        with Batch(workspace.db, "test", "tester") as batch:
            times = np.arange(2_100_000)
            batch.add(catalog.reserve_ids(workspace.db, ["A"])["A"], Readings.good(times, times))
            assert workspace.snapshot().sensors == []
        with workspace.db.reading() as connection:
            assert connection.scalar(sa.select(sa.func.count()).select_from(schema.block)) == 0

    def test_a_store_from_a_later_release_is_refused(self, workspace, address):
        with workspace.db.writing() as connection:
            connection.execute(sa.text(f"UPDATE {schema.VERSION_TABLE} SET version_num = '9999'"))
        with pytest.raises(BadInput, match="later sensorsift"):
            Database(address)
