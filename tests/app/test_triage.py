import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from sensorsift.app.workflows import explaining, measuring
from sensorsift.app.workflows import fleet as fleets
from sensorsift.app.workflows import triage as workflow
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Selection
from tests.conftest import PUBLIC_DATA
from tests.plants import fleet, minutes


def table(result):
    return pd.DataFrame(result.rows).set_index("sensor").replace("", np.nan).astype(float)


def places(document):
    return pd.DataFrame(document["sensors"]).set_index("sensor")[["pc1", "pc2"]].dropna()


def assert_is_pca_of(document, features):
    pca = PCA(2)
    expected = pca.fit_transform(scale(features[document["features"]]))
    found = places(document).loc[features.index].to_numpy()
    np.testing.assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=1e-6)
    np.testing.assert_allclose(document["explained_variance"], pca.explained_variance_ratio_)


@pytest.mark.on_every_engine
def test_the_plane_is_scikit_learns_before_and_after_an_exclusion(sift, load):
    frame = fleet(30)
    frame.iloc[700:, 4] -= 150
    load(frame)
    features, first = table(sift("features")), sift("triage", "--json").json
    assert_is_pca_of(first, features)
    assert places(first).pc1.abs().idxmax() == "T5"
    second = sift("triage", "--exclude", "T5", "--json").json
    assert_is_pca_of(second, features.drop("T5"))
    assert ((places(first) * places(second)).sum() > 0).all()


@pytest.mark.realdata
@pytest.mark.on_every_engine
def test_the_server_fleet(sift):
    sift("import", PUBLIC_DATA / "servers.csv")
    month = ("--from", "2015-01-01", "--to", "2015-02-01")
    document = sift("triage", "--json", *month).json
    assert sum(document["counts"].values()) == 568
    features = table(sift("features", *month))
    assert_is_pca_of(document, features)
    complete = pd.read_csv(PUBLIC_DATA / "servers.csv", index_col=0).dropna(how="all").dropna(axis=1)
    np.testing.assert_allclose(features["variance"][complete.columns], complete.var())


def test_every_sensor_has_one_status(sift, load, write):
    frame = fleet(6, 1440 * 6, "10s").assign(Flat=61.7, Valve=lambda f: (f.T1.mean() < f.T1).astype(int))
    frame.iloc[2000:, 0] = np.nan
    frame["T2"] = frame.T2.astype(object).where(np.arange(len(frame)) < 100, "I/O Timeout")
    load(frame)
    document = sift("triage", "--exclude", "T3", "--step", "1min", "--json").json
    assert document["counts"] == {"analysed": 3, "constant": 1, "no_data": 1, "bad_quality": 1, "excluded": 2}
    statuses = {row["sensor"]: row["status"] for row in document["sensors"] if row["pc1"] is None}
    assert statuses == {
        "Flat": "constant",
        "T1": "no_data",
        "T2": "bad_quality",
        "T3": "excluded",
        "Valve": "excluded",
    }


def test_a_sensor_that_logs_on_change_is_held_but_not_for_ever(sift, load):
    frame, rng = fleet(5), np.random.default_rng(2)
    frame.loc[rng.random(1440) > 0.04, ["T1", "T2"]] = np.nan
    frame.iloc[300:, 1] = np.nan
    load(frame)
    statuses = [row["status"] for row in sift("triage", "--json").json["sensors"]]
    assert statuses[:2] == ["analysed", "no_data"]


def test_temperatures_go_in_as_kelvin_and_are_shown_in_their_own_unit(sift, load, workspace):
    frame = fleet(4)
    load(frame.rename(columns={"T1": "T1 [°F]"}), "--unit", "degC", "--group", "Shell")
    means = table(sift("features"))["mean"]
    assert pytest.approx((frame.T1.mean() - 32) / 1.8 + 273.15) == means.T1
    assert pytest.approx(frame.T2.mean() + 273.15) == means.T2
    shown = explaining.in_own_units(fleets.load_fleet(workspace.snapshot(), Selection(group="Shell"), None))
    np.testing.assert_allclose(shown[["mean", "variance"]], frame.agg(["mean", "var"]).T)


def test_counters_are_differenced_across_a_reset(sift, load):
    rises = np.tile([1.0, 3.0], 720)
    load(pd.DataFrame({"Energy [kWh]": np.r_[rises[:700].cumsum(), rises[700:].cumsum()]}, minutes(1440)))
    assert table(sift("features")).loc["Energy", ["min", "max"]].tolist() == [1, 3]


