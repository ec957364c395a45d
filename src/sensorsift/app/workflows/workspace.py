"""An open store, and the view of it that one command or one request works on."""

import getpass
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from threading import Condition
from typing import Any, TypeVar, cast
from zoneinfo import ZoneInfo

import cachetools
import platformdirs
from cachetools.keys import hashkey

from sensorsift.errors import unknown
from sensorsift.plant.events import Event
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import ALL_TIME, Period, parse_zone
from sensorsift.store import catalog, events, settings, tunings
from sensorsift.store.database import Database
from sensorsift.store.readings import BlockReader, Extent

Workflow = TypeVar("Workflow", bound=Callable[..., Any])

Progress = Callable[[str, float | None], None]
"""Takes what is being done, and the share of it that is done if that is known."""

CACHE_BYTES = 220 * 10**6


def _size(result: object) -> int:
    return min(max(getattr(result, "nbytes", 0), 3 * 10**6), CACHE_BYTES * 4 // 5)


_results: cachetools.LRUCache[Any, Any] = cachetools.LRUCache(CACHE_BYTES, _size)
_turns = Condition()


def remembered(workflow: Workflow) -> Workflow:
    """Keep results by their arguments. A snapshot stands for its data version, so none goes stale."""

    def key(*arguments: Any, **options: Any) -> Any:
        return hashkey(workflow, *arguments, **options)

    return cast(Workflow, cachetools.cached(_results, key, condition=_turns)(workflow))


def default_address(name: str = "plant") -> str:
    return f"sqlite:///{platformdirs.user_data_path('sensorsift', False, ensure_exists=True) / name}.db"


class Workspace:
    def __init__(self, address: str | None = None, zone: str | None = None) -> None:
        self._zone = parse_zone(zone) if zone else None
        self.db = Database(address or default_address())

    @property
    def zone(self) -> ZoneInfo:
        return self._zone or parse_zone(settings.zone_name(self.db))

    @property
    def user(self) -> str:
        """The server listens on loopback alone, so whoever decides is the one logged in here."""
        return getpass.getuser()

    def snapshot(self) -> "Snapshot":
        return _snapshot(self.db, settings.data_version(self.db), self.zone)


class Snapshot:
    """The catalog and the readings at one data version."""

    def __init__(self, db: Database, version: int, zone: ZoneInfo) -> None:
        self.db, self.version, self.zone = db, version, zone
        self.sensors = catalog.sensors(db)
        self.by_name = {sensor.name: sensor for sensor in self.sensors}
        self._blocks = BlockReader(db, version)

    @cached_property
    def events(self) -> list[Event]:
        return events.events(self.db)

    @cached_property
    def tunings(self) -> dict[int | str, dict[str, Any]]:
        return tunings.latest(self.db)

    @cached_property
    def _events_by_asset(self) -> dict[str, list[Event]]:
        by_asset = defaultdict(list)
        for event in self.events:
            by_asset[event.asset].append(event)
        return dict(by_asset)

    def events_of(self, sensor: Sensor, period: Period) -> list[Event]:
        """The plant's, its asset's and its own, in time order."""
        owners = {"", sensor.asset, sensor.name, *sensor.aliases}
        found = [e for owner in owners for e in self._events_by_asset.get(owner, ()) if e.touches(period)]
        return sorted(found, key=lambda event: (event.time, event.id))

    def sensor(self, name: str) -> Sensor:
        if name not in self.by_name:
            raise unknown("sensor", name, self.by_name)
        return self.by_name[name]

    def read(
        self, sensors: Sequence[Sensor], period: Period = ALL_TIME, *, lead_in: int = 0
    ) -> Iterator[Readings]:
        return self._blocks.read(sensors, period, lead_in=lead_in)

    def extents(self, sensors: Sequence[Sensor], period: Period = ALL_TIME) -> dict[int, Extent]:
        return self._blocks.extents(sensors, period)

    def newest(self, sensors: Sequence[Sensor]) -> dict[int, int]:
        return self._blocks.newest(sensors)


_snapshot = cachetools.cached(cachetools.LRUCache(4), condition=Condition())(Snapshot)
