"""Traces over time, in lanes that share one time axis. Every page draws readings with this."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from sensorsift.analytics.grid.results import Band
from sensorsift.analytics.traces.results import Trace
from sensorsift.components.graph import BLUE, GREY, RED, Figure, axis, figure, text
from sensorsift.components.spans import event_marks
from sensorsift.components.time_axis import labels, positions, time_axis
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.events import Event
from sensorsift.plant.sensors import Kind
from sensorsift.plant.time import Period
from sensorsift.plant.units import show_value

Mark = dict[str, Any]
LEGEND = {
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yanchor": "bottom",
    "itemclick": False,
    "itemdoubleclick": False,
}


@dataclass
class Lane:
    unit: str
    marks: list[Mark] = field(default_factory=list)
    height: float = 1
    events: list[Event] = field(default_factory=list)
    span: tuple[float, float] | None = None
    """The range of values to show, if not all."""


def lanes_figure(
    lanes: Sequence[Lane], period: Period, zone: ZoneInfo, *, shapes: Sequence[Mark] = (), **layout: Any
) -> Figure:
    """The events of the lanes' traces are drawn across all of them."""
    marks, top = [], 1.0
    total, between = sum(lane.height for lane in lanes), min(0.04, 0.25 / len(lanes))
    for number, lane in enumerate(lanes, 1):
        suffix, bottom = str(number) if number > 1 else "", top - lane.height / total
        domain = [max(bottom, 0) + (between if number < len(lanes) else 0), top]
        layout[f"yaxis{suffix}"] = axis(
            lane.unit,
            domain=domain,
            fixedrange=True,
            exponentformat="SI",
            nticks=6 if len(lanes) < 2 else 4,
            range=lane.span,
        )
        marks += [mark | {"yaxis": f"y{suffix}"} for mark in lane.marks]
        top = bottom
    events = sorted({event for lane in lanes for event in lane.events}, key=lambda event: event.time)
    spans, flags = event_marks(events, period, zone)
    x = time_axis(period, zone) | {"anchor": f"y{len(lanes) if len(lanes) > 1 else ''}"}
    margin = {"l": 56, "r": 12, "t": 24, "b": 38}
    frame = {"xaxis": x, "showlegend": True, "legend": LEGEND, "margin": margin}
    return figure(marks, **frame | {"shapes": [*shapes, *spans], "annotations": flags} | layout)


def lane_of(trace: Trace, zone: ZoneInfo, colour: str = BLUE) -> Lane:
    return Lane(trace.sensor.unit, line(trace, zone, colour), events=list(trace.events))


def limit_line(value: float, name: str, unit: str, period: Period) -> Mark:
    return {
        "type": "scatter",
        "x": [period.start / 1000, period.end / 1000],
        "y": [value, value],
        "name": text(f"{name} {show_value(value, unit, 4)}"),
        "mode": "lines",
        "line": {"color": RED, "width": 1, "dash": "dash"},
        "hoverinfo": "skip",
    }


def points(times: IntArray, values: FloatArray, zone: ZoneInfo, name: str, unit: str, **style: Any) -> Mark:
    return {
        "type": "scatter",
        "x": positions(times),
        "y": values,
        "name": text(name),
        "meta": [text(name), text(unit)],
        "text": labels(times, zone),
        "hovertemplate": "<b>%{y:.5~g} %{meta[1]}</b> %{meta[0]}, %{text}<extra></extra>",
    } | style


def line(
    trace: Trace, zone: ZoneInfo, colour: str = BLUE, *, name: str = "", dash: str = "solid"
) -> list[Mark]:
    """With a dot for a reading between two gaps, and marks along the foot for gaps and bad readings."""
    sensor, name = trace.sensor, name or trace.sensor.name
    shape = "hv" if sensor.kind in (Kind.STATE, Kind.SETPOINT) else "linear"
    style = {"color": colour, "width": 1.4, "shape": shape, "dash": dash}
    marks = [points(trace.times, trace.values, zone, name, sensor.unit, mode="lines", line=style)]
    gaps = np.isnan(trace.values)
    edges = np.r_[True, gaps, True]
    if (alone := ~gaps & edges[:-2] & edges[2:]).any():
        dot = {"color": colour, "size": 4}
        dots = points(
            trace.times[alone], trace.values[alone], zone, name, sensor.unit, mode="markers", marker=dot
        )
        marks.append(dots | {"showlegend": False})
    foot = np.fmin.reduce(trace.values) if len(trace.values) else 0.0
    for times, what, marker in (
        (trace.times[gaps], "gap begins", {"symbol": "line-ns-open", "color": GREY, "size": 8}),
        (trace.bad_times, "bad reading", {"symbol": "x-thin-open", "color": RED, "size": 6}),
    ):
        if len(times):
            mark = points(
                times, np.full(len(times), foot), zone, f"{name}: {what}", "", mode="markers", marker=marker
            )
            marks.append(
                mark | {"hovertemplate": "%{meta[0]}<br>%{text}<extra></extra>", "showlegend": False}
            )
    return marks


def ribbon(times: IntArray, low: FloatArray, high: FloatArray, name: str, colour: str) -> Mark:
    """A filled band that is open where its edges are NaN."""
    known = np.flatnonzero(~np.isnan(low))
    runs = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    x = positions(times)
    return {
        "type": "scatter",
        "x": np.concatenate([np.r_[x[run], x[run[::-1]], np.nan] for run in runs]),
        "y": np.concatenate([np.r_[low[run], high[run[::-1]], np.nan] for run in runs]),
        "name": text(name),
        "mode": "none",
        "fill": "toself",
        "fillcolor": colour,
        "hoverinfo": "skip",
    }


def peers(band: Band) -> list[Mark]:
    middle = {
        "type": "scatter",
        "x": positions(band.times),
        "y": band.middle,
        "mode": "lines",
        "hoverinfo": "skip",
    }
    return [
        ribbon(band.times, band.low, band.high, "Middle 80% of its peers", "rgba(134,142,150,0.22)"),
        middle | {"name": "Their median", "line": {"color": GREY, "width": 1, "dash": "dot"}},
    ]
