"""Read one group over one period, and gather the evidence on each of its sensors."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sensorsift.analytics.conditions.drivers import role_of
from sensorsift.analytics.findings import lapses
from sensorsift.analytics.findings.alone import explained_by_load, judge_alone
from sensorsift.analytics.findings.inspection import (
    NO_SPIKES,
    SPIKE,
    Inspection,
    Lapse,
    Trouble,
    breach_of,
    inspect,
)
from sensorsift.analytics.findings.peers import (
    FEWEST_MIXED,
    FEWEST_PEERS,
    Peers,
    is_mixed,
    levels_and_noise,
    strangers,
)
from sensorsift.analytics.findings.results import Finding
from sensorsift.analytics.findings.wording import Frame
from sensorsift.analytics.grid.build import build_grid, increments
from sensorsift.analytics.grid.results import Status
from sensorsift.analytics.spacing import LEAD_IN
from sensorsift.app.workflows import running
from sensorsift.app.workflows.conditions import readings_of, roles_in
from sensorsift.app.workflows.gridding import Layout
from sensorsift.app.workflows.logbook import out_of_service
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.sensors import LONGEST_HOLD, Kind, Sensor
from sensorsift.plant.time import DAY, HOUR, Period

EARLIER_PERIODS = 7
MOST_SPIKES_BLANKED = 30
WARM_UP = 2 * HOUR
# Without peers or a past, a spike must be so many times larger.
LONE_SPIKE = 3


@dataclass
class Evidence:
    frame: Frame
    inspections: list[Inspection]
    statuses: dict[str, Status]
    movements: list[Finding] = field(default_factory=list)
    """What the sensors' courses show."""
    usual: dict[str, np.ndarray] = field(default_factory=dict)
    """For the sensors that have no peers, the amounts of lapses and spikes that their past makes usual."""
    unjudged: list[str] = field(default_factory=list)
    """Those with too few readings for their course to be judged."""


