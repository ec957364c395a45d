"""An open store, and the view of it that one command or one request works on."""

import getpass
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from threading import Condition, Lock
from typing import Any, TypeVar, cast
from zoneinfo import ZoneInfo

import cachetools
import platformdirs
from cachetools.keys import hashkey

from sensorsift.app.workflows.sources import Calculated, Merged, Router, Source
from sensorsift.app.workflows.spreading import Spread
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.events import Event
from sensorsift.plant.sensors import Sensor, assets_of
from sensorsift.plant.shifts import Shifts, parse_starts
from sensorsift.plant.time import MINUTE, SECOND, Period, parse_zone
from sensorsift.store import catalog, events, settings, tunings
from sensorsift.store.attached import registry
from sensorsift.store.block_cache import BlockCache
from sensorsift.store.database import Database, now
from sensorsift.store.readings import BlockReader
from sensorsift.store.settings import Versions

Workflow = TypeVar("Workflow", bound=Callable[..., Any])

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, float | None], None]
"""Takes what is being done, and the share of it that is done if that is known."""


def silently(doing: str, share: float | None) -> None:
    """The `Progress` of a caller that shows none."""


CACHE_BYTES = 180 * 10**6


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
    def __init__(
        self, address: str | None = None, zone: str | None = None, *, cache: BlockCache | None = None
    ) -> None:
        self.chosen_zone, self._cache = zone and parse_zone(zone).key, cache
        self.db = Database(address or default_address())
        self._latest: Snapshot | None = None
        self._turn = Lock()

    @property
    def zone(self) -> ZoneInfo:
        return parse_zone(self.chosen_zone or settings.zone_name(self.db))

    @property
    def user(self) -> str:
        """Whoever decides by command, or on a server without accounts."""
        return getpass.getuser()

    def snapshot(self, lag: int = 0) -> "Snapshot":
        """It has every import and decision, and may lack the live readings of the last `lag`.

        An attached table changes without telling the store, so with one a snapshot lasts a minute.
        """
        versions = settings.versions(self.db)  # outside the lock, as it waits while the database is away
        with self._turn:
            last = self._latest
            if (
                last is None
                or last.versions.edition != versions.edition
                or (last.versions != versions and now() - last.taken >= lag)
                or (last.attachments and now() // MINUTE != last.taken // MINUTE)
            ):
                last = self._latest = Snapshot(self.db, versions, self.zone, self._cache)
            return last

    def recent(self) -> "Snapshot":
        """For pages. Each new snapshot makes the cached results stale, so a larger plant takes fewer."""
        sensors = len(self._latest.sensors) if self._latest else 0
        return self.snapshot(min(max(sensors // 100, 10), 60) * SECOND)


class Snapshot(Router):
    """The catalog and the readings at one data version."""

    def __init__(
        self, db: Database, versions: Versions, zone: ZoneInfo, cache: BlockCache | None = None
    ) -> None:
        super().__init__(self._source)
        self.db, self.versions, self.zone, self.taken = db, versions, zone, now()
        self.cluster: Spread | None = None
        self.sensors, self.parts = catalog.sensors(db)
        self.by_name = {sensor.name: sensor for sensor in self.sensors}
        self.known_as = {alias: sensor for sensor in self.sensors for alias in sensor.aliases} | self.by_name
        self.attachments = registry.attachments(db)
        stores = {
            "": BlockReader(db, versions.data, cache),
            **{name: self._attached(name) for name in self.attachments},
        }
        self._stored = Router(lambda sensor: stores[sensor.source if sensor.source in stores else ""])
        self._merged, self._calculated = Merged(self._stored, self.parts), Calculated(self, self.sensor)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the store itself, at the same version."""
        return _reopen, (self.db.address, self._identity, self.versions, self.zone.key, self.taken)

    @cached_property
    def _identity(self) -> str:
        return settings.identity(self.db)

    @property
    def edition(self) -> str:
        """Equal for snapshots that differ in live or attached readings alone."""
        return f"{self.versions.edition} {self.zone.key}"

    @property
    def state(self) -> str:
        """Equal for snapshots that hold the same."""
        return f"{self.edition} {self.versions.data} {self.taken if self.attachments else ''}"

    def spread(
        self, work: Callable[["Snapshot", Item], Result], items: Sequence[Item], here: Spread = map
    ) -> Iterator[Result]:
        """Each item's result in turn, from the cluster if there is one."""
        return (self.cluster or here)(partial(work, self), items)

    @cached_property
    def assets(self) -> list[str]:
        return assets_of(self.sensors)

    @cached_property
    def shifts(self) -> Shifts:
        return Shifts(self.zone, parse_starts(settings.shift_starts(self.db)))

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

    def events_of(self, sensors: Sensor | Sequence[Sensor], period: Period) -> list[Event]:
        """The plant's, their assets' and their own, in time order."""
        if not self.events:
            return []
        several = [sensors] if isinstance(sensors, Sensor) else sensors
        owners = {owner for sensor in several for owner in ("", sensor.asset, sensor.name, *sensor.aliases)}
        found = [e for owner in owners for e in self._events_by_asset.get(owner, ()) if e.touches(period)]
        return sorted(found, key=lambda event: (event.time, event.id))

    def sensor(self, name: str) -> Sensor:
        """By its name or an alias."""
        if name not in self.known_as:
            raise unknown("sensor", name, self.by_name)
        return self.known_as[name]

    @cached_property
    def by_id(self) -> dict[int, Sensor]:
        """The id of a sensor that was merged into another gives that other."""
        return {id_: sensor for sensor in self.sensors for id_ in self.ids_of(sensor)}

    def ids_of(self, sensor: Sensor) -> list[int]:
        """Its own, and those of the sensors that were merged into it."""
        return [entry.id for entry in (sensor, *self.parts.get(sensor.id, ()))]

    def _source(self, sensor: Sensor) -> Source:
        return (
            self._calculated if sensor.formula else self._merged if sensor.id in self.parts else self._stored
        )

    def _attached(self, name: str) -> Source:
        from sensorsift.store.attached.reader import TableReader  # it needs pandas, which is slow to import

        return TableReader(self.attachments[name])


@cachetools.cached(cachetools.LRUCache(2), condition=Condition())
def _reopen(address: str, identity: str, versions: Versions, zone: str, taken: int) -> Snapshot:
    db = _database(address)
    if settings.identity(db) != identity or settings.versions(db).data < versions.data:
        raise BadInput(
            f"A worker finds another store at {db.name}. Use an address that means the same to all."
        )
    return Snapshot(db, versions, ZoneInfo(zone))


_database = cachetools.cached(cachetools.LRUCache(2), condition=Condition())(Database)
