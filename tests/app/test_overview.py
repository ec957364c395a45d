import numpy as np
import pandas as pd
import pytest

from sensorsift.analytics.space import advice
from sensorsift.analytics.space.outlines import alpha_hull, outlines
from sensorsift.app.workflows import advising, excluding, reviewing, triage
from sensorsift.app.workflows import overview as workflow
from sensorsift.plant.time import DAY, HOUR
from tests.plants import START, fleet, machine, room

ZERO = pd.Timestamp(START).value // 1000


@pytest.fixture
def at(workspace):
    """The overview so many hours after the first reading."""

    def view(hours):
        snapshot = workspace.snapshot()
        end = workflow.end_of_data(snapshot, ZERO + hours * HOUR)
        return workflow.overview(
            snapshot,
            workflow.take_surveys(
                snapshot, end, workflow.shift_change_before(snapshot, end), lambda *_: None
            ),
        )

    return view


def states(view):
    return {own.finding.sensors[0]: str(state) for state, own in view.items}


@pytest.fixture
def faulty(load):
    """C1.T1 steps for good at hour 32. C2.T1 is stuck from hour 32 to 42."""
    frame = room(days=4)
    frame.iloc[32 * 60 :, 0] += 12
    frame.iloc[32 * 60 : 42 * 60, 8] = frame.iloc[32 * 60, 8]
    load(frame)


def test_a_fault_is_new_then_still_open_then_cleared_and_the_past_knows_no_future(faulty, at):
    assert states(at(31)) == {}
    assert states(at(37)) == {"C1.T1": "new", "C2.T1": "new"}
    assert states(at(41)) == {"C1.T1": "still open", "C2.T1": "still open"}
    assert states(at(45)) == {"C1.T1": "still open", "C2.T1": "cleared"}
    assert states(at(90)) == {"C1.T1": "still open"}


def test_nothing_clears_because_its_readings_stopped(load, at):
    frame = room(days=2)
    frame.iloc[26 * 60 :, 0] += 12
    frame.iloc[31 * 60 :, :8] = np.nan
    load(frame)
    assert sorted((str(state), own.finding.kind) for state, own in at(37).items) == [
        ("new", "outage"),
        ("still open", "step"),
    ]
    assert [at(hours).is_stale(ZERO + hours * HOUR) for hours in (48, 50)] == [False, True]


@pytest.mark.on_every_engine
def test_a_verdict_stays_with_its_fault_on_later_shifts(faulty, at, workspace, sift):
    view = at(37)
    step = next(own.finding for _, own in view.items if own.finding.kind == "step")
    reviewing.review(workspace.snapshot(), step, view.surveys.end, "process", "Lining is thin", "me")
    [(_, own)] = at(60).items
    assert (own.verdict, own.review.note) == ("process", "Lining is thin")
    assert (
        sift("findings", "--json", "--to", "2024-05-08").json["findings"][0]["review"]["verdict"] == "process"
    )
    assert [own.review for _, own in at(35).items] == [None, None]


def test_an_exclusion_carries_on_until_it_expires_and_asks_when_all_is_well(faulty, at, workspace, sift):
    query = triage.next_round(
        workspace.snapshot(), {"to": ["2024-05-07T13:00"]}, ["C1.T1", "C2.T1"], "", "me", 2 * DAY
    )

    def excluded(end):
        return sift("triage", "--json", "--to", end).json["counts"]["excluded"]

    assert [excluded(end) for end in ("2024-05-07T13:00", "2024-05-08T13:00", "2024-05-09T14:00")] == [
        0,
        2,
        0,
    ]
    assert (states(at(41)), at(41).unwatched) == ({}, {"Excluded": ["C1.T1", "C2.T1"]})
    assert (at(50).recovered, at(70).recovered) == ([], ["C2.T1"])
    excluding.exclude(workspace.snapshot(), ["C2.T1"], ZERO + 70 * HOUR, 0, "", "me")
    assert list(at(75).excluded) == ["C1.T1"]
    triage.undo_round(workspace.snapshot(), query, "me")
    assert at(60).excluded == {}


