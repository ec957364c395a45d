import numpy as np
import pandas as pd
import pytest

from sensorsift.app.workflows.logbook import add_events
from sensorsift.app.workflows.tuning import Tuning, save_tuning
from sensorsift.plant.events import Event
from sensorsift.plant.time import HOUR
from tests.conftest import PUBLIC_DATA
from tests.plants import FIXTURES, machine, minutes

BEARING = "Bearing [°C]"


@pytest.fixture
def trends(sift):
    return lambda *options: {row["sensor"]: row for row in sift("trend", "--json", *options).json["sensors"]}


def test_the_plain_method_gives_the_textbook_answers(sift, trends):
    sift("import", FIXTURES / "cases" / "ties.csv")
    row = trends("--method", "plain")["T1"]
    assert (row["verdict"], row["s"], round(row["variance"], 3), round(row["p"], 4)) == (
        "rising",
        23,
        59.667,
        0.0044,
    )


def test_the_slope_is_against_time_and_not_row_number(sift, trends):
    sift("import", FIXTURES / "cases" / "uneven.csv")
    assert trends("--method", "plain")["T1"]["slope_per_day"] == pytest.approx(0.1)


def test_rising_dispatch_is_no_trend_though_the_plain_test_says_so(load, trends):
    load(machine())
    assert (
        trends("--method", "plain")["Bearing"]["verdict"]
        == trends("--method", "published")["Bearing"]["verdict"]
        == "rising"
    )
    row = trends()["Bearing"]
    assert (row["verdict"], row["driver"], row["covariates"]) == ("none", "Power", ["Ambient"])
    assert "Load was removed with Power. Season was removed with Ambient." in row["reason"]


@pytest.mark.on_every_engine
def test_wear_comes_first_with_its_size_and_time_to_limit(load, trends):
    frame = machine(wear=4)
    load(frame.assign(**{"Sibling [°C]": frame[BEARING] + 1}), catalog="sensor,high\nBearing,75\n")
    first, second, *_ = trends().values()
    assert (first["sensor"], first["verdict"], second["sensor"], second["driver"]) == (
        "Bearing",
        "rising",
        "Sibling",
        "Power",
    )
    assert first["slope_low"] < 0.1 < first["slope_high"] < first["slope_low"] + 0.03
    # At the mean 60 MW and 17 °C it ends at 30 + 18 + 8.5 + 4, which leaves 14.5 °C at 0.1 a day.
    assert first["days_to_limit"][0] < 145 < first["days_to_limit"][1]
    assert "°C a month" in first["reason"]
    assert "reaches 75 °C in 4 to" in first["reason"]


