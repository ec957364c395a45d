"""A triage in the engineer's terms: features in each sensor's own unit, and what makes a point unusual."""

import base64
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from sensorsift.analytics.features.definitions import FEATURES
from sensorsift.analytics.features.results import Scale
from sensorsift.analytics.grid.results import Status
from sensorsift.analytics.space.plane import points_to_draw
from sensorsift.analytics.traces.thinning import sparklines
from sensorsift.app.workflows.fleet import Fleet
from sensorsift.app.workflows.triage import Triage
from sensorsift.plant.sensors import Kind, Sensor
from sensorsift.plant.time import HOUR, show_duration, show_length, show_time
from sensorsift.plant.units import KELVIN, show_value, standard_unit

MOST_POINTS = 10_000
STANDS_OUT = 2.0


def drawn(result: Triage) -> pd.Index:
    return points_to_draw(result.plane, MOST_POINTS)


def in_own_units(fleet: Fleet) -> pd.DataFrame:
    """Levels and changes in each sensor's unit, durations in hours, and positions as times."""
    table = fleet.features.copy()
    units = {sensor.name: standard_unit(sensor.unit) for sensor in fleet.sensors}
    scale, offset = np.array([KELVIN[units[n]] if fleet.in_kelvin else (1.0, 0.0) for n in table.index]).T
    times = fleet.grid.times[fleet.grid.live_steps]
    for name, feature in FEATURES.items():
        match feature.scale:
            case Scale.LEVEL:
                table[name] = (table[name] - offset) / scale
            case Scale.CHANGE:
                table[name] /= scale
            case Scale.SQUARED:
                table[name] /= scale**2
            case Scale.STEPS:
                table[name] *= fleet.grid.step / HOUR
            case Scale.POSITION:
                table[name] = times.take(table[name].fillna(1).astype(int) - 1, mode="clip")
    return table


def _unit(sensor: Sensor, fleet: Fleet) -> str:
    per_step = f" per {show_duration(fleet.grid.step)}" if sensor.kind is Kind.COUNTER else ""
    return sensor.unit + per_step


def _show(value: float, scale: Scale, unit: str, zone: ZoneInfo) -> str:
    match scale:
        case Scale.LEVEL | Scale.CHANGE:
            return show_value(value, unit, 4 if scale is Scale.LEVEL else 3)
        case Scale.SQUARED:
            return show_value(value, unit and f"({unit})²")
        case Scale.STEPS:
            return show_length(value * HOUR)
        case Scale.POSITION:
            return show_time(int(value), zone)
    return show_value(value)


def previews(result: Triage, zone: ZoneInfo) -> dict[str, Any]:
    """What a hover shows, for every drawn point: a caption, a sparkline and the features that stand out."""
    fleet, names = result.fleet, drawn(result)
    z, own = result.plane.z_scores.loc[names], in_own_units(fleet).loc[names]
    features = [FEATURES[name] for name in z.columns]
    scores, values = z.to_numpy(), own[z.columns].to_numpy()
    leading = np.argsort(-np.abs(scores), axis=1)[:, :3].tolist()
    rows = pd.Index([sensor.name for sensor in fleet.sensors]).get_indexer(names)
    sparks = sparklines(fleet.grid.values)
    units = [_unit(fleet.sensors[row], fleet) for row in rows]
    usual = {unit: np.median(values[[u == unit for u in units]], axis=0) for unit in set(units)}
    shown = {}
    for index, (row, unit, low, high) in enumerate(zip(rows, units, own["min"], own["max"], strict=True)):
        reasons = [
            [
                features[c].title,
                *(_show(v[c], features[c].scale, unit, zone) for v in (values[index], usual[unit])),
            ]
            for c in leading[index]
            if abs(scores[index, c]) >= STANDS_OUT
        ]
        sensor, coverage = fleet.sensors[row], int(100 * fleet.grid.coverage[row])
        span = f"{show_value(low)} to {show_value(high, unit)}"
        caption = " · ".join(
            filter(None, [sensor.description, span, f"{coverage}% coverage" * (coverage < 100)])
        )
        shown[sensor.name] = [caption, base64.b64encode(sparks[row].data).decode(), reasons]
    return shown


def feature_table(result: Triage, zone: ZoneInfo) -> pd.DataFrame:
    """The sensors that are still in, the most unusual first."""
    fleet, plane = result.fleet, result.plane
    table = in_own_units(fleet)
    for name in (name for name, feature in FEATURES.items() if feature.scale is Scale.POSITION):
        table[name] = (
            pd.to_datetime(table[name], unit="us", utc=True).dt.tz_convert(zone).dt.tz_localize(None)
        )
        table[name] = table[name].astype(str) + f" {zone.key}"
    facts = pd.DataFrame(
        [
            (s.name, s.asset, _unit(s, fleet), c)
            for s, c in zip(fleet.sensors, fleet.grid.coverage, strict=False)
        ],
        columns=["sensor", "asset", "unit", "coverage"],
    ).set_index("sensor")
    parts = [facts, plane.distances.rename("distance"), plane.scores, table]
    table = pd.concat(parts, axis=1, join="inner").rename_axis("sensor")
    return table.sort_values("distance", ascending=False).reset_index()


def status_list(result: Triage, status: Status) -> list[dict[str, str]]:
    """The sensors behind one of the counts, each with why it is there."""
    grid = result.fleet.grid
    rounds = {name: n for n, names in enumerate(result.request.exclusions, 2) for name in names}
    listed = []
    for row, sensor in enumerate(result.fleet.sensors):
        if result.statuses[sensor.name] is not status:
            continue
        if status is Status.EXCLUDED:
            why = result.fleet.set_aside.get(sensor.name) or (
                f"Left before round {rounds[sensor.name]}"
                if sensor.name in rounds
                else "Excluded on an earlier shift"
            )
        elif status is Status.CONSTANT:
            why = f"Always {show_value(np.nanmax(grid.values[row]), _unit(sensor, result.fleet), 4)}"
        else:
            why = f"Usable in {int(100 * grid.coverage[row])}% of its peers' steps"
        listed.append({"sensor": sensor.name, "asset": sensor.asset, "why": why})
    return listed
