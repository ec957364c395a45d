"""Test sensors for trends, and rank them by urgency."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sensorsift.analytics.conditions.decomposition import STOPPED_SHARE
from sensorsift.analytics.conditions.drivers import role_of
from sensorsift.analytics.conditions.results import Segments
from sensorsift.analytics.grid.build import MOST_STEPS, build_grid
from sensorsift.analytics.noise import resolution
from sensorsift.analytics.spacing import usual_spacing
from sensorsift.analytics.trend import compensation, methods
from sensorsift.analytics.trend.results import Direction, Points, Shape, Trend
from sensorsift.app.workflows import conditions
from sensorsift.app.workflows.conditions import USUAL_PERIOD, Subject
from sensorsift.app.workflows.fleet import is_compared
from sensorsift.app.workflows.logbook import out_of_service
from sensorsift.app.workflows.selecting import select_period, select_sensors, with_readings
from sensorsift.app.workflows.spreading import in_processes, in_threads
from sensorsift.app.workflows.tuning import Tuning, settled
from sensorsift.app.workflows.workspace import Progress, Snapshot, remembered
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import IntArray
from sensorsift.plant.events import MAINTENANCE
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.time import DAY, Period, show_time

ALPHA = 0.05
SENSORS_AT_ONCE = 20
MANY_SENSORS = 1000
FEWEST_POINTS = {"plain": 3, "published": 4, "robust": 15}
# A change matters from so many times the scatter, unless the catalog has `min_change`.
SCATTERS = 2
# In less time than this, one slow swing looks like a trend, so the change must be larger.
LONG_ENOUGH = 40 * DAY


class CannotTell(BadInput):
    """The verdict is `unknown`, for this reason."""


@dataclass(frozen=True, eq=False)
class Outcome:
    sensor: Sensor
    method: str
    subject: Subject | None = None
    trend: Trend | None = None
    why_unknown: str = ""
    q: float = 1.0
    """p, adjusted for the number of sensors that were tested together."""
    least_change: float = 0.0
    restarted: int | None = None
    """The maintenance that the test starts from."""
    mode: str = ""
    """Generating or pumping, for a machine that does both."""
    points: Points | None = None
    stationary: float | None = None
    """The share of the tested steady windows that pass ADF."""

    @property
    def nbytes(self) -> int:
        return 16 * len(self.points.times) if self.points else 0

    @property
    def verdict(self) -> Direction:
        trend = self.trend
        if trend is None:
            return Direction.UNKNOWN
        if self.q > ALPHA or abs(trend.change) < self.least_change:
            return Direction.NONE
        if (
            self.method == "robust"
            and trend.shape is not Shape.STEP
            and trend.slope.low <= 0 <= trend.slope.high
        ):
            return Direction.NONE
        return Direction.RISING if (trend.change or trend.test.s) > 0 else Direction.FALLING

    @property
    def is_trending(self) -> bool:
        return self.verdict in (Direction.RISING, Direction.FALLING)

    @property
    def limit(self) -> float | None:
        """The one that it is heading for."""
        return {Direction.RISING: self.sensor.high, Direction.FALLING: self.sensor.low}.get(self.verdict)

    @property
    def days_to_limit(self) -> tuple[float, float] | None:
        """The soonest and the latest, counted from the last point."""
        trend = self.trend
        if trend is None or self.limit is None:
            return None
        sign = 1 if self.verdict is Direction.RISING else -1
        room = sign * (self.limit - trend.level)
        slowest, fastest = sorted((sign * trend.slope.low, sign * trend.slope.high))
        if room <= 0:
            return 0, 0
        if trend.shape is Shape.STEP or fastest <= 0:
            return None
        return room / fastest, room / slowest if slowest > 0 else math.inf

    @property
    def is_cause(self) -> bool:
        """A load or the weather, whose trend is no wear."""
        return bool(role_of(self.sensor)) and not (self.subject and self.subject.driver)

    @property
    def urgency(self) -> tuple[int, float, float]:
        """Sorts first what reaches a limit soonest, then what changed most for its scatter."""
        size = abs(self.trend.change) / (self.trend.scatter or 1e-300) if self.trend else 0
        if not self.is_trending:
            return 3 if self.trend else 2, 0, -size
        return int(self.is_cause), (self.days_to_limit or [math.inf])[0], -size


@dataclass(frozen=True)
class Ranking:
    period: Period
    outcomes: list[Outcome]


def rank_trends(snapshot: Snapshot, selection: Selection, asked: Tuning, progress: Progress) -> Ranking:
    """The most urgent first. The false discovery rate is held to 5% across them, except by `plain`."""
    sensors = select_sensors(snapshot, selection)
    conditions.named(
        snapshot, (asked.driver, *asked.covariates)
    )  # a wrong name is an error, not an `unknown`
    filled = with_readings(
        snapshot, sensors, select_period(snapshot, sensors, selection, USUAL_PERIOD, step=1)
    )
    size, outcomes = min(len(sensors) // 32 + 1, SENSORS_AT_ONCE), list[Outcome]()
    here = in_processes if len(sensors) >= MANY_SENSORS else in_threads
    work = partial(_examine_each, selection=pinned(snapshot, selection), asked=asked)
    for part in snapshot.spread(
        work, [sensors[first : first + size] for first in range(0, len(sensors), size)], here
    ):
        outcomes += part
        progress(f"Testing {len(sensors):,} sensors", len(outcomes) / len(sensors))
    return Ranking(filled, sorted(_with_false_discovery_rates(outcomes), key=lambda outcome: outcome.urgency))


def _examine_each(
    snapshot: Snapshot, sensors: Sequence[Sensor], selection: Selection, asked: Tuning
) -> list[Outcome]:
    return [replace(examine(snapshot, sensor, selection, asked), points=None) for sensor in sensors]


@remembered
def pinned(snapshot: Snapshot, selection: Selection) -> Selection:
    """Ending with the newest reading of all its sensors, so that one which fell silent shows as such."""
    period = select_period(snapshot, select_sensors(snapshot, selection), selection, USUAL_PERIOD, step=1)
    return replace(selection, end=period.end)


@remembered
def find_trend(snapshot: Snapshot, sensor: Sensor, selection: Selection, asked: Tuning) -> Outcome:
    return examine(snapshot, sensor, replace(pinned(snapshot, selection), sensors=(sensor.name,)), asked)


def _with_false_discovery_rates(outcomes: Sequence[Outcome]) -> list[Outcome]:
    tested = [outcome for outcome in outcomes if outcome.trend and outcome.method != "plain"]
    rates = dict(
        zip(tested, methods.false_discovery_rates(np.array([o.q for o in tested])).tolist(), strict=True)
    )
    return [replace(outcome, q=rates.get(outcome, outcome.q)) for outcome in outcomes]


def examine(snapshot: Snapshot, sensor: Sensor, selection: Selection, asked: Tuning) -> Outcome:
    """One sensor by itself. Whatever stops the test makes the verdict `unknown`, never `none`."""
    outcome = Outcome(sensor, settled(snapshot, sensor, asked).method)
    try:
        if not is_compared(sensor, selection):
            raise CannotTell(f"Its kind is {sensor.kind}. Name it exactly to test it all the same.")
        period = conditions.own_period(snapshot, sensor, selection)
        end = selection.end or period.end
        events = snapshot.events_of(sensor, Period(period.start, end))
        if any(spell.end >= end for spell in out_of_service(snapshot, sensor, Period(period.start, end))):
            raise CannotTell("It is out of service.")
        restart = max((event.until for event in events if event.kind == MAINTENANCE), default=None)
        signal = conditions.signal_of(snapshot, sensor, period, held=outcome.method != "plain")
        outcome = replace(outcome, restarted=restart)
        if outcome.method == "plain":
            signal = signal.within(Period(restart or period.start, period.end))
            return _textbook(outcome, Points(signal.times, signal.values), "usable readings")
        outcome = replace(
            outcome, subject=(subject := conditions.prepare(snapshot, sensor, period, signal, asked))
        )
        outcome = _on_windows(snapshot, outcome, subject, conditions.split(snapshot, subject, signal), signal)
        if outcome.trend and not outcome.is_trending and end - outcome.trend.end > (end - period.start) / 2:
            last = show_time(outcome.trend.end, snapshot.zone)
            raise CannotTell(
                f"Its last steady window was on {last}, so the later half of the period is unseen."
            )
        is_foreign = asked.driver and subject.driver and "" != sensor.asset != subject.driver.asset != ""
        if is_foreign and outcome.verdict is Direction.NONE and outcome.method == "robust":
            raise CannotTell(
                f"Its driver {asked.driver} is on another asset, so its own load may hide a trend."
            )
        return outcome
    except BadInput as error:
        return replace(outcome, trend=None, why_unknown=str(error))


def _check(outcome: Outcome, points: Points, what: str) -> None:
    count, fewest = len(points.times), FEWEST_POINTS[outcome.method]
    if count < fewest:
        since = " since its maintenance" if outcome.restarted else ""
        raise CannotTell(f"It has {count} {what}{since}, and the test needs {fewest}.")
    if np.ptp(points.values) <= 1e-12 * np.abs(points.values).max():
        raise CannotTell("It never varies, so it may be stuck or not connected.")


def _textbook(outcome: Outcome, points: Points, what: str) -> Outcome:
    _check(outcome, points, what)
    trend = methods.textbook(points)
    return replace(outcome, trend=trend, q=trend.test.p, points=points)


def _on_windows(
    snapshot: Snapshot, outcome: Outcome, subject: Subject, segments: Segments, signal: Readings
) -> Outcome:
    # To choose windows by the signal's own steadiness would bias the fit, so the driver chooses where it can.
    by_driver = outcome.method == "robust" and subject.driver and subject.tuning.eta3 is None
    table, rows = segments.windows, segments.at_even_load if by_driver else segments.steady
    rows = rows[table["start"][rows] >= (outcome.restarted or subject.period.start)]
    tested = table["stationary"][rows][~np.isnan(table["stationary"][rows])]
    outcome = replace(outcome, stationary=float(tested.mean()) if len(tested) else None)
    if outcome.method == "published":
        return _textbook(outcome, _points(segments, rows), "steady windows")
    pumping = table["driver"][rows] < 0
    modes = {"generating": rows[~pumping], "pumping": rows[pumping]}
    main, other = sorted(modes, key=lambda mode: -len(modes[mode]))
    outcome = replace(outcome, least_change=resolution(signal.values))
    results = [
        _robust(
            snapshot, replace(outcome, mode=main if len(modes[other]) else ""), subject, segments, modes[main]
        )
    ]
    if len(modes[other]):
        with suppress(CannotTell):
            results.append(_robust(snapshot, replace(outcome, mode=other), subject, segments, modes[other]))
    return min(results, key=lambda result: not result.is_trending)


def _points(segments: Segments, rows: IntArray) -> Points:
    table = segments.windows
    return Points(table["start"][rows] + segments.window // 2, table["mean"][rows])


def _robust(
    snapshot: Snapshot, outcome: Outcome, subject: Subject, segments: Segments, rows: IntArray
) -> Outcome:
    _check(outcome, _points(segments, rows), "steady running windows")
    others = [(subject.driver, subject.rated)] if subject.driver else []
    others += [(covariate, None) for covariate in subject.covariates]
    terms = [_terms(snapshot, other, rated, subject.period, subject.window).rows for other, rated in others]
    for (other, _), own in zip(others, terms, strict=True):
        rows = rows[np.isfinite(own[:, rows]).all(axis=0)]
        _check(outcome, _points(segments, rows), f"steady windows with a value of {other.name}")
    points, terms = _points(segments, rows), [own[:, rows] for own in terms]
    load = terms.pop(0) if subject.driver else None
    days = (points.times - points.times[0]) / DAY
    basis = compensation.basis_for(days, load, terms)
    if basis is None:
        names = " and ".join(other.name for other, _ in others)
        raise CannotTell(f"{names} moved in step with time, so load or season cannot be told from wear.")
    trend, compensated = methods.robust(
        points, basis, compensation.basis_for(days, load, []) if terms else None
    )
    least = subject.sensor.min_change
    if least is None:
        scatters = SCATTERS * min(max(LONG_ENOUGH / (trend.end - trend.start), 1), 16) ** 0.5
        scatters *= 1 if trend.shape is Shape.LINE else 1.5  # choosing a date flatters the fit
        least = max(
            math.hypot(scatters * trend.scatter, trend.doubt),
            outcome.least_change / 2,
            1e-9 * abs(trend.level),
        )
    return replace(outcome, trend=trend, q=trend.test.p, least_change=least, points=compensated)


@remembered
def _terms(
    snapshot: Snapshot, sensor: Sensor, rated: float | None, period: Period, window: int
) -> compensation.Terms:
    """Of a driver if `rated` is given, else of a covariate. They come from its own readings, stops included."""
    readings, count = conditions.readings_of(snapshot, sensor, period), -(-period.length // window)
    most = max(min(window // usual_spacing([readings.times]), MOST_STEPS // count, 20), 1)
    parts = next(parts for parts in range(most, 0, -1) if window % parts == 0)
    span, step = Period(period.start, period.start + count * window), window // parts
    values = build_grid([replace(sensor, kind=Kind.ANALOGUE)], [readings], span, step).values[0]
    if rated:
        return compensation.load_terms(values / rated, step, parts, STOPPED_SHARE)
    return compensation.covariate_terms(values, step, parts)
