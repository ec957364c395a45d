"""Make synthetic copies of the training rows. Each step here gets those rows, and returns one copy."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from sensorsift.analytics.preparation.declaring import (
    Apply,
    Rows,
    Stage,
    about,
    step,
)
from sensorsift.analytics.preparation.results import (
    UNMEASURED,
    Table,
)
from sensorsift.plant.arrays import FloatArray

Copies = Annotated[int, about("How many copies of the training rows to add.", ge=1, le=100)]
Seed = Annotated[int, about("The same seed gives the same rows.", ge=0)]
Window = Annotated[Rows, about("Each stretch of this length is treated on its own.")]


def _at(table: Table, places: FloatArray) -> Table:
    """Read between the rows."""
    from scipy.interpolate import make_interp_spline

    if len(table) < 2:
        return table
    places = np.clip(places, 0, len(table) - 1)
    nearest = np.rint(places).astype(int)
    values = make_interp_spline(np.arange(len(table)), table.values, 1, check_finite=False)(places)
    states = table.states
    values[:, states] = table.values[:, states][nearest]
    return replace(table, values=values, marks=table.marks[nearest] | np.isnan(values) * UNMEASURED)


@step(Stage.AUGMENT, causal=True)
def jitter(
    train: Table,
    size: Annotated[float, about("In standard deviations of the sensor.", gt=0, le=10)] = 0.05,
    copies: Copies = 1,
    seed: Seed = 0,
) -> Apply:
    """Add copies with noise."""
    random, spread = (
        np.random.default_rng(seed),
        size * train.frame.std().fillna(0).to_numpy() * ~train.states,
    )
    return lambda table: table.holding(table.values + spread * random.standard_normal(table.values.T.shape).T)


@step(Stage.AUGMENT, causal=True)
def scaling(
    train: Table,
    size: Annotated[float, about("The standard deviation of the factor's logarithm.", gt=0, le=2)] = 0.1,
    copies: Copies = 1,
    seed: Seed = 0,
) -> Apply:
    """Add copies in which each sensor swings more, or less, about its mean."""
    random, means, moves = np.random.default_rng(seed), train.frame.mean().to_numpy(), ~train.states
    return lambda table: table.holding(
        table.values + (table.values - means) * np.expm1(random.normal(0, size, len(means)) * moves)
    )


@step(Stage.AUGMENT, causal=False, takes_all=True)
def window_slicing(
    train: Table,
    window: Window = 60,
    share: Annotated[
        float, about("Of each window, the part that is stretched to fill it.", ge=0.1, lt=1)
    ] = 0.9,
    copies: Copies = 1,
    seed: Seed = 0,
) -> Apply:
    """Add copies in which a random part of each window stands for the whole."""
    random = np.random.default_rng(seed)

    def apply(table: Table) -> Table:
        which, within = np.divmod(np.arange(len(table)), window)
        offsets = random.uniform(0, (1 - share) * (window - 1), which[-1] + 1)
        return _at(table, which * window + offsets[which] + share * within)

    return apply


@step(Stage.AUGMENT, causal=False, takes_all=True)
def time_warping(
    train: Table,
    window: Window = 60,
    size: Annotated[float, about("The furthest that time moves, in windows.", gt=0, lt=0.5)] = 0.2,
    copies: Copies = 1,
    seed: Seed = 0,
) -> Apply:
    """Add copies in which time runs now faster and now slower, and never backwards."""
    from scipy.interpolate import PchipInterpolator

    random = np.random.default_rng(seed)

    def apply(table: Table) -> Table:
        knots = window * np.arange(len(table) // window + 2)
        moved = knots + window * random.uniform(-size, size, len(knots))
        return _at(table, PchipInterpolator(knots, moved)(np.arange(len(table))))

    return apply