class _Reader:
    """Inspects readings on their way into a grid, and blanks out of it what tells nothing of the process."""

    def __init__(self, snapshot: Snapshot, sensors: Sequence[Sensor], reach: Period) -> None:
        self.snapshot, self._reach = snapshot, reach
        self.drivers = dict(
            zip((sensor.name for sensor in sensors), running.drivers_of(snapshot, sensors), strict=True)
        )
        self._stops = {
            driver: running.stops_of(snapshot, driver, reach)
            for driver in set(self.drivers.values())
            if driver
        }

    def read(
        self, sensors: Sequence[Sensor], period: Period, span: Period, step: int
    ) -> tuple[list[Inspection], FloatArray, list[Status]]:
        inspections: list[Inspection] = []
        blanks: list[tuple[int, int, int]] = []

        def passing() -> Iterator[Readings]:
            for row, (sensor, readings) in enumerate(
                zip(sensors, self.snapshot.read(sensors, period, lead_in=LEAD_IN), strict=True)
            ):
                own, quiet = self.inspect(sensor, readings, period)
                inspections.append(own)
                blanks.extend(
                    (row, lapse.start, lapse.end) for lapse in own.lapses if lapse.trouble >= Trouble.ZERO
                )
                blanks.extend(
                    (row, time, time + 1) for time in own.spikes.times[:MOST_SPIKES_BLANKED].tolist()
                )
                blanks.extend((row, spell.start, spell.end + WARM_UP) for spell in quiet)
                yield readings

        grid = build_grid(sensors, passing(), span, step)
        for row, start, end in blanks:
            grid.values[row, max((start - span.start) // step, 0) : max(-((span.start - end) // step), 0)] = (
                np.nan
            )
        return inspections, grid.values, grid.statuses

    def _load_changes(self, driver: Sensor, time: int, spacing: int) -> bool:
        around = readings_of(self.snapshot, driver, self._reach).within(
            Period(time - 3 * spacing, time + 4 * spacing), lead_in=1
        )
        rated, values = running.rated_of(self.snapshot, driver), around.usable().values
        return bool(rated and len(values) and np.ptp(values) > 0.05 * rated)

    def inspect(self, sensor: Sensor, readings: Readings, period: Period) -> tuple[Inspection, list[Period]]:
        driver, idle = self.drivers[sensor.name], out_of_service(self.snapshot, sensor, period)
        quiet = [
            spell for spell in idle + (self._stops[driver] if driver else []) if spell.start < period.end
        ]
        own = inspect(sensor, increments(readings, HOUR) if sensor.kind is Kind.COUNTER else readings, period)
        if driver and len(own.spikes.times) and self._load_changes(driver, own.spikes.time, own.spacing):
            own = replace(own, spikes=NO_SPIKES)  # as on the way through a rough zone
        if not quiet and sensor.kind is not Kind.COUNTER:
            return own, quiet

        def outside(spells: list[Period], times: np.ndarray) -> np.ndarray:
            starts, ends = (np.sort([getattr(spell, edge) for spell in spells]) for edge in ("start", "end"))
            return starts.searchsorted(times, "right") == ends.searchsorted(times, "right")

        # A stopped machine may lie below its low limit, but not above its high one.
        usable = readings.within(period).usable()
        breach = breach_of(replace(sensor, low=None), usable[outside(idle, usable.times)]) or breach_of(
            sensor, usable[outside(quiet, usable.times)]
        )
        kept = [
            lapse
            for lapse in own.lapses
            if outside(quiet, np.linspace(lapse.start, lapse.end, 11)[:-1]).mean() > 0.5
        ]
        kept = [lapse for lapse in kept if lapse.trouble < Trouble.ZERO or sensor.kind is not Kind.COUNTER]
        near = [Period(spell.start - 3 * own.spacing, spell.end + 3 * own.spacing) for spell in quiet]
        spikes = own.spikes if outside(near, np.array([own.spikes.time]))[0] else NO_SPIKES
        return replace(own, lapses=kept, spikes=spikes, breach=breach), quiet


def gather(snapshot: Snapshot, sensors: Sequence[Sensor], layout: Layout) -> Evidence:
    period, span, step = layout
    span = Period(span.start - span.start % 1000, span.end)  # a period can end a microsecond after a reading
    frame = Frame(period, span.start, step, snapshot.zone)
    length = -(-span.length // step) * step
    reader = _Reader(snapshot, sensors, Period(span.start - EARLIER_PERIODS * length, period.end))
    inspections, values, statuses = reader.read(sensors, period, span, step)
    evidence = Evidence(
        frame, inspections, {s.name: status for s, status in zip(sensors, statuses, strict=True)}
    )
    _add_long_flats(snapshot, evidence)
    levels, noise = levels_and_noise(values)
    rows = np.flatnonzero(
        np.isfinite(noise) & np.array([status is not Status.CONSTANT for status in statuses])
    )
    judged = set(rows.tolist())
    evidence.unjudged = [
        s.name for row, s in enumerate(sensors) if statuses[row] is Status.ANALYSED and row not in judged
    ]
    # The air or a power among bearings is no peer of theirs.
    known = {sensor.name: role for sensor, role in roles_in(snapshot).items()}
    roles = [known.get(sensors[row].name) for row in rows.tolist()]
    usual_role = max(Counter(roles).items(), key=lambda pair: pair[1], default=(None, 0))[0]
    peers = rows[np.array([role is usual_role for role in roles], bool)]
    peers = peers[~strangers(levels[peers], noise[peers])] if len(peers) >= FEWEST_PEERS else peers
    peers = (
        peers
        if len(peers) >= FEWEST_PEERS and (len(peers) >= FEWEST_MIXED or not is_mixed(noise[peers]))
        else peers[:0]
    )
    found: list[Finding] = []
    if len(peers):
        loaded = {
            s.asset
            for s in sensors
            if (driver := reader.drivers[s.name]) and running.placed(snapshot)[driver.name].asset
        }
        found += Peers(
            [sensors[row] for row in peers], values[peers], levels[peers], noise[peers], frame
        ).findings(loaded)
    for row in np.setdiff1d(rows, peers):
        found += filter(None, [_against_past(reader, sensors[row], values[row], evidence, length)])
    places = {sensor.name: row for row, sensor in enumerate(sensors)}
    for finding in found:
        name = finding.sensors[0]
        if not _is_load(snapshot, finding, reader.drivers[name], values[places[name]], frame):
            evidence.movements.append(finding)
    return evidence


def _against_past(
    reader: _Reader, sensor: Sensor, row: FloatArray, evidence: Evidence, length: int
) -> Finding | None:
    frame = evidence.frame
    before = Period(frame.origin - EARLIER_PERIODS * length, frame.origin)
    [earlier], [values], _ = reader.read([sensor], before, before, frame.step)
    past = values.reshape(EARLIER_PERIODS, -1)
    periods = int(np.isfinite(past).any(axis=1).sum())
    # What is going on now may have begun in the last of them, and must not excuse itself.
    ended = replace(
        earlier, lapses=[lapse for lapse in earlier.lapses if lapse.end < before.end - length // 8]
    )
    usual = 3 * np.array(lapses.amounts(ended, replace(frame, period=before))) / max(periods, 1)
    usual[-2] = 2 * earlier.spikes.ranges if periods else np.inf
    usual[-1] = max(2 * earlier.spikes.strength, SPIKE * (1.5 if periods else LONE_SPIKE))
    role = role_of(sensor)
    if role and role.drives:  # a load does what it is told to
        usual[1:] = np.inf
    evidence.usual[sensor.name] = usual
    return None if role else judge_alone(sensor, row, past, frame)


def _is_load(
    snapshot: Snapshot, finding: Finding, driver: Sensor | None, row: FloatArray, frame: Frame
) -> bool:
    if driver is None or not (rated := running.rated_of(snapshot, driver)):
        return False
    span = Period(frame.origin, frame.time(len(row)))
    load = build_grid([driver], [readings_of(snapshot, driver, frame.period)], span, frame.step).values[0]
    return explained_by_load(finding, row, load / rated, frame)


def _add_long_flats(snapshot: Snapshot, evidence: Evidence) -> None:
    """A sensor that is constant throughout is stuck if it varied before, and else an input that is not in use."""
    period = evidence.frame.period
    constant = [own for own in evidence.inspections if evidence.statuses[own.sensor.name] is Status.CONSTANT]
    reach = Period(period.start - LONGEST_HOLD, period.end)
    extents = snapshot.extents([own.sensor for own in constant], reach)
    maybe = [
        own for own in constant if (e := extents.get(own.sensor.id)) and (e.low is None or e.low != e.high)
    ]
    varied, reader = {}, _Reader(snapshot, [own.sensor for own in maybe], reach)
    for own, readings in zip(maybe, snapshot.read([own.sensor for own in maybe], reach), strict=True):
        values = readings.usable().values
        if len(changes := np.flatnonzero(values != values[-1:])):
            recent = readings[max(int(changes[-1]) - 2000, 0) :]
            varied[own.sensor.name] = reader.inspect(own.sensor, recent, period)[0]
    evidence.inspections = [
        varied.get(own.sensor.name) or replace(own, breach=None)
        if evidence.statuses[own.sensor.name] is Status.CONSTANT
        else own
        for own in evidence.inspections
    ]


def is_habit(snapshot: Snapshot, sensor: Sensor, lapse: Lapse) -> bool:
    """Did the same lapse come and go at that hour a day or a week earlier?"""
    length = lapse.end - lapse.start
    for shift in (-DAY, -7 * DAY):
        if length < -0.9 * shift:
            margin = max(length // 4, HOUR // 4)
            around = Period(
                lapse.start + shift - 4 * margin, lapse.start + shift + max(length + margin, -shift // 2)
            )
            earlier = inspect(sensor, next(snapshot.read([sensor], around, lead_in=LEAD_IN)), around)
            for other in earlier.lapses:
                is_alike = other.trouble is lapse.trouble and abs(other.start - shift - lapse.start) <= margin
                if is_alike and other.end - other.start >= 0.7 * length and len(earlier.lapses) <= 3:
                    return True
    return False
