"""Change the scale of the values, or the step of the rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np

from sensorsift.analytics.preparation.declaring import (
    Apply,
    Duration,
    Rows,
    Stage,
    about,
    step,
)
from sensorsift.analytics.preparation.fitting import (
    check_learned,
)
from sensorsift.analytics.preparation.results import (
    HELD,
    UNMEASURED,
    Table,
    check_size,
)
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.time import show_duration


def _scaler(train: Table, scaler: Any, squash: Callable[..., FloatArray] | None = None) -> Apply:
    check_learned(train, scaler.fit(train.values).scale_)

    def apply(table: Table) -> Table:
        values = scaler.transform(table.values)
        return table.rescaled(squash(values, out=values) if squash else values)

    return apply


@step(Stage.TRANSFORM, causal=True)
def z_score(train: Table) -> Apply:
    """Scale to a training mean of 0 and a variance of 1."""
    from sklearn.preprocessing import StandardScaler

    return _scaler(train, StandardScaler())


@step(Stage.TRANSFORM, causal=True)
def min_max(train: Table) -> Apply:
    """Scale the training range to 0 to 1. Later values can lie beyond."""
    from sklearn.preprocessing import MinMaxScaler

    return _scaler(train, MinMaxScaler())


@step(Stage.TRANSFORM, causal=True)
def decimal(train: Table) -> Apply:
    """Move the decimal point until every training value is smaller than 1."""
    largest = train.frame.abs().max().to_numpy()
    check_learned(train, largest)
    divisor = 10 ** (np.floor(np.log10(np.where(largest > 0, largest, 0.1))) + 1)
    return lambda table: table.rescaled(table.values / divisor)


@step(Stage.TRANSFORM, causal=True)
def max_abs(train: Table) -> Apply:
    """Divide by the largest absolute training value."""
    from sklearn.preprocessing import MaxAbsScaler

    return _scaler(train, MaxAbsScaler())


@step(Stage.TRANSFORM, causal=True)
def tanh(train: Table) -> Apply:
    """Squash the z-score into -1 to 1."""
    from sklearn.preprocessing import StandardScaler

    return _scaler(train, StandardScaler(), np.tanh)


@step(Stage.TRANSFORM, causal=True)
def sigmoid(train: Table) -> Apply:
    """Squash the z-score into 0 to 1."""
    from scipy.special import expit
    from sklearn.preprocessing import StandardScaler

    return _scaler(train, StandardScaler(), expit)


@step(Stage.TRANSFORM, causal=True)
def box_cox(train: Table) -> Apply:
    """Divide positive values by their training median, and apply the power that makes them most nearly normal:
    from -5 to 5 in quarters. It samples 1,000 rows."""
    from scipy import special, stats

    def positive(table: Table) -> FloatArray:
        if (wrong := (table.values <= 0).any(axis=0)).any():
            raise BadInput(
                f"{table.names[int(wrong.argmax())]} has a value of zero or less. Leave it out with `sensors`, "
                "or put a range step first."
            )
        return table.values

    # Without the division, a power of -5 leaves of 850 ± 1 only the last digits.
    middle = train.frame.median().to_numpy()
    check_learned(train, middle)
    columns = [column[~np.isnan(column)] for column in (positive(train) / middle).T]
    sample = np.array([column[np.arange(1000) * len(column) // 1000] for column in columns])
    choices = np.arange(-20, 21) / 4
    best = np.argmax([stats.boxcox_llf(power, sample, axis=1) for power in choices], axis=0)
    powers = np.where(np.ptp(sample, axis=1) > 1e-12, choices[best], 1)
    return lambda table: table.rescaled(special.boxcox(positive(table) / middle, powers))


def _times(coarse: int, fine: int, which: str) -> int:
    if coarse % fine:
        raise BadInput(
            f"`step` must {which}, so that {show_duration(coarse)} is a whole number of {show_duration(fine)}."
        )
    return coarse // fine


@step(Stage.TRANSFORM, causal=True, takes_all=True)
def downsample(
    train: Table,
    step: Annotated[Duration, about("The new step, a multiple of the present one.")],
    mode: Annotated[
        Literal["mean", "median", "min", "max", "last"], about("What stands for a range.")
    ] = "mean",
) -> Apply:
    """Make fewer rows. Each stands for the rows up to and including its own time, so it needs no later one."""
    size = _times(step, train.step, "be a multiple of the present step")

    def apply(table: Table) -> Table:
        start = -(-table.start // step) * step + table.start % table.step
        ranges = (np.arange(len(table)) + (table.start - start) // table.step + size - 1) // size
        firsts = np.flatnonzero(np.diff(ranges, prepend=ranges[0] - 1))
        values = table.frame.groupby(ranges).agg(mode).to_numpy()
        if mode in ("mean", "median") and (states := table.states).any():
            values = values.copy("K")
            values[:, states] = table.frame.loc[:, states].groupby(ranges).last()
        marks = np.bitwise_or.reduceat((table.marks * ~np.isnan(table.values)).T, firsts, axis=1).T
        kept = np.logical_or.reduceat(table.kept, firsts)
        return replace(
            table,
            start=start + int(ranges[0]) * step,
            step=step,
            values=values,
            marks=marks & ~HELD | np.isnan(values) * UNMEASURED,
            reach=(table.reach[0] + step - table.step, table.reach[1]),
            kept=kept,
        )

    return apply


@step(Stage.TRANSFORM, causal=True, takes_all=True)
def upsample(
    train: Table,
    step: Annotated[Duration, about("The new step, a whole part of the present one.")],
    mode: Annotated[Literal["last", "mean", "median"], about("What the new rows hold.")] = "last",
    window: Annotated[Rows, about("The latest rows that a mean or median is of.")] = 3,
) -> Apply:
    """Make more rows, from the values so far. The new ones are marked as filled."""
    size = _times(train.step, step, "divide the present step")

    def apply(table: Table) -> Table:
        check_size(len(table) * size, len(table.names))
        held = table.values
        if mode != "last":
            held = table.frame.rolling(window, min_periods=1).agg(mode).mask(np.isnan(held)).to_numpy()
        shape = (len(table) * size, len(table.names))
        values, marks = np.empty(shape, order="F"), np.empty(shape, np.uint8, "F")
        values[::size], marks[::size] = table.values, table.marks
        for offset in range(1, size):
            values[offset::size], marks[offset::size] = held, table.marks | UNMEASURED | HELD
        return replace(table, step=step, values=values, marks=marks, kept=np.repeat(table.kept, size))

    return apply
