import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from statsmodels.tsa.stattools import adfuller

from sensorsift.analytics.conditions.aggregation import aggregate
from sensorsift.analytics.conditions.decomposition import two_means_threshold
from tests.plants import machine, minutes

RAMP, LEVEL = np.linspace(0, 1, 100), np.ones(100)


@pytest.fixture
def segment(sift, load):
    """Of windows given as (driver, signal) pairs of 100 minutes each."""

    def run(windows, *options):
        power, signal = (np.concatenate(parts) for parts in zip(*windows, strict=True))
        load(pd.DataFrame({"P": power, "T": signal}, minutes(len(power))))
        return sift("segment", "T", "--driver", "P", "--rated", 100, "--json", *options).json

    return run


def column(result, name="condition"):
    return [window[name] for window in result["windows"]]


@pytest.mark.parametrize("method", ["robust", "published"])
def test_each_planted_window_gets_its_condition(segment, method):
    gap = np.r_[60, np.full(99, np.nan)]
    windows = [
        (2 * LEVEL, 20 * LEVEL),
        (40 + 40 * RAMP, 40 + 20 * RAMP),
        (80 * LEVEL, 60 + 5 * RAMP),
        (80 * LEVEL, gap),
        (-80 * LEVEL, 65 * LEVEL),
    ]
    result = segment(windows, "--method", method, "--eta3", 0.6)
    assert column(result) == ["C1", "C2", "C3", None, "C4"]
    assert result["thresholds"] == {"alpha1": 3, "eta2": 0.2, "eta3": 0.6}
    assert column(result, "r") == [None, pytest.approx(1), None, None, None]
    assert column(result, "influence")[2::2] == pytest.approx([1 - np.tanh(1), 1])
    assert (result["windows"][1]["start"], result["windows"][1]["end"]) == (
        "2024-05-06T01:40:00Z",
        "2024-05-06T03:20:00Z",
    )


@pytest.mark.parametrize(("method", "expected"), [("published", ["C3", "C4"]), ("robust", ["C4", "C3"])])
def test_only_the_default_sees_through_a_flickering_digit_and_a_hidden_start(segment, method, expected):
    flicker = (80 * LEVEL, 60 + 0.1 * (RAMP > 0.5))
    start = (80.0 * (RAMP > 0.5), 60 + 0.1 * (np.arange(100) % 2))
    assert column(segment([flicker, start], "--method", method, "--eta3", 0.6)) == expected


def test_rules_are_walked_depth_first_and_the_first_sibling_wins(segment):
    windows = [(load * LEVEL, 60 * LEVEL) for load in (0, 1, 45, 50, 90)] + [
        (90.0 * (RAMP < 0.5), 60 * LEVEL)
    ]
    rules = [
        "No-load: C1 and load >= 0.5",
        "Rough: C4 and load >= 40 and load <= 55",
        "Worst: Rough and load > 48",
        "Low: C4 and load < 60",
        "Trip: all and load_drop >= 40",
    ]
    result = segment(windows, *(f"--rule={rule}" for rule in rules))
    assert column(result, "rule") == [None, "No-load", "Rough", "Worst", None, "Trip"]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--rule=x: C4 and __import__('os')", "not a comparison"),
        ("--rule=x: y and load > 1", "no condition above"),
        ("--eta3=2", "between 0 and 1"),
        ("--rated=nan", "above zero"),
        ("--driver=Powr", "Power"),
        ("--driver=Bearing", "own driver"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(sift, load, option, cause):
    load(machine(days=2))
    assert cause in sift("segment", "Bearing", option, code=2).err


def test_rated_comes_from_the_whole_history_and_windows_widen_to_six_readings(sift, load):
    power = np.r_[np.full(200, 100.0), np.full(48, 1.0)]
    load(pd.DataFrame({"Power [MW]": power, "T": 50.0}, minutes(248, "1h")))
    result = sift("segment", "T", "--last", "1d", "--json").json
    assert (result["driver"], result["thresholds"]["alpha1"], column(result)) == ("Power", 3, ["C1"] * 4)


def test_the_threshold_lies_between_the_centres_that_scikit_learn_finds():
    rng = np.random.default_rng(0)
    influences = np.r_[rng.normal(0.3, 0.05, 80), rng.normal(0.85, 0.07, 200)]
    centres = KMeans(2, n_init=5, random_state=0).fit(influences[:, None]).cluster_centers_
    assert two_means_threshold(influences) == pytest.approx(centres.mean())


def test_aggregation_drops_the_outlier_and_tests_as_statsmodels_does():
    noise = np.random.default_rng(1).uniform(-1, 1, 100)
    calm, walk = 50 + noise, noise.cumsum()
    values = np.r_[calm[:40], 900, calm[40:], walk]
    sums = aggregate(values, np.array([0, 101]), np.array([101, 201]), 0.0)
    assert (sums["mean"][0], list(sums["outliers"])) == (pytest.approx(calm.mean()), [1, 0])
    expected = [adfuller(own, maxlag=1, autolag=None, result_object=False) for own in (calm, walk)]
    assert sums["adf"] == pytest.approx([test[0] for test in expected])
    assert list(sums["stationary"]) == [test[1] < 0.05 for test in expected] == [1, 0]
