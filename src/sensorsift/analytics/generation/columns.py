"""What each column of a table is, and how a new row spells it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sensorsift.analytics.generation.results import MOST_CLASSES, SYNTHETIC, Options
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray

FEWEST_ROWS = 4
MOST_LEVELS = 10
_ID_NAME = re.compile(
    r"(?i:(?<![a-z])(id|index|no|nr|number|row|sample|serial|unnamed)(?![a-z]))|[a-z]I[Dd]$|^#?$"
)


@dataclass(frozen=True)
class Samples:
    rows: pd.DataFrame
    """Those that can be learned from."""
    inputs: list[str]
    ids: list[str]
    notes: list[str]


def sort_out(table: pd.DataFrame, options: Options) -> Samples:
    """Columns of numbers that vary are the inputs, unless they are the label, the target or an id."""
    named = [name for name in (options.label, options.target) if name]
    _check_named(table, options)
    ids = [name for name in table if name not in named and _is_id(table[name])]
    numbers = [name for name in table.select_dtypes("number") if name not in (*named, *ids)]
    rows, notes = _usable_rows(table, named, numbers, options.label)
    inputs = [name for name in numbers if rows[name].nunique() > 1]
    if not inputs:
        raise BadInput(
            "No column holds numbers that vary, apart from label, target and ids. Add the measurements."
        )
    for names, what in (
        (ids, "Taken for ids, and numbered anew"),
        ([name for name in rows if name not in (*named, *ids, *inputs)], "Copied from the nearest original"),
        ([name for name in inputs if rows[name].hasnans], "Gaps were filled from similar rows, for learning"),
    ):
        notes += [f"{what}: {', '.join(name or '(no name)' for name in names)}."] * bool(names)
    return Samples(rows, inputs, ids, notes)


def _check_named(table: pd.DataFrame, options: Options) -> None:
    for name in filter(None, (options.label, options.target)):
        if name not in table or name == SYNTHETIC:
            raise BadInput(f'There is no column "{name}". Choose from: {", ".join(table)}.')
    if options.target and options.target not in table.select_dtypes("number"):
        raise BadInput(f'The target "{options.target}" holds text. For classes, name it as the label.')
    if options.label and (classes := table[options.label].nunique()) > MOST_CLASSES:
        raise BadInput(
            f'The label "{options.label}" has {classes:,} classes, and the limit is {MOST_CLASSES}. '
            "For a quantity, name it as the target."
        )


def _usable_rows(
    table: pd.DataFrame, named: list[str], numbers: list[str], label: str
) -> tuple[pd.DataFrame, list[str]]:
    rows, notes = table.dropna(subset=named).dropna(subset=numbers or None, how="all"), []
    if lacking := len(table) - len(rows):
        notes.append(f"Rows left out for having no {' or no '.join([*named, 'measurement'])}: {lacking:,}.")
    if label and (alone := ~rows[label].duplicated(keep=False)).any():
        notes.append(f"Left out, as a class needs two rows: {', '.join(map(str, rows[label][alone]))}.")
        rows = rows[~alone]
    if len(rows) < FEWEST_ROWS:
        raise BadInput(" ".join([f"Rows to learn from: {len(rows)}. Give at least {FEWEST_ROWS}.", *notes]))
    return rows.reset_index(drop=True), notes


def _is_id(column: pd.Series) -> bool:
    values = column.dropna()
    if len(values) < 2 or not values.is_unique:
        return False
    if not pd.api.types.is_numeric_dtype(values):
        return True
    counts_rows = values.iloc[0] in (0, 1) and (np.diff(values) == 1).all()
    return bool((values % 1 == 0).all() and (counts_rows or _ID_NAME.search(str(column.name))))


def new_ids(column: pd.Series, count: int) -> pd.Series:
    numbers = pd.Series(np.arange(1, count + 1))
    if pd.api.types.is_numeric_dtype(column):
        return numbers + column.max()
    return f"{SYNTHETIC}-" + numbers.astype(str)


def spelled_like(originals: FloatArray, new: FloatArray) -> FloatArray:
    """Within the originals' range, with no more decimals. A column of a few much-repeated levels keeps to them."""
    known = originals[~np.isnan(originals)]
    levels = np.unique(known)
    if len(levels) <= min(MOST_LEVELS, len(known) / 3):
        return levels[np.abs(new[:, None] - levels).argmin(1)]
    decimals = next((places for places in range(9) if (levels.round(places) == levels).all()), None)
    return (new if decimals is None else new.round(decimals)).clip(levels[0], levels[-1]) + 0.0  # not -0


def marked(rows: pd.DataFrame) -> pd.DataFrame:
    """As they are handed out: whole numbers as such, and every row marked."""
    numbers = rows.select_dtypes("float")
    whole = [name for name, own in numbers.items() if ((own % 1 == 0) & (own.abs() < 2**53)).all()]
    return rows.astype(dict.fromkeys(whole, int)).assign(**{SYNTHETIC: True})
