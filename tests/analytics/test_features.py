from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensorsift.analytics.features import definitions
from sensorsift.analytics.features.extract import default_period, extract
from sensorsift.errors import BadInput
from sensorsift.plant.time import HOUR, MINUTE
from tests.analytics.plain_features import plain_features

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(("name", "period"), [("day", 60), ("short", 24)])
def test_features_equal_those_of_feasts(name, period):
    series = pd.read_csv(FIXTURES / f"{name}.csv", index_col=0)
    feasts = pd.read_csv(FIXTURES / f"{name}.period{period}.features.csv", index_col=0)
    ours = extract(series.to_numpy().T, period)
    assert sorted(ours.columns) == sorted(feasts.columns)
    np.testing.assert_allclose(ours[feasts.columns], feasts, rtol=1e-6)


@given(
    seed=st.integers(0, 2**32 - 1),
    period=st.integers(2, 75),
    cycles=st.floats(2.1, 30),
    offset=st.sampled_from([3.0, -40.0, 1123.15, 1e5, 1e7]),
    quantum=st.sampled_from([None, 0.125, 0.1, 1.0]),
)
def test_features_equal_the_plain_version(seed, period, cycles, offset, quantum):
    rng = np.random.default_rng(seed)
    n = max(int(period * cycles) + 1, 24)
    x = rng.normal(0, 2, n) + rng.normal(0, 0.5, n).cumsum() + 3 * np.sin(2 * np.pi * np.arange(n) / period)
    x = offset + (np.round(x / quantum) * quantum if quantum else x)
    ours = extract(x[None], period).iloc[0].to_dict()
    assert ours == pytest.approx(plain_features(x, period), rel=1e-6, abs=1e-12)


def test_a_series_gives_the_same_features_alone_or_among_many():
    fleet = np.random.default_rng(0).normal(50, 1, (700, 500))
    together = extract(fleet, 25, threads=2)
    np.testing.assert_allclose(together.iloc[[650]], extract(fleet[[650]], 25), rtol=1e-12)


def test_up_to_two_periods_the_trend_is_a_plain_smoother():
    ramp = 10 + 0.5 * np.arange(41)
    features = extract(ramp[None], 30).iloc[0]
    assert features.linearity == pytest.approx(np.linalg.norm(ramp - ramp.mean()))
    assert features.curvature == pytest.approx(0, abs=1e-9)
    assert features.var_tiled_mean == features.var_tiled_var == 0


def test_ratios_to_a_mean_of_zero_are_undefined():
    x = np.random.default_rng(1).normal(size=200)
    features = extract((x - x.mean())[None], 20).iloc[0]
    assert set(features.index[features.isna()]) == {"burst", "ratio_mean_iqmean"}


@pytest.mark.parametrize("x", [np.arange(300.0), np.arange(300.0) % 2, 5 + np.sin(np.arange(300) / 7)])
def test_perfectly_predictable_series_have_every_feature_and_low_entropy(x):
    features = extract(x[None], 20).iloc[0]
    assert features.notna().all()
    assert features.spectral_entropy < 0.3


def test_a_window_that_does_not_fit_is_refused():
    with pytest.raises(BadInput, match="--period from 2 to 28"):
        extract(np.ones((1, 30)), 30)


@pytest.mark.parametrize(
    ("step", "n", "period"), [(MINUTE, 1440, 60), (5 * MINUTE, 288, 12), (HOUR, 741, 24), (MINUTE, 100, 25)]
)
def test_default_window(step, n, period):
    assert default_period(step, n) == period


def test_one_function_adds_a_feature():
    @definitions.feature("Range", "Highest less lowest.")
    def value_range(series):
        return np.ptp(series.values, axis=1)

    try:
        assert extract(np.arange(30.0)[None], 5).value_range[0] == 29
    finally:
        del definitions.FEATURES["value_range"], definitions.FORMULAS["value_range"]
