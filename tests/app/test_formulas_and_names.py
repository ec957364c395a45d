import numpy as np
import pandas as pd
import pytest

from sensorsift.app.workflows import triage
from sensorsift.app.workflows.history import history_of
from tests.plants import fleet, machine, minutes

PADS = (
    "time,Pad 1,Pad[2],Water\n2024-05-06 00:00,60,64,20\n2024-05-06 00:01,61,Bad,21\n"
    "2024-05-06 00:02,62,63,\n2024-05-06 00:03,63,60,0\n"
)


@pytest.fixture
def define(sift, write):
    def run(code=0, **formulas):
        return sift(
            "catalog",
            write(pd.Series(formulas, name="formula").rename_axis("sensor").to_csv(), "catalog.csv"),
            code=code,
        )

    return run


def values(sift, name):
    return {row["time"][15]: float(row["value"]) for row in sift("export", "--sensors", name).rows}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("[Pad 1] - [Water]", {"0": 40, "1": 40, "3": 63}),
        ("spread([Pad 1], [Pad[2]])", {"0": 4, "2": 1, "3": 3}),
        ("MAX([Pad 1], 61.5) * 2 ** 2", {"0": 246, "1": 246, "2": 248, "3": 252}),
        ("420 / [Water]", {"0": 21, "1": 20}),
        ("[Water] ** 0", {"0": 1, "1": 1, "3": 1}),
        ("9 ** 9 ** 9 ** 9 * [Water]", {}),
    ],
)
def test_a_bad_or_missing_input_gives_a_missing_result(sift, write, define, formula, expected):
    sift("import", write(PADS))
    define(F=formula)
    assert values(sift, "F") == expected


@pytest.mark.parametrize(
    ("formulas", "causes"),
    [
        ({"F": "[Pad 1] - [Watr]"}, ["formula of F", "character 11", "Water"]),
        ({"F": "[G] + 1", "G": "[F] + [Water]"}, ["cycle", "F needs G"]),
        ({"F": "[Water] + __import__('os').getpid()"}, ["character 11"]),
        ({"F": "[Water].tofile('x')"}, ["character 1", "not a known function"]),
        ({"F": "[Water] + (lambda: 1)"}, ["character 12", "not arithmetic"]),
        ({"F": "[Water] + abs"}, ["not a known name"]),
        ({"F": "[Water] ^ 2"}, ["not arithmetic", "**"]),
        ({"F": "[Water] + 'a'"}, ["not a number"]),
        ({"F": "abs([Water], [Pad 1])"}, ["arguments"]),
        ({"F": "-" * 9000 + "[Water]"}, ["nested"]),
        ({"F": "1 + 1"}, ["needs a sensor"]),
        ({"Water": "[Pad 1]"}, ["has readings"]),
    ],
)
def test_a_formula_that_is_not_sound_is_refused_with_the_place(sift, write, define, formulas, causes):
    sift("import", write(PADS))
    error = define(code=2, **formulas).err
    assert [cause for cause in causes if cause not in error] == []
    assert len(sift("catalog").rows) == 3


def test_a_slow_input_is_held_but_not_for_ever(sift, load, define):
    load(pd.DataFrame({"fast": 10.0}, minutes(100)))
    load(pd.DataFrame({"slow": [1.0, 2, 3]}, minutes(3, "10min")))
    define(F="[fast] + [slow]", G="[F] * 2")
    assert [float(row["value"]) for row in sift("export", "--sensors", "G").rows] == [22] * 10 + [24] * 10 + [
        26
    ] * 10


def test_a_calculated_sensor_works_in_the_analyses(sift, load, define):
    load(machine(wear=4))
    define(Rise="[Bearing] - 0.5 * [Ambient]")
    [row] = sift("trend", "--sensors", "Rise", "--json").json["sensors"]
    assert row["slope_per_day"] == pytest.approx(0.1, abs=0.01)
    means = {row["sensor"]: float(row["mean"]) for row in sift("features").rows}
    assert means["Rise"] == pytest.approx(means["Bearing"] - 273.15 - 0.5 * (means["Ambient"] - 273.15))


@pytest.mark.on_every_engine
class TestRenames:
    def test_a_renamed_sensor_keeps_readings_decisions_and_references(self, sift, load, workspace):
        load(fleet(6), catalog="sensor,driver,formula\nT2,T1,\nF,,[T1] + 1\n")
        query = triage.next_round(workspace.snapshot(), {}, ["T1"], "Loose", "me")
        sift("rename", "T1", "Inlet")
        assert load(fleet(6, 1450))["new"] == 60
        entries = {row["sensor"]: row for row in sift("catalog").rows}
        assert (entries["Inlet"]["aliases"], entries["T2"]["driver"], entries["F"]["formula"]) == (
            "T1",
            "Inlet",
            "[Inlet] + 1",
        )
        assert len(sift("export", "--sensors", "T1").rows) == 1450
        snapshot = workspace.snapshot()
        assert (
            triage.triage(snapshot, triage.parse_request(snapshot, query)[0]).statuses["Inlet"] == "excluded"
        )
        assert "merge" in sift("rename", "T2", "T3", code=2).err

    def test_a_merge_joins_two_histories_into_one_trend(self, sift, load, workspace):
        frame = machine(wear=4)
        is_early = np.arange(len(frame)) < 3000
        bearing = frame.pop("Bearing [°C]")
        load(
            frame.assign(
                **{
                    "Old [°C]": bearing.where(is_early, np.inf),
                    "New [°C]": bearing.where(~is_early, np.inf),
                    "Spare [°C]": bearing,
                }
            )
        )
        sift("merge", "Old", "New")
        assert [float(row["value"]) for row in sift("export", "--sensors", "New").rows] == bearing.tolist()
        rows = {row["sensor"]: row for row in sift("trend", "--json").json["sensors"]}
        assert "Old" not in rows
        assert rows["New"]["slope_per_day"] == rows["Spare"]["slope_per_day"]
        assert "cannot be merged" in sift("merge", "Power", "New", code=2).err

    def test_decisions_follow_a_merge(self, sift, load, workspace):
        load(fleet(6))
        triage.next_round(workspace.snapshot(), {}, ["T1"], "Loose", "me")
        sift("merge", "T1", "T2")
        sift("merge", "T2", "T3")
        snapshot = workspace.snapshot()
        assert [deed.note for deed in history_of(snapshot, snapshot.sensor("T3"))] == ["Loose"]


def test_imports_follow_an_alias_and_an_alias_means_one_sensor(sift, write):
    sift("import", write(PADS))
    sift("catalog", write("sensor,aliases\nWater,CW.PV\n", "catalog.csv"))
    sift("import", write("time,CW.PV\n2024-05-06 00:09,7\n"))
    assert values(sift, "Water")["9"] == 7
    assert (
        "already means" in sift("catalog", write("sensor,aliases\nPad 1,CW.PV\n", "catalog.csv"), code=2).err
    )
