import sys

import numpy as np
import pandas as pd
import pytest

from sensorsift.analytics.learning.forecast import forecast
from sensorsift.analytics.trend.results import Points
from sensorsift.plant.time import HOUR
from tests.plants import machine, minutes


def test_feedback_takes_out_a_gentle_climb_that_only_later_windows_have(sift, load):
    random = np.random.default_rng(0)
    windows, ramp = random.normal(0, 0.1, (900, 100)), np.linspace(-0.5, 0.5, 100)
    windows[:300:5] += 5 * ramp
    climbing = np.arange(300, 900, 3)
    windows[climbing] += 0.4 * ramp + 0.5 * np.sin(ramp * 6 * np.pi) ** 2
    load(pd.DataFrame({"T": 50 + windows.ravel()}, minutes(90_000)))
    result, again = (
        sift("segment", "T", "--method", "published", "--feedback", "--json").json for _ in range(2)
    )
    path, conditions = result["feedback"]["path"], np.array([own["condition"] for own in result["windows"]])
    path = [own for own in path if own["cycle"] == 1]
    assert [own["eta3"] for own in path] == pytest.approx(0.5 + 0.02 * np.arange(len(path)))
    assert [own["passing"] >= 0.95 for own in path] == [False] * (len(path) - 1) + [True]
    assert np.mean(conditions[climbing] == "C3") > 0.85
    assert np.mean(np.delete(conditions, climbing)[300:] == "C4") > 0.8
    assert result == again


def test_a_forecast_carries_planted_wear_on_and_beats_the_naive_one(sift, load):
    load(machine(days=64, wear=16))
    result = sift("forecast", "Bearing", "--json").json
    values = [own["value"] for own in result["points"]]
    assert values[-1] - values[0] == pytest.approx(16 / 64 * 7.5, abs=0.6)
    assert result["error"] < result["naive_error"] / 2


def test_the_last_quarter_is_unseen_and_widens_the_interval():
    times, noise = np.arange(1280) * HOUR, np.random.default_rng(0).normal(0, 1, 1280)
    calm, upset = (
        forecast(Points(times, noise + rise * (times > 1100 * HOUR)), lambda _: None) for rise in (0, 20)
    )
    assert calm.error == pytest.approx(10**-0.5, rel=0.35)
    assert (calm.low < 0).all()
    assert (calm.high > 0).all()
    assert upset.error > 5
    assert (upset.high - upset.low).min() > 10


@pytest.mark.parametrize("command", [("forecast", "Bearing"), ("segment", "Bearing", "--feedback")])
def test_too_little_data_and_a_missing_extra_are_named(sift, load, monkeypatch, command):
    load(machine(days=3))
    assert "Choose a" in sift(*command, code=2).err
    monkeypatch.setitem(sys.modules, "jax", None)
    assert 'pip install ".[deep]"' in sift(*command, code=2).err
