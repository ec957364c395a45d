"""Whether feedback sorts windows better, and whether steady windows forecast better than raw readings."""

from collections import defaultdict

import numpy as np

from benchmarks.measuring import END, store
from benchmarks.units import simulate_unit
from sensorsift.analytics.conditions.decomposition import Load, decompose
from sensorsift.analytics.learning import forecast as forecasting
from sensorsift.analytics.learning.feedback import tune_threshold
from sensorsift.analytics.trend.results import Points
from sensorsift.app.demo.simulation import lagged
from sensorsift.app.workflows.trending import find_trend
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import DAY, MINUTE, Period

WINDOW = 100


def quiet(share):
    pass


def bearing(seed):
    """Readings, load, and for each window whether its true temperature moves by under 3% of the running range."""
    rng = np.random.default_rng(seed)
    n = 600 * WINDOW
    spell = np.cumsum(rng.random(n) < 1 / rng.uniform(300, 900))
    load = (rng.uniform(0.3, 1, n) * (rng.random(n) > 0.15))[spell]
    true = lagged(10 * (load > 0) + 20 * load, rng.uniform(30, 120))
    values = (40 + true + rng.normal(0, rng.uniform(0.05, 0.3), n)).round(1)
    is_steady = np.ptp(true.reshape(-1, WINDOW), axis=1) < 0.03 * 14
    return (
        Readings.good(np.arange(n) * MINUTE, values),
        Load(load + rng.normal(0, 0.003, n) * (load > 0), 1),
        is_steady,
    )


def sorting(seeds=range(100, 130)):
    scores = defaultdict(list)
    for seed in seeds:
        signal, load, is_steady = bearing(seed)

        def split(signal=signal, load=load, **options):
            return decompose(signal, load, Period(0, len(signal) * MINUTE), WINDOW * MINUTE, **options)

        paper, ours = split(published=True), split()
        ways = {
            "fixed threshold of 0.6": split(published=True, eta3=0.6),
            "k-means": paper,
            "feedback": split(published=True, eta3=tune_threshold(signal, paper, quiet).after),
            "the default rule": ours,
            "the default rule with feedback": split(eta3=tune_threshold(signal, ours, quiet).after),
        }
        for name, segments in ways.items():
            scores[name].append(np.mean(((segments.labels == "C4") == is_steady)[paper.by_influence]))
    for name, own in scores.items():
        print(f"C3/C4 accuracy, {name}: {np.mean(own):.1%}, at worst {min(own):.1%}", flush=True)


def r_squared(predicted, wanted):
    return 1 - np.nanmean((predicted - wanted) ** 2) / np.nanvar(wanted)


def forecasts(seeds=range(200, 208)):
    units = [simulate_unit(END, seed, signals=5, days=90) for seed in seeds]
    scores, ratios, covered = defaultdict(list), [], []
    unseen = slice(forecasting.TRAINING_STEPS - forecasting.CONTEXT, None)
    with store(*(plant for plant, _ in units)) as address:
        snapshot = Workspace(address).snapshot()
        for sensor in [snapshot.sensor(name) for _, truth in units for name in truth]:
            readings = next(snapshot.read([sensor]))
            edges = np.linspace(END - 90 * DAY, END, forecasting.STEPS + 1).astype(np.int64)
            raw = forecasting.in_steps(Points(readings.times, readings.values), edges)
            for method in ("published", "robust"):
                points = find_trend(snapshot, sensor, Selection(), Tuning(method)).points
                steady = forecasting.in_steps(points, edges)
                # The raw-trained forecasts are moved to the steady level, so that a mere offset does not count.
                offset = np.nanmean((steady - raw)[: forecasting.TRAINING_STEPS])
                for name, own in (("steady windows", steady), ("raw readings", raw + offset)):
                    predicted = forecasting.learn_and_predict(own, forecasting.TRAINING_STEPS, quiet)
                    scores[method, name].append(
                        r_squared(predicted[unseen], forecasting.ahead_of(steady)[unseen])
                    )
            early = points.times < END - 10 * DAY
            result = forecasting.forecast(Points(points.times[early], points.values[early]), quiet)
            came = forecasting.in_steps(
                points, np.r_[result.times, result.times[-1] + result.step] - result.step // 2
            )
            covered += ((result.low <= came) & (came <= result.high))[np.isfinite(came)].tolist()
            last = result.past[np.isfinite(result.past)][-1]
            ratios.append(np.sqrt(np.nanmean((result.values - came) ** 2) / np.nanmean((last - came) ** 2)))
    for (method, name), own in scores.items():
        print(f"median R-squared on {method} targets, trained on {name}: {np.median(own):.2f}")
    print(
        f"{len(ratios)} forecasts of ten withheld days: {np.median(ratios):.2f} times the naive error, better in "
        f"{np.mean(np.less(ratios, 1)):.0%}; the interval covers {np.mean(covered):.0%}"
    )


def run():
    sorting()
    forecasts()
