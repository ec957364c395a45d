"""How often each trend method is right, and the speed of Mann-Kendall beside pymannkendall."""

import numpy as np
import pymannkendall

from benchmarks.measuring import END, command, compare, python, seconds, store
from benchmarks.units import simulate_unit
from sensorsift.analytics.trend.kendall import mann_kendall, sen_slope
from sensorsift.app.workflows.trending import rank_trends
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.selection import Selection

A_MILLION = """
import numpy as np
from sensorsift.analytics.trend.kendall import mann_kendall, sen_slope
days = np.arange(1e6) / 1440
values = (days / 300 + np.random.default_rng(0).normal(size=len(days))).round(1)
mann_kendall(values), sen_slope(days, values)
"""


def accuracy(seeds=range(100, 140)):
    units = [simulate_unit(END, seed) for seed in seeds]
    truth = {name: slope for _, slopes in units for name, slope in slopes.items()}
    with store(*(plant for plant, _ in units)) as address:
        snapshot = Workspace(address).snapshot()
        for method in ("robust", "published", "plain"):
            outcomes = rank_trends(snapshot, Selection(("*.S*",)), Tuning(method), lambda *_: None).outcomes
            slopes = np.array([truth[outcome.sensor.name] for outcome in outcomes])
            rising = np.array([outcome.verdict == "rising" for outcome in outcomes])
            f1 = 2 * np.sum(rising & (slopes > 0)) / (rising.sum() + np.sum(slopes > 0))
            false = np.mean([o.is_trending for o, slope in zip(outcomes, slopes, strict=True) if not slope])
            covered = [
                bool(o.trend) and o.trend.slope.low <= s <= o.trend.slope.high
                for o, s in zip(outcomes, slopes, strict=True)
            ]
            print(
                f"{method}, {len(truth)} signals: F1 {f1:.2f}, healthy called trending {false:.1%}, "
                f"interval covers {np.mean(covered):.0%}",
                flush=True,
            )


def speed():
    days = np.arange(10_000.0)
    values = days / 5000 + np.random.default_rng(1).normal(size=len(days))
    for what, own in (("10,000 points", values), ("10,000 points with ties", values.round(1))):
        ours = seconds(lambda own=own: (mann_kendall(own), sen_slope(days, own)), 20)
        compare(
            what, ours, "pymannkendall", seconds(lambda own=own: pymannkendall.original_test(own), 2), 100
        )
    print("a million points: {:.1f} s, {:.0f} MB".format(*python("-c", A_MILLION)), flush=True)


def size():
    for signals in (20, 200):
        with store(simulate_unit(END, 1, signals=signals, days=365, every=1)[0]) as address:
            taken, peak = command("trend", "--db", address)
            print(
                f"`trend`, a year of minutes for {signals} signals: {taken:.1f} s, {peak:.0f} MB", flush=True
            )


def run():
    accuracy()
    speed()
    size()
