"""A machine's health index over time, its outlook, and the faults of the saved baselines."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from sensorsift.analytics.findings.results import HEALTH, Finding, Verdict
from sensorsift.analytics.findings.wording import listing
from sensorsift.analytics.health.model import index_of
from sensorsift.analytics.trend.methods import robust
from sensorsift.analytics.trend.results import Points, Shape
from sensorsift.app.workflows.baselining import (
    Baseline,
    fit_baseline,
    prepared,
    propose_baseline,
    read_steps,
    sensors_of,
    watched_sensors,
)
from sensorsift.app.workflows.selecting import select_period
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.errors import BadInput
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.selection import Selection
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, Period, show_length, show_time
from sensorsift.store import baselines

STATES = ("unknown", "normal", "fault", "failure")
SETTLING_STEPS = 100
# A fault is a finding once it has held for so many steps.
LASTING_STEPS = 10
OUTLOOK_POINTS = 200


@dataclass(frozen=True, eq=False)
class Health:
    baseline: Baseline
    sensors: list[Sensor]
    period: Period
    times: IntArray
    values: FloatArray
    """As scored: without load, and smoothed."""
    ratios: FloatArray
    codes: IntArray
    """Places in `STATES`."""

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + 24 * len(self.times)

    @property
    def index(self) -> FloatArray:
        return index_of(self.ratios)

    def contributions(self, row: int) -> dict[Sensor, float]:
        """The largest first. Empty where the index is unknown."""
        if np.isnan(self.ratios[row]):
            return {}
        shares = self.baseline.model.contributions(self.values[row])
        return {self.sensors[place]: float(shares[place]) for place in np.argsort(-shares)}


def assess_selection(snapshot: Snapshot, selection: Selection, baseline: Baseline) -> Health:
    """Unless a period is chosen, from the baseline's start to the newest reading."""
    sensors = watched_sensors(snapshot, selection)
    period = select_period(snapshot, sensors, selection, DAY, step=1)
    if selection.start is None and not selection.last:
        period = Period(min(baseline.period.start, period.end - 1), period.end)
    return assess(snapshot, baseline, period, tuple(sensors))


@remembered
def assess(
    snapshot: Snapshot, baseline: Baseline, period: Period, limited: tuple[Sensor, ...] = ()
) -> Health:
    """On the baseline's grid. `limited` names sensors outside the baseline whose limits count too."""
    sensors, step = sensors_of(snapshot, baseline.sensor_ids), baseline.step
    first = period.start + (baseline.period.start - period.start) % step
    span = Period(first - SETTLING_STEPS * step, max(period.end, first + 1))
    steps = read_steps(snapshot, sensors, span, step)
    values = prepared(snapshot, steps, baseline.loads, span, step)[SETTLING_STEPS:]
    crossed = np.asarray(steps.crossed.any(axis=1))
    if others := [s for s in limited if s not in sensors and (s.low is not None or s.high is not None)]:
        crossed |= read_steps(snapshot, others, span, step).crossed.any(axis=1)
    ratios = baseline.model.ratios(values)
    codes = np.select(
        [crossed[SETTLING_STEPS:], ratios > 1, ratios <= 1], [np.array(code) for code in (3, 2, 1)], 0
    )
    return Health(baseline, sensors, period, first + step * np.arange(len(ratios)), values, ratios, codes)


def outlook(health: Health) -> str:
    """When the threshold will be reached, only if the index since the baseline really trends."""
    known = np.flatnonzero(np.isfinite(health.ratios) & (health.times >= health.baseline.period.end))
    if len(known) < 2 * OUTLOOK_POINTS:
        return "There is too little running since the baseline for a projection."
    parts = np.array_split(known, OUTLOOK_POINTS)
    # The root of the score grows in a straight line when a sensor does.
    levels = np.array([np.sqrt(np.median(health.ratios[part])) for part in parts])
    trend = robust(
        Points(health.times[[part[len(part) // 2] for part in parts]], levels), np.zeros((len(parts), 0))
    )[0]
    if np.median(levels[-5:]) >= 1:
        return "The index is past its threshold."
    if (
        trend.test.p > 0.01
        or trend.slope.low <= 0
        or trend.change < 2 * trend.scatter
        or trend.shape is Shape.STEP
    ):
        return "The index has no rising trend, so there is no projection."
    soonest, latest = (
        show_length(max(1 - trend.level, 0) / slope * DAY) for slope in (trend.slope.high, trend.slope.low)
    )
    return f"The index is rising, and reaches its threshold in {soonest} to {latest}."


@remembered
def saved_baselines(snapshot: Snapshot) -> dict[str, tuple[Baseline, baselines.Saved]]:
    return {
        asset: (Baseline.from_data(saved.model), saved)
        for asset, saved in baselines.latest(snapshot.db).items()
    }


def choose_baseline(
    snapshot: Snapshot, asset: str, selection: Selection, healthy: Period | None, method: str
) -> tuple[Baseline, str]:
    """On the given period, else the saved one, else a proposed one. With where it comes from, in words."""
    saved, origin = saved_baselines(snapshot).get(asset), "Not saved"
    if saved and not (healthy or method):
        return saved[0], f"Saved by {saved[1].who}, {show_time(saved[1].at, snapshot.zone)}"
    if not (healthy := healthy or (saved[0].period if saved else None)):
        healthy, origin = propose_baseline(snapshot, selection), "Proposed from the steady windows, not saved"
    return fit_baseline(snapshot, Selection(assets=selection.assets), healthy, method or "density"), origin


def health_findings(snapshot: Snapshot, end: int) -> list[Finding]:
    """Of the week up to `end`, for the baselines that were over by then. One for each asset at most."""
    findings = []
    for asset, (baseline, _) in saved_baselines(snapshot).items():
        if baseline.period.end < end:
            with suppress(BadInput):  # its sensors are then listed as not watched
                reach = min(7 * DAY, 500_000 * baseline.step)
                health = assess(snapshot, baseline, Period(max(end - reach, baseline.period.end), end))
                findings += _lasting_fault(snapshot, asset, health)
    return findings


def _lasting_fault(snapshot: Snapshot, asset: str, health: Health) -> list[Finding]:
    """A stop neither ends a fault nor begins one."""
    known = np.flatnonzero(np.isfinite(health.ratios))
    odd = (
        np.convolve(health.ratios[known] > 1, np.ones(LASTING_STEPS), "valid") == LASTING_STEPS
        if len(known) >= LASTING_STEPS
        else np.zeros(0, bool)
    )
    if not odd.any():
        return []
    rows = np.flatnonzero(odd)
    pauses = np.flatnonzero(np.diff(rows) > max(DAY // 3 // health.baseline.step, LASTING_STEPS))
    first, last = known[rows[pauses[-1] + 1 if len(pauses) else 0]], known[rows[-1] + LASTING_STEPS - 1]
    shares, since = health.contributions(last), int(health.times[first])
    leading = listing([sensor.name for sensor, share in shares.items() if share >= max(shares.values()) / 3])
    when = show_time(since, snapshot.zone)
    reason = f"{asset or 'The machine'} has been unlike its baseline since {when}, most of all in {leading}."
    until = None if len(odd) - rows[-1] <= 3 * LASTING_STEPS else int(health.times[last])
    return [
        Finding(
            tuple(sensor.name for sensor in shares),
            Verdict.UNCLEAR,
            HEALTH,
            since,
            until,
            float(health.ratios[last]),
            reason,
        )
    ]