def test_limits_are_checked_on_excluded_sensors(faulty, workspace, sift, write):
    excluding.exclude(workspace.snapshot(), ["C1.T1"], ZERO, 7 * DAY, "", "me")
    options = ("findings", "--json", "--sensors", "C1.*", "--to", "2024-05-08")
    assert sift(*options).json["findings"] == []
    sift("catalog", write("sensor,high\nC1.T1,310\n", "catalog.csv"))
    assert [finding["kind"] for finding in sift(*options).json["findings"]] == ["range"]


def test_wear_is_listed_and_the_weather_is_not(load, workspace):
    load(machine(wear=4))
    found = workflow.trends_that_matter(
        workspace.snapshot(), ZERO + 40 * DAY, ZERO + 39 * DAY, lambda *_: None
    )
    assert [(str(state), outcome.sensor.name) for state, outcome in found] == [("still open", "Bearing")]


def test_the_triage_suggests_bad_sensors_and_finds_the_hot_spots_like_and_path(load, workspace):
    frame = room(days=3)
    frame.iloc[-500:, 2:5] += np.linspace(0, 40, 500)[:, None]
    frame.iloc[-300:, 20] = 1372
    load(frame)
    snapshot = workspace.snapshot()
    result = triage.triage(snapshot, triage.parse_request(snapshot, {})[0])
    assert advising.suggested_exclusions(snapshot, result) == {"C3.T5": "range"}
    query = triage.next_round(snapshot, {}, ["C3.T5"], "", "me")
    result = triage.triage(snapshot, triage.parse_request(snapshot, query)[0])
    assert set(list(advising.similar_traces(result, "C1.T4"))[:2]) == {"C1.T3", "C1.T5"}
    paths = advising.asset_paths(snapshot, result)
    assert paths.groupby("asset")["pc1"].agg(np.ptp).idxmax() == "C1"
    assert paths["end"].nunique() == 5


def test_the_contours_hold_their_share_of_a_normal_cloud():
    found = outlines(np.random.default_rng(0).normal(size=(2000, 2)))
    cell = np.diff(found.x)[0] * np.diff(found.y)[0]
    areas = [np.sum(found.density >= level) * cell for level in found.levels.values()]
    assert areas == pytest.approx([-2 * np.pi * np.log(1 - share) for share in found.levels], rel=0.1)


def test_the_alpha_hull_follows_a_hollow_and_leaves_out_a_stray():
    corner = [(x, y) for x in range(7) for y in range(7) if x < 2 or y < 2]
    edges = alpha_hull(np.array([*corner, (30, 30)], float), 0.8)
    # An L with arms of 6 by 1, and one diagonal across its inner corner.
    assert np.hypot(*(edges[:, 0] - edges[:, 1]).T).sum() == pytest.approx(22 + np.sqrt(2))


def test_recommended_features_are_telling_and_not_redundant():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["dull", "a", "b"])
    table.loc[:4, "a"], table.loc[5:7, "b"] = 50, 50
    assert advice.recommend_features(table.assign(twin=2 * table["a"]), 2) == ["a", "b"]


def test_steps_on_one_day_share_a_line(load, sift, tmp_path):
    frame = fleet(8, 40 * 144, "10min")
    frame = frame - frame.mean(axis=1).to_numpy()[:, None]
    frame.iloc[25 * 144 :, :3] += 8
    load(frame.mul([1, 1, 1, 0.1, 0.1, 0.1, 0.1, 0.1]))
    sift("handover", "--at", "2024-06-14T20:00", "--out", tmp_path / "shift.html")
    assert "3 sensors stepped within a day of each other" in (tmp_path / "shift.html").read_text("utf-8")
