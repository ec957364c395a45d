"""The catalog as a table of text: a row per sensor, any subset of the columns."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from sensorsift.errors import BadInput, unknown
from sensorsift.plant.sensors import LONGEST_HOLD, Kind, Sensor, checked_name
from sensorsift.plant.text import plain_cell
from sensorsift.plant.time import parse_duration, show_duration
from sensorsift.store.files.numbers import Cell, NumberReader
from sensorsift.store.files.options import DecimalMark
from sensorsift.store.files.tables import Row, Table, open_tables

COLUMNS = (
    "sensor", "description", "unit", "kind", "asset", "group", "driver", "covariates",
    "rated", "low", "high", "min_change", "hold", "aliases", "formula",
)  # fmt: skip
NUMBERS = ("rated", "low", "high", "min_change")
LISTS = ("covariates", "aliases")


def to_row(sensor: Sensor) -> dict[str, Any]:
    row = {name: getattr(sensor, name) for name in COLUMNS[1:]}
    row |= {name: "; ".join(row[name]) for name in LISTS}
    return {"sensor": sensor.name, **row, "hold": show_duration(sensor.hold) if sensor.hold else ""}


def parse_field(column: str, cell: Any) -> Any:
    """A cell as the sensor's field. The cells of `NUMBERS` come as numbers or None, the others as text."""
    if column in NUMBERS:
        if cell is not None and ((cell < 0 and column == "min_change") or (cell <= 0 and column == "rated")):
            raise BadInput(f"{column} must be above zero, and is {cell:g}.")
        return cell
    if "\0" in cell:
        raise BadInput(f"{column} holds a null character. Remove it.")
    if column in LISTS:
        return tuple(name.strip() for name in re.split(r"[;|]", cell) if name.strip())
    if column == "kind":
        word = {"": "analogue", "analog": "analogue"}.get(cell.lower(), cell.lower())
        if word not in list(Kind):
            raise unknown("kind", cell, Kind)
        return Kind(word)
    if column == "hold":
        hold = parse_duration(cell) if cell else None
        if hold and hold > LONGEST_HOLD:
            raise BadInput(f"A value is held for at most {show_duration(LONGEST_HOLD)}, and hold is {cell}.")
        return hold
    return cell


def parse_typed(column: str, text: str) -> Any:
    """One cell, as typed on a page."""
    if column not in COLUMNS[1:]:
        raise unknown("column", column, COLUMNS[1:])
    text = text.strip()
    if column not in NUMBERS:
        return parse_field(column, text)
    if not re.fullmatch(r"([+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?)?", text[:100]):
        raise BadInput(f'{column} must be a number such as 1204.5, and is "{text}".')
    return parse_field(column, float(text[:100]) if text else None)


def read_catalog(
    path: Path, *, encoding: str | None = None, decimal: DecimalMark | None = None
) -> dict[str, dict[str, Any]]:
    """For each sensor, the fields that the file has columns for. An empty cell clears its field."""
    table = open_tables(path, encoding=encoding)[0]
    header, rows = named_rows(table, COLUMNS, required="sensor")
    numeric = [name for name in header if name in NUMBERS]
    numbers = _numbers(table, [Row(line, [cells[name] for name in numeric]) for line, cells in rows], decimal)
    changes: dict[str, dict[str, Any]] = {}
    for (line, cells), parsed in zip(rows, numbers, strict=True):
        cells = {column: plain_cell(cell) for column, cell in cells.items()}
        name = cells.pop("sensor")
        try:
            checked_name(name)
            given = cells | dict(zip(numeric, parsed, strict=True))
            fields = {column: parse_field(column, cell) for column, cell in given.items()}
            if changes.setdefault(name, fields) != fields:
                raise BadInput(f"{name} is listed twice, with different entries. Keep one.")
        except BadInput as error:
            raise table.refusal(line, str(error)) from None
    return changes


def named_rows(
    table: Table, columns: tuple[str, ...], *, required: str, synonyms: Mapping[str, str] | None = None
) -> tuple[list[str], list[tuple[int, dict[str, str]]]]:
    """The header and the rows under it, for a small table whose columns have fixed names."""
    rows = table.rows()
    for top in rows:
        header = [re.sub(r"[\s-]+", "_", cell.strip('" ').lower()) for cell in top.cells]
        header = [(synonyms or {}).get(name, name) for name in header]
        if required in header:
            break
    else:
        raise BadInput(
            f'{table.name} has no header with a column "{required}". Its columns: {", ".join(columns)}.'
        )
    for name in filter(None, header):
        if name not in columns or header.count(name) > 1:
            cause = f'"{name}" stands twice.' if name in columns else str(unknown("column", name, columns))
            raise table.refusal(top.line, cause)
    body = []
    for row in rows:
        if row.cells != top.cells:
            if any(cell for name, cell in zip(header, row.cells, strict=True) if not name) and header[0]:
                raise table.refusal(row.line, "the row has more cells than the header. Check its separators.")
            body.append(
                (row.line, {name: cell for name, cell in zip(header, row.cells, strict=True) if name})
            )
    return [name for name in header if name], body


def _numbers(table: Table, rows: list[Row], decimal: DecimalMark | None) -> list[list[float | None]]:
    cells = pa.array([cell or None for row in rows for cell in row.cells], pa.string())
    width = len(cells) // max(len(rows), 1)

    def refusal(index: int, cause: str) -> BadInput:
        return table.refusal(rows[index // width].line, cause)

    values, sorts = NumberReader(decimal, table.separator, lambda: iter(())).read(cells, refusal)
    if (words := sorts > Cell.EMPTY).any():
        raise refusal(
            int(words.argmax()), f'"{cells[words.argmax()]}" is not a number. Write one, or leave it empty.'
        )
    numbers = [None if sort else float(value) for value, sort in zip(values, sorts, strict=True)]
    return [numbers[index * width : (index + 1) * width] for index in range(len(rows))]
