"""Operating conditions: bands over the traces, the tree, the influences, and one window."""

from collections.abc import Callable, Sequence
from itertools import cycle
from zoneinfo import ZoneInfo

import numpy as np
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.analytics.conditions.results import CONDITIONS, FOLLOWING, MOVING, STEADY, STOPPED, Segments
from sensorsift.analytics.traces.results import Trace
from sensorsift.components.graph import BLUE, GREEN, GREY, ORANGE, PALETTE, Figure, axis, figure, text
from sensorsift.components.spans import bands
from sensorsift.components.trace import lane_of, lanes_figure, points
from sensorsift.plant.rules import ROOT, Rule
from sensorsift.plant.time import Period
from sensorsift.plant.units import show_value

BANDS = 900
INK = "#6c7a89"


def _looks(segments: Segments) -> dict[str, tuple[str, str, str]]:
    """Each label's title, colour and symbol."""
    built_in = {
        STOPPED: (GREY, "square"),
        FOLLOWING: (BLUE, "diamond"),
        MOVING: (ORANGE, "triangle-up"),
        STEADY: (GREEN, "circle"),
    }
    own = zip(segments.rules, cycle(PALETTE[3:-1]), cycle(("star", "cross", "x", "hexagon")), strict=False)
    return {name: (f"{CONDITIONS[name]} ({name})", *look) for name, look in built_in.items()} | {
        rule.name: (rule.name, colour, symbol) for rule, colour, symbol in own
    }


def conditions_figure(segments: Segments, traces: Sequence[Trace], period: Period, zone: ZoneInfo) -> Figure:
    """The signal's trace comes last. Where windows are too many to draw, every so manyth stands for the others."""
    starts, window = segments.windows["start"], segments.window
    rows = np.flatnonzero((starts + window > period.start) & (starts < period.end))
    stride = len(rows) // BANDS + 1
    rows, lanes, shapes = rows[::stride], [lane_of(trace, zone, INK) for trace in traces], []
    labels = segments.labels[rows]
    for lane, trace in zip(lanes, traces, strict=True):
        lane.unit = trace.sensor.unit if trace is traces[-1] else f"Driver {trace.sensor.unit}"
        lane.marks[0] |= {"showlegend": False, "line": {"color": INK, "width": 1}}
    lanes[-1].height = 1.6
    for label, (title, colour, symbol) in _looks(segments).items():
        if len(own := rows[labels == label]):
            breaks = np.flatnonzero(np.diff(own) > stride)
            firsts, lasts = starts[own[np.r_[0, breaks + 1]]], starts[own[np.r_[breaks, -1]]]
            shapes.append(bands(zip(firsts, lasts + stride * window, strict=True), colour, 0.2))
            marker = {"color": colour, "symbol": symbol, "size": 7 if len(rows) < 200 else 4}
            means = segments.windows["mean"][own]
            lanes[-1].marks.append(
                points(
                    starts[own] + window // 2,
                    means,
                    zone,
                    title,
                    lanes[-1].unit,
                    mode="markers",
                    marker=marker,
                )
            )
    return lanes_figure(lanes, period, zone, shapes=shapes, hoverdistance=200)


def influence_histogram(segments: Segments) -> Figure:
    """Of the windows that the influence decides."""
    table, eta3 = segments.windows, segments.thresholds.eta3
    counts, edges = np.histogram(table["influence"][table["why"] >= len(segments.reasons) - 2], 40, (0.2, 1))
    middles = (edges[1:] + edges[:-1]) / 2
    bars = {
        "type": "bar",
        "x": middles,
        "y": counts,
        "marker": {"color": np.where(middles > eta3, GREEN, ORANGE).tolist()},
        "hovertemplate": "%{y} windows near %{x:.2f}<extra></extra>",
    }
    threshold = {
        "type": "line",
        "x0": eta3,
        "x1": eta3,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": {"color": GREY},
    }
    label = {
        "x": eta3,
        "y": 1,
        "yref": "paper",
        "yanchor": "bottom",
        "showarrow": False,
        "text": text(f"← Moving   eta3 {eta3:.2f}   Steady →"),
    }
    return figure(
        [bars],
        xaxis=axis("Influence", fixedrange=True),
        yaxis=axis("Windows", fixedrange=True),
        shapes=[threshold],
        annotations=[label],
        margin={"l": 44, "r": 8, "t": 22, "b": 34},
    )


def tree(segments: Segments, driver_unit: str, without: Callable[[Rule], str]) -> Component:
    """Each condition with its share and its test, in the order tried. `without` gives an address."""
    limits, labels, looks = segments.thresholds, segments.labels, _looks(segments)
    tests = {
        STOPPED: f"driver ≤ {show_value(limits.alpha1, driver_unit)}" if limits.alpha1 else "needs a driver",
        FOLLOWING: f"|r| ≥ {1 - limits.eta2:g}" if limits.alpha1 else "needs a driver",
        MOVING: f"influence ≤ {limits.eta3:.2f}",
        STEADY: "the rest",
    }

    def node(label: str, *about: Component) -> html.Li:
        title, colour, _ = looks[label]
        head = html.Span(
            [html.B(f"{np.mean(labels == label):.0%}"), f" {title}"], style={"borderColor": colour}
        )
        return html.Li([head, *about, html.Ul(branches(label))])

    def branches(parent: str) -> list[html.Li]:
        own = [rule for rule in segments.rules if rule.parent == parent]
        return [
            node(rule.name, html.Small(rule.test), dcc.Link("Remove", href=without(rule))) for rule in own
        ]

    unsorted = f", {share:.0%} with too few readings" if (share := np.mean(labels == "")) >= 0.005 else ""
    nodes = [*branches(ROOT), *(node(label, html.Small(test)) for label, test in tests.items())]
    return html.Div([html.Div(f"All {len(labels):,} windows{unsorted}"), html.Ul(nodes)], className="tree")


def window_facts(segments: Segments, row: int, zone: ZoneInfo) -> list[Component]:
    facts = {name: column[row] for name, column in segments.windows.items()}
    label = segments.labels[row]
    rule = next((rule for rule in segments.rules if rule.name == facts["rule"]), None)
    numbers = [
        f"{name} {facts[name]:.2f}" for name in ("r", "slope", "influence") if np.isfinite(facts[name])
    ]
    return [
        html.H2(_looks(segments)[label][0] if label else "No condition"),
        html.Small(Period(facts["start"], facts["start"] + segments.window).describe(zone)),
        html.Div(f"Your rule: {rule.test}." if rule else segments.reasons[facts["why"]]),
        html.Div(" · ".join([f"{facts['readings']:.0f} readings", *numbers])),
    ]
