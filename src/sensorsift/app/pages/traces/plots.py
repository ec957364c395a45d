"""The plot on /traces, and what follows its visible range."""

import html
from dataclasses import replace
from typing import Any, NamedTuple

from dash import Input, Output, State, callback
from dash.exceptions import PreventUpdate

from sensorsift.app.pages import event_form
from sensorsift.app.pages.traces.layout import OVERLAYS
from sensorsift.app.pages.wiring import (
    CHANGED,
    FRESH,
    go,
    in_browser,
    on_click,
    on_look,
    search,
    send_csv,
    show_controls,
    show_scope,
    snapshot,
    zoomed,
)
from sensorsift.app.workflows import traces
from sensorsift.app.workflows.selecting import by_group, select_period, select_sensors
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import comparisons
from sensorsift.components import controls as ui
from sensorsift.components.graph import Figure, blank
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query, Selection, every, first
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, Period, show_length

QUERY = ("traces-query", "data")
# The names and the period that the plot shows.
SHOWN = ("traces-shown", "data")
MOST_TRACES = 24


class Shown(NamedTuple):
    plant: Snapshot
    sensors: list[Sensor]
    period: Period


def in_view(shown: dict[str, Any] | None) -> Shown:
    if not shown:
        raise BadInput("Choose sensors first.")
    plant = snapshot()
    return Shown(plant, [plant.sensor(name) for name in shown["names"]], Period(*shown["period"]))


def _sensors(plant: Snapshot, query: Query, selection: Selection) -> list[Sensor]:
    """In the order chosen. A heat map shows a whole group: the chosen one, else the first sensor's."""
    chosen = [s for name in selection.sensors for s in select_sensors(plant, Selection((name,)))]
    if first(query, "view") == "heat":
        group = selection.group or (
            chosen[0].peer_group if chosen else next(iter(by_group(plant.sensors)), "")
        )
        return select_sensors(plant, replace(selection, sensors=(), group=group))
    if not chosen:
        raise BadInput("Search for sensors above to plot them.")
    if len(chosen) > MOST_TRACES:
        raise BadInput(f"Up to {MOST_TRACES} sensors can be drawn as traces. Choose fewer, or the heat map.")
    return list(dict.fromkeys(chosen))


@callback(
    Output("traces-graph", "figure"),
    Output(*SHOWN),
    Input(*QUERY),
    Input("traces-zoom", "data"),
    Input(*CHANGED),
    Input(*FRESH),
)
def draw(query: Query | None, zoom: list[float] | None, *_: object) -> tuple[Figure, dict[str, Any] | None]:
    if query is None:
        raise PreventUpdate
    plant = snapshot()
    try:
        selection = Selection.parse(query, plant.zone)
        sensors = _sensors(plant, query, selection)
        period = zoomed(zoom, select_period(plant, sensors, selection, DAY))
        shown = {"names": [sensor.name for sensor in sensors], "period": [period.start, period.end]}
        return _figure(Shown(plant, sensors, period), query), shown
    except BadInput as error:
        return blank(str(error)), None


def _figure(shown: Shown, query: Query) -> Figure:
    plant, sensors, period = shown
    if first(query, "view") == "heat":
        events = plant.events_of(sensors, period)
        return comparisons.heat_figure(
            sensors, traces.read_heat(*shown), events, plant.zone, relative="relative" in query
        )
    if first(query, "view") == "pairs":
        if len(sensors) < 2:
            raise BadInput("Choose two sensors. The first runs across, the second up.")
        figure = comparisons.pairs_figure(
            traces.read_pairs(plant, sensors[0], sensors[1], period), plant.zone
        )
        figure["layout"]["uirevision"] = search(query)
        return figure
    overlays, back = [], 0
    if earlier := first(query, "earlier_from") or first(query, "earlier"):
        whole = select_period(plant, sensors, Selection.parse(query, plant.zone), DAY)
        back = traces.earlier_by(plant, whole, earlier)
        overlays = traces.read_overlays(*shown, back)
    figure = comparisons.stacked_figure(
        traces.read_traces(*shown), overlays, "-" * (back < 0) + show_length(abs(back)), period, plant.zone
    )
    figure["layout"] |= {"dragmode": "select" if "mark" in query else "zoom", "selectdirection": "h"}
    return figure


@callback(
    Output("traces-time-controls", "hidden"),
    Output("traces-heat-controls", "hidden"),
    Input(*SHOWN),
    State(*QUERY),
)
def show_settings(shown: dict[str, Any] | None, query: Query | None) -> tuple[bool, bool]:
    plant, query = snapshot(), query or {}
    view, chosen = first(query, "view", "time"), every(query, "sensors")
    group = plant.sensor(shown["names"][0]).peer_group if shown and view == "heat" else first(query, "group")
    options = {name: name for name in chosen} | {
        s.name: " · ".join(filter(None, (s.name, s.description))) for s in plant.sensors
    }
    show_controls(
        {
            **ui.show_period(Period(*shown["period"]) if shown else None, first(query, "last"), plant.zone),
            **show_scope(plant, query, group),
            "sensors": {
                "data": [{"value": name, "label": label} for name, label in options.items()],
                "value": chosen,
            },
            "view": {"value": view},
            "earlier": {"value": first(query, "earlier") if first(query, "earlier") in OVERLAYS else None},
            "earlier_from": {"value": first(query, "earlier_from") or None},
            **{name: {"checked": name in query} for name in ("relative", "mark")},
        }
    )
    return view != "time", view != "heat"


@callback(Output("traces-statistics", "rowData"), Input(*SHOWN))
def show_statistics(shown: dict[str, Any] | None) -> list[dict[str, Any]]:
    return traces.statistics(*in_view(shown)) if shown else []


@on_look("traces-csv", State(*SHOWN))
def download(shown: dict[str, Any]) -> None:
    send_csv("readings.csv", traces.readings_table(*in_view(shown)))


@on_click("traces-event", State(*SHOWN))
def offer_event(shown: dict[str, Any]) -> None:
    plant, sensors, period = in_view(shown)
    event_form.offer(plant, sensors, "event", period.end)


@callback(Input("traces-graph", "selectedData"), State(*SHOWN), prevent_initial_call=True)
def offer_dragged_event(dragged: dict[str, Any] | None, shown: dict[str, Any]) -> None:
    if dragged and "range" in dragged:
        plant, sensors, period = in_view(shown)
        span = zoomed(dragged["range"]["x"], period)
        event_form.offer(plant, sensors, "event", span.start, span.end)


@callback(Input("traces-graph", "clickData"), State(*SHOWN), State(*QUERY), prevent_initial_call=True)
def open_heat_row(click: dict[str, Any] | None, shown: dict[str, Any], query: Query) -> None:
    if click and first(query, "view") == "heat":
        kept = {name: query[name] for name in ("from", "to", "last") if name in query}
        go(kept | {"sensors": [html.unescape(click["points"][0]["y"])]})


in_browser(
    "graphs.zoom",
    Output("traces-zoom", "data"),
    Input("traces-graph", "relayoutData"),
    Input("traces-period", "data"),
)
