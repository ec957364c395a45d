"""Read files of readings, whole, before anything is stored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from sensorsift.errors import BadInput
from sensorsift.plant.arrays import IntArray
from sensorsift.plant.readings import Quality, Readings
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, show_time
from sensorsift.plant.units import standard_unit
from sensorsift.store.files import limits
from sensorsift.store.files.header import NoReadings
from sensorsift.store.files.numbers import Cell
from sensorsift.store.files.options import ReadOptions
from sensorsift.store.files.rows import RowReader
from sensorsift.store.files.spool import Records, Spool, pick
from sensorsift.store.files.tables import Table, open_tables


class Delivery:
    """The readings of some files. A context manager: what does not fit in memory waits in a temporary file."""

    def __init__(self, options: ReadOptions, stored_name: Callable[[str], str | None] = str) -> None:
        self.options, self._stored_name = options, stored_name
        self.sensors: list[Sensor] = []
        self.size = 0
        self.left_out: Counter[str] = Counter()
        self.notes: list[str] = []
        self._numbers: dict[str, int] = {}
        self._tables: list[Table] = []
        self._sorts_seen: set[tuple[int, int]] = set()
        self._spool = Spool()
        self._known: dict[str, list[Readings]] = defaultdict(list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def read(self, paths: Sequence[Path], on_progress: Callable[[int], None]) -> None:
        for path in paths:
            tables = open_tables(path, encoding=self.options.encoding, sheet=self.options.sheet)
            without: list[NoReadings] = []
            for table in tables:
                try:
                    self._read_table(table, on_progress)
                except NoReadings as error:
                    without.append(error)
                    self.left_out["sheets that hold no readings"] += bool(table.head)
                except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                    raise BadInput(
                        f"{table.name} has a column of a type that holds no readings: {error}"
                    ) from error
            if without and len(without) == len(tables):
                raise without[0]

    def _read_table(self, table: Table, on_progress: Callable[[int], None]) -> None:
        self._tables.append(table)
        rows = RowReader(table, self.options, self._number_of, self.left_out)
        repeated: list[tuple[Records, IntArray]] = []
        sorts = np.zeros(len(Cell), np.int64)
        for records, second_pass in rows.records():
            records["table"] = len(self._tables) - 1
            seen = np.bincount(records["sensor"] * np.int64(len(Cell)) + records["cell"])
            self._sorts_seen.update(divmod(int(code), len(Cell)) for code in np.flatnonzero(seen))
            sorts += np.bincount(records["cell"], minlength=len(Cell))
            self.size += len(records)
            if (doubtful := records["time"] != second_pass).any():
                repeated.append((pick(records, doubtful), second_pass[doubtful]))
                records = pick(records, ~doubtful)
            self._spool.add(records)
            on_progress(self.size)
        if repeated:
            records, second_pass = (np.concatenate(parts) for parts in zip(*repeated, strict=True))
            self._spool.add(self._through_clock_change(records, second_pass, rows.descending))
        if sorts.sum() == sorts[Cell.TEXT]:
            found = f'text such as "{next(iter(rows.numbers.texts))}"' if rows.numbers.texts else "nothing"
            raise table.refusal(
                rows.header.first_line, f"the columns of readings hold {found}, and no number."
            )
        if ignored := [column.header or f"column {column.index + 1}" for column in rows.layout.ignored]:
            self.left_out["columns that hold no readings"] += len(ignored)
            self.notes.append(f"{table.name}: left out {', '.join(ignored[:10])}.")
        if texts := [f'"{text[:40]}"' for text, _ in rows.numbers.texts.most_common(3)]:
            self.notes.append(f"{table.name}: text such as {', '.join(texts)} stands in place of a number.")

    def _number_of(self, sensor: Sensor) -> int:
        sensor = replace(sensor, name=self._stored_name(sensor.name) or sensor.name)
        number = self._numbers.setdefault(sensor.name, len(self.sensors))
        if number == len(self.sensors):
            limits.check(self._tables[-1].name, "sensors", number + 1, limits.SENSORS)
            self.sensors.append(sensor)
        known = self.sensors[number]
        if not known.unit:
            self.sensors[number] = replace(known, unit=sensor.unit)
        elif sensor.unit and standard_unit(sensor.unit) != standard_unit(known.unit):
            raise BadInput(
                f"{self._tables[-1].name}: {sensor.name} comes in {known.unit} and in {sensor.unit}. "
                "Convert one, or if that column names an asset, pass it as --key."
            )
        return number

    def _through_clock_change(self, records: Records, second_pass: IntArray, descending: bool) -> Records:
        """A wall time in the repeated hour is on its second pass once that sensor's times have gone back."""
        lines = records["line"].astype(np.int64)
        night = (records["time"] + DAY // 4) // (30 * DAY)
        order = np.lexsort((-lines if descending else lines, night, records["sensor"]))
        records, second_pass, night = pick(records, order), second_pass[order], night[order]
        breaks = np.flatnonzero((np.diff(records["sensor"]) != 0) | (np.diff(night) != 0)) + 1
        unsure = 0
        for rows in np.split(np.arange(len(records)), breaks):
            steps = np.diff(records["time"][rows])
            back = np.flatnonzero(steps < 0) if (steps < 0).any() else np.flatnonzero(steps == 0)
            if len(back) > 1 and (steps < 0).any():
                raise self._tables[-1].refusal(
                    records["line"][rows[back[1] + 1]],
                    "the clocks repeat this hour, and the rows are too unordered to tell its two passes apart. "
                    "Sort the file as it was logged, or export times in UTC or with an offset.",
                )
            later = rows[back[0] + 1 :] if (steps < 0).any() else rows[back + 1]
            records["time"][later] = second_pass[later]
            unsure += 0 if len(back) else len(rows)
        if unsure:
            self.notes.append(
                f"{unsure:,} readings in an hour that the clocks repeat were taken as its first pass."
            )
        return records

    def leave_out(self, other: "Delivery") -> None:
        """The very readings that the other has."""
        for sensor, readings in other.by_sensor():
            self._known[sensor.name].append(readings)

    def by_sensor(self) -> Iterator[tuple[Sensor, Readings]]:
        """A sensor with very many readings comes in several parts."""
        for number, records in self._spool.by_sensor(len(self.sensors)):
            sensor = self.sensors[number]
            if not self._stored_name(sensor.name):
                self.left_out["readings of calculated sensors"] += len(records)
                continue
            sorts = {sort for sort in Cell if (number, sort) in self._sorts_seen}
            if sorts == {Cell.TEXT} and not sensor.unit:
                self.left_out["cells of sensors that hold only text"] += len(records)
                continue
            if not (records["time"][1:] > records["time"][:-1]).all():
                records = self._without_repeats(sensor, records)
            values, quality = records["value"].copy(), records["quality"].copy()
            if sorts != {Cell.NUMBER}:
                is_state = Cell.NUMBER not in sorts and not sensor.unit
                failed = records["cell"] != (Cell.SWITCH if is_state else Cell.NUMBER).value
                quality[failed] = Quality.BAD
                values[failed & ~np.isinf(values)] = np.nan
            readings = Readings(records["time"].copy(), values, quality)
            for known in self._known.get(sensor.name, ()):
                readings = readings[~readings.found_in(known)[1]]
            if len(readings):
                yield sensor, readings

    def _without_repeats(self, sensor: Sensor, records: Records) -> Records:
        records = pick(records, np.lexsort((records["line"], records["table"], records["time"])))
        earlier, later = records[:-1], records[1:]
        repeats = earlier["time"] == later["time"]
        same = (earlier["value"] == later["value"]) | (np.isnan(earlier["value"]) & np.isnan(later["value"]))
        clashes = repeats & ~(same & (earlier["quality"] == later["quality"]))
        if clashes.any() and not self.options.keep_last:
            one, other = earlier[clashes.argmax()], later[clashes.argmax()]
            place = "" if one["table"] == other["table"] else f"{self._tables[one['table']].name}, "
            raise self._tables[other["table"]].refusal(
                other["line"],
                f"{sensor.name} has another reading at {show_time(one['time'], self.options.zone)} in {place}line "
                f"{one['line']}. If a column tells the rows apart, name it with --key. If the clocks went back, "
                "name the plant's zone with --tz. To keep the later row, pass --keep-last.",
            )
        self.left_out["readings repeated exactly"] += int((repeats & ~clashes).sum())
        self.left_out["readings overruled by a later row"] += int(clashes.sum())
        return pick(records, np.append(~repeats, True))
