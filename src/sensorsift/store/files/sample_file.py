"""A table of samples: a header, then a row for each sample. Its columns hold numbers or text."""

from pathlib import Path
from statistics import median_low

import numpy as np
import pandas as pd
import pyarrow as pa

from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.text import plain_cell
from sensorsift.store.files import limits
from sensorsift.store.files.header import is_units_row
from sensorsift.store.files.numbers import SWITCHES, Cell, NumberReader, is_word, looks_like_number
from sensorsift.store.files.options import DecimalMark
from sensorsift.store.files.tables import Row, Table, open_tables
from sensorsift.store.files.times import looks_like_time

LARGEST = 1e100


def read_samples(
    path: Path,
    most: tuple[int, int],
    *,
    label: str = "",
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
) -> pd.DataFrame:
    """`most` is the rows, with the header, and the columns. The label stays as written, even if it is a number."""
    if path.is_file():
        limits.check(path.name, "bytes of samples", path.stat().st_size, limits.SAMPLE_BYTES)
    tables = open_tables(path, encoding=encoding, sheet=sheet)
    table = max(tables, key=lambda own: len(own.head))
    header = _header(table)
    limits.check(table.name, "columns of samples", len(header.cells), most[1])
    rows = _body(table, header, most[0])
    texts = {
        name: cells
        for name, *cells in zip(header.cells, *(row.cells for row in rows), strict=True)
        if name or any(cells)
    }
    numeric = {name: _arrow(own) for name, own in texts.items() if name != label and _holds_numbers(own)}
    reader = NumberReader(decimal, table.separator, lambda: iter(numeric.values()))
    return pd.DataFrame(
        {
            plain_cell(name): _numbers(table, rows, name, numeric[name], reader)
            if name in numeric
            else pd.Series([plain_cell(cell) or None for cell in cells], dtype="str")
            for name, cells in texts.items()
        }
    )


def _header(table: Table) -> Row:
    """The first row that is about as full as the rest. A title above it is not."""
    filled = [sum(map(bool, row.cells)) for row in table.head]
    if len(filled) < 2:
        raise BadInput(f"{table.name} holds no samples. It needs a header, then a row for each sample.")
    usual = median_low(filled)
    least = max(usual - 1, min(usual, 2))
    candidates = [row for row, own in zip(table.head, filled, strict=True) if own >= least]
    header = next((row for row in candidates if not _is_remark(row)), candidates[0])
    names = [cell for cell in header.cells if cell]
    if sum(map(looks_like_number, names)) > len(names) / 2 and not all(map(str.isdecimal, names)):
        raise table.refusal(header.line, "the samples have no header. Add a row that names the columns.")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise table.refusal(header.line, f'"{twice}" stands twice. Give each column a name of its own.')
    width = max(place for place, cell in enumerate(header.cells, 1) if cell)
    return Row(header.line, header.cells[:width])


def _is_remark(row: Row) -> bool:
    return row.cells[0].startswith("# ") and not any(map(looks_like_number, row.cells[1:]))


def _body(table: Table, header: Row, most: int) -> list[Row]:
    width, rows = len(header.cells), list[Row]()
    for line, cells in table.rows(most):
        if line <= header.line or cells[:width] == header.cells or _is_remark(Row(line, cells)):
            continue
        if any(cells[width:]):
            raise table.refusal(line, "the row has more cells than the header. Name every column.")
        if rows or any(map(looks_like_number, cells)) or not is_units_row(cells, -1):
            rows.append(Row(line, [cell.replace("\xa0", " ") for cell in cells[:width]]))
    for place in [place for place, name in enumerate(header.cells) if not name][1:]:
        if any(row.cells[place] for row in rows):
            raise table.refusal(header.line, f"column {place + 1} has no name. Give it one.")
    return rows


def _arrow(cells: list[str]) -> pa.Array:
    return pa.array([cell or None for cell in cells], pa.string())


def _holds_numbers(cells: list[str]) -> bool:
    numbers = sum(looks_like_number(cell) and not looks_like_time(cell) for cell in cells)
    return numbers > sum(is_word(cell) or cell.lower() in SWITCHES for cell in cells)


def _numbers(table: Table, rows: list[Row], name: str, cells: pa.Array, reader: NumberReader) -> FloatArray:
    """A logger's status, such as Bad, is a gap."""

    def refusal(index: int, cause: str) -> BadInput:
        return table.refusal(rows[index].line, f'in "{name}", {cause}')

    values, sorts = reader.read(cells, refusal)
    values = np.where(sorts == Cell.NUMBER, values, np.nan)
    if (wrong := (sorts == Cell.TEXT) | (np.abs(values) > LARGEST)).any():
        index = int(wrong.argmax())
        raise refusal(index, f'"{cells[index]}" is not a usable number. Write one, or leave the cell empty.')
    return values
