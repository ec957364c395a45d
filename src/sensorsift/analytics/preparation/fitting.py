"""What the steps that learn from several sensors at once have in common."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sensorsift.analytics.preparation.results import Table
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray, IntArray

FEWEST_ROWS = 20
MOST_CORRELATED = 5000
SAMPLE = 2000
"""A fit that grows faster than its rows sees at most so many, spread evenly."""


def evenly(rows: IntArray, most: int | None) -> IntArray:
    return rows if most is None else rows[:: -(-len(rows) // most) or 1]


def whole_rows(*tables: Table, most: int | None = None) -> list[FloatArray]:
    """Each table's values, in the training rows where none of them has a gap."""
    rows = np.flatnonzero(~np.isnan(sum(table.values.sum(axis=1) for table in tables)))
    if len(rows) < FEWEST_ROWS:
        gaps = {
            n: g for t in tables for n, g in zip(t.names, np.isnan(t.values[t.kept]).sum(axis=0), strict=True)
        }
        worst = max(gaps, key=gaps.__getitem__)
        remedy = f"{worst} has the most gaps. Drop sparse sensors or fill gaps first."
        raise BadInput(
            f"It needs {FEWEST_ROWS} training rows without a gap, and has {len(rows)}. "
            + (remedy if gaps[worst] else "Choose a longer training period.")
        )
    rows, first = evenly(rows, most), tables[0].values
    if all(np.allclose(first[own], first[rows[0]], rtol=1e-13, atol=0) for own in (rows[-1:], rows)):
        raise BadInput("None of its sensors varies in the training rows. Choose others.")
    return [table.values if len(rows) == len(table) else table.values[rows] for table in tables]


def on_whole_rows(compute: Callable[[FloatArray], FloatArray], values: FloatArray, width: int) -> FloatArray:
    """NaN in the rows that have a gap."""
    whole = ~np.isnan(values.sum(axis=1))
    if whole.all():
        return compute(values).reshape(-1, width)
    result = np.full((len(values), width), np.nan)
    if whole.any():
        result[whole] = compute(values[whole]).reshape(-1, width)
    return result


def scaled(*models: Any) -> Any:
    """The models in turn, on z-scores, so that no sensor counts for more because of its unit."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), *models)


def check_learned(train: Table, learned: FloatArray) -> None:
    """`learned` has a number for each column, which is NaN if it had nothing to learn from."""
    if np.isnan(learned).any():
        raise BadInput(
            f"{train.names[int(np.isnan(learned).argmax())]} has no value in the training period. "
            "Put drop_sparse_sensors before this step, or choose another training period."
        )


def correlations(train: Table) -> FloatArray:
    """Absolute, with gaps at the mean. A constant correlates with nothing."""
    if len(train.names) > MOST_CORRELATED:
        raise BadInput(f"It takes up to {MOST_CORRELATED:,} sensors. Choose some with `sensors`.")
    centred = np.nan_to_num(train.values - train.frame.mean().to_numpy(), copy=False)
    products = centred.T @ centred
    sizes = np.sqrt(products.diagonal())
    sizes = np.where(sizes > 0, sizes, np.inf)
    return np.minimum(np.abs(products) / sizes / sizes[:, None], 1)
