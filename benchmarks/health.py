"""The support vector density beside Parzen's and scikit-learn's, and the health index on SKAB and Tennessee Eastman."""

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.neighbors import KernelDensity

from benchmarks.measuring import END, command, compare, seconds, store
from benchmarks.units import simulate_unit
from sensorsift.analytics.health.density import parzen, support_vector_density
from sensorsift.analytics.health.model import SMOOTHING, fit_model, smoothed
from sensorsift.analytics.health.pca import fit_components
from sensorsift.app.demo.simulation import Simulation
from sensorsift.app.workflows.baselining import fit_baseline
from sensorsift.app.workflows.health import assess
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, Period, iso
from tests.conftest import PUBLIC_DATA


def mixture(seeds=range(100, 150)):
    mesh, rows = np.linspace(-5, 9, 700), []
    truth = 0.2 * norm.pdf(mesh) + 0.8 * norm.pdf(mesh, 4)
    for rng in map(np.random.default_rng, seeds):
        points = (rng.normal(size=100) + 4 * (rng.random(100) < 0.8))[:, None]
        fits = support_vector_density(points), parzen(points)
        rows.append(
            [
                *(np.trapezoid((np.exp(fit.log_at(mesh[:, None])) - truth) ** 2, mesh) for fit in fits),
                len(fits[0].weights),
            ]
        )
    (ours, theirs, count), most = np.mean(rows, axis=0), np.max(rows, axis=0)[2]
    print(
        f"mixture, {len(rows)} draws: error {ours:.4f}, Parzen {theirs:.4f}; "
        f"{count:.1f} support vectors, at most {most:.0f}"
    )


def speed():
    points, later = np.random.default_rng(0).normal(size=(2, 5000, 2))
    ours, theirs = support_vector_density(points), KernelDensity(bandwidth="scott").fit(points)
    compare(
        "scoring 5,000 points",
        seconds(lambda: ours.log_at(later)),
        "KernelDensity",
        seconds(lambda: theirs.score_samples(later), 2),
        10,
    )
    with store(simulate_unit(END, 3, days=31, every=1)[0]) as address:
        taken, peak = command("health", "--baseline", iso(END - 31 * DAY), iso(END - DAY), "--db", address)
    print(
        f"`health` with a month of minutes of 12 sensors as baseline: {taken:.1f} s, {peak:.0f} MB",
        flush=True,
    )


def skab():
    alarms, truth = {"density": [], "pca": []}, []
    for path in sorted((PUBLIC_DATA / "skab").glob("*.csv")):
        frame, plant = pd.read_csv(path, sep=";", index_col=0, parse_dates=True), Simulation()
        times = frame.index.as_unit("us").asi8
        for name in frame.columns[:8]:
            plant.add(Sensor(name), times, frame[name].to_numpy(), 9)
        truth += (frame["anomaly"][400:] > 0).tolist()
        with store(plant) as address:
            snapshot = Workspace(address).snapshot()
            for method, own in alarms.items():
                baseline = fit_baseline(snapshot, Selection(), Period(int(times[0]), int(times[400])), method)
                health = assess(snapshot, baseline, Period(int(times[400]), int(times[-1]) + 1))
                own += (health.codes[health.times.searchsorted(times[400:])] >= 2).tolist()
    for method, own in alarms.items():
        found, real = np.array(own), np.array(truth)
        print(
            f"SKAB, {method}: F1 {2 * (found & real).sum() / (found.sum() + real.sum()):.3f}, "
            f"false alarms {found[~real].mean():.1%}",
            flush=True,
        )


def tennessee_eastman():
    """Missed detections, with each limit at the tenth-highest value of the normal test run."""
    folder = PUBLIC_DATA / "tep"
    train, normal = np.loadtxt(folder / "d00.dat").T, np.loadtxt(folder / "d00_te.dat")
    mean, scale = train.mean(axis=0), train.std(axis=0, ddof=1)
    components, model = (
        fit_components((train - mean) / scale, 11),
        fit_model(smoothed(train)[SMOOTHING:], "density"),
    )
    statistics = (
        lambda x: components.t2((x - mean) / scale),
        lambda x: components.q((x - mean) / scale),
        lambda x: model.ratios(smoothed(x)),
    )
    table = pd.read_csv(folder / "published.csv", index_col=0)
    for name, statistic in zip(("T2", "Q", "density"), statistics, strict=True):
        limit = np.sort(statistic(normal))[-10]
        table[name] = [
            np.mean(statistic(np.loadtxt(folder / f"d{fault:02}_te.dat"))[160:] <= limit)
            for fault in table.index
        ]
    return table


def run():
    mixture()
    speed()
    if PUBLIC_DATA.exists():
        skab()
        print(tennessee_eastman().round(3).to_string())
