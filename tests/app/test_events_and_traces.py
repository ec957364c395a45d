import numpy as np
import pytest

from sensorsift.app.demo.loading import store_simulations
from sensorsift.app.demo.simulation import Simulation
from sensorsift.app.workflows import traces
from sensorsift.plant.readings import Quality
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, MINUTE, Period
from sensorsift.store.blocks import Codec
from tests.conftest import PUBLIC_DATA
from tests.plants import fleet

LOG = (
    "time,end,asset,kind,note\n"
    '2024-05-06T03:00:00Z,2024-05-06T04:30:00Z,U1,anode change,"=1+1, said the log"\n'
    "2024-05-06T05:00:00Z,,,trip,\n"
)


@pytest.mark.on_every_engine
def test_the_log_reads_back_and_a_repeat_adds_nothing(sift, write):
    assert [sift("events", write(LOG), "--json").json["added"] for _ in range(2)] == [2, 0]
    assert sift("events").out == LOG
    assert [row["kind"] for row in sift("events", "--from", "2024-05-06T04:45").rows] == ["trip"]


@pytest.mark.parametrize(
    "content",
    [
        "t\n2024-05-13 06:00:00\n2024-05-14 07:00:00\n",
        "13.05.2024 06:00\n14.05.2024 07:00\n",
        "Log\n\nStart;Type\n13.05.2024 06:00;\n14.05.2024 07:00;\n",
    ],
)
def test_bare_times_and_other_headings_will_do(sift, write, content):
    sift("events", write(content), "--kind", "Trip", "--asset", "U1")
    assert [(row["time"][8:16], row["asset"], row["kind"]) for row in sift("events").rows] == [
        ("13T06:00", "U1", "trip"),
        ("14T07:00", "U1", "trip"),
    ]


@pytest.mark.parametrize("row", ["soon,,", "2024-05-06 03:00,2024-05-06 02:00,", ",,U1"])
def test_a_bad_row_is_named_and_nothing_is_added(sift, write, row):
    assert "line 3" in sift("events", write(f"time,end,asset\n2024-05-06 01:00,,\n{row}\n"), code=2).err
    assert sift("events").rows == []


@pytest.mark.realdata
def test_the_hydro_units_fault_register(sift):
    assert sift("events", PUBLIC_DATA / "hydro" / "faults.csv", "--json").json["added"] == 59


def test_an_asset_that_is_out_of_service_is_listed_and_not_analysed(sift, load, write):
    frame = fleet(6)
    frame.loc["2024-05-06 02:00":"2024-05-06 02:59", "T3"] = 20
    load(frame, catalog="sensor,asset\nT1,U1\nT2,U1\nT3,U2\n")
    sift(
        "events",
        write(
            "time,end,asset,kind\n2024-05-06 20:00,,u1,Out-of-service\n"
            "2024-05-06 02:00,2024-05-06 03:00,U2,out of service\n"
        ),
    )
    result = sift("triage", "--json").json
    assert (result["counts"]["analysed"], result["set_aside"]) == (
        4,
        {"T1": "Out of service", "T2": "Out of service"},
    )
    assert float(sift("features", "--sensors", "T3").rows[0]["min"]) > 280
    assert "out of service" in sift("trend", "--sensors", "T1", "--json").json["sensors"][0]["reason"]


@pytest.mark.on_every_engine
def test_a_year_is_drawn_from_summaries_with_every_spike_gap_and_correction(workspace, monkeypatch):
    start, sensor = 19_000 * DAY, Sensor("A")
    times = start + MINUTE * np.arange(525_600)
    values = np.random.default_rng(0).uniform(49, 51, len(times))
    values[[100_000, 200_000, 450_000]] = 90, 10, 99
    values[300_000] = np.nan
    year, correction = Simulation(), Simulation()
    year.add(sensor, times, values)
    year.readings[sensor].quality[400_000] = Quality.BAD
    correction.add(sensor, times[450_000:450_001], np.array([50.0]))
    for simulation in (year, correction):
        store_simulations(workspace, simulation)
    decoded, decode = [], Codec.readings
    monkeypatch.setattr(Codec, "readings", lambda codec, payload: decoded.append(1) or decode(codec, payload))
    snapshot = workspace.snapshot()
    [trace] = traces.read_traces(snapshot, snapshot.sensors, Period(start, start + 365 * DAY))
    minute = (trace.times - start) // MINUTE
    assert minute[np.abs(trace.values - 50) > 1].tolist() == [100_000, 200_000]
    assert minute[np.isnan(trace.values)].tolist() == [299_999, 400_000]
    assert len(trace.bad_times) == 1
    assert len(decoded) < 10


def test_a_gap_between_two_blocks_shows_too(workspace):
    times = 19_000 * DAY + MINUTE * np.arange(2048 * 250)
    times[2048 * 100 :] += 2 * MINUTE
    plant = Simulation()
    plant.add(Sensor("A"), times, np.sin(np.arange(len(times)) / 100))
    store_simulations(workspace, plant)
    snapshot = workspace.snapshot()
    [trace] = traces.read_traces(snapshot, snapshot.sensors, Period(int(times[0]), int(times[-1]) + 1))
    assert (trace.times[np.isnan(trace.values)] - times[0]) / MINUTE == pytest.approx([2048 * 100], abs=2048)
