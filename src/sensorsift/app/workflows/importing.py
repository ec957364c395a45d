"""Import files of readings: all or nothing, and a repeat changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from sensorsift.analytics.kinds import FEWEST_VALUES, guess_kind
from sensorsift.app.workflows.workspace import Progress, Snapshot
from sensorsift.errors import BadInput
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.time import Period, iso
from sensorsift.plant.units import standard_unit
from sensorsift.store import batches, catalog
from sensorsift.store.batches import Batch
from sensorsift.store.files.options import ReadOptions
from sensorsift.store.files.reader import Delivery

READINGS_AT_ONCE = 2_000_000
# More will come, so a guess at a live sensor's kind can wait for better evidence.
FEWEST_LIVE_VALUES = 100


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    options: ReadOptions
    unit: str = ""
    """For the sensors that the files give none."""
    group: str = ""
    dry_run: bool = False
    live: bool = False
    known: Sequence[Path] = ()
    """Files that were stored before. What they held is left out."""


@dataclass
class Summary:
    sensors: dict[str, Sensor] = field(default_factory=dict)
    """As they stand in the catalog afterwards."""
    new_sensors: int = 0
    samples: dict[str, Readings] = field(default_factory=dict)
    """Each sensor's first readings, for a preview."""
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """Each sensor's `readings`, `replaced` and `bad`."""
    new: int = 0
    replaced: int = 0
    unchanged: int = 0
    bad_quality: int = 0
    first: int = np.iinfo(np.int64).max
    last: int = np.iinfo(np.int64).min
    kinds: dict[str, Kind] = field(default_factory=dict)
    """The guesses other than analogue."""
    left_out: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def readings(self) -> int:
        return self.new + self.replaced + self.unchanged

    def as_json(self) -> dict[str, Any]:
        names = (
            "readings",
            "new",
            "replaced",
            "unchanged",
            "bad_quality",
            "new_sensors",
            "kinds",
            "left_out",
        )
        period = {"start": iso(self.first), "end": iso(self.last)}
        return {"sensors": len(self.sensors), **{name: getattr(self, name) for name in names}, **period}

    def describe(self, zone: ZoneInfo) -> list[tuple[str, str]]:
        return [
            ("period", Period(self.first, self.last).describe(zone)),
            ("sensors", f"{len(self.sensors):,} ({self.new_sensors:,} new)"),
            ("readings", f"{self.new:,} new, {self.replaced:,} replaced, {self.unchanged:,} unchanged"),
            ("bad quality", f"{self.bad_quality:,}"),
            *[("left out", "; ".join(f"{what}: {count:,}" for what, count in self.left_out.items()))]
            * bool(self.left_out),
        ]

    def count(self, name: str, readings: Readings, stored: Readings) -> None:
        self.bad_quality += int(np.count_nonzero(readings.is_bad))
        self.first, self.last = (
            min(self.first, int(readings.times[0])),
            max(self.last, int(readings.times[-1])),
        )
        known, same = (int(own.sum()) for own in readings.found_in(stored))
        self.new += len(readings) - known
        self.replaced += known - same
        self.unchanged += same
        self.samples.setdefault(name, readings[np.arange(min(len(readings), 3))])
        self.counts[name].update(
            readings=len(readings), replaced=known - same, bad=int(readings.is_bad.sum())
        )


def import_files(snapshot: Snapshot, request: Request, who: str, progress: Progress) -> Summary:
    with Delivery(request.options, lambda name: stored_name(snapshot, name)) as delivery:
        delivery.read(request.paths, lambda size: progress(f"Reading files: {size:,} readings", None))
        if request.known:
            with Delivery(request.options, lambda name: stored_name(snapshot, name)) as known:
                known.read(request.known, lambda _: None)
                delivery.leave_out(known)
        summary, changes = _compare(snapshot, delivery, request, progress)
        if request.dry_run:
            return summary
        if summary.new or summary.replaced:
            # Unchanged readings are stored too, so that undoing an earlier import cannot take them away.
            ids, done = catalog.reserve_ids(snapshot.db, summary.sensors), 0
            with Batch(
                snapshot.db, ", ".join(path.name for path in request.paths), who, live=request.live
            ) as batch:
                for sensor, readings in delivery.by_sensor():
                    batch.add(ids[sensor.name], readings)
                    done += len(readings)
                    progress("Storing", done / summary.readings)
                record = {} if request.live else summary.as_json() | {"catalog": _for_undo(snapshot, changes)}
                batch.publish(changes, record)
        elif changes:
            catalog.update(snapshot.db, changes)
    return summary


def stored_name(snapshot: Snapshot, name: str) -> str | None:
    """Readings under an alias go to its sensor. Those of a calculated one, as an export has them, go nowhere."""
    sensor = snapshot.known_as.get(name, Sensor(name))
    if sensor.source:
        raise BadInput(
            f"{sensor.name} is read from the attached table {sensor.source}. Rename it, or the column in the file."
        )
    return None if sensor.formula else sensor.name


