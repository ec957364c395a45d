"""Learn what a machine's healthy period looks like."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from sensorsift.analytics.conditions.decomposition import STOPPED_SHARE
from sensorsift.analytics.conditions.results import STEADY
from sensorsift.analytics.findings.wording import listing
from sensorsift.analytics.grid.build import build_grid
from sensorsift.analytics.health.load import covariate_columns, fit_load, load_columns
from sensorsift.analytics.health.model import FEWEST_STEPS, METHODS, SMOOTHING, Model, fit_model, smoothed
from sensorsift.analytics.spacing import LEAD_IN, usual_spacing
from sensorsift.app.workflows import running
from sensorsift.app.workflows.conditions import find_conditions, named
from sensorsift.app.workflows.fleet import is_compared
from sensorsift.app.workflows.logbook import in_service
from sensorsift.app.workflows.selecting import select_sensors, with_readings
from sensorsift.app.workflows.tuning import Tuning
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.errors import BadInput, unknown
from sensorsift.plant.arrays import BoolArray, FloatArray
from sensorsift.plant.events import MAINTENANCE
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, Period, show_duration

MOST_SENSORS = 200
# The lagged loads need so long to forget where they began.
RUN_IN = DAY
# So far outside the baseline's loads, as a share of rated, nothing is known of what is normal.
BEYOND_LOAD = 0.1


@dataclass(frozen=True, eq=False)
class Baseline:
    period: Period
    step: int
    sensor_ids: tuple[int, ...]
    loads: dict[int, dict[str, Any]]
    """By a sensor's place: `ids` of driver and covariates, `rated`, `terms`, and the `low` and `high` load."""
    model: Model
    warnings: tuple[str, ...] = ()

    def as_data(self) -> dict[str, Any]:
        loads = {str(place): load for place, load in self.loads.items()}
        return {
            **vars(self),
            "period": [self.period.start, self.period.end],
            "loads": loads,
            "model": self.model.as_data(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        loads = {int(place): load for place, load in data["loads"].items()}
        return cls(
            Period(*data["period"]),
            data["step"],
            tuple(data["sensor_ids"]),
            loads,
            Model.from_data(data["model"]),
            tuple(data["warnings"]),
        )


@dataclass(frozen=True)
class Stepped:
    """Sensors on a grid, with a row for each step."""

    values: FloatArray
    stopped: BoolArray
    crossed: BoolArray
    """Did any reading cross a limit? A column for each sensor."""


def read_steps(snapshot: Snapshot, sensors: Sequence[Sensor], span: Period, step: int) -> Stepped:
    count = -(-span.length // step)
    below, above = np.zeros((2, count, len(sensors)), bool)

    def passing() -> Iterator[Readings]:
        for column, (sensor, readings) in enumerate(
            zip(sensors, snapshot.read(sensors, span, lead_in=LEAD_IN), strict=True)
        ):
            readings = in_service(snapshot, sensor, readings, span)
            usable = readings.within(span).usable()
            for marks, limit, beyond in ((below, sensor.low, np.less), (above, sensor.high, np.greater)):
                if limit is not None:
                    marks[(usable.times[beyond(usable.values, limit)] - span.start) // step, column] = True
            yield readings

    values, stopped = build_grid(sensors, passing(), span, step).values.T, np.zeros(count, bool)
    for driver in set(filter(None, running.drivers_of(snapshot, sensors))):
        if rated := running.rated_of(snapshot, driver):
            stopped |= np.abs(_gridded(snapshot, driver, span, step)) <= STOPPED_SHARE * rated
    return Stepped(values, stopped, above | (below & ~stopped[:, None]))


def _gridded(snapshot: Snapshot, sensor: Sensor, span: Period, step: int) -> FloatArray:
    return build_grid([sensor], snapshot.read([sensor], span, lead_in=LEAD_IN), span, step).values[0]


@remembered
def _load_columns(
    snapshot: Snapshot, ids: tuple[int, ...], rated: float, span: Period, step: int
) -> FloatArray:
    """`ids` names the driver and then the covariates. Column 1 is the load's size."""
    earlier = min(RUN_IN // step, 100_000)
    longer = Period(span.start - earlier * step, span.end)
    driver, *covariates = (_gridded(snapshot, sensor, longer, step) for sensor in sensors_of(snapshot, ids))
    load = load_columns(driver / rated, step, STOPPED_SHARE)
    return np.hstack([load[:, :2], *(covariate_columns(values, step) for values in covariates), load[:, 2:]])[
        earlier:
    ]


def prepared(
    snapshot: Snapshot, steps: Stepped, loads: dict[int, dict[str, Any]], span: Period, step: int
) -> FloatArray:
    """Without load, and smoothed. NaN where the machine is stopped or at a load that the baseline never had."""
    values = steps.values.copy()
    for place, load in loads.items():
        columns = _load_columns(snapshot, tuple(load["ids"]), load["rated"], span, step)
        is_new = (columns[:, 1] < load["low"] - BEYOND_LOAD) | (columns[:, 1] > load["high"] + BEYOND_LOAD)
        values[:, place] -= np.where(is_new, np.nan, columns @ np.array(load["terms"]))
    values[steps.stopped] = np.nan
    return smoothed(values)


def sensors_of(snapshot: Snapshot, ids: Sequence[int]) -> list[Sensor]:
    if not snapshot.by_id.keys() >= set(ids):
        raise BadInput("A sensor of this baseline has left the catalog. Fit the baseline again.")
    return [snapshot.by_id[id_] for id_ in ids]


def watched_sensors(snapshot: Snapshot, selection: Selection) -> list[Sensor]:
    """A driver or covariate is a cause, and no sign of health."""
    selected = [sensor for sensor in select_sensors(snapshot, selection) if is_compared(sensor, selection)]
    causes = {
        snapshot.known_as.get(name)
        for sensor in selected
        if sensor.driver
        for name in (sensor.driver, *sensor.covariates)
    }
    sensors = [sensor for sensor in selected if sensor not in causes]
    if not 0 < len(sensors) <= MOST_SENSORS:
        raise BadInput(
            f"A health index takes from 1 to {MOST_SENSORS} analogue sensors of one machine, "
            f"and has {len(sensors):,}. "
            + (
                "Choose an asset."
                if snapshot.assets
                else "Give the machine's sensors an asset under Data, Catalog."
            )
        )
    return sensors


@remembered
def fit_baseline(snapshot: Snapshot, selection: Selection, period: Period, method: str) -> Baseline:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if period.length <= 0:
        raise BadInput("The baseline ends before it starts.")
    sensors = watched_sensors(snapshot, selection)
    span = with_readings(snapshot, sensors, period)
    step = selection.step or usual_spacing(readings.times for readings in snapshot.read(sensors[:10], span))
    steps = read_steps(snapshot, sensors, span, step)
    seen = np.ma.masked_invalid(steps.values[~steps.stopped])
    _check_length(int(seen.count(axis=0).max(initial=0)), step)
    is_sparse = seen.count(axis=0) < seen.count(axis=0).max() / 2
    is_constant = ~is_sparse & (seen.std(axis=0).filled(0) <= 1e-12 * np.abs(seen).max(axis=0).filled(0))
    kept = ~(is_sparse | is_constant)
    if not kept.any():
        raise BadInput(
            "Every sensor is constant in this baseline, so it cannot show what is normal. Choose another period."
        )
    names, used = (
        np.array([sensor.name for sensor in sensors]),
        [s for s, keep in zip(sensors, kept, strict=True) if keep],
    )
    steps = replace(steps, values=steps.values[:, kept])
    loads = _fit_loads(snapshot, used, steps, span, step)
    values = prepared(snapshot, steps, loads, span, step)
    values = values[np.isfinite(values).all(axis=1)]
    _check_length(len(values), step)
    model = fit_model(values[SMOOTHING:], method)
    odd_share = np.mean(model.ratios(values[SMOOTHING:]) > 2)
    causes = {
        "Left out for too few readings:": names[is_sparse],
        "Left out as constant:": names[is_constant],
        "The baseline looks abnormal: a limit is crossed by": names[steps.crossed.any(axis=0)],
        "The baseline looks abnormal or short. Only large changes will show in what moves through it:": names[
            kept
        ][model.wander > 8],
    }
    warnings = [f"{cause} {listing(own.tolist(), 5)}." for cause, own in causes.items() if len(own)]
    warnings += [f"The baseline looks abnormal: {odd_share:.1%} of it lies far from the rest."] * bool(
        odd_share > 0.002
    )
    return Baseline(span, step, tuple(sensor.id for sensor in used), loads, model, tuple(warnings))


def _check_length(count: int, step: int) -> None:
    if count < FEWEST_STEPS:
        raise BadInput(
            f"The baseline is too short: it has {count} steps of {show_duration(step)} in which the machine runs and "
            f"its sensors have values, and needs {FEWEST_STEPS}. Choose a longer period."
        )


def _fit_loads(
    snapshot: Snapshot, sensors: Sequence[Sensor], steps: Stepped, span: Period, step: int
) -> dict[int, dict[str, Any]]:
    loads = {}
    for place, sensor in enumerate(sensors):
        driver = snapshot.known_as.get(sensor.driver)
        if driver and (rated := running.rated_of(snapshot, driver)):
            ids = tuple(own.id for own in (driver, *named(snapshot, sensor.covariates)))
            columns = _load_columns(snapshot, ids, rated, span, step)
            known = np.isfinite(columns).all(axis=1) & np.isfinite(steps.values[:, place]) & ~steps.stopped
            _check_length(int(known.sum()), step)
            seen = {"low": float(columns[known, 1].min()), "high": float(columns[known, 1].max())}
            loads[place] = {
                "ids": list(ids),
                "rated": rated,
                "terms": fit_load(columns[known], steps.values[known, place]).tolist(),
                **seen,
            }
    return loads


def propose_baseline(snapshot: Snapshot, selection: Selection) -> Period:
    """The first third of the steady windows since the last maintenance, by the first sensor that has enough."""
    for sensor in watched_sensors(snapshot, selection)[:5]:
        with suppress(BadInput):
            segments = find_conditions(snapshot, sensor, Selection(), Tuning()).segments
            events = snapshot.events_of(sensor, segments.period)
            since = max(
                (event.until for event in events if event.kind == MAINTENANCE), default=segments.period.start
            )
            starts = segments.windows["start"][segments.labels == STEADY]
            if len(starts := starts[starts >= since]) >= 6:
                return Period(int(starts[0]), int(starts[len(starts) // 3]) + segments.window)
    raise BadInput("There are too few steady windows to propose a baseline. Drag over a healthy period.")
