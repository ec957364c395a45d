"""Sort a sensor's windows into operating conditions."""

from dataclasses import dataclass, replace

import numpy as np

from sensorsift.analytics.conditions import drivers
from sensorsift.analytics.conditions.decomposition import Load, decompose
from sensorsift.analytics.conditions.results import Segments
from sensorsift.analytics.conditions.windows import suggest_window, widened
from sensorsift.analytics.grid.build import build_grid, increments
from sensorsift.analytics.spacing import LEAD_IN, held_at, usual_spacing, with_held_values
from sensorsift.app.workflows.logbook import in_service
from sensorsift.app.workflows.selecting import no_readings, select_period, with_readings
from sensorsift.app.workflows.tuning import Tuning, settled
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import NONE, Kind, Sensor
from sensorsift.plant.time import DAY, HOUR, Period

USUAL_PERIOD = 366 * DAY
RANKING_STEPS = 1000


@dataclass(frozen=True)
class Subject:
    """A sensor over a period, with everything settled that its analysis needs."""

    sensor: Sensor
    period: Period
    tuning: Tuning
    driver: Sensor | None
    covariates: tuple[Sensor, ...]
    rated: float | None
    window: int


def own_period(snapshot: Snapshot, sensor: Sensor, selection: Selection) -> Period:
    """The last year unless chosen. Windows count from a chosen start, else from the first reading."""
    period = select_period(snapshot, [sensor], selection, USUAL_PERIOD, step=1)
    filled = with_readings(snapshot, [sensor], period)
    return filled if selection.start is None else Period(period.start, filled.end)


@remembered
def readings_of(snapshot: Snapshot, sensor: Sensor, period: Period) -> Readings:
    """For drivers and covariates, which many sensors share."""
    return next(snapshot.read([sensor], period, lead_in=LEAD_IN))


def signal_of(snapshot: Snapshot, sensor: Sensor, period: Period, *, held: bool = True) -> Readings:
    """Usable readings in service, at their own spacing. A counter gives its rise per hour."""
    readings = next(snapshot.read([sensor], period))
    if not len(readings):
        raise no_readings(snapshot, [sensor], period)
    if held and sensor.kind is not Kind.COUNTER:
        readings = with_held_values(sensor, readings)
    readings = increments(readings, HOUR) if sensor.kind is Kind.COUNTER else readings.usable()
    return in_service(snapshot, sensor, readings, period)


def prepare(snapshot: Snapshot, sensor: Sensor, period: Period, signal: Readings, asked: Tuning) -> Subject:
    tuning = settled(snapshot, sensor, asked)
    driver, covariates = None, tuple[Sensor, ...]()
    if not (tuning.driver and tuning.covariates):
        driver, covariates = drivers.choose(sensor, candidates(snapshot, sensor, period, signal))
    if tuning.driver:
        driver = next(iter(named(snapshot, (tuning.driver,))), None)
    if tuning.covariates:
        covariates = named(snapshot, tuning.covariates)
    if sensor.name in {other.name for other in (driver, *covariates) if other}:
        raise BadInput(f"{sensor.name} is named as its own driver or covariate, which would explain it away.")
    rated = (tuning.rated or driver.rated or usual_top(snapshot, driver)) if driver else None
    window = widened(tuning.window or suggest_window(sensor), usual_spacing([signal.times]))
    return Subject(sensor, period, tuning, driver, covariates, rated, window)


def named(snapshot: Snapshot, names: tuple[str, ...]) -> tuple[Sensor, ...]:
    return tuple(
        snapshot.sensor(name) for name in names if name and (name != NONE or name in snapshot.by_name)
    )


@remembered
def usual_top(snapshot: Snapshot, driver: Sensor) -> float:
    """The 99th percentile of its whole history, so that a week at a standstill is still a standstill."""
    sizes = np.abs(next(snapshot.read([driver])).usable().values)
    if not len(sizes):
        raise BadInput(f"The driver {driver.name} has no usable readings. Choose another.")
    return float(np.quantile(sizes, 0.99) or sizes.max() or 1)


@remembered
def roles_in(snapshot: Snapshot) -> dict[Sensor, drivers.Role]:
    return {sensor: role for sensor in snapshot.sensors if (role := drivers.role_of(sensor))}


def _coarse(
    sensors: list[Sensor], readings: list[Readings] | None, snapshot: Snapshot, period: Period
) -> FloatArray:
    step = max(period.length // RANKING_STEPS, HOUR if period.length > 2 * DAY else 1)
    return build_grid(
        sensors, readings or snapshot.read(sensors, period, lead_in=LEAD_IN), period, step
    ).values


@remembered
def _coarse_candidates(snapshot: Snapshot, sensors: tuple[Sensor, ...], period: Period) -> FloatArray:
    return _coarse(list(sensors), None, snapshot, period)


def candidates(
    snapshot: Snapshot, sensor: Sensor, period: Period, signal: Readings, *, explain: bool = False
) -> list[drivers.Candidate]:
    roles, own = roles_in(snapshot), drivers.role_of(sensor)
    others = tuple(other for other, role in roles.items() if drivers.may_explain(sensor, own, other, role))
    if not others:
        return []
    rows = zip(others, _coarse_candidates(snapshot, others, period), strict=True)
    values = _coarse([replace(sensor, kind=Kind.ANALOGUE)], [signal], snapshot, period)[0]
    return drivers.rank(values, [(other, roles[other], row) for other, row in rows], explain=explain)


def split(snapshot: Snapshot, subject: Subject, signal: Readings) -> Segments:
    load, tuning = None, subject.tuning
    if subject.driver and subject.rated:
        readings = readings_of(snapshot, subject.driver, subject.period)
        load = Load(held_at(subject.driver, readings, signal.times), subject.rated)
    published = tuning.method == "published"
    return decompose(
        signal,
        load,
        subject.period,
        subject.window,
        published=published,
        eta3=tuning.eta3,
        rules=tuning.rules or (),
    )


@dataclass(frozen=True, eq=False)
class Conditions:
    subject: Subject
    segments: Segments

    @property
    def nbytes(self) -> int:
        return self.segments.nbytes


@remembered
def find_conditions(snapshot: Snapshot, sensor: Sensor, selection: Selection, asked: Tuning) -> Conditions:
    period = own_period(snapshot, sensor, selection)
    signal = signal_of(snapshot, sensor, period)
    subject = prepare(snapshot, sensor, period, signal, asked)
    return Conditions(subject, split(snapshot, subject, signal))
