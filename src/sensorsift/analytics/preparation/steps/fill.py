"""Fill gaps. A causal step cannot know how long a gap will last, so it fills the start of a longer one."""

from typing import Annotated, Any

import numpy as np
import pandas as pd

from sensorsift.analytics.preparation.declaring import (
    Apply,
    Rows,
    Stage,
    about,
    step,
)
from sensorsift.analytics.preparation.fitting import (
    FEWEST_ROWS,
    SAMPLE,
    check_learned,
    correlations,
    evenly,
    scaled,
)
from sensorsift.analytics.preparation.results import (
    Table,
)
from sensorsift.plant.arrays import BoolArray

Reach = Annotated[Rows, about("How far into a gap to fill.")]
Window = Annotated[Rows, about("The rows before a gap to draw on.")]
Neighbours = Annotated[int, about("How many to draw on.", ge=1, le=100)]


def _filled(table: Table, values: Any, *, looks_ahead: bool = False) -> Table:
    """With the rules of every fill: a state keeps its last value, and a gap beside a dropped row stays."""
    values, states = np.asarray(values), table.states
    if states.any():
        values = values.copy("K")
        values[:, states] = table.frame.loc[:, states].ffill().mask(np.isnan(values[:, states]))
    if not table.kept.all():
        edges = pd.DataFrame(np.where(table.kept[:, None], 0 * table.values, 1))
        values = np.where((edges.ffill() == 1) | (looks_ahead and edges.bfill() == 1), np.nan, values)
    return table.holding(values)


def _fillable(table: Table, longest_gap: int) -> BoolArray:
    return np.isnan(table.values) & table.frame.ffill(limit=longest_gap).notna().to_numpy()


@step(Stage.FILL, causal=True)
def last_value(train: Table, longest_gap: Reach = 5) -> Apply:
    """Repeat the value before the gap."""
    return lambda table: _filled(table, table.frame.ffill(limit=longest_gap))


@step(Stage.FILL, causal=False)
def linear(train: Table, longest_gap: Annotated[Rows, about("A longer gap stays whole.")] = 5) -> Apply:
    """Draw a straight line across the gap."""
    from scipy import ndimage

    def apply(table: Table) -> Table:
        too_long = ndimage.grey_opening(
            np.isnan(table.values).T, (1, min(longest_gap, len(table)) + 1), mode="constant"
        ).T
        return _filled(
            table, np.where(too_long, np.nan, table.frame.interpolate(limit_area="inside")), looks_ahead=True
        )

    return apply


def _moving(statistic: str, window: int, longest_gap: int) -> Apply:
    def apply(table: Table) -> Table:
        gaps = np.isnan(table.values)
        recent = table.frame.rolling(window, min_periods=1).agg(statistic).mask(gaps).ffill(limit=longest_gap)
        return _filled(table, np.where(gaps, recent, table.values))

    return apply


@step(Stage.FILL, causal=True)
def moving_mean(train: Table, window: Window = 10, longest_gap: Reach = 5) -> Apply:
    """Use the mean of the rows before the gap."""
    return _moving("mean", window, longest_gap)


@step(Stage.FILL, causal=True)
def moving_median(train: Table, window: Window = 10, longest_gap: Reach = 5) -> Apply:
    """Use the median of the rows before the gap."""
    return _moving("median", window, longest_gap)


@step(Stage.FILL, causal=True)
def nearest_neighbours(train: Table, neighbours: Neighbours = 5, longest_gap: Reach = 30) -> Apply:
    """Use the mean of the training rows in which the other sensors were most alike. It samples 2,000 rows."""
    from sklearn.impute import KNNImputer

    sample = train.values[evenly(np.flatnonzero(train.kept), SAMPLE)]
    model = scaled(KNNImputer(n_neighbors=neighbours)).fit(sample)
    check_learned(train, model[0].mean_)

    def apply(table: Table) -> Table:
        fillable, values = _fillable(table, longest_gap), table.values.copy("K")
        rows = fillable.any(axis=1) & ~np.isnan(values).all(axis=1)  # an empty row is like no other
        if rows.any():
            guesses = model[0].inverse_transform(model.transform(values[rows]))
            values[rows] = np.where(fillable[rows], guesses, values[rows])
        return _filled(table, values)

    return apply


@step(Stage.FILL, causal=True)
def regression(train: Table, neighbours: Neighbours = 3, longest_gap: Reach = 30) -> Apply:
    """Predict it from the best-correlated other sensors, where those have values. It takes up to 5,000 sensors."""
    from sklearn.linear_model import LinearRegression

    alike = correlations(train)
    np.fill_diagonal(alike, -1)
    best = np.argsort(-alike, axis=1, kind="stable")[:, : min(neighbours, len(alike) - 1)]

    def apply(table: Table) -> Table:
        fillable, values = _fillable(table, longest_gap), table.values.copy("K")
        for column in np.flatnonzero(fillable.any(axis=0)):
            others = best[column][alike[column, best[column]] > 0]
            known = train.values[:, [column, *others]]
            known = known[~np.isnan(known.sum(axis=1))]
            if len(others) and len(known) >= FEWEST_ROWS:
                model = LinearRegression().fit(known[:, 1:], known[:, 0])
                rows = np.flatnonzero(fillable[:, column])
                values[rows, column] = table.values[np.ix_(rows, others)] @ model.coef_ + model.intercept_
        return _filled(table, values)

    return apply