def test_a_step_has_its_date_and_maintenance_restarts_the_test(load, trends, workspace):
    frame = machine(days=60)
    frame.loc["2024-06-10":, BEARING] += 3
    load(frame)
    row = trends()["Bearing"]
    assert (row["shape"], row["change"]) == ("step", pytest.approx(3, abs=0.2))
    assert abs(pd.Timestamp(row["since"]) - pd.Timestamp("2024-06-10T00:00Z")) < pd.Timedelta("12h")
    add_events(
        workspace.snapshot(),
        [Event(pd.Timestamp("2024-06-10T00:00Z").value // 1000, kind="Maintenance")],
        "me",
    )
    row = trends()["Bearing"]
    assert row["verdict"] == "none"
    assert "maintenance of 10 Jun 2024" in row["reason"]


def test_wear_that_begins_late_is_found_at_its_present_rate(load, trends):
    frame = machine(days=60)
    frame[BEARING] += np.maximum(np.arange(len(frame)) / 144 - 45, 0) * 0.2
    load(frame)
    row = trends()["Bearing"]
    assert (row["verdict"], row["shape"], row["slope_per_day"]) == (
        "rising",
        "onset",
        pytest.approx(0.2, abs=0.03),
    )


def test_pumping_is_trended_apart_from_generating(load, trends):
    frame = machine(days=60)
    pumps = np.arange(len(frame)) // 47 % 3 == 0
    frame.loc[pumps, "Power [MW]"] *= -1
    frame[BEARING] += pumps * (5 + np.linspace(0, 6, len(frame)))
    load(frame)
    row = trends()["Bearing"]
    assert row["slope_per_day"] == pytest.approx(0.1, abs=0.02)
    assert "while pumping" in row["reason"]


def test_what_cannot_be_told_is_unknown_and_never_none(load, trends):
    n, noise = 5000, np.random.default_rng(0).normal(0, 0.1, 5000)
    ramp = np.linspace(30, 90, n)
    columns = {
        "P": ramp,
        "follows": ramp / 3 + noise,
        "constant": 61.7,
        "brief": np.where(np.arange(n) > n - 50, noise, np.nan),
    }
    load(pd.DataFrame(columns, minutes(n, "10min")), catalog="sensor\nempty\n")
    rows = trends("--driver", "P")
    causes = {
        "follows": "cannot be told from wear",
        "constant": "never varies",
        "brief": "needs 15",
        "empty": "no readings",
    }
    for name, cause in causes.items():
        assert (rows[name]["verdict"], rows[name]["p"]) == ("unknown", None)
        assert cause in rows[name]["reason"]


def test_a_sensor_that_fell_silent_is_not_called_free_of_trend(load, trends):
    frame = machine(days=60)
    frame.loc["2024-05-26":, BEARING] = np.nan
    load(frame)
    assert trends()["Bearing"]["verdict"] == "unknown"


def test_without_a_driver_it_runs_and_says_what_stayed_in(load, trends):
    values = np.linspace(50, 53, 5000) + np.random.default_rng(0).normal(0, 0.2, 5000)
    load(
        pd.DataFrame({"T": values, "small": values}, minutes(5000, "10min")),
        catalog="sensor,min_change\nsmall,5\n",
    )
    rows = trends()
    assert (rows["T"]["verdict"], rows["small"]["verdict"]) == ("rising", "none")
    assert "Load was not removed" in rows["T"]["reason"]
    assert "Season was not removed" in rows["T"]["reason"]


def test_slow_noise_is_rarely_a_trend(load, trends):
    shocks = pd.DataFrame(
        np.random.default_rng(0).normal(size=(4000, 40)), minutes(4000, "15min")
    ).add_prefix("T")
    load(50 + shocks.ewm(halflife=70, adjust=False).mean().iloc[400:])
    share = {
        method: np.mean([row["verdict"] != "none" for row in trends("--method", method).values()])
        for method in ("plain", "robust")
    }
    assert share["robust"] <= 0.05 < 0.5 < share["plain"]


@pytest.mark.on_every_engine
def test_saved_settings_hold_for_sensor_or_group_until_an_option_overrules_them(load, sift, workspace):
    load(machine(days=5))

    def hours(*options):
        window = sift("segment", "Bearing", "--json", *options).json["windows"][0]
        return (pd.Timestamp(window["end"]) - pd.Timestamp(window["start"])) / pd.Timedelta("1h")

    for name, length, for_group in (("Ambient", 2, True), ("Bearing", 3, False)):
        snapshot = workspace.snapshot()
        save_tuning(snapshot, snapshot.sensor(name), Tuning(window=length * HOUR), "me", for_group=for_group)
        assert hours() == length
    assert hours("--window", "4h") == 4


@pytest.mark.realdata
@pytest.mark.parametrize("options", [(), ("--driver", "P_avg", "--covariate", "Ot_avg")])
def test_on_a_real_turbine_autumn_is_no_trend_and_a_planted_rise_is_found(load, trends, options):
    frame = pd.read_csv(PUBLIC_DATA / "turbine.csv", index_col=0)
    times = pd.to_datetime(frame.index, utc=True)
    bearings, days = (
        ["Db1t_avg", "Db2t_avg", "Gb1t_avg", "Gb2t_avg", "Rbt_avg"],
        (times - times[0]) / pd.Timedelta("1D"),
    )
    worn = {f"{name} worn": frame[name] + 8 * np.array(days) / days[-1] for name in bearings}
    catalog = "sensor,unit,description\nP_avg,kW,Active power\nRs_avg,rpm,Rotor speed\nOt_avg,°C,Outdoor temperature\n"
    load(
        frame.assign(**worn), catalog=catalog + "".join(f"{name},°C,Bearing\n" for name in [*bearings, *worn])
    )
    rows = trends(*options)
    assert [rows[name]["verdict"] for name in [*bearings, *worn]] == ["none"] * 5 + ["rising"] * 5
    assert [rows[name]["slope_per_day"] * days[-1] for name in worn] == pytest.approx([8] * 5, abs=2.5)
