"""Several sensors at once: stacked by unit, one against another, and as a heat map."""

from collections.abc import Sequence
from itertools import cycle
from zoneinfo import ZoneInfo

import numpy as np

from sensorsift.analytics.grid.results import Grid
from sensorsift.analytics.traces.results import Pairs, Trace
from sensorsift.components.graph import PALETTE, Figure, axis, figure, text
from sensorsift.components.spans import event_marks
from sensorsift.components.time_axis import labels, positions, time_axis
from sensorsift.components.trace import Lane, lanes_figure, limit_line, line
from sensorsift.plant.events import Event
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import Period
from sensorsift.plant.units import standard_unit


def stacked_figure(
    traces: Sequence[Trace], overlays: Sequence[Trace], earlier: str, period: Period, zone: ZoneInfo
) -> Figure:
    """A lane for each unit. A limit far from the readings is named, and does not flatten them."""
    lanes: dict[str, Lane] = {}
    for index, (trace, colour) in enumerate(zip(traces, cycle(PALETTE), strict=False)):
        lane = lanes.setdefault(standard_unit(trace.sensor.unit), Lane(trace.sensor.unit))
        if overlays:
            name = f"{trace.sensor.name}, {earlier} earlier"
            lane.marks += [
                mark | {"opacity": 0.55}
                for mark in line(overlays[index], zone, colour, name=name, dash="dot")
            ]
        lane.marks += line(trace, zone, colour)
        lane.events += trace.events
    for unit, lane in lanes.items():
        own = [trace for trace in (*traces, *overlays) if standard_unit(trace.sensor.unit) == unit]
        values = np.concatenate([trace.values for trace in own])
        values = values[~np.isnan(values)]
        limits = {
            (name, limit)
            for t in own
            for name, limit in (("Low limit", t.sensor.low), ("High limit", t.sensor.high))
            if limit is not None
        }
        for name, limit in sorted(limits):
            near = not len(values) or abs(limit - values.mean()) <= 3 * np.ptp(values)
            mark = limit_line(limit, name, lane.unit, period)
            lane.marks.append(
                mark if near else mark | {"visible": "legendonly", "name": f"{mark['name']} (off the scale)"}
            )
    return lanes_figure(list(lanes.values()), period, zone, hovermode="x", hoversubplots="axis")


def _title(sensor: Sensor) -> str:
    return f"{sensor.name} ({sensor.unit})" if sensor.unit else sensor.name


def pairs_figure(pairs: Pairs, zone: ZoneInfo) -> Figure:
    ticks = np.linspace(pairs.times[0], pairs.times[-1], 5).astype(np.int64) // 60_000_000 * 60_000_000
    bar = {
        "tickvals": positions(ticks),
        "ticktext": labels(ticks, zone),
        "title": {"text": zone.key},
        "thickness": 10,
        "outlinewidth": 0,
    }
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": pairs.x,
        "y": pairs.y,
        "text": labels(pairs.times, zone),
        "marker": {"size": 4, "color": positions(pairs.times), "colorscale": "Viridis", "colorbar": bar},
        "hovertemplate": "%{x:.5~g}, %{y:.5~g}<br>%{text}<extra></extra>",
    }
    about = f"{pairs.count:,} pairs" + ("" if pairs.r is None else f", r = {pairs.r:.2f}")
    about += f"; {len(pairs.x):,} of them drawn" * (len(pairs.x) < pairs.count)
    caption = {"text": about, "showarrow": False, "xref": "paper", "yref": "paper", "x": 0, "y": 1}
    return figure(
        [dots], xaxis=axis(_title(pairs.across)), yaxis=axis(_title(pairs.up)), annotations=[caption]
    )


def heat_figure(
    sensors: Sequence[Sensor], grid: Grid, events: Sequence[Event], zone: ZoneInfo, *, relative: bool
) -> Figure:
    """`relative` takes from each row its own median. A gap stays blank."""
    values = grid.values
    if relative:
        values = values - np.ma.median(np.ma.masked_invalid(values), axis=1).filled(0)[:, None]
    low, high = np.nanquantile(values, (0.02, 0.98)) if np.isfinite(values).any() else (0, 1)
    reach, unit = float(max(-low, high)), sensors[0].unit
    look = (
        {
            "zmin": -reach * 2,
            "zmax": reach * 2,
            "colorscale": [[0, "#2166ac"], [0.5, "#d5d8db"], [1, "#c2410c"]],
        }
        if relative
        else {"zmin": low, "zmax": high, "colorscale": "Cividis"}
    )
    digits = 3 - int(np.floor(np.log10(max(high - low, 1e-12))))
    cells = {
        "type": "heatmap",
        "x": positions(grid.times + grid.step // 2),
        "y": [text(sensor.name) for sensor in sensors],
        "z": values.round(digits),
        "meta": [text(unit)],
        "hoverongaps": False,
        "hovertemplate": "%{y}<br><b>%{z:.4~g} %{meta[0]}</b><extra></extra>",
        "colorbar": {"title": {"text": text(unit)}, "thickness": 10, "outlinewidth": 0},
        **look,
    }
    spans, flags = event_marks(events, grid.period, zone)
    rows = axis(type="category", autorange="reversed", showgrid=False, nticks=30, fixedrange=True)
    shapes = [span | {"layer": "above"} for span in spans]
    return figure([cells], xaxis=time_axis(grid.period, zone), yaxis=rows, shapes=shapes, annotations=flags)
