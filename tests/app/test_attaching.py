import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa

from sensorsift.app.workflows import traces
from sensorsift.plant.time import DAY, MINUTE, Period
from sensorsift.store.attached.columns import columns_of
from sensorsift.store.database import make_engine, parse_address
from tests import programs
from tests.plants import fleet, machine

COLUMNS = ("--table", "history", "--time", "ts", "--tag", "Tag Name", "--value", "val")


@pytest.fixture(params=["sqlite", "postgres", "timescale"])
def historian(request, tmp_path):
    """Fills the plant's own table from a wide frame, and returns its address."""
    kind = request.param
    address = (
        f"sqlite:///{tmp_path}/historian.db"
        if kind == "sqlite"
        else request.getfixturevalue(kind).new_database()
    )
    engine = make_engine(parse_address(address))

    def fill(frame, spell=lambda times: times):
        rows = (
            frame.rename_axis("ts")
            .melt(var_name="Tag Name", value_name="val", ignore_index=False)
            .reset_index()
        )
        rows.assign(ts=spell(rows["ts"])).sample(frac=1, random_state=0).to_sql(
            "history", engine, index=False, if_exists="append"
        )
        if kind == "timescale" and rows["ts"].dtype == spell(rows["ts"]).dtype:
            with engine.begin() as connection:
                connection.execute(
                    sa.text(
                        "SELECT create_hypertable('history', 'ts', migrate_data => true, if_not_exists => true)"
                    )
                )
        return address

    yield fill
    engine.dispose()
    columns_of.cache_clear()


def test_attached_sensors_give_what_the_same_readings_give_imported(historian, sift, write, tmp_path):
    frame, other = fleet(5, 2000).assign(Flat=61.7), f"sqlite:///{tmp_path}/imported.db"
    assert sift("attach", "plant", historian(frame), *COLUMNS, "--json").json == {
        "sensors": 6,
        "new_sensors": 6,
    }
    sift("import", write(frame.rename_axis("time").to_csv()), "--db", other)
    period = ("--from", "2024-05-06T01:03", "--to", "2024-05-07T02:00")
    assert sift("export", *period).out == sift("export", *period, "--db", other).out
    for options in ((), (*period, "--step", "10min")):
        ours, expected = (
            pd.DataFrame(sift("features", *options, *db).rows).set_index("sensor").astype(float)
            for db in ((), ("--db", other))
        )
        pd.testing.assert_frame_equal(ours, expected, rtol=1e-6)


@pytest.mark.parametrize(
    "spell",
    [
        lambda t: t.dt.tz_convert("Asia/Tokyo").dt.tz_localize(None),
        lambda t: t.dt.as_unit("ms").astype("int64"),
        lambda t: t.dt.as_unit("s").astype("int64") * 1.0,
    ],
    ids=["wall clock", "milliseconds", "seconds"],
)
def test_times_without_an_offset_are_plant_time_and_text_is_a_bad_reading(historian, sift, spell):
    frame = fleet(1, 3).assign(T1=["1.5", "I/O Timeout", None])
    sift("attach", "plant", historian(frame, spell), *COLUMNS, "--tz", "Asia/Tokyo")
    assert [tuple(row.values()) for row in sift("export", "--to", "2024-05-06T00:02Z").rows] == [
        ("2024-05-06T00:00:00Z", "T1", "1.5", "good"),
        ("2024-05-06T00:01:00Z", "T1", "", "bad"),
    ]


def test_trends_and_long_traces_work_in_place(historian, sift, workspace, monkeypatch):
    frame = machine(wear=4).rename(columns=lambda name: name.split()[0])
    frame.iloc[1000, 2] = 500
    sift("attach", "plant", historian(frame.drop(frame.index[3000:3002])), *COLUMNS)
    [row] = sift("trend", "--sensors", "Bearing", "--json").json["sensors"]
    assert (row["driver"], row["slope_per_day"]) == ("Power", pytest.approx(0.1, abs=0.01))
    monkeypatch.setattr(traces, "MANY_READINGS", 1000)
    snapshot, start = workspace.snapshot(), frame.index[0].value // 1000
    [trace] = traces.read_traces(snapshot, [snapshot.sensor("Bearing")], Period(start, start + 40 * DAY))
    assert np.nanmax(trace.values) == 500
    assert (trace.times[np.isnan(trace.values)] - start) / (10 * MINUTE) == pytest.approx([3000], abs=5)


def test_the_table_cannot_be_written_and_new_tags_come_with_the_next_attach(
    historian, sift, write, workspace
):
    address = historian(fleet(2, 10))
    sift("attach", "plant", address, *COLUMNS)
    engine = columns_of(workspace.snapshot().attachments["plant"]).engine
    with engine.connect() as connection, pytest.raises(sa.exc.DBAPIError, match=r"read-?only"):
        connection.execute(sa.text("DELETE FROM history"))
    assert "attached table" in sift("import", write("time,T1\n2024-05-13 06:00,1\n"), code=2).err
    historian(fleet(3, 10)[["T3"]])
    assert sift("attach", "plant", address, *COLUMNS, "--json").json == {"sensors": 3, "new_sensors": 1}
    sift("detach", "plant")
    assert sift("export").rows == []
    assert sift("attach", "plant", address, *COLUMNS, "--json").json["sensors"] == 3


@pytest.mark.parametrize(
    ("option", "name"), [("--table", "history; DROP TABLE history"), ("--value", "1); --")]
)
def test_names_are_looked_up_and_never_run(historian, sift, option, name):
    assert (
        "There is no" in sift("attach", "plant", historian(fleet(1, 3)), *COLUMNS, option, name, code=2).err
    )


def test_a_quality_column_flags_readings_and_a_missing_file_is_not_created(sift, tmp_path):
    path = tmp_path / "historian.db"
    options = ("attach", "plant", f"sqlite:///{path}", *COLUMNS, "--quality", "q", "--good", 192)
    sift(*options, code=2)
    assert not path.exists()
    with sqlite3.connect(path) as connection:
        connection.execute('CREATE TABLE history (ts, "Tag Name", val, q)')
        rows = [("2024-05-06T02:00:00+02:00", 7, 1.0, 192), ("2024-05-06T00:01:00Z", 7, 2.0, 0)]
        connection.executemany("INSERT INTO history VALUES (?, ?, ?, ?)", rows)
    sift(*options)
    assert [(row["time"][11:16], row["sensor"], row["quality"]) for row in sift("export").rows] == [
        ("00:00", "7", "good"),
        ("00:01", "7", "bad"),
    ]


def test_the_password_comes_from_the_environment_and_is_kept_nowhere(sift, monkeypatch, tmp_path):
    with programs.running_postgresql() as server:
        server.sql(
            "postgres", """CREATE TABLE history AS SELECT now() AS ts, 'A' AS "Tag Name", 1.0 AS val"""
        )
        server.sql("postgres", "CREATE USER reader PASSWORD 'hunter2' IN ROLE pg_read_all_data")
        server.stop()
        Path(server.folder, "pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256\n")
        server.start()
        address = server.address("postgres").replace("sift@", "reader:hunter2@")
        refusal = sift("attach", "pi-1", address, *COLUMNS, code=2)
        assert "SENSORSIFT_PASSWORD_PI_1" in refusal.err
        monkeypatch.setenv("SENSORSIFT_PASSWORD_PI_1", "hunter2")
        attached = sift("attach", "pi-1", address, *COLUMNS)
        assert len(sift("export").rows) == 1
    gone = sift("export", code=1)
    sift("backup", tmp_path / "a.backup")
    assert "hunter2" not in f"{refusal}{attached}{gone}"
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.iterdir())
