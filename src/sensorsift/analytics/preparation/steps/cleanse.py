"""Turn values that cannot be right into gaps, and drop what is too sparse to use."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd

from sensorsift.analytics.conditions.results import CONDITIONS
from sensorsift.analytics.preparation.declaring import (
    Apply,
    ConditionsOf,
    Rows,
    Stage,
    about,
    step,
)
from sensorsift.analytics.preparation.results import (
    HELD,
    UNCERTAIN,
    Table,
)
from sensorsift.errors import BadInput
from sensorsift.plant.time import ALL_TIME, MINUTE

Share = Annotated[float, about("The least share of values that must be there.", ge=0, le=1)]


@step(Stage.CLEANSE, causal=True)
def quality(train: Table) -> Apply:
    """Remove values that hold an uncertain reading. Bad readings are gaps from the start."""
    return lambda table: table.without(table.marked(UNCERTAIN))


@step(Stage.CLEANSE, causal=True)
def range_(
    train: Table,
    low: Annotated[float | None, about("The lowest possible value. Else the catalog's.")] = None,
    high: Annotated[float | None, about("The highest possible value. Else the catalog's.")] = None,
) -> Apply:
    """Remove values beyond limits."""
    if low is not None and high is not None and low > high:
        raise BadInput(f"`low` is {low:g}, which is above `high`, {high:g}.")
    entries = [train.catalog.get(name) for name in train.names]
    lows = np.array([entry and entry.low for entry in entries], float) if low is None else low
    highs = np.array([entry and entry.high for entry in entries], float) if high is None else high
    return lambda table: table.without((table.values < lows) | (table.values > highs))


@step(Stage.CLEANSE, causal=True)
def rate(
    train: Table,
    limit: Annotated[float, about("The fastest possible change, in the sensor's unit per minute.", gt=0)],
) -> Apply:
    """Remove values that changed too fast since the row before."""
    return lambda table: table.without(np.abs(table.frame.diff().to_numpy()) > limit * table.step / MINUTE)


@step(Stage.CLEANSE, causal=True)
def stuck(
    train: Table,
    window: Annotated[Rows, about("How long a value may repeat.")] = 30,
    zero: Annotated[bool, about("Also a value that rests at zero, as a stopped machine's does.")] = False,
) -> Apply:
    """Remove a repeating value from the moment that it outlasts the window. States and setpoints may repeat."""
    may_not = ~train.states

    def apply(table: Table) -> Table:
        repeats = (table.frame.diff().abs().rolling(window).max().to_numpy() == 0) & may_not
        held = table.marked(HELD)
        slow = held.any(axis=0)  # holding a reading is no repeat of it
        repeats[:, slow] &= pd.DataFrame(~held[:, slow]).rolling(window).sum().to_numpy() >= min(window, 3)
        return table.without(repeats if zero else repeats & (table.values != 0))

    return apply


@step(Stage.CLEANSE, causal=True)
def drop_sparse_sensors(train: Table, least: Share = 0.5) -> Apply:
    """Drop the columns that have too few values in the training period."""
    enough = train.frame.count().to_numpy() >= least * train.kept.sum()
    return lambda table: table.columns(enough)


@step(Stage.CLEANSE, causal=True)
def drop_sparse_rows(train: Table, least: Share = 1.0) -> Apply:
    """Drop the rows that have too few values."""
    return lambda table: table.keeping(table.frame.count(axis=1).to_numpy() >= least * len(table.names))


@step(Stage.CLEANSE, causal=False, takes_all=True)
def keep_condition(
    train: Table,
    sensor: Annotated[ConditionsOf, about("Whose windows decide, as the Trends page sorts them.")],
    condition: Annotated[
        Literal["stopped", "following load", "moving", "steady"], about("The one to keep.")
    ] = "steady",
) -> Apply:
    """Keep the rows of one operating condition."""
    code = next(code for code, title in CONDITIONS.items() if title.lower() == condition)
    starts = sensor.windows["start"][sensor.labels == code]
    ends = np.r_[ALL_TIME.start, starts + sensor.window]
    return lambda table: table.keeping(table.times < ends[starts.searchsorted(table.times, "right")])
