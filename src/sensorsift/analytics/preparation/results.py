"""The table that a recipe works on, and the description of a step's fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from sensorsift.analytics.traces.results import Trace
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import BoolArray, ByteArray, FloatArray, IntArray
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.time import Period

# The bits of a mark. A value that is there and UNMEASURED was filled.
# One that is HELD repeats an earlier reading.
UNCERTAIN, UNMEASURED, OUTLIER, UNJUDGED, HELD = (np.uint8(bit) for bit in (1, 2, 4, 8, 16))
MOST_VALUES = 150_000_000
MOST_COLUMNS = 20_000


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_VALUES or columns > MOST_COLUMNS:
        raise BadInput(
            f"{rows:,} rows of {columns:,} columns pass the limit of {MOST_VALUES:,} values or {MOST_COLUMNS:,} "
            "columns. Choose fewer sensors, a shorter period or a longer step."
        )


@dataclass(frozen=True, eq=False)
class Table:
    """A row per step of time, and a column per sensor or derived signal. Its arrays are never changed.

    A dropped row keeps its place, with no values, so that no window or lag reaches across it unawares.
    """

    start: int
    step: int
    names: Sequence[str]
    values: FloatArray
    marks: ByteArray
    kept: BoolArray
    catalog: Mapping[str, Sensor] = field(default_factory=dict)
    """Of the columns that are still in their sensor's unit, and for states their kind."""
    reach: tuple[int, int] = (0, 1)
    """A row holds readings from so long before its time, up to so long after."""
    added: frozenset[str] = frozenset()
    """The columns that derive steps made."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def times(self) -> IntArray:
        return self.start + self.step * np.arange(len(self))

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, copy=False)

    @property
    def filled(self) -> BoolArray:
        return self.marked(UNMEASURED) & ~np.isnan(self.values)

    @property
    def states(self) -> BoolArray:
        """The columns that jump between levels, and have no values in between."""
        named = {name for name, own in self.catalog.items() if own.kind in (Kind.STATE, Kind.SETPOINT)}
        return np.array([name in named for name in self.names])

    def wholly(self, period: Period) -> Period:
        """The times of the rows that hold nothing from outside the period."""
        return Period(period.start + self.reach[0], period.end - self.reach[1] + 1)

    def marked(self, bit: np.uint8) -> BoolArray:
        return self.marks & bit > 0

    def within(self, period: Period) -> "Table":
        first, last = map(int, self.times.searchsorted((period.start, period.end)))
        rows = slice(first, last)
        return replace(
            self,
            start=self.start + first * self.step,
            values=self.values[rows],
            marks=self.marks[rows],
            kept=self.kept[rows],
        )

    def columns(self, which: Any) -> "Table":
        """By a mask or by positions."""
        places = np.arange(len(self.names))[which].tolist()
        if places == list(range(len(self.names))):
            return self
        names = [self.names[place] for place in places]
        return replace(self, names=names, values=self.values[:, places], marks=self.marks[:, places])

    def holding(self, values: Any) -> "Table":
        return replace(self, values=np.asarray(values))

    def rescaled(self, values: FloatArray) -> "Table":
        kinds = {
            name: Sensor(name, kind=own.kind)
            for name, own in self.catalog.items()
            if own.kind is not Kind.ANALOGUE
        }
        return replace(self, values=values, catalog=kinds)

    def derived(self, suffixes: Sequence[str], values: Any, marks: ByteArray | None = None) -> "Table":
        """Every column once for each suffix in turn."""
        names = [f"{name} {suffix}" for suffix in suffixes for name in self.names]
        marks = np.tile(self.marks.T, (len(suffixes), 1)).T if marks is None else marks
        return replace(self, names=names, values=np.asarray(values), marks=marks, catalog={})

    def combined(self, names: Sequence[str], values: FloatArray) -> "Table":
        """Columns that draw on all of these, and bear the marks of all."""
        marks = np.broadcast_to(np.bitwise_or.reduce(self.marks, axis=1)[:, None] & ~HELD, values.shape)
        return replace(self, names=names, values=values, marks=marks, catalog={})

    def without(self, wrong: BoolArray) -> "Table":
        """With gaps in place of these values."""
        return replace(
            self, values=np.where(wrong, np.nan, self.values), marks=self.marks | wrong * UNMEASURED
        )

    def keeping(self, rows: BoolArray) -> "Table":
        return replace(self, kept=self.kept & rows)

    def tidied(self) -> "Table":
        """With no values in the dropped rows."""
        if self.kept.all():
            return self
        return replace(self, values=self.values * np.where(self.kept, 1, np.nan)[:, None])


@dataclass(frozen=True)
class Field:
    """One setting of a step, as a form or a manual needs it."""

    name: str
    kind: str
    """number, whole, flag, choice, choices, rows, row list, duration, column, columns, patterns or sensor."""
    meaning: str
    default: Any
    required: bool
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Drawn:
    """A column, thinned for a plot."""

    values: Trace
    filled: Trace
    flagged: Trace
