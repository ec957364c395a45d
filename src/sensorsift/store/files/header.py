"""Find where a table's readings begin, and what the rows above call each column."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from sensorsift.errors import BadInput
from sensorsift.plant.units import looks_like_unit
from sensorsift.store.files import limits
from sensorsift.store.files.numbers import looks_like_number
from sensorsift.store.files.tables import Row, Table
from sensorsift.store.files.times import looks_like_time, looks_like_time_number

TIME_WORD = re.compile(
    r"time|date|zeit|datum|stamp|epoch|fecha|heure|hora|(?<![a-z])(?:t|ts|dt|utc|unix)(?![a-z\d])"
)
_UNITS_LABEL = re.compile(r"units?|einheit(?:en)?|uom")
_DESCRIPTIONS_LABEL = re.compile(r"descriptions?|descriptor|beschreibung")


class NoReadings(BadInput):
    """The table has no row with a time."""


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    header: str
    """As written, with any unit."""
    name: str
    unit: str
    description: str
    asset: str
    sample: list[str]

    @cached_property
    def label(self) -> str:
        """The name in lower-case letters and digits, for matching against known headers."""
        return re.sub(r"[\W_]", "", self.name.lower())


@dataclass(frozen=True)
class Header:
    names: Row
    first_line: int
    columns: list[Column]


def read_header(table: Table) -> Header:
    start, time_column = _first_reading(table)
    above, body = table.head[:start], table.head[start:]
    timed = [row for row in body if time_column < len(row.cells) and re.search(r"\d", row.cells[time_column])]
    usual_width = Counter(len(row.cells) for row in timed).most_common(1)[0][0]
    used = max(_used_width(row) for row in timed[:20])
    stack: list[Row] = []
    for row in reversed(above):
        if _used_width(row) < 2 or (stack and len(row.cells) < used - 1) or len(stack) == 8:
            if stack:
                break
            continue
        stack.insert(0, row)
    if not stack:
        raise table.refusal(
            body[0].line, "the readings have no header above them. Add a row that names the columns."
        )
    names = _names_row(stack, time_column)
    if any(_used_width(row) > len(names.cells) for row in timed[:20]):
        raise table.refusal(
            names.line,
            f"the header names {len(names.cells)} columns, and the rows below have {used} cells. "
            f'Name every column, and put quotes around any cell that contains "{table.separator}".',
        )
    width = max(usual_width, _used_width(names))
    limits.check(table.name, "columns", width, limits.COLUMNS)
    others = [_padded(row, width) for row in stack if row is not names]
    units = next((cells for cells in others if is_units_row(cells, time_column)), [""] * width)
    descriptions = next((c for c in others if _DESCRIPTIONS_LABEL.fullmatch(c[0].lower())), [""] * width)
    headers = [" ".join(cell.splitlines()) for cell in _padded(names, width)]
    assets = _spanning_names(
        headers, [c for c in others if c is not units and c is not descriptions], time_column
    )
    samples = zip(*(_padded(row, width) for row in timed[: max(200_000 // width, 5)]), strict=True)
    columns = []
    for index, (header, sample) in enumerate(zip(headers, samples, strict=True)):
        name, unit = _split_unit(header)
        unit = unit or re.sub(r"^[\[(](.*)[\])]$", r"\1", units[index]).strip("- ")
        columns.append(Column(index, header, name, unit, descriptions[index], assets[index], list(sample)))
    return Header(names, max(row.line for row in stack) + 1 if not table.separator else body[0].line, columns)


def _first_reading(table: Table) -> tuple[int, int]:
    """The index of the first row of readings, and a column that holds its time."""
    found = [(index, _time_columns(table.head, index)) for index in range(min(len(table.head), 200))]
    found = [(index, columns) for index, columns in found if columns]
    if not found:
        raise NoReadings(
            f"{table.name} has no row with both a time and a reading. "
            "It needs a header, then rows with a time such as 2024-05-06 14:00."
        )
    # A title can hold a date too. The readings begin under the last header that names their time column.
    column = Counter(columns[0] for _, columns in found[-20:]).most_common(1)[0][0]
    timed = [index for index, columns in found if column in columns]
    starts = [index for index in timed if index - 1 not in timed]
    named = [
        i
        for i in starts
        if i and _names_time(table.head[i - 1], column) and _used_width(table.head[i - 1]) > 1
    ]
    return (named or [index for index in starts if index] or starts)[0] if starts[0] or named else 0, column


def _time_columns(head: list[Row], index: int) -> list[int]:
    cells = head[index].cells
    if len(cells) < 2:
        return []
    near_ends = [*range(min(len(cells), 12)), *range(max(len(cells) - 3, 12), len(cells))]
    spelled = [column for column in near_ends if looks_like_time(cells[column])]
    return spelled or [
        column
        for column in near_ends
        if looks_like_time_number(cells[column])
        and any(_names_time(row, column) for row in head[: min(index, 50)])
    ]


def _names_time(row: Row, column: int) -> bool:
    cell = row.cells[column].lower() if column < len(row.cells) else ""
    return len(cell) < 40 and bool(TIME_WORD.search(cell))


def _names_row(stack: list[Row], time_column: int) -> Row:
    def fitness(row: Row) -> tuple[bool, bool, int]:
        cells = _padded(row, max(len(row.cells), time_column + 1))
        is_label = is_units_row(cells, time_column) or bool(_DESCRIPTIONS_LABEL.fullmatch(cells[0].lower()))
        filled = sum(map(bool, cells[:time_column] + cells[time_column + 1 :]))
        # Sensors can be called A and V, so looking like units counts against a row only beside another.
        return (
            not is_label or row is stack[0],
            filled >= widest / 2,
            filled + 2 * _names_time(row, time_column),
        )

    widest = max(_used_width(row) for row in stack) - 1
    return max(reversed(stack), key=fitness)


def is_units_row(cells: list[str], time_column: int) -> bool:
    others = [cell for index, cell in enumerate(cells) if cell.strip("- ") and index != time_column]
    bracketed = sum(looks_like_unit(cell) or bool(re.fullmatch(r"\[.*\]", cell)) for cell in others)
    return bool(_UNITS_LABEL.fullmatch(cells[0].lower())) or (bool(others) and bracketed >= len(others) / 2)


def _spanning_names(headers: list[str], rows: list[list[str]], time_column: int) -> list[str]:
    """Where names repeat, the header row that tells them apart. A merged cell spans the empty ones after it."""
    named = [index for index, header in enumerate(headers) if header and index != time_column]
    if len({headers[index] for index in named}) < len(named):
        for cells in rows:
            spans, current = [], ""
            for index, cell in enumerate(cells):
                current = cell or current
                spans.append("" if index == time_column else current)
            if len({(spans[index], headers[index]) for index in named}) == len(named):
                return spans
    return [""] * len(headers)


def _split_unit(header: str) -> tuple[str, str]:
    """`Power [MW]` and `Power (MW)` hold a unit. `Pad[3]` and `Bearing (north)` do not."""
    if match := re.fullmatch(r"(.*\S)(\s*)(?:\[([^\[\]]{1,20})\]|\(([^()]{1,20})\))", header):
        unit = (match[3] or match[4]).strip()
        if looks_like_unit(unit) or (match[3] and match[2] and not looks_like_number(unit)):
            return match[1], unit.strip("-")
    return header, ""


def _used_width(row: Row) -> int:
    return max(index + 1 for index, cell in enumerate(row.cells) if cell)


def _padded(row: Row, width: int) -> list[str]:
    return row.cells[:width] + [""] * (width - len(row.cells))
