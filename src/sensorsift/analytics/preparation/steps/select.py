"""Keep the sensors that carry information. A target stays in the table."""

from typing import Annotated, Any

import numpy as np
import pandas as pd

from sensorsift.analytics.preparation.declaring import (
    Apply,
    Column,
    Stage,
    about,
    step,
)
from sensorsift.analytics.preparation.fitting import (
    SAMPLE,
    correlations,
    scaled,
    whole_rows,
)
from sensorsift.analytics.preparation.results import (
    Table,
)
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray, IntArray

Target = Annotated[Column, about("The column to predict.")]
Count = Annotated[int, about("How many sensors to keep.", ge=1)]
Candidates = Annotated[int, about("It looks only among so many, those that correlate best.", ge=2, le=100)]


def _keep(chosen: Any) -> Apply:
    return lambda table: table.columns(chosen)


def _shortlist(
    train: Table, target: Table, count: int, candidates: int
) -> tuple[IntArray, FloatArray, FloatArray]:
    from sklearn.feature_selection import r_regression

    if count >= min(candidates, len(train.names)):
        raise BadInput(
            f"`count` must be below the {min(candidates, len(train.names))} sensors that it chooses from."
        )
    rows, wanted = whole_rows(train, target, most=SAMPLE)
    best = np.sort(np.argsort(-np.abs(r_regression(rows, wanted[:, 0])), kind="stable")[:candidates])
    return best, rows[:, best], wanted[:, 0]


@step(Stage.SELECT, causal=True)
def variance(
    train: Table, least: Annotated[float, about("In the sensor's unit, squared.", ge=0)] = 1e-18
) -> Apply:
    """Drop sensors that hardly vary in the training period."""
    return _keep(train.frame.var(ddof=0).to_numpy() > least)


@step(Stage.SELECT, causal=True)
def correlation_clusters(
    train: Table,
    least: Annotated[float, about("The correlation that all pairs in a cluster reach.", gt=0, le=1)] = 0.95,
) -> Apply:
    """Keep the most typical sensor of each cluster of alike ones. It takes up to 5,000 sensors."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    alike = correlations(train)
    if len(alike) < 2:
        return _keep([0])
    clusters = fcluster(linkage(squareform(1 - alike, checks=False), "complete"), 1 - least, "distance")
    typical = pd.Series((alike * (clusters == clusters[:, None])).sum(axis=1))
    return _keep(np.sort(typical.groupby(clusters).idxmax()))


def _search(train: Table, target: Table, count: int, candidates: int, direction: str) -> Apply:
    from sklearn.feature_selection import SequentialFeatureSelector
    from sklearn.linear_model import LinearRegression

    best, rows, wanted = _shortlist(train, target, count, candidates)
    search = SequentialFeatureSelector(
        LinearRegression(),
        n_features_to_select=count,
        direction=direction,
        cv=3,
        scoring="neg_mean_squared_error",
    )
    return _keep(best[search.fit(rows, wanted).get_support()])


@step(Stage.SELECT, causal=True)
def forward_search(train: Table, target: Target, count: Count = 3, candidates: Candidates = 30) -> Apply:
    """Add the sensor that most helps a linear model, one at a time. It samples 2,000 rows."""
    return _search(train, target, count, candidates, "forward")


@step(Stage.SELECT, causal=True)
def backward_search(train: Table, target: Target, count: Count = 3, candidates: Candidates = 20) -> Apply:
    """Drop the sensor that least helps a linear model, one at a time. It samples 2,000 rows."""
    return _search(train, target, count, candidates, "backward")


@step(Stage.SELECT, causal=True)
def lasso(
    train: Table,
    target: Target,
    penalty: Annotated[float, about("The higher, the fewer stay.", gt=0, lt=1)] = 0.05,
) -> Apply:
    """Keep the sensors that a linear model with an L1 penalty uses. It samples 2,000 rows."""
    from sklearn.linear_model import Lasso
    from sklearn.preprocessing import scale

    rows, wanted = whole_rows(train, target, most=SAMPLE)
    return _keep(scaled(Lasso(penalty)).fit(rows, scale(wanted[:, 0]))[-1].coef_ != 0)


@step(Stage.SELECT, causal=True)
def permutation_importance(
    train: Table, target: Target, count: Count = 3, candidates: Candidates = 30
) -> Apply:
    """Keep the sensors whose shuffling most harms a forest, on the last quarter of the training rows.
    It samples 2,000 rows."""
    from sklearn import ensemble, inspection

    best, rows, wanted = _shortlist(train, target, count, candidates)
    cut = len(rows) * 3 // 4
    forest = ensemble.ExtraTreesRegressor(30, min_samples_leaf=3, random_state=0).fit(
        rows[:cut], wanted[:cut]
    )
    harm = inspection.permutation_importance(
        forest, rows[cut:], wanted[cut:], random_state=0
    ).importances_mean
    return _keep(np.sort(best[np.argsort(-harm, kind="stable")[:count]]))
