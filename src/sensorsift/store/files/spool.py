"""Regroup readings by sensor in bounded memory, whatever order a file has them in."""

import itertools
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sensorsift.plant.arrays import IntArray
from sensorsift.plant.time import ALL_TIME, Period

RECORD = np.dtype(
    [
        ("time", "i8"),
        ("value", "f8"),
        ("sensor", "u4"),
        ("line", "u4"),
        ("table", "u4"),
        ("quality", "u1"),
        ("cell", "u1"),
    ],
    align=True,
)
Records = NDArray[np.void]
IN_MEMORY = 2**26
AT_ONCE = 2_000_000


class _Run(NamedTuple):
    """Records in sensor order: those of `sensors[k]` lie between `positions[k]` and `positions[k + 1]`."""

    sensors: IntArray
    positions: IntArray
    time_sample: IntArray
    period: Period


def pick(records: Records, which: NDArray[np.integer] | NDArray[np.bool_]) -> Records:
    """`records[which]`, without NumPy's slow field-by-field copy."""
    return records.view(f"V{RECORD.itemsize}")[which].view(RECORD)


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._runs: list[_Run] = []
        self._size = 0

    def close(self) -> None:
        self._file.close()

    def add(self, records: Records) -> None:
        if not len(records):
            return
        records, sensors, starts = _by_sensor(records)
        times = records["time"]
        period = Period(int(times.min()), int(times.max()) + 1)
        self._runs.append(_Run(sensors, self._size + starts, times[::1000].copy(), period))
        self._file.write(records.view(np.uint8).data)
        self._size += len(records)

    def by_sensor(self, count: int) -> Iterator[tuple[int, Records]]:
        """Each sensor's records. A sensor with very many comes in several parts, earliest first."""
        sizes = np.zeros(count, np.int64)
        for run in self._runs:
            sizes[run.sensors] += np.diff(run.positions)
        totals, first = np.r_[0, sizes.cumsum()], 0
        while first < count:
            end = max(int(totals.searchsorted(totals[first] + AT_ONCE, "right")) - 1, first + 1)
            for period in self._slices(-(-int(totals[end] - totals[first]) // AT_ONCE)):
                records, sensors, starts = _by_sensor(self._load(first, end, period))
                for sensor, start, stop in zip(sensors, starts, starts[1:], strict=False):
                    yield int(sensor), records[start:stop]
            first = end

    def _slices(self, parts: int) -> list[Period]:
        if parts <= 1:
            return [ALL_TIME] * parts
        sample = np.sort(np.concatenate([run.time_sample for run in self._runs]))
        cuts = [ALL_TIME.start, *sample[len(sample) * np.arange(1, parts) // parts].tolist(), ALL_TIME.end]
        return [Period(start, end) for start, end in itertools.pairwise(cuts)]

    def _load(self, first: int, end: int, period: Period) -> Records:
        parts = []
        for run in self._runs:
            if run.period.start < period.end and period.start < run.period.end:
                start, stop = run.positions[run.sensors.searchsorted((first, end))] * RECORD.itemsize
                self._file.seek(start)
                part = self._file.read(stop - start)
                if period != ALL_TIME:
                    records = np.frombuffer(part, RECORD)
                    part = pick(
                        records, (records["time"] >= period.start) & (records["time"] < period.end)
                    ).tobytes()
                parts.append(part)
        return np.frombuffer(b"".join(parts), RECORD)


def _by_sensor(records: Records) -> tuple[Records, IntArray, IntArray]:
    sensors = records["sensor"]
    if (sensors[1:] < sensors[:-1]).any():
        narrow = sensors.astype(np.min_scalar_type(sensors.max()))  # 16 bits or fewer sort in linear time
        records = pick(records, np.argsort(narrow, kind="stable"))
        sensors = records["sensor"]
    starts = np.flatnonzero(np.r_[len(records) > 0, sensors[1:] != sensors[:-1]])
    return records, sensors[starts].astype(np.int64), np.r_[starts, len(records)]
