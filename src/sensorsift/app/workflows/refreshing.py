"""The results that a watcher keeps current. It calls the same workflows as a page or a command would."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import pydantic

from sensorsift.app.workflows import overview
from sensorsift.app.workflows.conditions import find_conditions
from sensorsift.app.workflows.fleet import is_compared
from sensorsift.app.workflows.overview import State, Surveys
from sensorsift.app.workflows.trending import Outcome
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Snapshot, silently
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Selection
from sensorsift.store import watching
from sensorsift.store.database import now

Content = TypeVar("Content")


@dataclass(frozen=True)
class Closed:
    """A sensor's latest window that has ended."""

    start: int
    end: int
    condition: str
    """Or the user's rule. Empty with too few readings."""


@dataclass(frozen=True)
class Trends:
    end: int
    shift_change: int
    outcomes: list[tuple[State, Outcome]]


@dataclass(frozen=True)
class Kept(Generic[Content]):
    """A result in the store. It stands until an import or a decision makes a new edition."""

    name: str
    kind: Any

    def save(self, snapshot: Snapshot, content: Content) -> Content:
        watching.save_result(
            snapshot.db, self.name, snapshot.edition, _adapter(self.kind).dump_json([content]).decode()
        )
        return content

    def load(self, snapshot: Snapshot) -> Content | None:
        """None also if another release wrote it in another form."""
        with suppress(pydantic.ValidationError):
            return _adapter(self.kind).validate_json(
                watching.result_of(snapshot.db, self.name, snapshot.edition) or ""
            )[0]
        return None


@cache
def _adapter(kind: Any) -> pydantic.TypeAdapter[Any]:
    """Of a list, since only that passes the settings on to our dataclasses."""
    settings = pydantic.ConfigDict(arbitrary_types_allowed=True, ser_json_inf_nan="constants")
    return pydantic.TypeAdapter(list[kind], config=settings)


SURVEYS = Kept[Surveys]("findings", Surveys)
TRENDS = Kept[Trends]("trends", Trends)
CONDITIONS = Kept[dict[str, Closed]]("conditions", dict[str, Closed])


def _edges(snapshot: Snapshot) -> tuple[int, int]:
    end = overview.end_of_data(snapshot, now() + 1)
    return end, overview.shift_change_before(snapshot, end)


def refresh_findings(snapshot: Snapshot) -> Surveys:
    """With those of the saved baselines' health."""
    return SURVEYS.save(snapshot, overview.take_surveys(snapshot, *_edges(snapshot), silently))


def refresh_trends(snapshot: Snapshot) -> Trends:
    edges = _edges(snapshot)
    return TRENDS.save(snapshot, Trends(*edges, overview.trends_that_matter(snapshot, *edges, silently)))


def refresh_conditions(snapshot: Snapshot, *, everything: bool = False) -> dict[str, Closed]:
    """Of the sensors whose next window has closed. Late readings reach the others with `everything`."""
    known, newest = CONDITIONS.load(snapshot) or {}, snapshot.newest(snapshot.sensors)
    for sensor in snapshot.sensors:
        last = known.get(sensor.name)
        is_due = everything or not last or newest.get(sensor.id, last.end) >= 2 * last.end - last.start
        if is_due and sensor.id in newest and is_compared(sensor, Selection()):
            with suppress(BadInput):
                segments = find_conditions(snapshot, sensor, Selection(), Tuning()).segments
                row = (newest[sensor.id] - segments.period.start) // segments.window - 1
                start = segments.period.start + row * segments.window
                known[sensor.name] = Closed(
                    start, start + segments.window, segments.labels[row] if row >= 0 else ""
                )
    return CONDITIONS.save(snapshot, known)
