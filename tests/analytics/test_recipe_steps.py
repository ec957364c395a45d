import numpy as np
import pytest

from scripts import steps as steps_page
from sensorsift.analytics.preparation.recipes import check_step
from sensorsift.analytics.preparation.results import OUTLIER, UNJUDGED, UNMEASURED, Table
from sensorsift.analytics.preparation.running import Prepared, run_step
from sensorsift.analytics.preparation.steps import METHODS
from sensorsift.plant.time import MINUTE, Period

NAN = np.nan
NEEDED = {
    "rate": {"limit": 1},
    "range": {"high": 21},
    "stuck": {"window": 2},
    "downsample": {"step": "7min"},
    "upsample": {"step": "20s", "mode": "mean"},
    "autoencoder": {"epochs": 5},
    "isolation_forest": {"trees": 10},
    "lda": {"label": "c5"},
    **{name: {"targets": "c0"} for name in ("pls", "cca")},
    **{
        name: {"target": "c0"}
        for name in ("forward_search", "backward_search", "lasso", "permutation_importance")
    },
}


def table(*columns):
    values = np.array(columns, float).T
    names = [f"c{n}" for n in range(len(columns))]
    return Table(0, MINUTE, names, values, np.isnan(values) * UNMEASURED, np.ones(len(values), bool))


def run(before, *steps, train=10**6):
    prepared = Prepared(before, Period(0, train * MINUTE))
    for number, step in enumerate(steps, 1):
        prepared = run_step(check_step(number, step), prepared, None)
    return prepared


def last(column, name, train=10**6, **settings):
    return run(table(column), {"name": name, **settings}, train=train).real.values[:, -1]


def plant(seed, rows):
    """Five related sensors with gaps and repeats, and a state."""
    random = np.random.default_rng(seed)
    values = (
        20 + random.normal(size=rows) * np.linspace(0.5, 1.5, 5)[:, None] + random.normal(0, 0.3, (5, rows))
    )
    values[:, 1::9] = values[:, 2::9] = values[:, ::9]
    values[random.random(values.shape) < 0.004] = NAN
    return np.vstack([values, 1 + (random.random(rows) < 0.5)])


def past_changes_with_future(name, seed, **settings):
    random, readings = np.random.default_rng(seed), plant(seed, 297)
    cut = int(random.integers(200, 290))
    readings[1, cut - 2 : cut + 1] = NAN  # a gap across the cut tempts a fill to look ahead
    other = readings.copy()
    other[:, cut:] = 3 * plant(seed + 100, 297)[:, cut:]
    other[:, cut + 1 :][random.random(other[:, cut + 1 :].shape) < 0.1] = NAN
    step = {"name": name, **NEEDED.get(name, {}), **settings}
    one, *others = (run(table(*own), step, train=200) for own in (readings, other, readings[:, :cut]))
    for two in others:
        for a, b in zip((one.real, *one.copies), (two.real, *two.copies), strict=True):
            a, b = (own.within(Period(0, cut * MINUTE)) for own in (a, b))
            same = (
                list(a.names) == list(b.names)
                and np.array_equal(a.kept, b.kept)
                and np.array_equal(a.marks, b.marks)
            )
            if not (same and np.allclose(a.values, b.values, rtol=1e-7, atol=1e-7, equal_nan=True)):
                return True
    return False


@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if method.causal])
def test_changing_the_future_never_changes_the_past(name):
    assert not any(past_changes_with_future(name, seed) for seed in range(3))


@pytest.mark.parametrize(
    ("name", "settings"),
    [("linear", {}), ("hilbert_envelope", {}), ("hampel", {"centred": True, "sigmas": 0.5})],
)
def test_that_property_catches_a_step_that_looks_ahead(name, settings):
    assert not check_step(1, {"name": name, **settings}).causal
    assert any(past_changes_with_future(name, seed, **settings) for seed in range(3))


