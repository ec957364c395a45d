"""Decide what each column of a table is for.

Wide, long and row-per-asset tables are one shape here: a time, any key columns, and value columns.
A sensor is one value column under one combination of keys.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from sensorsift.errors import unknown
from sensorsift.plant.units import looks_like_unit
from sensorsift.store.files.header import TIME_WORD, Column, Header
from sensorsift.store.files.numbers import is_word, looks_like_number
from sensorsift.store.files.quality import is_quality_word
from sensorsift.store.files.tables import Table
from sensorsift.store.files.times import CLOCK, looks_like_time, looks_like_time_number

_NUMBERED = "(?:name|id|no|nr|num|number|code|path)?"
_TAG = re.compile(
    rf"(?:tag|sensor|signal|var|variable|point|datapoint|item|node|channel|metric|series|parameter|measurement"
    rf"|messstelle|kks){_NUMBERED}|name"
)
_ASSET = re.compile(
    rf"(?:asset|unit|pot|cell|machine|turbine|windturbine|device|equipment|station|site|plant|line|pump|motor"
    rf"|anlage|maschine){_NUMBERED}"
)
_VALUE = re.compile(
    r"(?:var|tag|sensor|raw|measured|process)?(?:value|val)|reading|(?:mess)?wert|valeur|valor"
)
_QUALITY = r"(?:opc|data)?(?:quality|qualität|qual|status|validity|valid|isgood|qc|flag)(?:code|flag)?"
_UNIT = re.compile(r"(?:eng|engineering)?units?|uom|einheit")
_DESCRIPTION = re.compile(r"description|descriptor|desc|beschreibung")
_REMARK = re.compile(r"(?:comment|note|remark|annotation)s?|bemerkung|kommentar|unnamed\d+")


@dataclass
class Layout:
    time: Column
    clock: Column | None = None
    """The time of day, where `time` holds the date alone."""
    assets: list[Column] = field(default_factory=list)
    tag: Column | None = None
    values: list[Column] = field(default_factory=list)
    qualities: dict[int, Column] = field(default_factory=dict)
    """By the index of the value column that each describes."""
    unit: Column | None = None
    description: Column | None = None
    ignored: list[Column] = field(default_factory=list)

    @property
    def keys(self) -> list[Column]:
        return [*self.assets, *([self.tag] if self.tag else [])]


def find_layout(table: Table, header: Header, keys: tuple[str, ...]) -> Layout:
    rest = [column for column in header.columns if column.header or any(column.sample)]
    layout = _time_columns(table, header, rest)
    for column in list(rest):
        if not column.header and column.index > layout.time.index and _mostly(column, looks_like_number):
            raise table.refusal(
                header.names.line, f"column {column.index + 1} has readings and no name. Name it."
            )
        if not column.header or _REMARK.fullmatch(column.label) or _mostly(column, looks_like_time):
            rest.remove(column)
            layout.ignored.append(column)
    _key_columns(layout, rest, [_named(table, header, key) for key in keys])
    value = _take(rest, _VALUE) if layout.keys else None
    if value and not layout.tag and layout.assets and not _ASSET.fullmatch(layout.assets[-1].label):
        layout.tag = layout.assets.pop()
    if layout.tag:
        layout.unit, layout.description = _take(rest, _UNIT), _take(rest, _DESCRIPTION)
    is_long = bool(value and layout.tag)
    columns = sorted([*rest, *([value] if value else [])], key=lambda column: column.index)
    layout.qualities = _quality_columns(columns, is_long or len(columns) == 2)
    describing = {column.index for column in layout.qualities.values()}
    for column in columns:
        if column.index not in describing:
            (layout.values if column is value or not is_long else layout.ignored).append(column)
    if not layout.values:
        raise table.refusal(header.names.line, "there is no column of readings beside the time.")
    seen: dict[tuple[str, str], Column] = {}
    for column in layout.values:
        if (twin := seen.setdefault((column.asset, column.name), column)) is not column:
            cause = (
                f'columns {twin.index + 1} and {column.index + 1} are both named "{column.name}". Rename one.'
            )
            raise table.refusal(header.names.line, cause)
    return layout


def _time_columns(table: Table, header: Header, rest: list[Column]) -> Layout:
    def is_clock(cell: str) -> bool:
        return ":" in cell and bool(re.match(rf"{CLOCK}(?: ?[a-z]{{1,4}})?(?:[+-][\d:]+)?$", cell.lower()))

    named = [column for column in rest if TIME_WORD.search(column.header.lower())]
    spelled = [column for column in rest if _mostly(column, looks_like_time)]
    counted = [column for column in named if _mostly(column, looks_like_time_number)]
    if not spelled + counted:
        raise table.refusal(
            header.first_line, "no column holds a time in most rows. Write times as 2024-05-06 14:00."
        )
    # Of several, prefer one with a time of day, then one that is UTC and so never repeats.
    time = max(spelled or counted, key=lambda c: (any(":" in cell for cell in c.sample), "utc" in c.label))
    rest.remove(time)
    clocks = [column for column in rest if _mostly(column, is_clock)]
    if clocks and not any(re.search(r"(?<![+-]\d\d):(?!00)|[ T](?!00)\d\d?:", cell) for cell in time.sample):
        rest.remove(clocks[0])
        return Layout(time, clocks[0])
    return Layout(time)


def _key_columns(layout: Layout, rest: list[Column], chosen: list[Column]) -> None:
    """Keys are the columns asked for, those named like keys, and those of words that tell repeated times apart."""
    identity = [column.sample for column in (layout.time, layout.clock) if column]

    def distinct(*more: Column) -> int:
        return len(set(zip(*identity, *(column.sample for column in (*layout.keys, *more)), strict=True)))

    def is_key(column: Column) -> bool:
        words = _mostly(column, is_word) and not _mostly(column, is_quality_word)
        whole_numbers = _mostly(column, lambda cell: bool(re.fullmatch(r"\d+(?:\.0)?", cell)))
        if column.unit or not (words or whole_numbers):
            return False
        # Each value of a key comes back, which readings in a repeated hour need not do.
        separates = distinct(column) >= 1.5 * distinct()
        if _UNIT.fullmatch(column.label) and layout.tag:
            return separates or not (_mostly(column, looks_like_unit) or len(set(column.sample)) > 1)
        if _TAG.fullmatch(column.label):
            return words or separates or any(_VALUE.fullmatch(other.label) for other in rest)
        if _ASSET.fullmatch(column.label):
            return words or separates or bool(layout.tag) or (len(set(column.sample)) == 1 and len(rest) > 2)
        return separates and (words or bool(re.search(r"(?:id|no|nr|number)$", column.label)))

    for column in sorted(rest, key=lambda c: (c not in chosen, not _TAG.fullmatch(c.label))):
        if column in chosen or (
            len(rest) > 1 and not re.fullmatch(_QUALITY, column.label) and is_key(column)
        ):
            rest.remove(column)
            if _TAG.fullmatch(column.label) and not layout.tag:
                layout.tag = column
            elif column in chosen or not _TAG.fullmatch(column.label) or distinct(column) > distinct():
                layout.assets.append(column)
            else:
                layout.ignored.append(column)
    layout.assets.sort(key=lambda column: column.index)


def _quality_columns(columns: list[Column], has_one_value: bool) -> dict[int, Column]:
    """`T1 quality` describes `T1`. A bare `quality` describes the value columns since the last such column."""
    by_label = {(column.asset, column.label): column for column in columns}
    found: dict[int, Column] = {}
    waiting: list[Column] = []
    for column in columns:
        match = re.fullmatch(rf"(.*?)(?:{_QUALITY}|q)", column.label)
        is_code = _mostly(column, lambda cell: is_quality_word(cell) or cell in ("0", "64", "192"))
        has_words = _mostly(column, is_quality_word) or "192" in column.sample
        if not match or column.unit or (column.label.endswith("q") and not has_words):
            waiting.append(column)
        elif match[1] and (column.asset, match[1]) in by_label and (is_code or "status" not in column.label):
            found[by_label[column.asset, match[1]].index] = column
        elif not match[1] and (has_words or (has_one_value and _mostly(column, _is_whole_or_word))):
            found |= {value.index: column for value in waiting or [c for c in columns if c is not column]}
            waiting = []
        else:
            waiting.append(column)
    return found


def _is_whole_or_word(cell: str) -> bool:
    return not looks_like_number(cell) or bool(re.fullmatch(r"-?\d+(?:[.,]0*)?", cell))


def _mostly(column: Column, test: Callable[[str], bool]) -> bool:
    cells = [cell for cell in column.sample if cell]
    cells = cells[:: len(cells) // 12 + 1]
    return sum(map(test, cells)) > len(cells) / 2


def _take(columns: list[Column], label: re.Pattern[str]) -> Column | None:
    column = next((column for column in columns if label.fullmatch(column.label)), None)
    if column:
        columns.remove(column)
    return column


def _named(table: Table, header: Header, name: str) -> Column:
    for column in header.columns:
        if name.casefold() in (column.header.casefold(), column.name.casefold()):
            return column
    raise unknown(f"column in {table.name} named", name, (column.header for column in header.columns))
