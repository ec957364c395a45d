"""A prepared table as rows to write, with its marks in columns of their own."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sensorsift.analytics.preparation.results import OUTLIER, UNJUDGED, Table
from sensorsift.analytics.preparation.running import Prepared
from sensorsift.plant.arrays import BoolArray
from sensorsift.plant.time import Period

MARKS = ("training", "filled", "outlier", "synthetic", "copy")
VALUES_AT_ONCE = 4_000_000


def as_frames(prepared: Prepared) -> Iterator[pd.DataFrame]:
    """The real rows, then each synthetic copy, a part at a time."""
    fitted = prepared.real.wholly(prepared.training)
    for copy, whole in enumerate((prepared.real, *prepared.copies)):
        length = max(VALUES_AT_ONCE // len(whole.names), 1) * whole.step
        for start in range(whole.start, whole.start + len(whole) * whole.step, length):
            table = whole.within(Period(start, start + length))
            names = [f"{name} (sensor)" if name in ("time", *MARKS) else name for name in table.names]
            outliers = _named(table.marked(OUTLIER), table)
            outliers[(outliers == "") & table.marked(UNJUDGED).any(axis=1)] = "?"
            training = (copy > 0) | ((table.times >= fitted.start) & (table.times < fitted.end))
            marks = dict(
                zip(MARKS, (training, _named(table.filled, table), outliers, copy > 0, copy), strict=True)
            )
            times = pd.DataFrame({"time": pd.to_datetime(table.times, unit="us", utc=True)})
            yield pd.concat([times, table.frame.set_axis(names, axis=1), pd.DataFrame(marks)], axis=1)[
                table.kept
            ]


def _named(marked: BoolArray, table: Table) -> np.ndarray:
    """For each row, the marked columns. `*` stands for all of several."""
    names, texts = np.array(table.names, object), np.full(len(table), "", object)
    for row in np.flatnonzero(marked.any(axis=1)):
        texts[row] = "*" if len(names) > 1 and marked[row].all() else "|".join(names[marked[row]])
    return texts
