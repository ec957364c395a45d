"""What a release stored opens, whole, in every later one. Never write these fixtures anew."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from sensorsift.app.workflows import health, remarking, users
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.store.database import REVISIONS
from tests.plants import FIXTURES


def tables(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory = sqlite3.Row
        names = [row[0] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {
            name: [dict(row) for row in connection.execute(f"SELECT * FROM {name}")]
            for name in names
            if name != "sift_schema"
        }


@pytest.fixture(params=REVISIONS)
def released(request, tmp_path):
    """Each schema has one. A new migration needs its own before it is released."""
    folder = FIXTURES / "stores" / request.param
    (tmp_path / "released.db").write_bytes(gzip.decompress((folder / "plant.db.gz").read_bytes()))
    return tmp_path / "released.db", folder


def test_every_row_survives_the_migrations(released):
    before = tables(released[0])
    Workspace(f"sqlite:///{released[0]}").db.close()
    after = tables(released[0])
    for name, rows in before.items():
        assert rows, f"The fixture has no row in {name}."
        assert all(old.items() <= new.items() for old, new in zip(rows, after[name], strict=True))


@pytest.mark.on_every_engine
def test_it_restores_and_reads_as_it_did(released, sift, workspace):
    sift("restore", released[0])
    for command in ("export", "catalog", "events"):
        assert sift(command).out == gzip.decompress((released[1] / f"{command}.csv.gz").read_bytes()).decode()
    snapshot = workspace.snapshot()
    shift = remarking.shift_at(snapshot, max(snapshot.newest(snapshot.sensors).values()))
    assert "Check the oil" in shift.signed.html
    assert users.check_login(workspace.db, "engineer", "a fixture's password")
    assert list(health.saved_baselines(snapshot)) == ["U1"]
    assert sift("segment", "Bearing", "--json").json["thresholds"]["eta3"] == 0.7
