"""Where a sensor's readings come from: blocks, an attached table, a formula, or sensors merged into it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

from sensorsift.plant.readings import Overview, Readings, merge
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import ALL_TIME, Period
from sensorsift.store.readings import Extent, Steps


class Source(Protocol):
    def extents(self, sensors: Sequence[Sensor], period: Period = ALL_TIME) -> dict[int, Extent]: ...

    def newest(self, sensors: Sequence[Sensor]) -> dict[int, int]: ...

    def read(
        self,
        sensors: Sequence[Sensor],
        period: Period = ALL_TIME,
        *,
        lead_in: int = 0,
        steps: Steps | None = None,
    ) -> Iterator[Readings]: ...

    def overview(self, entry: Sensor, period: Period, hold: int) -> Overview | None: ...


class Router:
    """One source made of several, each of which is asked once for all its sensors."""

    def __init__(self, source_of: Callable[[Sensor], Source]) -> None:
        self._source_of = source_of

    def _split(self, sensors: Sequence[Sensor]) -> dict[Source, list[Sensor]]:
        shares = defaultdict(list)
        for sensor in sensors:
            shares[self._source_of(sensor)].append(sensor)
        return shares

    def extents(self, sensors: Sequence[Sensor], period: Period = ALL_TIME) -> dict[int, Extent]:
        """By sensor id, for the sensors that have readings in or around the period."""
        return {
            id_: extent
            for source, own in self._split(sensors).items()
            for id_, extent in source.extents(own, period).items()
        }

    def newest(self, sensors: Sequence[Sensor]) -> dict[int, int]:
        """The time of the last reading, by sensor id."""
        return {
            id_: time
            for source, own in self._split(sensors).items()
            for id_, time in source.newest(own).items()
        }

    def read(
        self,
        sensors: Sequence[Sensor],
        period: Period = ALL_TIME,
        *,
        lead_in: int = 0,
        steps: Steps | None = None,
    ) -> Iterator[Readings]:
        """Each sensor's readings in turn, after up to `lead_in` earlier ones. With `steps`, means will do."""
        streams = {
            source: source.read(own, period, lead_in=lead_in, steps=steps)
            for source, own in self._split(sensors).items()
        }
        return (next(streams[self._source_of(sensor)]) for sensor in sensors)

    def overview(self, entry: Sensor, period: Period, hold: int) -> Overview | None:
        """None if only the readings themselves will do."""
        return self._source_of(entry).overview(entry, period, hold)


def _spanning(parts: Mapping[int, dict[int, Extent]], count: Callable[[list[int]], int]) -> dict[int, Extent]:
    """For each sensor, one extent around those of its parts."""
    found = {id_: own.values() for id_, own in parts.items() if own}
    return {
        id_: Extent(min(e.first for e in own), max(e.last for e in own), count([e.readings for e in own]))
        for id_, own in found.items()
    }


class Merged:
    """Former sensors fill the times at which the sensor itself has no usable reading."""

    def __init__(self, stored: Source, parts: Mapping[int, list[Sensor]]) -> None:
        self._stored, self._parts = stored, parts

    def _all(self, sensor: Sensor) -> list[Sensor]:
        return [*self._parts[sensor.id], sensor]

    def extents(self, sensors: Sequence[Sensor], period: Period = ALL_TIME) -> dict[int, Extent]:
        return _spanning(
            {sensor.id: self._stored.extents(self._all(sensor), period) for sensor in sensors}, sum
        )

    def newest(self, sensors: Sequence[Sensor]) -> dict[int, int]:
        return {
            sensor.id: max(own.values())
            for sensor in sensors
            if (own := self._stored.newest(self._all(sensor)))
        }

    def read(
        self,
        sensors: Sequence[Sensor],
        period: Period = ALL_TIME,
        *,
        lead_in: int = 0,
        steps: Steps | None = None,
    ) -> Iterator[Readings]:
        for sensor in sensors:
            *former, own = self._stored.read(self._all(sensor), period, lead_in=lead_in)
            usable = merge([part.usable() for part in (*former, own)])
            yield merge([*former, own, usable]).within(period, lead_in=lead_in)

    def overview(self, entry: Sensor, period: Period, hold: int) -> None:
        return None


class Calculated:
    def __init__(self, everything: Source, find: Callable[[str], Sensor]) -> None:
        self._everything, self._find = everything, find

    def _inputs(self, sensor: Sensor) -> list[Sensor]:
        from sensorsift.analytics.formulas import parse_formula  # slow to import, and many plants have none

        return [self._find(name) for name in parse_formula(sensor.formula).inputs]

    def extents(self, sensors: Sequence[Sensor], period: Period = ALL_TIME) -> dict[int, Extent]:
        return _spanning({s.id: self._everything.extents(self._inputs(s), period) for s in sensors}, max)

    def newest(self, sensors: Sequence[Sensor]) -> dict[int, int]:
        """No later than its stalest input, unless that one is held."""
        found: dict[int, int] = {}
        for sensor in sensors:
            if times := self._everything.newest(self._inputs(sensor)).values():
                last = next(self.read([sensor], Period(min(times), max(times) + 1), lead_in=1))
                found |= {sensor.id: int(last.times[-1])} if len(last) else {}
        return found

    def read(
        self,
        sensors: Sequence[Sensor],
        period: Period = ALL_TIME,
        *,
        lead_in: int = 0,
        steps: Steps | None = None,
    ) -> Iterator[Readings]:
        from sensorsift.analytics.formulas import parse_formula
        from sensorsift.analytics.spacing import LEAD_IN

        for sensor in sensors:
            inputs = self._inputs(sensor)
            pairs = list(zip(inputs, self._everything.read(inputs, period, lead_in=LEAD_IN), strict=True))
            yield parse_formula(sensor.formula).readings(sensor, pairs).within(period, lead_in=lead_in)

    def overview(self, entry: Sensor, period: Period, hold: int) -> None:
        return None
