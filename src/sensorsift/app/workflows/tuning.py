"""How a sensor's conditions are found: what was asked for, else saved, else in the catalog, else suggested."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

from sensorsift.app.workflows.cataloguing import edit_catalog
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.rules import Rule, parse_rules
from sensorsift.plant.selection import Query, every, first
from sensorsift.plant.sensors import NONE, Sensor
from sensorsift.plant.time import parse_duration, show_duration
from sensorsift.store import tunings

METHODS = ("robust", "published", "plain")
PARAMETERS = ("method", "driver", "covariate", "window", "rated", "eta3", "rule")


@dataclass(frozen=True)
class Tuning:
    """A blank field is left open."""

    method: str = ""
    driver: str = ""
    covariates: tuple[str, ...] = ()
    window: int | None = None
    rated: float | None = None
    eta3: float | None = None
    rules: tuple[Rule, ...] | None = None

    @classmethod
    def parse(cls, query: Query) -> Self:
        method, window, rules = first(query, "method"), first(query, "window"), every(query, "rule")
        if method and method not in METHODS:
            raise unknown("method", method, METHODS)
        rated, eta3 = _number(query, "rated"), _number(query, "eta3")
        if rated is not None and not 0 < rated < math.inf:
            raise BadInput(f"The rated value must be above zero, and is {rated:g}.")
        if eta3 is not None and not 0 <= eta3 <= 1:
            raise BadInput(f"eta3 must lie between 0 and 1, and is {eta3:g}.")
        return cls(
            method,
            first(query, "driver"),
            every(query, "covariate"),
            parse_duration(window) if window else None,
            rated,
            eta3,
            parse_rules(tuple(rule for rule in rules if rule != NONE)) if rules else None,
        )

    def over(self, other: "Tuning") -> "Tuning":
        """With the other's value in each open field."""
        chosen: dict[str, Any] = {
            name: value for name, value in vars(self).items() if value not in ("", (), None)
        }
        chosen["rules"] = other.rules if self.rules is None else self.rules
        return replace(other, **chosen)


def _number(query: Query, name: str) -> float | None:
    text = first(query, name)
    try:
        return float(text) if text else None
    except ValueError:
        raise BadInput(f'{name} must be a number such as 0.6, and is "{text}".') from None


def settled(snapshot: Snapshot, sensor: Sensor, asked: Tuning) -> Tuning:
    """What is still open after this is left to the data."""
    ids = [id_ for id_ in snapshot.ids_of(sensor) if id_ in snapshot.tunings]
    own, shared = (Tuning.parse(snapshot.tunings.get(key, {})) for key in ([*ids, 0][0], sensor.peer_group))
    return asked.over(own).over(shared).over(Tuning("robust", sensor.driver, sensor.covariates, rules=()))


def save_tuning(snapshot: Snapshot, sensor: Sensor, tuning: Tuning, who: str, *, for_group: bool) -> None:
    """Driver and covariates go to the catalog; for a group, to the members on the same asset.

    A blank tuning clears what was saved.
    """
    members = [s for s in snapshot.sensors if s.peer_group == sensor.peer_group] if for_group else [sensor]
    links = {name: value for name in ("driver", "covariates") if (value := getattr(tuning, name))}
    linked = (tuning.driver, *tuning.covariates)
    changes = {s.name: links for s in members if s.asset == sensor.asset and s.name not in linked and links}
    if tuning.rated and tuning.driver in snapshot.by_name:
        changes[tuning.driver] = {"rated": tuning.rated}
    edit_catalog(snapshot, changes)
    settings = {
        "method": [tuning.method],
        "window": [show_duration(tuning.window) if tuning.window else ""],
        "eta3": ["" if tuning.eta3 is None else str(tuning.eta3)],
        "rule": [] if tuning.rules is None else [*map(str, tuning.rules)] or [NONE],
    }
    tunings.save(snapshot.db, sensor.peer_group if for_group else sensor.id, settings, who)
    if for_group and snapshot.tunings.get(sensor.id):
        tunings.save(snapshot.db, sensor.id, {}, who)
