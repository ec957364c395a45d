import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.decomposition import PCA
from sklearn.neighbors import KernelDensity

from sensorsift.analytics.health import density
from sensorsift.analytics.health.pca import fit_components
from sensorsift.app.workflows import baselining
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import DAY, Period
from sensorsift.store import baselines
from tests.conftest import PUBLIC_DATA
from tests.plants import START, fleet, machine

ZERO = pd.Timestamp(START).value // 1000
FIRST_DAYS = ("--baseline", "2024-05-06", "2024-05-20")
CATALOG = "sensor,asset,driver,covariates,high\nBearing,U1,Power,Ambient,90\nPower,U1,,,\nAmbient,U1,,,\n"


@pytest.fixture
def points(sift):
    def run(*options):
        table = pd.DataFrame(sift("health", "--json", *options).json["points"])
        return table.set_index(pd.to_datetime(table["time"]))

    return run


def test_the_support_vector_density_is_sparse_and_keeps_to_the_empirical_distribution():
    rng = np.random.default_rng(0)
    sample = np.sort(rng.normal(size=100) + 4 * (rng.random(100) < 0.8))[:, None]
    fit = density.support_vector_density(sample)
    cumulative = norm.cdf(sample, fit.centres[:, 0], fit.width) @ fit.weights
    assert (len(fit.weights) <= 12, fit.weights.sum()) == (True, pytest.approx(1))
    assert np.abs(cumulative - (np.arange(100) + 0.5) / 100).max() < 0.05


def test_parzen_t2_and_q_equal_scikit_learns():
    sample = np.random.default_rng(1).normal(size=(200, 4)) @ np.triu(np.ones((4, 4)))
    sample -= sample.mean(axis=0)
    ours, pca, components = density.parzen(sample), PCA(2, whiten=True).fit(sample), fit_components(sample, 2)
    assert ours.log_at(sample[:20]) == pytest.approx(
        KernelDensity(bandwidth=ours.width).fit(sample).score_samples(sample[:20])
    )
    assert components.t2(sample) == pytest.approx((pca.transform(sample) ** 2).sum(axis=1))
    assert components.q(sample) == pytest.approx(
        ((sample - pca.inverse_transform(pca.transform(sample))) ** 2).sum(axis=1)
    )


@pytest.mark.parametrize("method", ["density", "pca"])
def test_each_state_comes_where_it_was_planted(load, points, method):
    frame = machine(days=24)
    frame.loc["2024-05-25":, "Bearing [°C]"] += 12
    frame.loc["2024-05-21 10:00":"2024-05-21 12:00", "Bearing [°C]"] = np.nan
    frame.loc["2024-05-28 10:00", "Bearing [°C]"] = 95
    load(frame, catalog=CATALOG)
    found = points(*FIRST_DAYS, "--method", method)
    state, runs = found["state"], frame["Power [MW]"] > 3
    assert len(found) == len(frame)
    assert found["index"].dropna().between(0, 1).all()
    assert (
        set(state[~runs & (state != "failure")])
        == set(state["2024-05-21 10:00":"2024-05-21 12:00"])
        == {"unknown"}
    )
    assert state["2024-05-28 10:00"] == "failure"
    scored = state[state != "unknown"]  # without starts, and loads that the baseline never had
    assert len(scored) > 0.8 * runs.sum()
    assert np.mean(scored[:"2024-05-24"] == "fault") < 0.02
    assert np.mean(scored["2024-05-25":] == "fault") > 0.95


def test_the_index_uses_nothing_after_its_own_time(load, points):
    frame, options = fleet(3, 1500), ("--baseline", "2024-05-06", "2024-05-06T15:00")
    load(frame[:1200])
    before = points(*options)
    load(frame[1200:] + 50)
    pd.testing.assert_frame_equal(points(*options)[:1200], before)


def test_a_projection_comes_only_with_a_real_trend(load, sift):
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(50, 1, (4000, 2)), fleet(1, 4000, "10min").index, ["calm", "worn"]
    )
    frame["worn"] += np.maximum(np.arange(4000) - 1000, 0) / 3000
    load(frame)
    options = ("health", "--json", "--baseline", "2024-05-06", "2024-05-12", "--sensors")
    assert "no rising trend" in sift(*options, "calm").json["outlook"]
    assert "reaches its threshold in" in sift(*options, "worn").json["outlook"]


def test_a_short_or_constant_baseline_is_refused_and_an_odd_one_used_with_a_warning(load, sift):
    frame = fleet(2, 1440).assign(flat=61.7)
    frame.iloc[700:, 0] += 30
    load(frame)
    assert "too short" in sift("health", "--baseline", "2024-05-06", "2024-05-06T00:20", code=2).err
    assert (
        "constant"
        in sift("health", "--baseline", "2024-05-06", "2024-05-07", "--sensors", "flat", code=2).err
    )
    result = sift("health", "--baseline", "2024-05-06", "2024-05-07", "--json")
    assert ("looks abnormal" in result.err, len(result.json["points"])) == (True, 1440)


@pytest.mark.on_every_engine
def test_a_saved_baseline_is_plain_data_and_its_fault_is_in_the_handover(load, sift, workspace, tmp_path):
    frame = machine(days=24)
    frame.loc["2024-05-27":, "Bearing [°C]"] += 12
    load(frame, catalog=CATALOG)
    data = baselining.fit_baseline(
        workspace.snapshot(), Selection(), Period(ZERO, ZERO + 14 * DAY), "density"
    ).as_data()
    baselines.save(workspace.db, "U1", data, "me")
    assert baselines.latest(workspace.db)["U1"].model == json.loads(json.dumps(data))
    found = sift("handover", "--out", tmp_path / "a.html", "--json").json["findings"]
    [fault] = [finding for finding in found if finding["kind"] == "health"]
    assert (fault["sensors"][0], fault["since"][:10]) == ("Bearing", "2024-05-27")


@pytest.mark.realdata
def test_pca_misses_what_it_is_published_to_miss_on_tennessee_eastman():
    folder = PUBLIC_DATA / "tep"
    train = np.loadtxt(folder / "d00.dat").T

    def centred(name):
        return (np.loadtxt(folder / name) - train.mean(axis=0)) / train.std(axis=0, ddof=1)

    components = fit_components((train - train.mean(axis=0)) / train.std(axis=0, ddof=1), 11)
    for fault, *published in pd.read_csv(folder / "published.csv").itertuples(index=False):
        limits = [
            (statistic, np.sort(statistic(centred("d00_te.dat")))[-10])
            for statistic in (components.t2, components.q)
        ]
        missed = [
            np.mean(statistic(centred(f"d{fault:02}_te.dat"))[160:] <= limit) for statistic, limit in limits
        ]
        assert missed == pytest.approx(published, abs=0.03)
