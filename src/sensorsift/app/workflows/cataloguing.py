"""Check and apply edits to the catalog."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.sensors import NONE, Sensor
from sensorsift.store import catalog

# Reading a calculated sensor reads each of these in turn.
MOST_READS_OF_A_FORMULA = 1000
DEEPEST_FORMULA = 20


@dataclass(frozen=True)
class Edits:
    changed: list[str]
    added: list[str]


def edit_catalog(snapshot: Snapshot, given: catalog.Changes) -> Edits:
    """All or nothing. A name that the store does not know becomes a sensor, ready for its readings."""
    changes = {snapshot.known_as.get(name, Sensor(name)).name: fields for name, fields in given.items()}
    edited = checked(snapshot, changes)
    if changes:
        catalog.update(snapshot.db, changes)
    changed = [name for name, sensor in edited.items() if snapshot.by_name.get(name, sensor) != sensor]
    return Edits(changed, [name for name in edited if name not in snapshot.by_name])


def checked(
    snapshot: Snapshot, changes: Mapping[str, Mapping[str, Any]], *, without: str = ""
) -> dict[str, Sensor]:
    """The edited sensors, if the catalog would be sound with them and without the one named."""
    edited = {
        name: replace(snapshot.by_name.get(name, Sensor(name)), **fields) for name, fields in changes.items()
    }
    after = {name: sensor for name, sensor in (snapshot.by_name | edited).items() if name != without}
    known_as = dict(after)
    for sensor in after.values():
        for alias in sensor.aliases:
            if (other := known_as.setdefault(alias, sensor)) is not sensor:
                raise BadInput(
                    f'{sensor.name} cannot have the alias "{alias}", which already means {other.name}. '
                    "If the two are one sensor, join them with `sensorsift merge`."
                )
    for sensor in edited.values():
        _check(snapshot, sensor, known_as)
    _check_formulas([sensor for sensor in after.values() if sensor.formula], known_as)
    return edited


def _check(snapshot: Snapshot, sensor: Sensor, known_as: dict[str, Sensor]) -> None:
    if sensor.low is not None and sensor.high is not None and sensor.low >= sensor.high:
        raise BadInput(f"{sensor.name}: low is {sensor.low:g}, which is not below high, {sensor.high:g}.")
    for name in filter(None, (sensor.driver, *sensor.covariates)):
        if name not in known_as and name != NONE:
            raise BadInput(f"{sensor.name}, driver or covariates: {unknown('sensor', name, known_as)}")
    for part in snapshot.parts.get(sensor.id, ()):
        if part.name not in (sensor.name, *sensor.aliases) and "\n" not in part.name:
            raise BadInput(f"{sensor.name} must keep the alias {part.name}, which was merged into it.")
    before = snapshot.by_name.get(sensor.name)
    if sensor.formula and before and not before.formula and snapshot.newest([before]):
        raise BadInput(
            f"{sensor.name} has readings, which a formula would hide. Give the formula a new name."
        )


def _check_formulas(calculated: list[Sensor], known_as: dict[str, Sensor]) -> None:
    if not calculated:
        return
    from sensorsift.analytics.formulas import parse_formula  # slow to import, and many plants have none

    needs = {}
    for sensor in calculated:
        try:
            inputs = parse_formula(sensor.formula).inputs
            for name in (name for name in inputs if name not in known_as):
                raise BadInput(
                    f"At character {sensor.formula.index(name)}: {unknown('sensor', name, known_as)}"
                )
        except BadInput as error:
            raise BadInput(f"The formula of {sensor.name}: {error}") from None
        needs[sensor.name] = [known_as[name].name for name in inputs]
    reads: dict[str, int] = {}
    depths: dict[str, int] = {}
    try:
        for name in TopologicalSorter(needs).static_order():
            reads[name] = sum(reads[other] for other in needs.get(name, ())) or 1
            depths[name] = 1 + max((depths[other] for other in needs.get(name, ())), default=-1)
            if reads[name] > MOST_READS_OF_A_FORMULA or depths[name] > DEEPEST_FORMULA:
                raise BadInput(
                    f"The formula of {name} passes the limit of {MOST_READS_OF_A_FORMULA:,} sensors, or of "
                    f"{DEEPEST_FORMULA} formulas within each other. Write it with fewer."
                )
    except CycleError as error:
        raise BadInput(
            f"The formulas form a cycle: {' needs '.join(reversed(error.args[1]))}. Change one."
        ) from None