def test_triage_takes_the_largest_group_and_features_take_all(sift, load):
    load(fleet(7).rename(columns={"T1": "P1 [MW]", "T2": "P2 [MW]"}), "--unit", "°C")
    document = sift("triage", "--json").json
    assert (document["group"], document["other_groups"], len(document["sensors"])) == ("°C", ["MW"], 5)
    assert len(sift("features").rows) == 7


def test_a_group_of_mixed_scales_and_a_useless_feature_are_named(sift, load):
    frame = fleet(5)
    load(frame.assign(T1=frame.T1 * 1e4, T2=frame.T2 - frame.T2.mean()))
    notes = sift("triage").err
    assert "mixes scales" in notes
    assert "burst is left out: it is undefined for T2" in notes


@pytest.mark.parametrize(
    ("every", "steps", "options", "expected"),
    [
        ("1min", 3000, (), "7 May 2024 02:00 UTC to 8 May 2024 02:00 UTC, steps of 1 min, a window of 60"),
        ("1h", 720, (), "27 May 2024 00:00 UTC to 5 Jun 2024 00:00 UTC, steps of 1 h, a window of 24"),
        ("1min", 11000, ("--last", "7d"), "steps of 5 min, a window of 12"),
        ("1min", 1440, ("--from", "2020-01-01", "--to", "2030-01-01"), "steps of 1 min"),
        ("1min", 900, ("--last", "shift"), "6 May 2024 06:00 UTC to 14:00 UTC"),
    ],
)
def test_the_period_and_step_that_were_chosen_are_named(sift, load, every, steps, options, expected):
    load(fleet(3, steps, every))
    assert expected in sift("triage", *options).err


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (("--sensors", "T[12]"), "three sensors"),
        (("--features", "mean"), "two features"),
        (("--features", "mean,wobble"), 'no feature "wobble"'),
        (("--from", "2024-05-06T23:50"), "such as the last 4 h"),
        (("--from", "2023-01-01", "--to", "2023-01-02"), "newest reading is from 6 May 2024"),
        (("--from", "2025-01-01"), "earlier start"),
        (("--exclude", "X"), 'no sensor "X"'),
        (("--step", "1us"), "too many"),
        (("--period", "5000"), "--period"),
        (("--tz", "Mars"), "time zone"),
    ],
)
def test_a_selection_that_cannot_work_says_what_to_change(sift, load, options, remedy):
    load(fleet(4))
    assert remedy in sift("triage", *options, code=2).err


def test_late_readings_show_up_in_a_period_already_viewed(load, workspace):
    frame, request = fleet(5), workflow.Request(Selection())
    load(frame.iloc[:, :4])
    assert len(workflow.triage(workspace.snapshot(), request).plane.scores) == 4
    load(frame)
    assert len(workflow.triage(workspace.snapshot(), request).plane.scores) == 5


@pytest.mark.on_every_engine
def test_rounds_form_a_trail_that_reads_nothing_again(load, workspace, monkeypatch):
    load(fleet(8))
    snapshot = workspace.snapshot()
    second = workflow.next_round(snapshot, {}, ["T1", "T2"], "loose", "someone")
    workflow.triage(snapshot, workflow.parse_request(snapshot, second)[0])
    monkeypatch.setattr(Snapshot, "read", None)
    monkeypatch.delattr(measuring, "extract")
    third = workflow.next_round(snapshot, second, ["T3"], "", "someone")
    request, trail = workflow.parse_request(snapshot, {"round": second["round"]})
    assert request.exclusions == (("T1", "T2"),)
    assert [(entry.note, entry.who) for entry in trail.rounds[1:]] == [("loose", "someone"), ("", "someone")]
    with pytest.raises(BadInput, match="three sensors"):
        workflow.next_round(snapshot, third, ["T4", "T5", "T6"], "", "someone")
    assert workflow.undo_round(snapshot, third, "someone") == second
    assert [entry.query for entry in workflow.saved_rounds(snapshot)] == [second]


def test_past_the_limit_the_unusual_points_are_always_drawn(load, workspace, monkeypatch):
    frame = fleet(60, 300)
    frame.iloc[100, 41] += 50
    load(frame)
    monkeypatch.setattr(explaining, "MOST_POINTS", 10)
    drawn = explaining.drawn(workflow.triage(workspace.snapshot(), workflow.Request(Selection())))
    assert len(drawn) == 10
    assert "T42" in drawn
