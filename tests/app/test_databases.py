"""Undo, concurrent imports, outages, and backups between engines."""

import subprocess
import sys
import urllib.error
import urllib.request

import pytest
import sqlalchemy as sa

from sensorsift.app.workflows import triage
from sensorsift.app.workflows.tuning import Tuning, save_tuning
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.store import schema
from tests import programs
from tests.plants import fleet, minutes


@pytest.mark.on_every_engine
def test_undo_brings_back_what_was_replaced_and_takes_away_what_was_new(sift, write):
    sift("import", write("time,A\n2024-05-13 06:00,1\n"))
    before = sift("export").out, sift("catalog").out
    sift("import", write("time,A,B [bar]\n2024-05-13 06:00,2,3\n"), "--group", "wrong")
    newest = sift("imports", "--json").json["imports"][0]["number"]
    assert [entry["undone"] for entry in sift("imports", "--undo", newest, "--json").json["imports"]] == [
        True,
        False,
    ]
    assert (sift("export").out, sift("catalog").out) == before
    assert "no import" in sift("imports", "--undo", newest, code=2).err
    assert sift("import", write("time,B [kPa]\n2024-05-13 06:00,300\n"), "--json").json["new"] == 1


@pytest.mark.on_every_engine
def test_two_importers_at_once_on_a_new_store_lose_nothing(sift, write, address):
    frame = fleet(40, 3000).rename_axis("time")
    halves = [
        write(half.to_csv(), f"{n}.csv") for n, half in enumerate((frame[::2], frame[1::2].iloc[:, ::-1]))
    ]
    importers = [
        subprocess.Popen([sys.executable, "-m", "sensorsift", "import", half, "--db", address])
        for half in halves
    ]
    assert [importer.wait() for importer in importers] == [0, 0]
    assert [float(row["value"]) for row in sift("export").rows] == frame.T.to_numpy().ravel().tolist()


def test_the_blocks_are_a_hypertable_where_the_extension_is_present(timescale):
    address = timescale.new_database()
    Workspace(address).db.close()
    query = "SELECT hypertable_name FROM timescaledb_information.hypertables"
    assert timescale.sql(address.rpartition("/")[2], query) == [("sift_block",)]


def status(address):
    try:
        return urllib.request.urlopen(address).status
    except urllib.error.HTTPError as error:
        return error.code


def test_a_database_that_goes_away_is_named_and_the_server_recovers(sift):
    with programs.running_postgresql() as server:
        address = server.new_database().replace("sift@", "sift:hunter2@")
        with programs.serving("serve", "--db", address) as (_, site):
            server.stop()
            error = sift("catalog", "--db", address, code=1).err
            assert status(f"{site}/healthz") == 503
            server.start()
            assert status(f"{site}/healthz") == 200
    assert "cannot be used" in error
    assert "hunter2" not in error


def contents(workspace):
    with workspace.db.reading() as connection:
        tables = [table for table in schema.metadata.sorted_tables if table is not schema.plant]
        return {
            table.name: connection.execute(sa.select(table).order_by(*table.primary_key)).all()
            for table in tables
        }


def test_a_backup_moves_everything_through_every_engine(
    sift, load, write, workspace, postgres, timescale, tmp_path
):
    load(fleet(6), catalog="sensor,asset,formula\nT1,U1,\nDiff,,[T1] - [T2]\n")
    sift("zone", "Asia/Tokyo")
    sift("events", write("time,asset,note\n2024-05-06 03:00,U1,Tapped\n", "events.csv"))
    triage.next_round(workspace.snapshot(), {}, ["T3"], "Loose", "me")
    save_tuning(
        workspace.snapshot(), workspace.snapshot().sensor("T1"), Tuning(eta3=0.5), "me", for_group=False
    )
    source, expected = workspace.db.address, contents(workspace)
    for step, target in enumerate(
        (postgres.new_database(), timescale.new_database(), f"sqlite:///{tmp_path}/last.db")
    ):
        sift("backup", tmp_path / f"{step}.backup", "--db", source)
        sift("restore", tmp_path / f"{step}.backup", "--db", target)
        copy = Workspace(target)
        assert (contents(copy), copy.zone.key) == (expected, "Asia/Tokyo")
        # New rows must not collide with the restored ones.
        sift("import", write(f"time,New{step}\n{minutes(1)[0]},1\n"), "--db", target)
        triage.next_round(copy.snapshot(), {}, ["T4"], "", "me")
        source, expected = target, contents(copy)
        copy.db.close()


@pytest.mark.on_every_engine
def test_neither_restore_nor_backup_overwrites(sift, load, tmp_path):
    load(fleet(3, 100))
    sift("backup", tmp_path / "a.backup")
    before = sift("export").out
    assert "never overwrites" in sift("restore", tmp_path / "a.backup", code=2).err
    assert "never overwrites" in sift("backup", tmp_path / "a.backup", code=2).err
    assert sift("export").out == before


def test_a_file_that_is_no_whole_backup_is_refused(sift, load, write, tmp_path):
    load(fleet(20))
    sift("backup", tmp_path / "a.backup")
    whole = (tmp_path / "a.backup").read_bytes()
    for content in (b"", b"time,A\n", whole[: len(whole) // 2]):
        assert (
            "damaged"
            in sift("restore", write(content, "b.backup"), "--db", f"sqlite:///{tmp_path}/new.db", code=2).err
        )
