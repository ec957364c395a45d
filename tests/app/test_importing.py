import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.plants import fleet, minutes

WIDE = "time,A [°C],B\n2024-05-06T00:00:00Z,1.5,10\n2024-05-06T00:01:00Z,2.5,\n"
COUNTS = ("sensors", "readings", "new", "replaced", "unchanged", "bad_quality")


def counts(summary):
    return [summary[name] for name in COUNTS]


@pytest.mark.on_every_engine
class TestImport:
    def test_the_summary_counts_what_was_stored(self, sift, write):
        summary = sift("import", write(WIDE), "--json").json
        assert counts(summary) == [2, 3, 3, 0, 0, 0]
        assert (summary["start"], summary["end"]) == ("2024-05-06T00:00:00Z", "2024-05-06T00:01:00Z")
        assert summary["left_out"] == {"empty cells": 1}

    def test_repeating_it_changes_nothing(self, sift, write, workspace):
        sift("import", write(WIDE))
        before = workspace.snapshot()
        assert counts(sift("import", write(WIDE), "--json").json) == [2, 3, 0, 0, 3, 0]
        assert workspace.snapshot() is before

    def test_a_correction_replaces_a_reading(self, sift, write):
        sift("import", write(WIDE))
        assert counts(sift("import", write(WIDE.replace("2.5,", "2.6,11")), "--json").json) == [
            2,
            4,
            1,
            1,
            2,
            0,
        ]
        assert [row["value"] for row in sift("export").rows] == ["1.5", "2.6", "10", "11"]

    def test_one_bad_file_stores_nothing(self, sift, write):
        broken = write("time,C\n2024-05-06T00:00:00Z,1\nyesterday,2\n", "broken.csv")
        assert "broken.csv, line 3" in sift("import", write(WIDE), broken, code=2).err
        assert sift("export").rows == sift("catalog").rows == []

    def test_an_export_reads_back_exactly(self, sift, write, tmp_path):
        text = (
            "time,sensor,value,quality\n"
            "2024-05-06T00:00:00.000001Z,007,0.30000000000000004,good\n"
            "2024-05-06T00:00:01.500000Z,007,-1e-300,uncertain\n"
            "2024-05-06T00:00:00Z,=1+1,,bad\n"
            "2024-05-06T00:01:00Z,=1+1,5,bad\n"
            '2024-05-06T00:00:00Z,"Süd, ""B"" [1]",1.234,good\n'
        )
        sift("import", write(text))
        assert sift("export").out == text

    def test_a_killed_import_leaves_the_store_as_it_was(self, sift, write, address):
        sift("import", write(WIDE))
        before = sift("export").out, sift("catalog").out
        script = (
            "import os; from sensorsift.store import batches; from sensorsift.app.cli import main;"
            "batches.BLOCKS_AT_ONCE = 2; batches.Batch.publish = lambda *_: os._exit(9); main()"
        )
        file = write(fleet().rename(columns={"T1": "B"}).rename_axis("time").to_csv())
        assert subprocess.run([sys.executable, "-c", script, "import", file, "--db", address]).returncode == 9
        assert (sift("export").out, sift("catalog").out) == before

    def test_the_catalog_takes_any_subset_of_columns(self, sift, write):
        sift("import", write(WIDE))
        sift("catalog", write("Sensor;High;hold;driver\nA;75,5;2h;B\n"))
        first, second = sift("catalog").rows
        assert [first[name] for name in ("unit", "high", "hold", "driver")] == ["°C", "75.5", "2 h", "B"]
        assert second["high"] == ""
        assert sift("catalog", write(sift("catalog").out), "--json").json == {"changed": 0, "added": 0}


def test_a_dry_run_stores_nothing(sift, write):
    assert sift("import", write(WIDE), "--dry-run", "--json").json["new"] == 3
    assert sift("catalog").rows == []


@pytest.mark.parametrize("shape", ["wide", "long"])
def test_parquet_gives_the_same_as_csv(sift, load, tmp_path, shape):
    frame = fleet(3, 50).rename_axis(index="time", columns="sensor")
    load(frame)
    (frame if shape == "wide" else frame.stack().rename("value").reset_index()).to_parquet(
        tmp_path / "f.parquet"
    )
    assert counts(sift("import", tmp_path / "f.parquet", "--json").json) == [3, 150, 0, 0, 150, 0]


def test_readings_in_another_unit_are_refused(sift, write):
    sift("import", write(WIDE))
    assert "stored in °C" in sift("import", write(WIDE.replace("°C", "°F")), code=2).err
    sift("import", write(WIDE.replace("°C", "degC")))


def test_kinds_are_guessed_only_on_strong_evidence(sift, write, load):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "Pump on": rng.integers(0, 2, 300),
            "Chosen": rng.integers(0, 2, 300),
            "Energy [kWh]": rng.random(300).cumsum(),
            "Wind direction [deg]": rng.uniform(0, 360, 300),
            "Level SP": np.repeat([40, 45, 40], 100),
            "Warming [°C]": rng.random(300).cumsum(),
            "Ramp": np.arange(300) / 10,
            "Zero": 0,
        },
        minutes(300),
    )
    sift("catalog", write("sensor,kind\nChosen,analogue\n"))
    assert load(frame)["kinds"] == {
        "Pump on": "state",
        "Energy": "counter",
        "Wind direction": "angle",
        "Level SP": "setpoint",
    }


@pytest.mark.parametrize(
    ("catalog", "cause"),
    [
        ("sensor,kind\nA,digital\n", "line 2"),
        ("sensor,colour\nA,red\n", '"colour"'),
        ("sensor,low,high\nA,5,4\n", "not below"),
        ("sensor,driver\nA,Powr\n", '"Powr"'),
        ("sensor,high\nA,hot\n", "not a number"),
    ],
)
def test_a_bad_catalog_changes_nothing(sift, write, catalog, cause):
    sift("import", write(WIDE))
    before = sift("catalog").out
    assert cause in sift("catalog", write(catalog), code=2).err
    assert sift("catalog").out == before


def test_export_follows_the_selection_in_plant_time(sift, load):
    load(fleet(12, 10))
    options = (
        "--sensors",
        "T1?",
        "--from",
        "2024-05-06T02:03",
        "--to",
        "2024-05-06T02:04",
        "--tz",
        "Europe/Berlin",
    )
    assert [(row["time"], row["sensor"]) for row in sift("export", *options).rows] == [
        ("2024-05-06T00:03:00Z", name) for name in ("T10", "T11", "T12")
    ]
