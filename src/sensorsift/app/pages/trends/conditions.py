"""The chosen sensor on /trends: its operating conditions."""

from typing import Any

import numpy as np
import pandas as pd
from dash import ALL, Input, Output, State, callback, ctx, html, set_props

from sensorsift.app.pages.trends.trend import PANEL, chosen
from sensorsift.app.pages.wiring import go, in_browser, on_look, search, send_csv, zoomed
from sensorsift.app.workflows.conditions import Conditions, find_conditions
from sensorsift.app.workflows.traces import read_traces
from sensorsift.components import conditions as parts
from sensorsift.components.graph import Figure, blank
from sensorsift.components.trace import lane_of, lanes_figure
from sensorsift.plant.rules import Rule, parse_rules
from sensorsift.plant.selection import Query
from sensorsift.plant.sensors import NONE, Sensor
from sensorsift.plant.time import Period, iso


def _drawn(found: Conditions) -> list[Sensor]:
    return [sensor for sensor in (found.subject.driver, found.subject.sensor) if sensor]


@callback(Output("trends-bands", "figure"), Input(*PANEL), Input("trends-bands-zoom", "data"))
def draw_bands(query: Query, zoom: list[float] | None) -> Figure:
    choice = chosen(query, "conditions")
    found = find_conditions(*choice)
    period = zoomed(zoom, found.subject.period)
    return parts.conditions_figure(
        found.segments, read_traces(choice.plant, _drawn(found), period), period, choice.plant.zone
    )


@callback(Output("trends-tree", "children"), Output("trends-histogram", "figure"), Input(*PANEL))
def show_tree(query: Query) -> tuple[Any, Figure]:
    found = find_conditions(*chosen(query, "conditions"))

    def without(rule: Rule) -> str:
        gone, kept = {rule.name}, []
        for other in found.segments.rules:
            if gone & {other.name, other.parent}:
                gone.add(other.name)
            else:
                kept.append(str(other))
        return search({**query, "rule": kept or [NONE]})

    unit = found.subject.driver.unit if found.subject.driver else ""
    return parts.tree(found.segments, unit, without), parts.influence_histogram(found.segments)


@callback(
    Output("trends-window", "children"),
    Output("trends-window-graph", "figure"),
    Input("trends-bands", "clickData"),
    Input(*PANEL),
)
def show_window(click: dict[str, Any] | None, query: Query) -> tuple[Any, Figure]:
    choice = chosen(query, "conditions")
    found, zone = find_conditions(*choice), choice.plant.zone
    segments = found.segments
    row = int(click["points"][0]["x"] * 1000 - segments.period.start) // segments.window if click else -1
    if not 0 <= row < len(segments.labels):
        return html.Small("Click the traces to see a window, and why it has its condition."), blank()
    start = int(segments.windows["start"][row])
    period = Period(start, start + segments.window)
    lanes = [lane_of(trace, zone) for trace in read_traces(choice.plant, _drawn(found), period)]
    figure = lanes_figure(
        lanes, period, zone, showlegend=False, margin={"l": 50, "r": 4, "t": 4, "b": 4}, dragmode=False
    )
    figure["layout"]["xaxis"]["showticklabels"] = False
    return parts.window_facts(segments, row, zone), figure


@on_look("trends-steady", State(*PANEL))
def download_steady_windows(query: Query) -> None:
    segments = find_conditions(*chosen(query)).segments
    columns = (
        "start",
        "mean",
        "driver",
        "readings",
        "outliers",
        "r",
        "slope",
        "influence",
        "adf",
        "stationary",
    )
    table = pd.DataFrame({name: segments.windows[name][segments.steady] for name in columns})
    table.insert(1, "end", (table["start"] + segments.window).map(iso))
    send_csv("steady-windows.csv", table.assign(start=table["start"].map(iso)).replace(-np.inf, np.nan))


@on_look("trends-rule-open")
def open_rule_form() -> None:
    set_props("trends-rule-dialog", {"opened": True})


@on_look({"example": ALL})
def use_example() -> None:
    set_props("trends-rule", {"value": ctx.triggered_id["example"]})


@on_look("trends-rule-add", State("trends-rule", "value"), State(*PANEL))
def add_rule(text: str, query: Query) -> None:
    rules = parse_rules((*map(str, find_conditions(*chosen(query)).segments.rules), text))
    set_props("trends-rule-dialog", {"opened": False})
    go({**query, "rule": [str(rule) for rule in rules]})


in_browser(
    "graphs.zoom",
    Output("trends-bands-zoom", "data"),
    Input("trends-bands", "relayoutData"),
    Input("trends-scope", "data"),
)
