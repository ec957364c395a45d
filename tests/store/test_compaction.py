import numpy as np
import pytest
import sqlalchemy as sa

from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.readings import Readings
from sensorsift.plant.time import DAY, MINUTE, Period
from sensorsift.store import batches, catalog, schema
from sensorsift.store.block_cache import BlockCache
from sensorsift.store.compaction import compact


def add(db, times, value, live=True):
    id_ = catalog.reserve_ids(db, ["T"])["T"]
    with batches.Batch(db, "test", "test", live=live) as batch:
        batch.add(id_, Readings.good(np.array(times) * MINUTE, np.broadcast_to(value, len(times)).copy()))
        batch.publish({"T": {}}, {})
    return batch.id


def stored(snapshot, *period, **options):
    readings = next(snapshot.read(snapshot.sensors, *period, **options))
    return dict(zip((readings.times // MINUTE).tolist(), readings.values.tolist(), strict=True))


def count(db, table):
    with db.reading() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


@pytest.mark.on_every_engine
def test_the_last_word_wins_through_late_readings_imports_undo_and_compaction(workspace):
    random, db, log, newest = np.random.default_rng(0), workspace.db, {}, 0
    for turn in range(260):
        action = random.choice(["live", "late", "import", "undo", "compact"], p=[0.5, 0.2, 0.08, 0.04, 0.18])
        imports = [entry.id for entry in batches.history(db) if not entry.undone]
        if action == "live" or not newest:
            times = range(newest, newest := newest + int(random.choice([1, 3, 40, 700])))
            log[add(db, times, turn)] = dict.fromkeys(times, turn)
        elif action in ("late", "import"):
            back = np.unique(random.integers(0, random.choice([20, newest]), random.choice([1, 2, 30])))
            times = (newest - back[::-1]).tolist()
            log[add(db, times, turn, live=action == "late")] = dict.fromkeys(times, turn)
        elif action == "undo" and imports:
            batches.withdraw(db, undone := int(random.choice(imports)), {}, "test")
            del log[undone]
        elif action == "compact":
            compact(db)
            assert stored(workspace.snapshot()) == {
                time: value for own in log.values() for time, value in own.items()
            }


def test_a_stream_ends_up_in_few_blocks_and_an_older_snapshot_misses_nothing(workspace):
    db, older = workspace.db, None
    for minute in range(300):
        add(db, range(10 * minute, 10 * minute + 10), minute)
        older = workspace.snapshot() if minute == 100 else older
        if minute % 7 == 0:
            compact(db)
    compact(db)
    assert count(db, schema.block) <= 5
    assert count(db, schema.batch) <= 5
    assert stored(older).keys() >= set(range(1010))
    assert batches.history(db) == []


def test_the_lead_in_reaches_across_tiny_blocks(workspace):
    for minute in range(8):
        add(workspace.db, [minute], 1.0)
    assert list(stored(workspace.snapshot(), Period(7 * MINUTE, DAY), lead_in=5)) == [2, 3, 4, 5, 6, 7]


@pytest.mark.on_every_engine
def test_a_cache_fetches_only_what_is_new_and_sees_a_correction(address):
    cache, noise = BlockCache(10**8), np.random.default_rng(0).normal(size=100_000)
    workspace = Workspace(address, cache=cache)
    add(workspace.db, range(100_000), noise)
    stored(workspace.snapshot())
    at_first = cache.fetched
    add(workspace.db, [100_000], 1.0)
    assert stored(workspace.snapshot())[100_000] == 1
    assert cache.fetched - at_first < 100
    compact(workspace.db)
    add(workspace.db, [500], 7.0)
    compact(workspace.db)
    assert list(stored(workspace.snapshot()).values()) == [*noise[:500], 7, *noise[501:], 1]
    assert cache.fetched < 1.1 * at_first
    workspace.db.close()
