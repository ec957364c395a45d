"""Write a table as CSV or Parquet. The file appears only when it is whole."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from sensorsift.errors import BadInput
from sensorsift.plant.text import safe_cell


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of this one if all goes well."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            yield (draft := Path(folder, "draft"))
            draft.replace(path)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from error


def check_writable(path: Path) -> None:
    """Also for long work to call before it starts."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".json", ".toml", ".db"):
        raise BadInput(f"{path}: the result is CSV or Parquet. End its name with .csv or .parquet.")
    if not path.parent.is_dir():
        raise BadInput(f"{path} cannot be written: there is no folder {path.parent}. Make it first.")


def write_frames(frames: Iterable[pd.DataFrame], path: Path, *, for_spreadsheets: bool = False) -> int:
    """Parquet if the name ends so. Returns the count of rows."""
    is_parquet, rows, writer = path.suffix.lower() == ".parquet", 0, None
    check_writable(path)
    with draft_of(path) as draft, draft.open("wb") as file, ExitStack() as closing:
        for frame in frames:
            if for_spreadsheets:
                texts = frame.select_dtypes(["str", "object"]).map(safe_cell)
                frame = frame.assign(**texts).rename(columns=safe_cell)
            if not len(frame):
                continue
            table = pa.Table.from_pandas(frame, preserve_index=False)
            table = table if is_parquet else _with_iso_times(table)
            if writer is None:
                file.write("\ufeff".encode() * for_spreadsheets)
                writer = closing.enter_context(
                    (parquet.ParquetWriter if is_parquet else csv.CSVWriter)(file, table.schema)
                )
            writer.write_table(table)
            rows += len(frame)
    return rows


def _with_iso_times(table: pa.Table) -> pa.Table:
    for place, field in enumerate(table.schema):
        if pa.types.is_timestamp(field.type):
            texts = pc.strftime(table[place], "%Y-%m-%dT%H:%M:%SZ")
            table = table.set_column(place, field.name, pc.replace_substring(texts, ".000000Z", "Z"))
    return table
