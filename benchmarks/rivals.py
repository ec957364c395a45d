"""Index decomposition beside four other ways to pick the data, each followed by the same Mann-Kendall test.

The grouping-aggregation paper names its rivals without defining them, so the definitions here are ours.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from fastdtw import fastdtw
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPRegressor

from benchmarks.measuring import END, store
from benchmarks.units import simulate_unit
from sensorsift.analytics.conditions.decomposition import STOPPED_SHARE, two_means_threshold
from sensorsift.analytics.trend.methods import textbook
from sensorsift.analytics.trend.results import Points
from sensorsift.app.workflows.trending import ALPHA, find_trend, rank_trends
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.selection import Selection
from sensorsift.plant.time import DAY

# A unit has five temperatures and five vibrations, and one of each degrades.
SEEDS = range(700, 720)
DAYS, EVERY = 30, 5
KINDS = {"°C": "temperature", "mm/s": "vibration"}
SIGNALS = Selection(("*.S*",))


@dataclass(frozen=True)
class Windows:
    """A row for each window, and a column for each of its readings."""

    middles: IntArray
    signal: FloatArray
    power: FloatArray
    stopped: float
    """The power up to which the unit counts as stopped."""

    @property
    def running(self):
        return np.flatnonzero(self.power.mean(axis=1) > self.stopped)

    def means(self, rows):
        """The points of these windows, and the power at each."""
        return Points(self.middles[rows], self.signal[rows].mean(axis=1)), self.power[rows].mean(axis=1)

    def power_at(self, points):
        return self.power[self.middles.searchsorted(points.times)].mean(axis=1)


class Result(NamedTuple):
    degrades: bool
    rising: bool
    sen: float
    kept: float
    sd: float
    lfs: float
    src: float


def cut(snapshot, subject):
    """The windows that index decomposition uses. The simulated readings are regular and have no gaps."""
    signal, power = (next(snapshot.read([sensor])) for sensor in (subject.sensor, subject.driver))
    size = subject.window // (signal.times[1] - signal.times[0])
    return Windows(
        signal.times[::size] + subject.window // 2,
        signal.values.reshape(-1, size),
        power.values.reshape(-1, size),
        STOPPED_SHARE * subject.rated,
    )


def down_sampled(windows):
    """The middle reading of each window, where the unit runs at that moment."""
    middle = windows.signal.shape[1] // 2
    rows = windows.power[:, middle] > windows.stopped
    return Points(windows.middles[rows], windows.signal[rows, middle]), windows.power[rows, middle]


def most_usual(windows, oddness):
    """The running windows in the lower of two clusters of oddness, split as the influences are."""
    rows = windows.running
    pairs = np.stack([windows.signal[rows], windows.power[rows]], axis=-1)
    scores = oddness((pairs - pairs.mean(axis=(0, 1))) / pairs.std(axis=(0, 1)))
    # Without the logarithm, a few extreme windows would be a cluster of their own and nearly all would stay.
    scores = np.log(np.maximum(scores, scores[scores > 0].min()))
    return windows.means(rows[scores <= two_means_threshold(scores)])


def warping_distances(pairs):
    """To the window that is nearest to the median one."""
    reference = pairs[np.abs(pairs - np.median(pairs, axis=0)).sum(axis=(1, 2)).argmin()]
    return np.array([fastdtw(window, reference, radius=1, dist=math.dist)[0] for window in pairs])


def pca_indices(pairs):
    """T² plus Q, each over its mean, with the components that hold 95% of the variance."""
    table = pairs.reshape(len(pairs), -1)
    model = PCA(0.95, svd_solver="full").fit(table)
    scores = model.transform(table)
    t2 = (scores**2 / model.explained_variance_).sum(axis=1)
    q = ((table - model.inverse_transform(scores)) ** 2).sum(axis=1)
    return t2 / t2.mean() + q / q.mean()


def autoencoder_errors(pairs):
    table = pairs.reshape(len(pairs), -1)
    model = MLPRegressor(
        hidden_layer_sizes=(16, 2, 16),
        activation="tanh",
        learning_rate_init=0.01,
        max_iter=1000,
        random_state=0,
    )
    return ((table - model.fit(table, table).predict(table)) ** 2).mean(axis=1)


def picks(windows, published):
    """Each method's points, and the power at each."""
    return {
        "Every running window": windows.means(windows.running),
        "Fast-DTW": most_usual(windows, warping_distances),
        "PCA": most_usual(windows, pca_indices),
        "Down-sampling": down_sampled(windows),
        "Autoencoder": most_usual(windows, autoencoder_errors),
        "`published`": (published, windows.power_at(published)),
    }


def stability(points, power):
    """The paper's SD, LFS (per day) and SRC, the last two without their sign."""
    slope = np.polyfit((points.times - points.times[0]) / DAY, points.values, 1)[0]
    return points.values.std(ddof=1), abs(slope), abs(spearmanr(points.values, power).statistic)


def judge(snapshot, robust, degrades):
    """Every method's result for one signal."""
    sensor = robust.sensor
    published = find_trend(snapshot, sensor, SIGNALS, Tuning("published", driver=f"{sensor.asset}.P"))
    windows = cut(snapshot, published.subject)

    def result(rising, trend, points, power):
        kept = len(points.times) / len(windows.middles)
        return Result(degrades, rising, trend.slope.per_day, kept, *stability(points, power))

    for method, (points, power) in picks(windows, published.points).items():
        trend = textbook(points)
        yield method, result(trend.test.p <= ALPHA and trend.test.s > 0, trend, points, power)
    points = find_trend(snapshot, sensor, SIGNALS, Tuning("robust")).points
    yield "`robust`", result(robust.verdict == "rising", robust.trend, points, windows.power_at(points))


def f1(called, degrades):
    return 2 * np.sum(called & degrades) / (called.sum() + degrades.sum())


def report(method, results):
    degrades, rising, sen, kept, *measures = map(np.array, zip(*results, strict=True))
    # The paper also holds Sen's slope to a limit that it does not give. No limit can beat the best in hindsight.
    ceiling = max((f1(rising & (sen >= limit), degrades) for limit in sen[rising]), default=0)
    sd, lfs, src = (np.median(measure[~degrades]) for measure in measures)
    print(
        f"| {method} | {np.mean(rising == degrades):.2f} | {rising[degrades].mean():.2f} "
        f"| {f1(rising, degrades):.2f} | {ceiling:.2f} | {kept.mean():.0%} | {sd:#.3g} | {lfs:#.2g} | {src:.2f} |",
        flush=True,
    )


def run():
    units = [simulate_unit(END, seed, days=DAYS, every=EVERY) for seed in SEEDS]
    truth = {name: slope > 0 for _, slopes in units for name, slope in slopes.items()}
    results = {kind: defaultdict(list) for kind in KINDS.values()}
    with store(*(plant for plant, _ in units)) as address:
        snapshot = Workspace(address).snapshot()
        for robust in rank_trends(snapshot, SIGNALS, Tuning("robust"), lambda *_: None).outcomes:
            for method, result in judge(snapshot, robust, truth[robust.sensor.name]):
                results[KINDS[robust.sensor.unit]][method].append(result)
    for kind, by_method in results.items():
        degrades = [result.degrades for result in by_method["`robust`"]]
        print(f"\n{len(degrades)} {kind} signals, of which {sum(degrades)} degrade")
        print("| Method | Accuracy | Recall | F1 | F1, best limit | Kept | SD | LFS | SRC |")
        for method, own in by_method.items():
            report(method, own)
