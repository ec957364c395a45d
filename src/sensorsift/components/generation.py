"""The pictures of a generation's quality report."""

from typing import Any

import numpy as np

from sensorsift.analytics.generation.results import Evidence
from sensorsift.components.graph import BLUE, GREY, LEGEND_ABOVE, ORANGE, Figure, axis, figure, text
from sensorsift.plant.arrays import FloatArray

_LEGEND: dict[str, Any] = {"showlegend": True, "legend": LEGEND_ABOVE}
WIDE_RANGE = 1000


def _axis_for(name: str, values: FloatArray) -> dict[str, Any]:
    is_wide = (
        values.min() > 0
        and values.max() > WIDE_RANGE * values.min()
        and values.mean() > 2 * np.median(values)
    )
    return axis(name, type="log" if is_wide else "linear")


def samples_figure(evidence: Evidence, across: int, up: int) -> Figure:
    """One column against another, or for episodes, against the share of the episode that has passed."""
    if evidence.episode_length:
        return _episodes_figure(evidence, up)
    traces = [
        {"x": rows[:, across], "y": rows[:, up], "mode": "markers", "name": name, "marker": marker}
        for rows, name, marker in (
            (evidence.original, "Original", {"color": GREY, "size": 5}),
            (evidence.new, "Synthetic", {"color": ORANGE, "symbol": "diamond-open", "size": 6}),
        )
    ]
    x, y = (_axis_for(evidence.columns[own], evidence.original[:, own]) for own in (across, up))
    return figure(traces, xaxis=x, yaxis=y, **_LEGEND)


def _episodes_figure(evidence: Evidence, channel: int) -> Figure:
    length, traces = evidence.episode_length, []
    for rows, name, line in (
        (evidence.new, "Synthetic", {"color": ORANGE, "width": 1, "dash": "dot"}),
        (evidence.original, "Original", {"color": GREY, "width": 2}),
    ):
        apart = np.pad(rows[:, channel].reshape(-1, length), ((0, 0), (0, 1)), constant_values=np.nan)
        passed = np.tile(100 * np.arange(length + 1) / (length - 1), len(apart))
        traces.append({"x": passed, "y": apart.ravel(), "mode": "lines", "name": name, "line": line})
    return figure(traces, xaxis=axis("Of the episode (%)"), yaxis=axis(evidence.columns[channel]), **_LEGEND)


def distances_figure(evidence: Evidence) -> Figure:
    """Copies would pile up at zero, and strays lie far to the right of the originals."""
    traces = [
        {"x": np.sort(own), "y": np.linspace(0, 100, len(own)), "mode": "lines", "name": name, "line": line}
        for own, name, line in (
            (evidence.nearest_original, "Synthetic", {"color": ORANGE, "dash": "dot"}),
            (evidence.original_spacing, "Original", {"color": GREY}),
        )
    ]
    # A few lone originals would squeeze all the rest against the axis.
    farthest = max(np.quantile(own, 0.9) for own in (evidence.nearest_original, evidence.original_spacing))
    across = axis("Distance to the nearest original, in ranges", range=[0, 1.5 * farthest or 1])
    return figure(traces, xaxis=across, yaxis=axis("Samples within it (%)"), **_LEGEND)


def correlations_figure(evidence: Evidence) -> Figure:
    names = [text(name) for name in evidence.columns]
    cells = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": (evidence.correlation_changes.round(2) + 0.0).tolist(),
        "zmin": -0.5,
        "zmax": 0.5,
        "colorscale": [[0, BLUE], [0.5, "#dee2e6"], [1, ORANGE]],
        "colorbar": {"thickness": 10},
        "texttemplate": "%{z:+.2f}" if len(names) <= 7 else "",
        "hoverinfo": "x+y+z",
    }
    return figure(
        [cells],
        xaxis=axis("Change in correlation", type="category"),
        yaxis=axis(type="category", autorange="reversed"),
    )