def undo_import(snapshot: Snapshot, batch_id: int, who: str) -> None:
    """What it replaced shows again. Sensors that only it brought leave the catalog, unless another needs them."""
    entry = next(
        (entry for entry in batches.history(snapshot.db) if entry.id == batch_id and not entry.undone), None
    )
    if entry is None:
        raise BadInput(f"There is no import {batch_id} to undo. `sensorsift imports` lists them.")
    emptied, changes = batches.sensors_only_in(snapshot.db, batch_id), {}
    needed = {name for s in snapshot.sensors for name in (s.driver, *s.covariates)}
    formulas = " ".join(sensor.formula for sensor in snapshot.sensors)
    for name, (was_new, fields) in entry.summary.get("catalog", {}).items():
        if sensor := snapshot.known_as.get(name):
            undone = {field: old for field, (old, new) in fields.items() if getattr(sensor, field) == new}
            if (
                sensor.id not in emptied or sensor.id in snapshot.parts
            ):  # the other readings rest on the same unit and kind
                undone = {} if was_new else {field: old for field, old in undone.items() if field == "group"}
            elif was_new and not (sensor.name in needed or sensor.name in formulas or sensor.aliases):
                undone["listed"] = False
            changes[sensor.name] = undone
    batches.withdraw(snapshot.db, batch_id, changes, who)


def _for_undo(snapshot: Snapshot, changes: catalog.Changes) -> dict[str, Any]:
    """For each sensor: whether it is new, and each changed field's value before and after."""
    record = {}
    for name, fields in changes.items():
        before = (
            catalog.BLANK | (vars(snapshot.by_name[name]) if name in snapshot.by_name else {}) | {"kind": ""}
        )
        record[name] = (
            name not in snapshot.by_name,
            {field: (before[field], new) for field, new in fields.items()},
        )
    return record


def _compare(
    snapshot: Snapshot, delivery: Delivery, request: Request, progress: Progress
) -> tuple[Summary, catalog.Changes]:
    summary, changes = Summary(), {}
    kind_is_settled = catalog.names_with_kind(snapshot.db)
    fewest = FEWEST_LIVE_VALUES if request.live else FEWEST_VALUES
    for sensor, readings, stored in _beside_stored(snapshot, delivery):
        summary.count(sensor.name, readings, stored)
        progress("Comparing with the store", summary.readings / delivery.size)
        if sensor.name in summary.sensors:
            continue
        known = snapshot.by_name.get(sensor.name)
        fields = new_fields(replace(sensor, unit=sensor.unit or request.unit), known, request.group)
        entry = replace(known or Sensor(sensor.name), **fields)
        if sensor.name not in kind_is_settled and len(values := readings.usable().values) >= fewest:
            fields["kind"] = guess_kind(entry, values)
            if fields["kind"] is not Kind.ANALOGUE:
                summary.kinds[sensor.name] = fields["kind"]
        if fields or not known:
            changes[sensor.name] = fields
        summary.sensors[sensor.name] = replace(entry, **fields)
        summary.new_sensors += not known
    if not (summary.readings or request.known):
        raise BadInput(f"{request.paths[0].name} holds no readings. Check that the export is complete.")
    summary.left_out, summary.notes = dict(+delivery.left_out), list(delivery.notes)
    return summary, changes


def new_fields(given: Sensor, known: Sensor | None, group: str) -> dict[str, Any]:
    """A file fills what the catalog leaves blank, and overrules nothing."""
    known = known or Sensor(given.name)
    if given.unit and known.unit and standard_unit(given.unit).lower() != standard_unit(known.unit).lower():
        raise BadInput(
            f"{given.name} is stored in {known.unit}, and these readings are in {given.unit}. "
            "Convert them, or correct the unit in the file or the catalog."
        )
    blank = [name for name in ("unit", "description", "asset") if not getattr(known, name)]
    fields = {name: getattr(given, name) for name in blank if getattr(given, name)}
    return fields | ({"group": group} if group not in ("", known.group) else {})


def _beside_stored(snapshot: Snapshot, delivery: Delivery) -> Iterator[tuple[Sensor, Readings, Readings]]:
    waiting: list[tuple[Sensor, Readings]] = []
    size = 0
    for sensor, readings in delivery.by_sensor():
        if sensor.name not in snapshot.by_name:
            yield sensor, readings, Readings.empty()
            continue
        waiting.append((sensor, readings))
        size += len(readings)
        if size >= READINGS_AT_ONCE / 2:
            yield from _with_stored(snapshot, waiting)
            waiting, size = [], 0
    yield from _with_stored(snapshot, waiting)


def _with_stored(
    snapshot: Snapshot, parts: list[tuple[Sensor, Readings]]
) -> Iterator[tuple[Sensor, Readings, Readings]]:
    if parts:
        period = Period(min(int(r.times[0]) for _, r in parts), max(int(r.times[-1]) for _, r in parts) + 1)
        stored = snapshot.read([snapshot.by_name[sensor.name] for sensor, _ in parts], period)
        yield from ((*part, old) for part, old in zip(parts, stored, strict=True))