@pytest.mark.parametrize(
    ("name", "settings", "given", "expected"),
    [
        ("range", {"low": 0, "high": 5}, [-1, 0, 5, 6], [NAN, 0, 5, NAN]),
        ("rate", {"limit": 2}, [1, 3, 6, 7], [1, 3, NAN, 7]),
        ("stuck", {"window": 2}, [1, 2, 2, 2, 2, 0, 0, 0], [1, 2, 2, NAN, NAN, 0, 0, 0]),
        ("last_value", {"longest_gap": "2min"}, [NAN, 1, NAN, NAN, NAN, 5], [NAN, 1, 1, 1, NAN, 5]),
        (
            "linear",
            {"longest_gap": 2},
            [1, NAN, NAN, 4, NAN, NAN, NAN, 8, NAN],
            [1, 2, 3, 4, NAN, NAN, NAN, 8, NAN],
        ),
        ("linear", {"longest_gap": 1}, [1, NAN, 3, NAN, NAN, 6], [1, 2, 3, NAN, NAN, 6]),
        ("moving_mean", {"window": 3, "longest_gap": 1}, [9, 1, 2, 6, NAN, NAN], [9, 1, 2, 6, 3, NAN]),
        ("moving_median", {"window": 3}, [9, 1, 2, 6, NAN], [9, 1, 2, 6, 2]),
        ("z_score", {"train": 2}, [1, 3, 7], [-1, 1, 5]),
        ("min_max", {"train": 2}, [1, 3, 7], [0, 1, 3]),
        ("max_abs", {}, [-4, 2], [-1, 0.5]),
        ("decimal", {}, [-100, 25], [-0.1, 0.025]),
        ("tanh", {}, [1, 3], [-0.761594, 0.761594]),
        ("sigmoid", {}, [1, 3], [0.268941, 0.731059]),
        ("box_cox", {}, [1, 10, 10, 100], [-2.302585, 0, 0, 2.302585]),
        ("downsample", {"step": "2min", "mode": "max"}, [1, 5, 3, NAN, NAN, 2], [1, 5, NAN, 2]),
        ("upsample", {"step": "30s", "mode": "mean", "window": 2}, [1, 3, NAN], [1, 1, 3, 2, NAN, NAN]),
        ("lags", {"by": "2min"}, [1, 2, 3], [NAN, NAN, 1]),
        ("rolling", {"window": 2, "statistics": "max"}, [1, 3, 2, NAN, 1], [NAN, 3, 3, NAN, NAN]),
        ("products", {"squares": True}, [2, 3], [4, 9]),
        ("rms", {"window": 2}, [1, 7], [NAN, 5]),
        ("crest_factor", {"window": 2}, [1, -7], [NAN, 1.4]),
        ("kurtosis", {"window": 4}, [1, 2, 3, 4], [NAN, NAN, NAN, -1.2]),
    ],
)
def test_a_step_gives_what_is_worked_out_by_hand(name, settings, given, expected):
    np.testing.assert_allclose(last(given, name, **settings), expected, atol=1e-4)


def test_spectral_steps_find_a_planted_wave():
    wave = table(5 + 2 * np.sin(np.arange(256) * 2 * np.pi * 3 / 8))  # its variance is 2
    figures = {
        name: run(wave, {"name": name}).real.values[-1, 1:]
        for name in ("fft_bands", "stft", "hilbert_envelope", "wavelet_energies")
    }
    assert figures["fft_bands"] == pytest.approx([0, 0, 2, 0])
    assert figures["stft"][2] == pytest.approx(2)
    assert figures["hilbert_envelope"] == pytest.approx([2])
    assert figures["wavelet_energies"].sum() == pytest.approx(2)
    assert figures["wavelet_energies"][0] > 1.7


@pytest.mark.parametrize("name", ["nearest_neighbours", "regression"])
def test_a_gap_is_filled_from_other_sensors_but_not_when_all_are_silent(name):
    load = np.random.default_rng(0).uniform(0, 10, 400)
    columns = np.array([2 * load + 1, load])
    columns[0, 350:356] = columns[:, 380] = NAN
    after = run(table(*columns), {"name": name, "longest_gap": 4}, train=300).real
    assert after.values[350:354, 0] == pytest.approx(2 * load[350:354] + 1, abs=0.2)
    assert np.argwhere(after.filled).tolist() == [[row, 0] for row in range(350, 354)]


