"""Flag odd values, or odd rows. A row with a gap cannot be judged as a whole, and is marked so."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from sensorsift.analytics.noise import noise_level, resolution
from sensorsift.analytics.preparation.declaring import (
    Apply,
    Rows,
    Stage,
    about,
    step,
)
from sensorsift.analytics.preparation.fitting import (
    SAMPLE,
    on_whole_rows,
    scaled,
    whole_rows,
)
from sensorsift.analytics.preparation.results import (
    HELD,
    OUTLIER,
    UNJUDGED,
    Table,
)
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import BoolArray, FloatArray

Action = Annotated[Literal["flag", "remove"], about("Removing leaves a gap.")]
Share = Annotated[float, about("The share of training rows that counts as odd.", gt=0, le=0.5)]
Neighbours = Annotated[int, about("How many rows make a neighbourhood.", ge=2, le=200)]
Score = Callable[[FloatArray], FloatArray]
"""The lower, the odder."""
MCD_COMPONENTS = 20
LONGEST_WINDOW = 5000


def _acted_on(table: Table, odd: BoolArray, action: str) -> Table:
    flagged = replace(table, marks=table.marks | odd * OUTLIER)
    return flagged.without(odd) if action == "remove" else flagged


def _by_row(train: Table, learn: Callable[[FloatArray], Score], share: float, action: str) -> Apply:
    """Every other sampled row sets the threshold, since a model is too fond of the rows that it has seen."""
    (rows,) = whole_rows(train, most=2 * SAMPLE)
    score = learn(rows[::2])
    threshold = np.quantile(score(rows[1::2]), share)

    def apply(table: Table) -> Table:
        scores = on_whole_rows(score, table.values, 1)
        return _acted_on(
            replace(table, marks=table.marks | np.isnan(scores) * UNJUDGED), scores < threshold, action
        )

    return apply


@step(Stage.OUTLIERS, causal=True)
def hampel(
    train: Table,
    window: Annotated[Rows, about("Up to 5,000 rows to compare with.")] = 15,
    sigmas: Annotated[float, about("How many robust standard deviations are too many.", gt=0)] = 4.0,
    centred: Annotated[bool, about("Look both ways. It spares real jumps, and is not causal.")] = False,
    action: Action = "flag",
) -> Apply:
    """Flag single readings far from the moving median, except of states. The scale is never below the training noise
    or last digit."""
    if window > LONGEST_WINDOW:
        raise BadInput(f"`window` is at most {LONGEST_WINDOW:,} rows, and has {window:,}. Downsample first.")
    columns = (column[~np.isnan(column)] for column in train.without(train.marked(HELD)).values.T)
    floor = np.where(
        train.states, np.inf, [max(noise_level(column), resolution(column)) for column in columns]
    )

    def apply(whole: Table) -> Table:
        table = whole.without(held := whole.marked(HELD))
        away = (table.frame - table.frame.rolling(window, 1, centred).median()).to_numpy()
        # Only a value beyond the floor can be odd, so few windows need their own deviation worked out.
        odd = np.abs(away) > sigmas * floor + 1e-12 * np.abs(table.values)
        ahead = (window - 1) // 2 * centred
        for column in np.flatnonzero(odd.any(axis=0)):
            own, suspects = table.values[:, column], np.flatnonzero(odd[:, column])
            padded = np.pad(own, (window - 1 - ahead, ahead), constant_values=np.nan)
            for rows in np.array_split(suspects, len(suspects) * window // 10**6 + 1):
                windows = np.lib.stride_tricks.sliding_window_view(padded, window)[rows]
                deviations = np.sort(np.abs(windows - (own - away[:, column])[rows, None]))
                middle = deviations[np.arange(len(rows)), np.isfinite(windows).sum(axis=1) // 2]
                odd[rows, column] = np.abs(away[rows, column]) > sigmas * 1.4826 * middle
        if held.any():  # a held value is as odd as its reading
            odd = pd.DataFrame(np.where(held, np.nan, odd)).ffill().to_numpy() == 1
        return _acted_on(whole, odd, action)

    return apply


@step(Stage.OUTLIERS, causal=True)
def one_class_svm(train: Table, share: Share = 0.01, action: Action = "flag") -> Apply:
    """Flag rows on the far side of a boundary around the training rows. It samples 2,000 rows."""
    from sklearn.svm import OneClassSVM

    model = scaled(OneClassSVM(nu=max(share, 0.1)))
    return _by_row(train, lambda rows: model.fit(rows).score_samples, share, action)


@step(Stage.OUTLIERS, causal=True)
def svdd(
    train: Table,
    width: Annotated[
        float, about("Of the kernel, in usual distances between rows. Wider is rounder.", ge=0.01, le=100)
    ] = 1.0,
    share: Share = 0.01,
    action: Action = "flag",
) -> Apply:
    """Flag rows outside the smallest sphere in a Gaussian kernel's space, which a one-class SVM solves exactly.
    It samples 2,000 rows."""
    from sklearn.svm import OneClassSVM

    # Two rows of z-scores lie a squared distance of twice the columns apart, on average.
    model = scaled(OneClassSVM(nu=max(share, 0.1), gamma=1 / (4 * len(train.names) * width**2)))
    return _by_row(train, lambda rows: model.fit(rows).score_samples, share, action)


@step(Stage.OUTLIERS, causal=True)
def isolation_forest(
    train: Table,
    trees: Annotated[int, about("The size of the forest.", ge=10, le=1000)] = 100,
    share: Share = 0.01,
    action: Action = "flag",
) -> Apply:
    """Flag rows that few random cuts set apart. It samples 2,000 rows."""
    from sklearn.ensemble import IsolationForest

    model = IsolationForest(n_estimators=trees, random_state=0)
    return _by_row(train, lambda rows: model.fit(rows).score_samples, share, action)


def _local_outlier_factor(rows: FloatArray, neighbours: int) -> Score:
    from sklearn.neighbors import LocalOutlierFactor

    return scaled(LocalOutlierFactor(min(neighbours, len(rows) - 1), novelty=True)).fit(rows).score_samples


@step(Stage.OUTLIERS, causal=True)
def lof(train: Table, neighbours: Neighbours = 20, share: Share = 0.01, action: Action = "flag") -> Apply:
    """Flag rows that lie more thinly than their neighbours do (local outlier factor). It samples 2,000 rows."""
    return _by_row(train, partial(_local_outlier_factor, neighbours=neighbours), share, action)


@step(Stage.OUTLIERS, causal=True)
def dbscan(train: Table, neighbours: Neighbours = 10, share: Share = 0.01, action: Action = "flag") -> Apply:
    """Flag rows that are far from the core of every training cluster. It samples 2,000 rows."""
    from sklearn.cluster import DBSCAN
    from sklearn.neighbors import NearestNeighbors
    from sklearn.preprocessing import StandardScaler

    def learn(rows: FloatArray) -> Score:
        scaler, count = StandardScaler().fit(rows), min(neighbours, len(rows) - 1)
        rows = scaler.transform(rows)
        reaches = NearestNeighbors(n_neighbors=count).fit(rows).kneighbors()[0][:, -1]
        radius = np.quantile(reaches, 0.9) + 1e-9  # so nine rows in ten are cores
        cores = NearestNeighbors(n_neighbors=1).fit(DBSCAN(radius, min_samples=count).fit(rows).components_)
        return lambda new: -cores.kneighbors(scaler.transform(new))[0]

    return _by_row(train, learn, share, action)


@step(Stage.OUTLIERS, causal=True)
def mcd(train: Table, share: Share = 0.01, action: Action = "flag") -> Apply:
    """Flag rows far from a robust ellipse (minimum covariance determinant). It samples 2,000 rows, and works on
    at most 20 principal components."""
    from sklearn.covariance import EllipticEnvelope
    from sklearn.decomposition import PCA

    def learn(rows: FloatArray) -> Score:
        components = PCA(min(MCD_COMPONENTS, rows.shape[1], len(rows) // 4), random_state=0)
        return scaled(components, EllipticEnvelope(random_state=0)).fit(rows).score_samples

    return _by_row(train, learn, share, action)


@step(Stage.OUTLIERS, causal=True)
def feature_bagging(
    train: Table,
    members: Annotated[int, about("The size of the ensemble.", ge=2, le=100)] = 10,
    neighbours: Neighbours = 20,
    share: Share = 0.01,
    action: Action = "flag",
) -> Apply:
    """Flag rows by their summed local outlier factors on random sets of half or more of the sensors.
    It samples 2,000 rows."""
    random, count = np.random.default_rng(0), len(train.names)
    sizes = random.integers(-(-count // 2), max(count, 2), members)
    bags = [random.choice(count, size, replace=False) for size in sizes]

    def learn(rows: FloatArray) -> Score:
        scores = [(bag, _local_outlier_factor(rows[:, bag], neighbours)) for bag in bags]
        return lambda new: np.sum([score(new[:, bag]) for bag, score in scores], axis=0)

    return _by_row(train, learn, share, action)
