"""Turn one table's rows into records of sensor, time, value and quality."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensorsift.plant.arrays import BoolArray, IntArray
from sensorsift.plant.readings import Quality
from sensorsift.plant.sensors import LONGEST_NAME, Sensor
from sensorsift.store.files.header import Column, read_header
from sensorsift.store.files.layout import find_layout
from sensorsift.store.files.numbers import Cell, NumberReader, looks_like_number
from sensorsift.store.files.options import ReadOptions
from sensorsift.store.files.quality import QualityReader
from sensorsift.store.files.spool import RECORD, Records, pick
from sensorsift.store.files.tables import Chunk, Table
from sensorsift.store.files.times import (
    DAY_NUMBER_OF_1970,
    NO_TIME,
    TimeReader,
    looks_like_time,
    zone_in_header,
)

_SUMMARY_ROW = re.compile(
    r"#.*|(?:totals?|sum|summe|average|avg|mean|mittelwert|min(?:imum)?|max(?:imum)?|count)\W*"
)
_SYSTEM_TAG = re.compile(r"\$RT_\w+\$")


class RowReader:
    def __init__(
        self, table: Table, options: ReadOptions, number_of: Callable[[Sensor], int], left_out: Counter[str]
    ) -> None:
        self.table, self._number_of, self._left_out = table, number_of, left_out
        self.header = read_header(table)
        self.layout = layout = find_layout(table, self.header, options.keys)
        zone = zone_in_header(" ".join(f"{c.header} {c.unit}" for c in (layout.time, layout.clock) if c))
        self.times = TimeReader(
            table, zone or options.zone, options.date_order, lambda: map(self._time_cells, self._chunks())
        )
        self.numbers = NumberReader(
            options.decimal, table.separator, lambda: map(self._value_cells, self._chunks())
        )
        codes = list(layout.qualities.values())
        self.qualities = QualityReader(
            table,
            codes[0].header if codes else "",
            options.quality,
            lambda: (_text(c, codes) for c in self._chunks()),
        )
        self._sensors: dict[tuple[str, ...], list[int]] = {}
        self._last_timed_line = 0
        self.descending = False

    def records(self) -> Iterator[tuple[Records, IntArray]]:
        """Records, each with the later time that it could also mean in an hour that the clocks repeat."""
        forwards = 0
        for chunk in self._chunks():
            times, second_pass = self.times.read(self._time_cells(chunk), chunk.lines)
            sensors = self._sensor_numbers(chunk, times != NO_TIME)
            keep = (times != NO_TIME) & (sensors[0] >= 0)
            if not keep.all():
                self._check_untimed(chunk, times == NO_TIME)
                chunk = Chunk(chunk.lines[keep], [column.filter(keep) for column in chunk.columns])
                times, second_pass, sensors = times[keep], second_pass[keep], sensors[:, keep]
            if len(times):
                forwards += int(np.sign(np.diff(times)).sum())
                self._last_timed_line = max(self._last_timed_line, int(chunk.lines[-1]))
                yield self._records(chunk, times, second_pass, sensors)
        self.descending = forwards < 0
        if self.table.ends_short and self.table.ends_short == self._last_timed_line:
            cause = (
                "the last row has fewer cells than the others, so the file looks cut off. Export it again."
            )
            raise self.table.refusal(self.table.ends_short, cause)

    def _records(
        self, chunk: Chunk, times: IntArray, second_pass: IntArray, sensors: IntArray
    ) -> tuple[Records, IntArray]:
        records: Records = np.zeros(sensors.shape, RECORD)
        records["sensor"], records["time"], records["line"] = sensors, times, chunk.lines
        columns = [chunk.columns[column.index] for column in self.layout.values]
        is_numeric = np.array([_is_numeric(column) for column in columns])
        for which in (is_numeric, ~is_numeric):
            if which.any():
                kind = pa.float64() if which is is_numeric else pa.string()
                cells = pa.concat_arrays(
                    [columns[index].cast(kind, safe=False) for index in np.flatnonzero(which)]
                )
                values, sorts = self.numbers.read(
                    cells, lambda index, cause: self.table.refusal(chunk.lines[index % len(times)], cause)
                )
                records["value"][which], records["cell"][which] = (
                    a.reshape(-1, len(times)) for a in (values, sorts)
                )
        for row, column in enumerate(self.layout.values):
            if quality := self.layout.qualities.get(column.index):
                records["quality"][row] = self.qualities.read(chunk.columns[quality.index], chunk.lines)
        records = records.ravel()
        later = np.tile(second_pass, len(sensors))
        # An empty cell is no reading, unless its quality says that the reading failed.
        if (empty := (records["cell"] == Cell.EMPTY.value) & (records["quality"] != Quality.BAD.value)).any():
            self._left_out["empty cells"] += int(empty.sum())
            return pick(records, ~empty), later[~empty]
        return records, later

    def _chunks(self) -> Iterator[Chunk]:
        chunks = self.table.chunks(self.header.first_line, len(self.header.columns))
        return (chunk for chunk in chunks if len(chunk.lines))

    def _time_cells(self, chunk: Chunk) -> pa.Array:
        cells = chunk.columns[self.layout.time.index]
        if not self.layout.clock:
            return cells
        dates = pc.replace_substring_regex(cells.cast(pa.string()), r"[ T]00:00:00(?:\.0+)?$", "")
        if pc.any(
            is_day_number := pc.match_substring_regex(dates, r"^[2-7]\d{4}$")
        ).as_py():  # a spreadsheet's
            days = pc.subtract(
                pc.if_else(is_day_number, dates, "0").cast(pa.int32()),
                pa.scalar(DAY_NUMBER_OF_1970, pa.int32()),
            )
            dates = pc.if_else(is_day_number, days.cast(pa.date32()).cast(pa.string()), dates)
        return pc.binary_join_element_wise(
            dates, chunk.columns[self.layout.clock.index].cast(pa.string()), " "
        )

    def _value_cells(self, chunk: Chunk) -> pa.Array:
        return _text(chunk, [c for c in self.layout.values if not _is_numeric(chunk.columns[c.index])])

    def _sensor_numbers(self, chunk: Chunk, timed: BoolArray) -> IntArray:
        """A row for each value column and a column for each row of the chunk; -1 where it is no sensor's."""
        layout = self.layout
        columns = [*layout.keys, *(column for column in (layout.unit, layout.description) if column)]
        codes = np.zeros(len(chunk.lines), np.int64)
        for column in columns[: len(layout.keys) + bool(layout.unit)]:
            encoded = pc.dictionary_encode(_text(chunk, [column]).fill_null(""))
            codes = codes * len(encoded.dictionary) + encoded.indices.to_numpy()
        rows = np.flatnonzero(timed)
        distinct = pc.dictionary_encode(pa.array(codes[rows])).indices.to_numpy()
        examples = np.zeros(distinct.max(initial=-1) + 1, np.int64)
        examples[distinct[::-1]] = rows[::-1]
        cells = [
            pc.utf8_trim(_text(chunk, [c]).take(examples).fill_null(""), ' \t"').to_pylist() for c in columns
        ]
        known = [self._sensors_of(chunk.lines[row], *key) for row, *key in zip(examples, *cells, strict=True)]
        numbers = np.full((len(layout.values), len(chunk.lines)), -1)
        if known:
            numbers[:, rows] = np.array(known).T[:, distinct]
        if skipped := int((numbers[0, rows] < 0).sum()):
            self._left_out["rows of the logger's own status"] += skipped
        return numbers

    def _sensors_of(self, line: int, *cells: str) -> list[int]:
        if cells not in self._sensors:
            layout = self.layout
            given = dict(
                zip([*layout.keys, *filter(None, (layout.unit, layout.description))], cells, strict=True)
            )
            for column in layout.keys:
                if not given[column]:
                    raise self.table.refusal(
                        line, f'the cell under "{column.header}" is empty. Name the row\'s sensor.'
                    )
            sensors = [self._sensor(given, column) for column in layout.values]
            for sensor in sensors:
                if len(sensor.name) > LONGEST_NAME or re.search(r"[\0\r\n]", sensor.name):
                    cause = f"a sensor's name must be one line of at most {LONGEST_NAME} characters. Check the quotes."
                    raise self.table.refusal(line, cause)
            self._sensors[cells] = [-1 if _SYSTEM_TAG.search(s.name) else self._number_of(s) for s in sensors]
        return self._sensors[cells]

    def _sensor(self, given: dict[Column, str], column: Column) -> Sensor:
        layout = self.layout
        asset = ".".join(filter(None, [*(given[key] for key in layout.assets), column.asset]))
        tag = given[layout.tag] if layout.tag else ""
        name = tag if tag and len(layout.values) == 1 else ".".join(filter(None, (tag, column.name)))
        names_asset = len(asset) > 1 and re.search(rf"(?<![^\W_]){re.escape(asset)}(?![^\W_])", tag)
        return Sensor(
            f"{asset}.{name}" if asset and not names_asset else name,
            unit=given[layout.unit] if layout.unit else column.unit,
            description=given[layout.description] if layout.description else column.description,
            asset=asset,
        )

    def _check_untimed(self, chunk: Chunk, untimed: BoolArray) -> None:
        """Footers, remarks and repeated headers are left out. A reading with no time stops the import."""
        filled = np.zeros(len(untimed), bool)
        for column in chunk.columns:
            filled |= column.is_valid().to_numpy(zero_copy_only=False)
        rows = np.flatnonzero(untimed & filled)
        time, names = self.layout.time, [cell for cell in self.header.names.cells if cell]
        for line, *row in zip(
            chunk.lines[rows], *(c.take(rows).to_pylist() for c in chunk.columns), strict=True
        ):
            cells = ["" if cell is None else str(cell).strip().removeprefix("\ufeff") for cell in row]
            stamp = " ".join(cells[column.index] for column in (time, self.layout.clock) if column).strip()
            if time.header and cells[time.index] == time.header:
                if [cell for cell in cells if cell] != names:
                    raise self.table.refusal(
                        line, "a second table with other columns begins. Give it its own file."
                    )
            elif not _SUMMARY_ROW.fullmatch(next(filter(None, cells), "#").lower()) and (
                any(looks_like_number(cells[column.index]) for column in self.layout.values)
                or any(map(looks_like_time, re.split(r"[,;\t]", stamp)))
            ):
                order = f" read as --{self.times.order}" if self.times.order else ""
                cause = (
                    f'"{stamp[:60]}" is not a time{order}' if stamp else "the row has readings and no time"
                )
                raise self.table.refusal(line, f"{cause}. Write it as 2024-05-06 14:00, or remove the row.")
            self._left_out["rows that hold no readings"] += any(cells)


def _is_numeric(cells: pa.Array) -> bool:
    kind = cells.type
    return any(test(kind) for test in (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean))


def _text(chunk: Chunk, columns: Sequence[Column]) -> pa.Array:
    parts = [chunk.columns[column.index].cast(pa.string()) for column in columns]
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts or [pa.array([], pa.string())])
