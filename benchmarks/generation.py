"""Sample generation: the paper's test, a ring, dissolved gases cut to ten samples a class, and episodes."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import qmc, wasserstein_distance_nd
from sklearn.metrics import f1_score, r2_score

from benchmarks.measuring import command, show
from sensorsift.analytics.generation.episodes import generate_episodes
from sensorsift.analytics.generation.results import Episode, Method, Options
from sensorsift.analytics.generation.scaling import Scale
from sensorsift.analytics.generation.tables import draw_values, generate_rows
from sensorsift.analytics.generation.trial import classify
from sensorsift.app.workflows.workspace import silently
from tests.conftest import PUBLIC_DATA
from tests.samples import growing_fault, ring, square, surface

SEEDS = 10


def inputs_by(method, values, classes, count, seed):
    return draw_values(values, classes, Options(count, method, seed), lambda _: None)


def papers_test():
    """Measured on the unit square itself, where the report scales by the originals' range."""
    for method in Method:
        figures = []
        for seed in range(SEEDS):
            table = square(seed=seed)
            result = generate_rows(table, Options(400, method, seed, target="y"), silently)
            old, new = (own[["x1", "x2"]].to_numpy() for own in (table, result.rows))
            figures.append(
                {
                    "EMD": wasserstein_distance_nd(old, new),
                    "discrepancy": qmc.discrepancy(np.vstack([old, new]), method="L2-star"),
                    "nearest": result.quality.nearest_original,
                    "correlation": abs(np.corrcoef(old.T) - np.corrcoef(new.T)).max(),
                    "R2": r2_score(surface(*new.T), result.rows["y"]),
                    **{
                        n: getattr(result.quality, n)
                        for n in ("completeness", "coverage", "overlap", "recognition")
                    },
                }
            )
        frame = pd.DataFrame(figures)
        both = ((frame["EMD"] <= 0.0626) & (frame["discrepancy"] <= 0.0129)).sum()
        means = ", ".join(f"{name} {value:.4f}" for name, value in frame.mean().items())
        print(f"{method}: {means}; both targets on {both} of {SEEDS} seeds", flush=True)


def rings():
    for method in Method:
        new = [inputs_by(method, ring(seed=s).to_numpy(), np.zeros(200, int), 400, s)[0] for s in range(3)]
        print(
            f"{method}: {np.mean(abs(np.hypot(*np.vstack(new).T) - 1) < 0.1):.1%} within 0.1 of the ring",
            flush=True,
        )


def gases():
    table = pd.read_csv(PUBLIC_DATA / "gases.csv")
    classes, values, scores = pd.factorize(table.pop("fault"))[0], table.to_numpy(), []
    for seed in range(SEEDS):
        seen = table.groupby(classes).sample(10, random_state=seed).index.to_numpy()
        unseen, real = np.setdiff1d(table.index, seen), (values[seen], classes[seen])
        added = {method.value: inputs_by(method, *real, 300, seed) for method in (Method.SMOTE, Method.GPNN)}
        scale, score = Scale.fit(values[seen]), {}
        for name, (new, kinds) in ({"none": (values[:0], classes[:0])} | added).items():
            features = scale.to_cube(np.vstack([real[0], new]))
            guesses = classify(features, np.r_[real[1], kinds], scale.to_cube(values[unseen]), seed)
            score[name] = f1_score(classes[unseen], guesses, average="macro")
        scores.append(score)
    frame = pd.DataFrame(scores)
    for name, own in frame.items():
        gain = own - frame["none"]
        print(
            f"gases, {name}: macro-F1 {own.mean():.3f}, gain {gain.mean():+.3f} (standard error {gain.sem():.3f})"
        )


def episodes():
    originals = [Episode("drift", 6000, growing_fault(seed=n, middle=0.5 + n / 20)) for n in range(4)]
    made = {"originals": np.array([own.values for own in originals])}
    for method in (Method.GPNN, Method.SMOTE):
        rows = generate_episodes(originals, ["a", "b"], Options(30, method), silently).rows
        made[method.value] = rows[["a", "b"]].to_numpy().reshape(30, -1, 2)
    for name, values in made.items():
        bends = np.diff(values, 2, axis=1).reshape(-1, 2) / np.sqrt(6)
        print(
            f"episodes, {name}: noise {bends.std(0).round(2)}, correlated at {np.corrcoef(bends.T)[0, 1]:.2f}"
        )


def timing():
    with tempfile.TemporaryDirectory() as folder:
        square().to_csv(table := Path(folder, "square.csv"), index=False)
        took, peak = command(
            "generate", table, "--count", 400, "--target", "y", "--out", Path(folder, "new.csv")
        )
    print(f"generate, 400 from 280 with the report: {show(took)} (target 60 s), {peak:.0f} MB", flush=True)


def run():
    timing()
    papers_test()
    rings()
    episodes()
    if PUBLIC_DATA.exists():
        gases()
