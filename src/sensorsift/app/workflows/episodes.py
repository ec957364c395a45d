"""The readings of findings that an engineer has confirmed, as episodes to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sensorsift.analytics.findings.results import Verdict
from sensorsift.analytics.generation.results import LONGEST_EPISODE, Episode
from sensorsift.analytics.grid.build import build_grid
from sensorsift.app.workflows.gridding import lay_out, readings_on
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import SECOND, Period, show_time
from sensorsift.plant.units import standard_unit
from sensorsift.store import decisions

MOST_CHANNELS = 6
MOST_FINDINGS = 200
MOST_KINDS = 10
FEWEST_STEPS = 20


@dataclass(frozen=True)
class Confirmed:
    number: int
    kind: str
    sensors: tuple[Sensor, ...]
    since: int
    seen: int

    def describe(self, snapshot: Snapshot) -> str:
        more = f" and {len(self.sensors) - 1:,} more" * (len(self.sensors) > 1)
        return f"{self.number}: {self.sensors[0].name}{more}, {self.kind} since {show_time(self.since, snapshot.zone)}"


def confirmed_findings(snapshot: Snapshot) -> list[Confirmed]:
    """Those whose latest review calls them a fault of the process or the instrument.

    A finding has the number of its first review, so that later ones do not renumber it.
    """
    numbers, latest = dict[object, int](), {}
    for number, review in enumerate(decisions.reviews(snapshot.db), 1):
        latest[numbers.setdefault((frozenset(review.sensor_ids), review.since), number)] = review
    return [
        Confirmed(number, review.kind, sensors, review.since, review.seen)
        for number, review in latest.items()
        if review.verdict in (Verdict.PROCESS, Verdict.INSTRUMENT)
        and (sensors := tuple(snapshot.by_id[id_] for id_ in review.sensor_ids if id_ in snapshot.by_id))
    ]


def read_episodes(
    snapshot: Snapshot, numbers: Sequence[int], beside: Sequence[str]
) -> tuple[list[Episode], list[str]]:
    """The episodes and their channels' names: each finding's leading sensors, then those named in `beside`."""
    findings = _picked(confirmed_findings(snapshot), numbers)
    extra = list(dict.fromkeys(map(snapshot.sensor, beside)))
    if len(extra) >= MOST_CHANNELS:
        raise BadInput(f"{len(extra)} further channels are named. Name at most {MOST_CHANNELS - 1}.")
    own = [[sensor for sensor in finding.sensors if sensor not in extra] for finding in findings]
    width = min(MOST_CHANNELS - len(extra), *map(len, own))
    channels = [[*sensors[:width], *extra] for sensors in own]
    names = [_channel_name(place, sensors) for place, sensors in enumerate(zip(*channels, strict=True), 1)]
    return [_read(snapshot, *each) for each in zip(findings, channels, strict=True)], names


def _picked(known: list[Confirmed], numbers: Sequence[int]) -> list[Confirmed]:
    if not known:
        raise BadInput(
            "No finding is confirmed yet. Confirm one on the overview, or give a table of samples."
        )
    if strange := set(numbers) - {own.number for own in known}:
        raise BadInput(
            f"There is no confirmed finding {min(strange)}. `sensorsift generate --list` has them."
        )
    picked = [own for own in known if own.number in numbers or not numbers]
    if len(picked) > MOST_FINDINGS or len({own.kind for own in picked}) > MOST_KINDS:
        raise BadInput(
            f"That is {len(picked):,} findings. Pick at most {MOST_FINDINGS}, of {MOST_KINDS} kinds."
        )
    return picked


def _channel_name(place: int, sensors: Sequence[Sensor]) -> str:
    units = {standard_unit(sensor.unit): sensor for sensor in sensors}
    if len(units) > 1:
        found = " and ".join(f"{sensor.name} in {unit or 'no unit'}" for unit, sensor in units.items())
        raise BadInput(f"Channel {place} would mix {found}. Pick findings of sensors that are alike.")
    return sensors[0].name if len(set(sensors)) == 1 else f"sensor {place}"


def _read(snapshot: Snapshot, finding: Confirmed, sensors: list[Sensor]) -> Episode:
    """A quarter of it lies before the fault, to show what the fault grew from."""
    period = Period(finding.since - (finding.seen - finding.since) // 3, finding.seen)
    selection = Selection(start=period.start, end=period.end)
    _, span, spacing = lay_out(snapshot, sensors, selection, widen=False)
    step = spacing * max(span.length // spacing // LONGEST_EPISODE, 1)
    layout = lay_out(snapshot, sensors, replace(selection, step=step))
    grid = build_grid(sensors, readings_on(snapshot, sensors, layout), layout.span, step)
    present = np.isfinite(grid.values).sum(1)
    if present.min() < FEWEST_STEPS:
        raise BadInput(
            f"Finding {finding.number} has {present.min()} readings of {sensors[present.argmin()].name}, "
            f"and an episode needs {FEWEST_STEPS}. Pick other findings."
        )
    return Episode(finding.kind, (len(grid.times) - 1) * step / SECOND, grid.values.T.astype(float))
