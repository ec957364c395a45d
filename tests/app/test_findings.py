import numpy as np
import pandas as pd
import pytest

from sensorsift.app.demo.hydro import simulate_hydro
from sensorsift.app.demo.loading import store_simulations
from sensorsift.app.demo.pot_room import FAULTS, simulate_pot_room
from sensorsift.plant.time import DAY, HOUR, iso
from tests.conftest import PUBLIC_DATA
from tests.plants import fleet, machine, room

END = 19_850 * DAY


@pytest.fixture
def findings(sift):
    return lambda *options: sift("findings", "--json", *options).json["findings"]


def gist(found):
    return [
        (finding["sensors"][0], len(finding["sensors"]), finding["verdict"], finding["kind"])
        for finding in found
    ]


@pytest.mark.parametrize("seed", [1, 2])
def test_every_planted_fault_is_found_with_its_kind_and_start_and_nothing_else(workspace, findings, seed):
    plant = simulate_pot_room(END, seed, cells=14, days=2)
    store_simulations(workspace, plant)
    found = findings()
    assert (found[0]["verdict"], found[0]["kind"]) == ("process", "hot spot")
    planted = [fault for fault in plant.planted if fault.kind in (*FAULTS, "hot spot", "silent")]
    assert len(found) == len(planted)
    for fault in planted:
        [match] = [finding for finding in found if set(fault.sensors) <= set(finding["sensors"])]
        assert match["kind"] == {"silent": "dropouts"}.get(fault.kind, fault.kind)
        assert (
            abs(pd.Timestamp(match["since"]).value // 1000 - fault.since)
            < (2 if fault.kind == "drift" else 0.5) * HOUR
        )


def test_modulation_stops_and_starts_are_no_findings(workspace, findings):
    store_simulations(
        workspace, simulate_pot_room(END, 5, faulty=False, days=1), simulate_hydro(END, 5, days=20)
    )
    assert findings() == []


def test_the_reason_is_in_the_sensors_unit_and_plant_time(load, findings):
    frame = room()
    frame.iloc[600:, 3] -= 180 * (1 - np.exp(-np.arange(1, 841) / 13))
    load(frame, "--unit", "°C")
    [finding] = findings("--tz", "Asia/Tokyo")
    since = pd.Timestamp(finding["since"]).tz_convert("Asia/Tokyo")
    assert abs(since - frame.index[600]) <= pd.Timedelta("2min")
    assert finding["reason"].startswith("Fell 180 °C in ")
    assert finding["reason"].endswith(f"minutes from 6 May {since:%H:%M} while the other 7 on C1 did not.")


@pytest.mark.parametrize(("change", "kind"), [(np.nan, "outage"), (0.0, "outage"), (None, "frozen")])
def test_a_whole_cell_that_lapses_is_one_finding(load, findings, change, kind):
    frame = room()
    frame.iloc[600:800, 8:16] = frame.iloc[600, 8:16].to_numpy() if change is None else change
    load(frame, "--unit", "°C")
    assert gist(findings()) == [("C2.T1", 8, "feed", kind)]


def test_a_feed_that_has_stopped_is_stale_and_never_all_clear(load, findings, sift):
    load(room())
    for end in ("2024-05-07T06:00", "2024-05-10"):
        assert gist(findings("--to", end)) == [("C1.T1", 48, "feed", "stale")]
    assert "no readings" in sift("findings", "--to", "2024-05-01", code=2).err


def test_a_gap_that_comes_every_night_is_no_finding(load, findings):
    frame = room(days=3)
    load(frame[(frame.index.hour < 1) | (frame.index.hour > 3)])
    assert findings() == []


def test_an_input_that_never_varied_is_counted_and_one_that_stopped_is_listed(load, sift):
    frame = room(days=3)
    frame["C1.T1"] = 0.0
    frame.iloc[1000:, 9] = frame.iloc[1000, 9]
    load(frame, catalog="sensor,low\nC1.T1,100\n")
    result = sift("findings", "--json").json
    assert (result["counts"]["constant"], gist(result["findings"])) == (
        2,
        [("C2.T2", 1, "instrument", "stuck")],
    )
    assert result["findings"][0]["since"] == "2024-05-06T16:40:00Z"


def test_a_hot_spot_past_its_limit_is_still_the_process_and_comes_first(load, findings):
    frame = room()
    frame.iloc[900:, 2:5] += np.outer(np.linspace(0, 90, 540), (0.5, 1, 0.6))
    frame.iloc[500:, 20] = 1372
    load(frame, "--unit", "°C", catalog="sensor,high\n" + "".join(f"{name},360\n" for name in frame))
    found = findings()
    assert gist(found) == [("C1.T4", 3, "process", "hot spot"), ("C3.T5", 1, "instrument", "range")]
    assert "above its limit of 360 °C" in found[0]["reason"]


def test_limits_and_spikes_are_seen_at_the_readings_own_spacing(load, findings):
    frame = fleet(6, 43_200, "2s")
    frame.iloc[[10_000, 20_000], 0] += 8
    frame.iloc[30_000, 1] = 400
    load(frame, catalog="sensor,high\nT2,390\n")
    assert [(finding["sensors"], finding["kind"]) for finding in findings()] == [
        (["T2"], "range"),
        (["T1"], "spikes"),
    ]


def test_a_finding_within_an_event_names_it_and_ranks_low(load, sift, write, findings):
    frame = room()
    frame.iloc[600:, 0:3] -= 30 * (1 - np.exp(-np.arange(840) / 30))[:, None]
    frame.iloc[[300, 500], 20] += 15
    load(frame, "--unit", "°C")
    assert [finding["kind"] for finding in findings()] == ["cooling", "spikes"]
    sift(
        "events", write("time,end,asset,kind\n2024-05-06 10:00,2024-05-06 11:00,C1,anode change\n", "log.csv")
    )
    found = findings()
    assert [finding["kind"] for finding in found] == ["spikes", "cooling"]
    assert "anode change on C1" in found[1]["reason"]


def test_a_sensor_without_peers_is_judged_against_its_own_past(load, findings):
    frame = fleet(1, 8 * 1440)
    load(frame)
    assert findings() == []
    frame.iloc[-500:] += 40
    load(frame)
    [finding] = findings()
    assert (finding["verdict"], finding["kind"], finding["since"]) == (
        "unclear",
        "step",
        iso(frame.index[-500].value // 1000),
    )


def test_a_stopped_machine_may_lie_below_its_low_limit(load, findings):
    frame = machine(days=8, every=5)
    frame["Oil [bar]"] = np.where(frame["Power [MW]"] > 3, 4 + frame["Ambient [°C]"].diff().fillna(0) / 50, 0)
    load(frame, catalog="sensor,low\nOil,2\n")
    assert (frame["Oil [bar]"][-1440:] == 0).any()
    assert findings("--last", "5d") == []


def test_the_same_fault_keeps_its_kind_and_start_on_later_shifts(load, findings):
    frame = room(days=3)
    frame.iloc[1000:, 3] -= 200 * (1 - np.exp(-np.arange(1, 3321) / 20))
    load(frame)
    [first], [later] = findings("--to", "2024-05-07"), findings()
    assert (first["kind"], later["kind"]) == ("detached", "detached")
    assert abs(pd.Timestamp(first["since"]) - pd.Timestamp(later["since"])) <= pd.Timedelta("5min")


@pytest.mark.realdata
@pytest.mark.parametrize(("name", "most"), [("motes.csv", 2), ("servers.csv", 11), ("turbine.csv", 1)])
def test_untouched_real_files_raise_few_findings(sift, findings, name, most):
    sift("import", PUBLIC_DATA / name)
    assert len(findings()) <= most


def test_spikes_on_several_sensors_within_minutes_blame_none_of_them(sift, load):
    frame = fleet(20)
    for column, row in enumerate((900, 900, 905)):
        frame.iloc[row, column] += 40
    load(frame)
    (finding,) = sift("findings", "--json").json["findings"]
    assert (sorted(finding["sensors"]), finding["verdict"]) == (["T1", "T2", "T3"], "unclear")
