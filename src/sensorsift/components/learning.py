"""A forecast, and the path of the feedback loop."""

from zoneinfo import ZoneInfo

import numpy as np

from sensorsift.analytics.learning.results import Feedback, Forecast
from sensorsift.analytics.traces.results import Trace
from sensorsift.components.graph import BLUE, GREEN, GREY, LEGEND_ABOVE, ORANGE, Figure, axis, figure
from sensorsift.components.spans import bands
from sensorsift.components.trace import Lane, lane_of, lanes_figure, limit_line, points, ribbon
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import Period


def forecast_figure(forecast: Forecast, sensor: Sensor, zone: ZoneInfo) -> Figure:
    period, unit = Period(int(forecast.past_times[0]), int(forecast.times[-1]) + forecast.step), sensor.unit
    dots, stroke = {"color": BLUE, "size": 5}, {"color": ORANGE, "width": 2.5}
    marks = [
        points(
            forecast.past_times, forecast.past, zone, "Steady-state value", unit, mode="markers", marker=dots
        ),
        ribbon(forecast.times, forecast.low, forecast.high, "95% interval", f"{ORANGE}33"),
        points(forecast.times, forecast.values, zone, "Forecast", unit, mode="lines", line=stroke),
    ]
    shown = np.r_[forecast.past[np.isfinite(forecast.past)], forecast.low, forecast.high]
    for limit in (sensor.low, sensor.high):
        if limit is not None and abs(limit - shown.mean()) < 2 * np.ptp(shown):
            marks.append(limit_line(limit, "Limit", unit, period))
    tested = bands([(forecast.tested_from, int(forecast.past_times[-1]))], GREY, 0.12)
    return lanes_figure([Lane(unit, marks)], period, zone, shapes=[tested])


def path_figure(feedback: Feedback) -> Figure:
    marks, tries = [], list(enumerate(feedback.path, 1))
    for cycle in sorted({own.cycle for own in feedback.path}):
        numbers, own = zip(*(pair for pair in tries if pair[1].cycle == cycle), strict=True)
        common = {"type": "scatter", "x": numbers, "mode": "lines+markers", "showlegend": cycle == 1}
        marks += [
            common | {"y": [one.eta3 for one in own], "name": "eta3", "line": {"color": ORANGE}},
            common
            | {
                "y": [one.passing for one in own],
                "name": "Share of steady windows that pass",
                "line": {"color": GREEN, "dash": "dot"},
            },
        ]
    return figure(
        marks,
        xaxis=axis(
            "Try. K-means resets the threshold at the start of each later cycle",
            dtick=max(len(tries) // 12, 1),
        ),
        yaxis=axis(range=[0.4, 1.03], fixedrange=True),
        showlegend=True,
        legend=LEGEND_ABOVE,
    )


def moved_figure(feedback: Feedback, trace: Trace, period: Period, zone: ZoneInfo) -> Figure:
    lane, marker = lane_of(trace, zone, GREY), {"color": ORANGE, "size": 8, "symbol": "diamond"}
    name, unit = "Windows that it moves", trace.sensor.unit
    lane.marks.append(
        points(feedback.moved, feedback.moved_means, zone, name, unit, mode="markers", marker=marker)
    )
    return lanes_figure([lane], period, zone)
