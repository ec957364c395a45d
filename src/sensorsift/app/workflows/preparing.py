"""Run a recipe on the store's readings, which it never alters."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import numpy as np

from sensorsift.analytics.conditions.results import Segments
from sensorsift.analytics.preparation.aligning import align
from sensorsift.analytics.preparation.changes import Changes, count_changes
from sensorsift.analytics.preparation.listing import as_frames
from sensorsift.analytics.preparation.recipes import (
    MOST_BYTES,
    Recipe,
    blamed_on,
    check_step,
    parse_recipe,
)
from sensorsift.analytics.preparation.results import OUTLIER, Drawn, Table
from sensorsift.analytics.preparation.running import Prepared, run_step
from sensorsift.analytics.spacing import LEAD_IN
from sensorsift.analytics.traces.thinning import thin
from sensorsift.app.workflows.conditions import find_conditions
from sensorsift.app.workflows.gridding import lay_out
from sensorsift.app.workflows.logbook import in_service
from sensorsift.app.workflows.selecting import select_sensors
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Progress, Snapshot, silently
from sensorsift.errors import BadInput
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Selection, first
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import ALL_TIME, Period, iso, parse_time
from sensorsift.store.files.writing import write_frames

TRAINING_SHARE = 0.7


def ready_recipes() -> dict[str, Recipe]:
    folder = files("sensorsift.app") / "recipes"
    return {
        path.name.removesuffix(".toml"): parse_recipe(path.read_bytes())
        for path in sorted(folder.iterdir(), key=lambda path: path.name)
    }


def read_recipe(path: Path) -> Recipe:
    """A file, else a ready recipe of that name."""
    if not path.exists() and str(path) in (ready := ready_recipes()):
        return ready[str(path)]
    with blamed_on(str(path)):
        try:
            with path.open("rb") as file:
                return parse_recipe(file.read(MOST_BYTES + 1))
        except OSError as error:
            raise BadInput(
                f"{error.strerror}. The ready recipes are {', '.join(ready_recipes())}."
            ) from error


@dataclass(frozen=True)
class Plan:
    """A recipe's `data`, with nothing left open."""

    recipe: Recipe
    sensors: tuple[Sensor, ...]
    period: Period
    step: int
    training: Period

    @property
    def rows(self) -> int:
        return -(-self.period.length // self.step)

    @property
    def is_small(self) -> bool:
        return self.rows * len(self.sensors) < 2_000_000


def plan(snapshot: Snapshot, recipe: Recipe) -> Plan:
    """At the readings' own spacing, and trained on the first 70% of the period, unless it says otherwise."""
    selection = Selection.parse(recipe.data, snapshot.zone)
    sensors = select_sensors(snapshot, selection)
    _, period, step = lay_out(snapshot, sensors, selection, widen=False)
    whole_steps = period.start - period.length // -step * step
    period = Period(period.start, min(whole_steps, selection.end or whole_steps))
    start, end = (first(recipe.data, f"train_{edge}") for edge in ("from", "to"))
    usual_end = period.start + max(round(period.length // step * TRAINING_SHARE), 1) * step
    training = Period(
        parse_time(start, snapshot.zone) if start else period.start,
        parse_time(end, snapshot.zone) if end else period.end if start else usual_end,
    )
    if max(training.start, period.start) >= min(training.end, period.end):
        raise BadInput(
            f"The training period, {training.describe(snapshot.zone)}, has no rows. "
            f"Choose one within {period.describe(snapshot.zone)}."
        )
    data = replace(selection, start=period.start, end=period.end, last="", step=step).as_query()
    data |= {"train_from": [iso(training.start)], "train_to": [iso(training.end)]}
    return Plan(replace(recipe, data=data), tuple(sensors), period, step, training)


def each_step(snapshot: Snapshot, planned: Plan, progress: Progress) -> Iterator[Prepared]:
    """The table as it is read, and after each step."""
    steps, period = planned.recipe.steps, planned.period
    progress("Reading", 0)
    stored = snapshot.read(
        planned.sensors, period, lead_in=LEAD_IN
    )  # no step means, which would hide the quality
    readings = (in_service(snapshot, s, own, period) for s, own in zip(planned.sensors, stored, strict=True))
    # Nothing lies beyond the period, so a row at its edge holds nothing that is not for training.
    start, end = planned.training.start, planned.training.end
    training = Period(
        start if start > period.start else ALL_TIME.start, end if end < period.end else ALL_TIME.end
    )
    prepared = Prepared(align(planned.sensors, readings, period, planned.step), training)
    yield prepared

    def conditions_of(name: str) -> Segments:
        selection = Selection(start=period.start, end=period.end)
        return find_conditions(snapshot, snapshot.sensor(name), selection, Tuning()).segments

    for number, written in enumerate(steps, 1):
        step = check_step(number, written)
        progress(f"Step {step.number}, {step.method.name}", step.number / (len(steps) + 2))
        yield (prepared := run_step(step, prepared, conditions_of))


@dataclass(frozen=True)
class Record:
    rows: int
    columns: list[str]
    changes: list[Changes]
    """For each step."""


def write_prepared(
    snapshot: Snapshot, planned: Plan, path: Path, for_spreadsheets: bool, progress: Progress = silently
) -> Record:
    tables, steps = each_step(snapshot, planned, progress), []
    prepared = next(tables)
    for after in tables:
        steps.append(count_changes(prepared, after))
        prepared = after
    progress("Writing", None)
    rows = write_frames(as_frames(prepared), path, for_spreadsheets=for_spreadsheets)
    return Record(rows, list(prepared.real.names), steps)


@dataclass(frozen=True)
class Glance:
    """One step, seen in one column."""

    changes: Changes
    names: list[str]
    before: Drawn
    after: Drawn
    synthetic: Drawn | None


@dataclass(frozen=True)
class Preview:
    glances: list[Glance]
    """The table as it is read, then each step that ran."""
    error: str = ""


def preview(snapshot: Snapshot, planned: Plan, column: str, progress: Progress) -> Preview:
    """Each step in the chosen column where it has that, else in the one that it changed most."""
    glances, before = [], None
    try:
        for after in each_step(snapshot, planned, progress):
            before = before or after
            changes, old, new = count_changes(before, after), before.real, after.real
            name = column if column in new.names else changes.column
            source = max((own for own in old.names if name.startswith(own)), key=len, default=old.names[0])
            copy = _drawn(after.copies[-1], name) if len(after.copies) > len(before.copies) else None
            glances.append(Glance(changes, list(new.names), _drawn(old, source), _drawn(new, name), copy))
            before = after
    except BadInput as error:
        return Preview(glances, str(error))
    return Preview(glances)


def _drawn(table: Table, name: str) -> Drawn:
    own, period = table.columns([table.names.index(name)]), Period(table.start, int(table.times[-1]) + 1)
    sensor, readings = (
        table.catalog.get(name, Sensor(name)),
        Readings.good(own.times, own.values[:, 0].copy()),
    )
    present = ~np.isnan(readings.values)
    return Drawn(
        thin(sensor, readings[present], period, own.step, 1500),
        *(
            thin(sensor, readings[mask[:, 0] & present], period, period.length)
            for mask in (own.filled, own.marked(OUTLIER))
        ),
    )
