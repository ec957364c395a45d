"""A trend over its raw readings."""

from zoneinfo import ZoneInfo

import numpy as np

from sensorsift.analytics.traces.results import Trace
from sensorsift.analytics.trend.results import Shape, Trend
from sensorsift.components.graph import BLUE, ORANGE, Figure
from sensorsift.components.trace import Lane, Mark, lane_of, lanes_figure, limit_line, points, ribbon
from sensorsift.plant.time import DAY, Period

RAW = "rgba(134,142,150,0.5)"


def trend_figure(
    raw: Trace,
    used: Trace | None,
    title: str,
    trend: Trend | None,
    period: Period,
    zone: ZoneInfo,
    *,
    matters: bool,
) -> Figure:
    """`used` holds the points that were tested, and `title` says what they are."""
    lane, sensor = lane_of(raw, zone, RAW), raw.sensor
    lane.marks[0]["line"]["width"] = 0.8
    first_own = len(lane.marks)
    if used:
        dots = {"color": BLUE, "size": 4, "opacity": 0.8}
        lane.marks.append(
            points(used.times, used.values, zone, title, sensor.unit, mode="markers", marker=dots)
        )
    lanes = [lane]
    if trend:
        lane.marks += _fitted(trend, sensor.unit, zone, ORANGE if matters else BLUE)
        if used:  # stops and load swings dwarf most trends, so they are drawn once more by themselves
            lanes.append(
                Lane(
                    f"Close up {sensor.unit}",
                    [mark | {"showlegend": False} for mark in lane.marks[first_own:]],
                )
            )
        limit = sensor.high if trend.change > 0 else sensor.low
        if matters and limit is not None and abs(limit - trend.level) < 6 * abs(trend.change):
            lane.marks.append(limit_line(limit, "Limit", sensor.unit, period))
    return lanes_figure(lanes, period, zone)


def _fitted(trend: Trend, unit: str, zone: ZoneInfo, colour: str) -> list[Mark]:
    style = {"mode": "lines", "line": {"color": colour, "width": 2.5}}
    since, before = trend.since or trend.start, trend.level - trend.change
    if trend.shape is Shape.STEP:
        levels = np.array([before, before, trend.level, trend.level])
        return [points(np.array([trend.start, since, since, trend.end]), levels, zone, "Step", unit, **style)]
    times = np.linspace(since, trend.end, 3).astype(np.int64)
    middle = np.linspace(before, trend.level, 3)
    edges = [middle[1] + slope * (times - times[1]) / DAY for slope in (trend.slope.low, trend.slope.high)]
    return [
        ribbon(times, np.minimum(*edges), np.maximum(*edges), "95% interval of the slope", f"{colour}44"),
        points(np.r_[trend.start, times], np.r_[before, middle], zone, "Sen's line", unit, **style),
    ]