@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if method.stage == "outliers"])
def test_a_planted_outlier_is_flagged_and_kept(name):
    columns = plant(1, 999)[:5]
    columns[:, 900], columns[0, 950] = [40, 0, 40, 0, 40], NAN
    after = run(table(*columns), {"name": name}, train=700).real
    flagged = after.marked(OUTLIER).any(axis=1)
    assert flagged[900]
    assert flagged.mean() < 0.05
    assert after.marked(UNJUDGED)[950].any() == (name != "hampel")
    np.testing.assert_array_equal(after.values, columns.T)


@pytest.mark.parametrize("name", ["forward_search", "backward_search", "lasso", "permutation_importance"])
def test_selection_keeps_the_sensors_that_make_the_target(name):
    noise = np.random.default_rng(0).normal(size=(6, 400))
    count = {} if name == "lasso" else {"count": 2}
    after = run(table(noise[1] - noise[4], *noise), {"name": name, "target": "c0", **count})
    assert after.real.names == ["c0", "c2", "c5"]


def test_constant_sparse_and_twin_sensors_are_dropped():
    one, two = np.random.default_rng(0).normal(size=(2, 50))
    before = table(one, np.full(50, 61.7), -3 * one, two, np.where(two > 1, two, NAN))
    steps = ({"name": name} for name in ("drop_sparse_sensors", "variance", "correlation_clusters"))
    assert run(before, *steps).real.names in (["c0", "c3"], ["c2", "c3"])


@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if method.stage == "reduce"])
def test_the_first_component_follows_a_planted_source(name):
    random = np.random.default_rng(0)
    source = np.sin(np.arange(600) / 25)
    columns = [*(source * gain + random.normal(0, 0.1, 600) for gain in (1, 2, -1, 3, 1)), source > 0]
    step = {"name": name, **NEEDED.get(name, {}), "components": 1} | (
        {"epochs": 100} if name == "autoencoder" else {}
    )
    after = run(table(*columns), step, train=400).real
    assert abs(np.corrcoef(after.values[400:, -1], source[400:])[0, 1]) > 0.9


@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if method.stage == "augment"])
def test_copies_come_from_training_rows_and_pass_through_later_steps(name):
    wave = 50 + np.sin(np.arange(300) / 30)
    after = run(table(wave), {"name": name, "copies": 2}, {"name": "z_score"}, train=200)
    real = (wave - wave[:200].mean()) / wave[:200].std()
    assert after.real.values[:, 0] == pytest.approx(real)
    one, two = (copy.values[:, 0] for copy in after.copies)
    assert 0 < np.abs(one - real[:200]).mean() < 0.4
    assert not np.allclose(one, two)


def test_nothing_reaches_across_a_dropped_row():
    before = table([1, 2, 3, 4], [1, NAN, 1, 1])
    after = run(
        before, {"name": "drop_sparse_rows"}, {"name": "last_value"}, {"name": "lags", "sensors": "c0"}
    ).real
    assert after.kept.tolist() == [True, False, True, True]
    np.testing.assert_array_equal(after.values[:, 2], [NAN, NAN, NAN, 3])


def test_the_manual_lists_the_steps_as_they_are_declared():
    assert steps_page.PAGE.read_text("utf-8") == steps_page.page(), "Run python scripts/steps.py."


def test_hampel_takes_a_spike_and_leaves_a_ramp():
    load = np.interp(np.arange(200), [100, 104], [0, 80]) + np.random.default_rng(0).normal(0, 0.1, 200)
    load[150] += 5
    assert np.flatnonzero(np.isnan(last(load, "hampel", centred=True, action="remove"))).tolist() == [150]


def test_a_gap_beside_a_dropped_row_is_not_filled():
    before = table([1, 2, NAN, 4, NAN, 6], [1, NAN, 1, 1, 1, 1])
    after = run(before, {"name": "drop_sparse_rows", "sensors": "c1"}, {"name": "linear"}).real
    np.testing.assert_array_equal(after.values[:, 0], [1, NAN, NAN, 4, 5, 6])
