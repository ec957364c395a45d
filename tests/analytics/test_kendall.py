import numpy as np
import pymannkendall
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sensorsift.analytics.trend.kendall import mann_kendall, sen_slope
from sensorsift.analytics.trend.methods import false_discovery_rates


def scipy_slope(days, values):
    fitted = stats.theilslopes(values, days)
    return fitted.slope, fitted.low_slope, fitted.high_slope


@given(st.lists(st.integers(0, 5), min_size=3, max_size=40).filter(lambda values: len(set(values)) > 1))
def test_small_cases_with_ties_equal_pymannkendall_and_scipy(numbers):
    values, days = np.array(numbers, float), np.arange(len(numbers), dtype=float)
    expected = pymannkendall.original_test(values)
    assert mann_kendall(values) == pytest.approx((expected.s, expected.var_s, expected.p), abs=1e-12)
    assert sen_slope(days, values) == pytest.approx(scipy_slope(days, values), abs=1e-12)


@given(
    n=st.integers(100, 900),
    seed=st.integers(0, 10**6),
    decimals=st.sampled_from([0, 1, 9]),
    noise=st.sampled_from([0, 0.3, 30]),
    slope=st.sampled_from([0, 0.1, -1e-3]),
    offset=st.sampled_from([0, 1e6]),
    even=st.booleans(),
)
def test_slopes_found_by_counting_equal_those_from_every_pair(n, seed, decimals, noise, slope, offset, even):
    rng = np.random.default_rng(seed)
    days = np.arange(n) / 24 if even else rng.exponential(size=n).cumsum()
    values = (offset + slope * days + noise * rng.standard_t(3, n)).round(decimals)
    assert sen_slope(days, values) == pytest.approx(scipy_slope(days, values), rel=1e-9, abs=1e-12)


def test_false_discovery_rates_equal_scipys():
    p = np.random.default_rng(0).random(50) ** 3
    assert false_discovery_rates(p) == pytest.approx(stats.false_discovery_control(p))
