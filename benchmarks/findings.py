"""How often the findings are right, beside detectors on the 20 features that are told the true count."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.stats import gaussian_kde
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor

from benchmarks.measuring import END, command, seconds, show, store
from benchmarks.rooms import break_one, simulate_room
from sensorsift.analytics.noise import noise_level
from sensorsift.app.demo.pot_room import simulate_pot_room
from sensorsift.app.demo.simulation import Simulation
from sensorsift.app.workflows.finding import survey
from sensorsift.app.workflows.fleet import load_fleet
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, MINUTE
from tests.conftest import PUBLIC_DATA


def findings_of(plant, selection=Selection()):  # noqa: B008
    with store(plant) as address:
        snapshot = Workspace(address).snapshot()
        return survey(snapshot, selection).findings, load_fleet(snapshot, selection, None).features


def rivals(features, count):
    z = ((features - features.mean()) / features.std()).dropna(axis=1).to_numpy()
    plane = PCA(2).fit_transform(z).T
    scores = {
        "PCA with density": gaussian_kde(plane)(plane),
        "isolation forest": IsolationForest(random_state=0).fit(z).score_samples(z),
        "LOF": LocalOutlierFactor().fit(z).negative_outlier_factor_,
    }
    return {name: set(features.index[np.argsort(own)[:count]]) for name, own in scores.items()}


def accuracy(seeds=range(1000, 1060), verbose=False):
    tally, by_sensor = Counter(), Counter()
    for seed in seeds:
        plant = simulate_room(END, seed)
        findings, features = findings_of(plant)
        left = list(findings)
        for fault in plant.planted:
            match = next((finding for finding in left if set(finding.sensors) & set(fault.sensors)), None)
            tally.update(planted=1, found=bool(match), kind=bool(match) and match.kind == fault.kind)
            left = [finding for finding in left if finding is not match]
            if fault.kind == "hot spot":
                blamed = any(
                    f.verdict == "instrument" and set(f.sensors) & set(fault.sensors) for f in findings
                )
                tally.update(hot=1, blamed=blamed)
            if verbose and (not match or match.kind != fault.kind):
                print(seed, fault.kind, len(fault.sensors), "->", match and (match.kind, match.reason))
        tally.update(false=len(left))
        for finding in left if verbose else ():
            print(seed, "false", finding.sensors[0], finding.kind, f"{finding.strength:.1f}", finding.reason)
        truth = {name for fault in plant.planted for name in fault.sensors}
        named = {"findings": {name for finding in findings for name in finding.sensors}} | rivals(
            features, len(truth)
        )
        for method, names in named.items():
            by_sensor.update(
                {(method, "right"): 2 * len(names & truth), (method, "all"): len(names) + len(truth)}
            )
    f1 = 2 * tally["found"] / (tally["planted"] + tally["found"] + tally["false"])
    print(
        f"{tally['planted']} faults in {len(seeds)} rooms: F1 {f1:.3f}, kind right {tally['kind'] / tally['found']:.1%}"
    )
    print(f"hot spots called instrument: {tally['blamed']} of {tally['hot']}")
    print(
        "F1 by sensor:",
        ", ".join(f"{m} {by_sensor[m, 'right'] / by_sensor[m, 'all']:.3f}" for m in named),
        flush=True,
    )


def false_findings(seeds=range(2000, 2060), verbose=False):
    count = days = 0
    for seed in seeds:
        findings, features = findings_of(simulate_room(END, seed, faulty=False))
        count, days = count + len(findings), days + len(features)
        for finding in findings if verbose else ():
            print(seed, finding.sensors[0], finding.kind, f"{finding.strength:.1f}", finding.reason)
    print(
        f"false findings: {count} in {days:,} healthy sensor-days, {1000 * count / days:.2f} in 1,000",
        flush=True,
    )


def real_traces(name, trials=12):
    """A fault's size is in standard deviations of the trace that it is planted in."""
    frame = pd.read_csv(PUBLIC_DATA / name, index_col=0, parse_dates=True)
    frame, rng = frame.iloc[-240:], np.random.default_rng(0)
    times, whole = frame.index.as_unit("us").asi8, frame.columns[frame.notna().all() & (frame.std() > 0)]
    kinds, selection = ("stuck", "spikes", "noisy", "step", "drift"), Selection(start=int(times[0]))

    def odd(table):
        plant = Simulation()
        for column in table:
            plant.add(Sensor(column), times, table[column].to_numpy(), 6)
        return {name for finding in findings_of(plant, selection)[0] for name in finding.sensors}

    untouched = odd(frame)
    print(f"{name}: {len(untouched)} of {frame.shape[1]} sensors in findings untouched. Recall by size:")
    for size in (1, 3, 10, 30):
        hits = Counter()
        for _ in range(trials):
            table, victims = (
                frame.copy(),
                rng.choice(whole.difference(list(untouched)), len(kinds), replace=False),
            )
            for kind, column in zip(kinds, victims, strict=True):
                values = table[column].to_numpy(copy=True)
                break_one(
                    rng, kind, values[rng.integers(60, 180) :], 1, size * values.std(), noise_level(values)
                )
                table[column] = values
            named = odd(table)
            hits.update({kind: column in named for kind, column in zip(kinds, victims, strict=True)})
        print(f"  {size:2} sd:", ", ".join(f"{kind} {hits[kind] / trials:.0%}" for kind in kinds), flush=True)


def speed(cells):
    with store(simulate_pot_room(END, 9, cells=cells, days=2)) as address:
        snapshot, ends = Workspace(address).snapshot(), (END - back * MINUTE for back in range(99))
        days = (Selection(("*.TC*",), start=end - DAY, end=end) for end in ends)  # so that nothing is cached
        ours = seconds(lambda: survey(snapshot, next(days)), 4)
        features = seconds(lambda: load_fleet(snapshot, next(days), None), 4)
        (whole, peak), (other, _) = (command(name, "--db", address) for name in ("findings", "features"))
    print(
        f"{22 * cells:,} sensors: {show(ours)}, {ours / features:.1f} times the features (target 3); "
        f"as commands {whole / other:.1f} times, {peak:.0f} MB",
        flush=True,
    )


def run():
    accuracy()
    false_findings()
    for name in ("motes.csv", "servers.csv") if PUBLIC_DATA.exists() else ():
        real_traces(name)
    speed(34)
    speed(455)
