"""Judge a sensor that has no peers against its own past."""

import numpy as np

from sensorsift.analytics.findings import shapes
from sensorsift.analytics.findings.measures import DEPARTURE, measure, thresholds_from_past, usual_scatter
from sensorsift.analytics.findings.results import Finding, Verdict
from sensorsift.analytics.findings.suspects import suspect
from sensorsift.analytics.findings.wording import Frame
from sensorsift.plant.arrays import FloatArray
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import show_length
from sensorsift.plant.units import show_value

PIECES = 6


def judge_alone(sensor: Sensor, row: FloatArray, past: FloatArray, frame: Frame) -> Finding | None:
    """`past` has a row for each earlier period of the same length. Without any, the period's start stands in."""
    past = past[np.isfinite(past).sum(axis=1) >= np.isfinite(row).sum() / 2]
    if not len(past):
        return _within_period(sensor, row, frame)
    rows = np.vstack([past, row])
    sizes = measure(rows, usual_scatter(rows))
    excess = np.nan_to_num(sizes[-1] / thresholds_from_past(sizes[:-1]))
    before = f"the {show_length(len(past) * len(row) * frame.step)} before"
    if excess.max() > 1:
        return _finding(sensor, row, excess, frame, before)
    low, high = np.nanquantile(past, (0.001, 0.999))
    level = float(np.nanmedian(row)) if np.isfinite(row).any() else low
    if len(past) > 1 and (strength := max(level - high, low - level) / (2 * (high - low) or np.inf)) > 1:
        usual = f"{show_value(low)} to {show_value(high, sensor.unit)}"
        reason = f"Stays near {show_value(level, sensor.unit)}, after {usual} in {before}."
        return Finding((sensor.name,), Verdict.UNCLEAR, "offset", frame.origin, None, strength, reason)
    return None


def _within_period(sensor: Sensor, row: FloatArray, frame: Frame) -> Finding | None:
    """Only what dwarfs the calmer half of the period counts. A slow movement cannot be judged from so little."""
    length = len(row) // PIECES
    if length < 24:
        return None
    pieces = row[: PIECES * length].reshape(PIECES, length)
    sizes = measure(pieces, usual_scatter(pieces))
    calmer = sizes[np.argsort(sizes[:, DEPARTURE])[: PIECES // 2]]
    whole = measure(row[None], usual_scatter(row[None]))[0]
    excess = np.nan_to_num(whole / (3 * thresholds_from_past(calmer)))
    excess[DEPARTURE] /= PIECES
    if excess.max() > 1 and (found := _finding(sensor, row, excess, frame, "the rest of the period")):
        is_single = found.kind == "noisy" or shapes.fit_shape(row).fit > 0.9
        return found if is_single and found.kind in ("step", "detached", "noisy") else None
    return None


def _finding(sensor: Sensor, row: FloatArray, excess: FloatArray, frame: Frame, before: str) -> Finding:
    """With nothing beside it, only noise can be laid to the sensor."""
    odd = suspect(row, excess)
    reason = f"{frame.describe(odd, 1, sensor.unit).rstrip(',')}, unlike anything in {before}."
    verdict = Verdict.INSTRUMENT if odd.kind == "noisy" else Verdict.UNCLEAR
    until = None if odd.end is None else frame.time(odd.end)
    return Finding((sensor.name,), verdict, odd.kind, frame.time(odd.onset), until, odd.strength, reason)


def explained_by_load(finding: Finding, row: FloatArray, load: FloatArray, frame: Frame) -> bool:
    """Did its machine's load, as a share of rated, change when it began, or can that load account for it?"""
    load, onset = shapes.filled(load), (finding.since - frame.origin) // frame.step
    reach = max(len(row) // 48, 3)
    if finding.kind != "drift" and np.ptp(load[max(onset - reach, 0) : onset + reach]) > 0.1:
        return True
    known = ~np.isnan(row)
    lagged = np.convolve(
        np.r_[np.full(4 * reach - 1, load[0]), load], np.ones(4 * reach) / (4 * reach), "valid"
    )
    terms = np.c_[np.ones(len(load)), load, load**2, lagged][known]
    rest = row[known] - terms @ np.linalg.lstsq(terms, row[known])[0]
    return bool(np.ptp(load) > 0.1 and rest.var() < 0.3 * row[known].var())
