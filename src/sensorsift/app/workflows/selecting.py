"""Turn a selection into sensors and a period."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import translate

from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.selection import LAST_SHIFT, Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import ALL_TIME, HOUR, MINUTE, Period, parse_duration, show_time


class EmptyStore(BadInput):
    def __init__(self) -> None:
        super().__init__(
            "The store holds no readings yet. Add some on the Data page, or with `sensorsift import FILE`."
        )


class NoReadings(BadInput):
    pass


def select_sensors(snapshot: Snapshot, selection: Selection) -> list[Sensor]:
    chosen = snapshot.sensors
    if not chosen:
        raise EmptyStore
    if selection.sensors:
        names = {name for pattern in selection.sensors for name in matching(snapshot, pattern)}
        chosen = [sensor for sensor in chosen if sensor.name in names]
    if selection.group:
        groups = {sensor.peer_group for sensor in snapshot.sensors}
        if selection.group not in groups:
            raise unknown("group", selection.group, groups)
        chosen = [sensor for sensor in chosen if sensor.peer_group == selection.group]
    if selection.assets:
        for asset in set(selection.assets).difference(snapshot.assets):
            raise unknown("asset", asset, snapshot.assets)
        chosen = [sensor for sensor in chosen if sensor.asset in selection.assets]
    if not chosen:
        raise BadInput("No sensor fits the chosen names, group and assets together. Loosen one of them.")
    return chosen


def matching(snapshot: Snapshot, pattern: str) -> list[str]:
    """A sensor's exact name wins, so `Pad[3]` needs no escaping."""
    if pattern in snapshot.known_as:
        return [snapshot.known_as[pattern].name]
    names = list(filter(re.compile(translate(pattern)).match, snapshot.by_name))
    if not names:
        raise unknown("sensor", pattern, snapshot.by_name)
    return names


def by_group(sensors: Sequence[Sensor]) -> dict[str, list[Sensor]]:
    """Largest first."""
    groups = defaultdict(list)
    for sensor in sensors:
        groups[sensor.peer_group].append(sensor)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def newest_reading(snapshot: Snapshot, sensors: Sequence[Sensor]) -> int:
    newest = max(snapshot.newest(sensors).values(), default=None)
    if newest is None:
        raise NoReadings("The chosen sensors have no readings. Import some, or choose others.")
    return newest


def select_period(
    snapshot: Snapshot, sensors: Sequence[Sensor], selection: Selection, length: int, *, step: int = MINUTE
) -> Period:
    """What the selection leaves open: it is `length` long, and ends with the step of the newest reading."""
    start, end = selection.start, selection.end
    if end is None:
        end = (newest_reading(snapshot, sensors) // step + 1) * step
    if start is None:
        if selection.last == LAST_SHIFT:
            return snapshot.shifts.last(end)
        start = max(end - (parse_duration(selection.last) if selection.last else length), ALL_TIME.start)
    if start >= end:
        limit = "the newest reading" if selection.end is None else "its end"
        raise BadInput(
            f"The period starts at {show_time(start, snapshot.zone)}, which is not before {limit}, "
            f"{show_time(end, snapshot.zone)}. Choose an earlier start."
        )
    return Period(start, end)


def with_readings(snapshot: Snapshot, sensors: Sequence[Sensor], period: Period) -> Period:
    """The period without its empty ends."""
    extents = snapshot.extents(sensors, period).values()
    if not extents:
        raise no_readings(snapshot, sensors, period)
    first, last = min(extent.first for extent in extents), max(extent.last for extent in extents)
    return Period(max(period.start, first), min(period.end, last + 1))


def no_readings(snapshot: Snapshot, sensors: Sequence[Sensor], period: Period) -> BadInput:
    newest = show_time(newest_reading(snapshot, sensors), snapshot.zone)
    return NoReadings(
        f"There are no readings from {period.describe(snapshot.zone)}. "
        f"Choose another period: the newest reading is from {newest}."
    )


def newest_before(snapshot: Snapshot, sensors: Sequence[Sensor], moment: int) -> int | None:
    """The time of the last reading that there was at that moment."""
    newest = snapshot.newest(sensors)
    times = [time for time in newest.values() if time < moment]
    later = [sensor for sensor in sensors if newest.get(sensor.id, ALL_TIME.start) >= moment]
    for reach in (HOUR, ALL_TIME.length) if later else ():
        extents = snapshot.extents(later, Period(max(moment - reach, ALL_TIME.start), moment))
        across = [sensor for sensor in later if sensor.id in extents and extents[sensor.id].last >= moment]
        times += [extent.last for extent in extents.values() if extent.last < moment]
        span = Period(max(moment - reach, *times, ALL_TIME.start), moment)
        times += [int(readings.times[-1]) for readings in snapshot.read(across, span) if len(readings)]
        if max(times, default=ALL_TIME.start) >= moment - reach:
            break
    return max(times, default=None)


@remembered
def is_small(snapshot: Snapshot) -> bool:
    """Is a survey of the plant quicker done than a process is spawned? To count an attached table is slow itself."""
    if snapshot.attachments:
        return False
    return sum(extent.readings for extent in snapshot.extents(snapshot.sensors).values()) < 15_000_000
