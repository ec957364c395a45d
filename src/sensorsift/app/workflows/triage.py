"""Fit the plane to a group, round after round, and keep the trail of rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sensorsift.analytics.features.definitions import FEATURES
from sensorsift.analytics.grid.build import peer_band
from sensorsift.analytics.grid.results import Band, Status
from sensorsift.analytics.space.plane import fit_plane
from sensorsift.analytics.space.results import Plane
from sensorsift.app.workflows.excluding import USUAL_LENGTH, exclude, in_force
from sensorsift.app.workflows.fleet import Fleet, group_selections, load_fleet
from sensorsift.app.workflows.selecting import matching
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.decisions import Round, checked_note
from sensorsift.plant.selection import Query, Selection, every, first
from sensorsift.plant.units import standard_unit
from sensorsift.store import rounds


@dataclass(frozen=True)
class Request:
    selection: Selection
    features: tuple[str, ...] = ()
    """None chosen means all."""
    window: int | None = None
    exclusions: tuple[tuple[str, ...], ...] = ()
    """Who left before each round after the first."""
    carried: tuple[str, ...] | None = None
    """Who is out from the start, by an earlier shift's exclusion. None leaves it to the store."""


@dataclass(frozen=True, eq=False)
class Triage:
    request: Request
    fleet: Fleet
    plane: Plane
    statuses: dict[str, Status]
    is_afresh: bool
    """Were earlier shifts' exclusions set aside?"""

    def names(self, status: Status) -> list[str]:
        return [name for name, own in self.statuses.items() if own is status]

    @property
    def notes(self) -> list[str]:
        left_out = [f"{name} is left out: it is {why}." for name, why in self.plane.left_out.items()]
        count = len(self.request.carried or ())
        return self.fleet.notes + left_out + [f"Earlier shifts' exclusions keep {count:,} out."] * bool(count)

    def as_query(self) -> dict[str, list[str]]:
        """This view with its period pinned, so that it stays the same as new readings come."""
        period, request = self.fleet.period, self.request
        pinned = replace(
            request.selection, group=self.fleet.group, start=period.start, end=period.end, last=""
        )
        query = pinned.as_query() | ({"features": list(request.features)} if request.features else {})
        query |= {"afresh": ["1"]} if self.is_afresh else {}
        return query | ({"window": [str(request.window)]} if request.window else {})


def triage(snapshot: Snapshot, request: Request) -> Triage:
    """Of the selection's largest group. A further round reads no readings and computes no features."""
    for name in request.features:
        if name not in FEATURES:
            raise unknown("feature", name, FEATURES)
    fleet = _fleet(snapshot, request)
    is_afresh = request.carried == ()
    if request.carried is None:
        standing = in_force(snapshot, fleet.grid.period.end, rounds_before=int(fleet.grid.times[-1]))
        request = replace(request, carried=tuple(name for name in standing if name in fleet.features.index))
    excluded = {
        name: Status.EXCLUDED
        for names in (request.carried or (), *request.exclusions)
        for name in names
        if name in fleet.statuses
    }
    return Triage(request, fleet, _plane(snapshot, request), fleet.statuses | excluded, is_afresh)


def _fleet(snapshot: Snapshot, request: Request) -> Fleet:
    return load_fleet(snapshot, group_selections(snapshot, request.selection)[0], request.window)


@remembered
def _plane(snapshot: Snapshot, request: Request) -> Plane:
    """Remembered apart from its fleet, which is large and must be free to leave the cache."""
    table = _fleet(snapshot, request).features[
        [name for name in FEATURES if name in (request.features or FEATURES)]
    ]
    plane = fit_plane(table := table.drop(index=list(request.carried or ())))
    for names in request.exclusions:
        table = table.drop(index=list(names), errors="ignore")
        plane = fit_plane(table, plane)
    return plane


def exclusions_from(snapshot: Snapshot, patterns: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    names = tuple(name for pattern in patterns for name in matching(snapshot, pattern))
    return (names,) if names else ()


@remembered
def peers(snapshot: Snapshot, request: Request, unit: str) -> Band | None:
    """The band of the sensors in this unit that are still in."""
    result = triage(snapshot, request)
    rows = [
        row
        for row, sensor in enumerate(result.fleet.sensors)
        if result.statuses[sensor.name] is Status.ANALYSED and standard_unit(sensor.unit) == unit
    ]
    return peer_band(result.fleet.grid, np.array(rows)) if len(rows) > 2 else None


@dataclass(frozen=True)
class Trail:
    """The saved rounds around the one in view. Empty until a second round is made."""

    rounds: Sequence[Round] = ()
    position: int = 0

    @property
    def current(self) -> Round | None:
        return self.rounds[self.position] if self.rounds else None


def parse_request(snapshot: Snapshot, query: Query) -> tuple[Request, Trail]:
    """A round brings its own sensors and period. Its features can be changed without leaving it."""
    trail = Trail()
    if first(query, "round"):
        round_id = _whole_number(query, "round")
        saved = rounds.trail(snapshot.db, round_id)
        trail = Trail(saved, [entry.id for entry in saved].index(round_id))
        features = {"features": query["features"]} if "features" in query else {}
        query = saved[trail.position].selection | features
    request = Request(
        Selection.parse(query, snapshot.zone),
        every(query, "features"),
        _whole_number(query, "window") if first(query, "window") else None,
        tuple(_present_names(snapshot, entry.excluded) for entry in trail.rounds[1 : trail.position + 1]),
        () if first(query, "afresh") else None,
    )
    return request, trail


def _present_names(snapshot: Snapshot, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(snapshot.known_as[name].name for name in names if name in snapshot.known_as)


def _whole_number(query: Query, name: str) -> int:
    text = first(query, name)
    if not (text.isdecimal() and len(text) < 12):
        raise BadInput(f'The {name} must be a whole number, and is "{text}".')
    return int(text)


def next_round(
    snapshot: Snapshot, query: Query, names: Sequence[str], note: str, who: str, lasting: int = USUAL_LENGTH
) -> Query:
    """Record a round without these sensors, and return its address. They stay out of later periods for `lasting`."""
    request, trail = parse_request(snapshot, query)
    current = triage(snapshot, request)
    leaving = tuple(name for name in dict.fromkeys(names) if current.statuses.get(name) is Status.ANALYSED)
    if not leaving:
        raise BadInput("Click or lasso the sensors to exclude first.")
    # This refuses if too few are left.
    triage(snapshot, replace(request, exclusions=(*request.exclusions, leaving)))
    parent = trail.current.id if trail.current else None
    sensors = [snapshot.sensor(name) for name in leaving]
    round_id = rounds.add(snapshot.db, parent, current.as_query(), sensors, checked_note(note), who)
    if lasting:
        exclude(snapshot, leaving, current.fleet.grid.period.end - 1, lasting, note, who, round_id)
    return {**current.as_query(), "round": [str(round_id)]}


def undo_round(snapshot: Snapshot, query: Query, who: str) -> Query:
    """Take back the round in view and those after it, and return the address of the round before."""
    _, trail = parse_request(snapshot, query)
    if not trail.position:
        raise BadInput("This is the first round, so there is nothing to undo.")
    rounds.undo(snapshot.db, [entry.id for entry in trail.rounds[trail.position :]], who)
    return trail.rounds[trail.position - 1].query


def saved_rounds(snapshot: Snapshot) -> list[Round]:
    return rounds.latest(snapshot.db, 30)
