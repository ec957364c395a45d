import csv
import io
import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from sensorsift.app.cli import main
from sensorsift.app.workflows import workspace as workspaces
from sensorsift.store.database import Database
from tests import programs

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not PUBLIC_DATA.exists():
        pytest.skip("The public data sets are not beside this checkout, in ../shared/data.")


@pytest.fixture(scope="session")
def postgres():
    with programs.running_postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def timescale():
    with programs.running_postgresql(with_timescaledb=True) as server:
        yield server


@pytest.fixture
def address(request, tmp_path):
    """An empty store: SQLite, or each engine in turn for a test marked `on_every_engine`."""
    engine = getattr(request, "param", "sqlite")
    if engine == "sqlite":
        return f"sqlite:///{tmp_path / 'plant.db'}"
    return request.getfixturevalue(engine).new_database()


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("on_every_engine"):
        metafunc.parametrize("address", ["sqlite", "postgres", "timescale"], indirect=True)


@pytest.fixture
def workspace(address):
    workspace = workspaces.Workspace(address, "UTC")
    yield workspace
    workspace.db.close()


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def sift(address, monkeypatch, capsys):
    """Run a command in this process. It must exit with `code`."""
    monkeypatch.setenv("SENSORSIFT_DB", address)
    monkeypatch.setenv("SENSORSIFT_TZ", "UTC")
    opened = []
    monkeypatch.setattr(workspaces, "Database", lambda name: opened.append(Database(name)) or opened[-1])

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["sensorsift", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        while opened:
            opened.pop().close()
        result = Result(stop.value.code, *capsys.readouterr())
        assert result.code == code, result.err
        return result

    return run


@pytest.fixture
def write(tmp_path):
    def write(content, name="readings.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def load(sift, write):
    """Import a frame with a time index, and optionally a catalog given as CSV text."""

    def load(frame, *options, catalog=""):
        summary = sift("import", write(frame.rename_axis("time").to_csv()), "--json", *options).json
        if catalog:
            sift("catalog", write(catalog, "catalog.csv"))
        return summary

    return load
