"""The health index over time, and the baseline's density."""

from zoneinfo import ZoneInfo

import numpy as np

from sensorsift.analytics.traces.results import Trace
from sensorsift.components.graph import BLUE, GREEN, GREY, LEGEND_ABOVE, ORANGE, RED, Figure, axis, figure
from sensorsift.components.spans import bands
from sensorsift.components.trace import lane_of, lanes_figure, limit_line, points
from sensorsift.plant.arrays import FloatArray, IntArray
from sensorsift.plant.time import Period


def index_figure(
    index: Trace | None,
    guide: Trace,
    failures: IntArray,
    baseline: Period | None,
    period: Period,
    zone: ZoneInfo,
) -> Figure:
    """`guide` is a sensor's trace to find a healthy period by."""
    lanes = [lane_of(guide, zone, GREY)]
    if index:
        lanes.insert(0, lane := lane_of(index, zone))
        lane.unit, lane.height, lane.span = "Index", 2, (0, 1.02)
        lane.marks.append(limit_line(0.5, "Threshold", "", period))
        if len(failures):
            marker = {"color": RED, "symbol": "triangle-down", "size": 8}
            lane.marks.append(
                points(
                    failures,
                    np.ones(len(failures)),
                    zone,
                    "Failure: a limit is crossed",
                    "",
                    mode="markers",
                    marker=marker,
                )
            )
    shapes = (
        [bands([(max(baseline.start, period.start), min(baseline.end, period.end))], GREEN, 0.15)]
        if baseline and baseline.end > period.start
        else []
    )
    return lanes_figure(
        lanes, period, zone, shapes=shapes, dragmode="select", selectdirection="h", hovermode="x"
    )


def density_figure(
    mesh: FloatArray, density: FloatArray, centres: FloatArray, weights: FloatArray, place: FloatArray | None
) -> Figure:
    """`mesh` has a row for each axis. With one axis, the density is a curve."""
    sizes = 5 + 14 * np.sqrt(weights / weights.max())
    flat = centres.shape[1] == 1
    ground = (
        {"type": "scatter", "x": mesh[0], "y": density, "mode": "lines", "line": {"color": BLUE}}
        if flat
        else {
            "type": "contour",
            "x": mesh[0],
            "y": mesh[1],
            "z": density,
            "contours": {"coloring": "none"},
            "line": {"color": BLUE},
            "ncontours": 8,
        }
    )

    def dots(rows: FloatArray, name: str, **marker: object) -> dict[str, object]:
        x, y = rows[:, 0].tolist(), [0] * len(rows) if flat else rows[:, 1].tolist()
        return {
            "type": "scatter",
            "mode": "markers",
            "x": x,
            "y": y,
            "name": name,
            "marker": marker,
            "hoverinfo": "name",
        }

    marks = [
        ground | {"hoverinfo": "skip", "showlegend": False},
        dots(centres, f"{len(centres)} support vectors", size=sizes, color=GREEN, opacity=0.7),
    ]
    marks += (
        [dots(place[None], "That moment", size=12, color=ORANGE, symbol="x")] if place is not None else []
    )
    return figure(
        marks,
        xaxis=axis("Component 1"),
        yaxis=axis("Density" if flat else "Component 2"),
        showlegend=True,
        legend=LEGEND_ABOVE,
    )
