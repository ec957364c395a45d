"""What /triage does."""

from collections import Counter
from typing import Any

import pandas as pd
from dash import ALL, Input, Output, State, callback, ctx, dcc, no_update, set_props
from dash.exceptions import PreventUpdate

from sensorsift.analytics.features.definitions import FEATURES
from sensorsift.analytics.features.results import Scale
from sensorsift.analytics.grid.results import Status
from sensorsift.analytics.space.outlines import outlines
from sensorsift.app.pages.wiring import (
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
    who,
    zoomed,
)
from sensorsift.app.workflows import advising, explaining
from sensorsift.app.workflows import triage as workflow
from sensorsift.app.workflows.fleet import TooShort
from sensorsift.app.workflows.traces import read_traces
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.components import links, rounds
from sensorsift.components.graph import Figure, blank
from sensorsift.components.plane import loading_arrows, outline_marks, path_marks, plane_figure
from sensorsift.components.trace import lane_of, lanes_figure, peers
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query, every, first
from sensorsift.plant.sensors import Kind
from sensorsift.plant.time import DAY, parse_duration, show_duration
from sensorsift.plant.units import standard_unit

QUERY = ("triage-query", "data")
ROUND = (State("triage-note", "value"), State("triage-lasting", "value"), State(*QUERY))
# Everything else follows the plane, so that nothing holds it up.
DRAWN = ("triage-figure", "modified_timestamp")


def current(plant: Snapshot, query: Query | None) -> workflow.Triage:
    """For the callbacks beside `show_triage`, which says what is wrong."""
    if query is None:
        raise PreventUpdate
    try:
        return workflow.triage(plant, workflow.parse_request(plant, query)[0])
    except BadInput:
        raise PreventUpdate from None


@callback(
    output={
        **{
            name: Output(f"triage-{name}", "children")
            for name in ("notice", "counts", "notes", "trail", "saved")
        },
        "hidden": Output("triage-body", "hidden"),
        "first_round": Output("triage-undo", "disabled"),
    },
    inputs={"_": Input(*DRAWN), "query": State(*QUERY)},
    prevent_initial_call=True,
)
def show_triage(_: int, query: Query | None) -> dict[str, Any]:
    if query is None:
        raise PreventUpdate
    plant = snapshot()
    try:
        request, trail = workflow.parse_request(plant, query)
        result = workflow.triage(plant, request)
    except BadInput as error:
        offers = []
        if isinstance(error, TooShort):
            kept = {name: query[name] for name in query if name not in ("from", "round")}
            offers = [dcc.Link(f"Show the last {error.offer}", href=search(kept | {"last": [error.offer]}))]
        unchanged = dict.fromkeys(("counts", "notes", "trail", "saved", "first_round"), no_update)
        show_controls(_controls(plant, query, None))
        return {
            "notice": ui.notice(str(error), *offers),
            "hidden": True,
            **unchanged,
        }
    notes = result.notes
    if len(result.plane.scores) > explaining.MOST_POINTS:
        notes += [
            f"The plane draws {explaining.MOST_POINTS:,} sensors: the unusual ones and a sample of the rest."
        ]
    show_controls(_controls(plant, result.as_query() if trail.current else query, result))
    return {
        "notice": None,
        "hidden": False,
        "counts": rounds.counts(Counter(result.statuses.values())),
        "notes": ui.notes(notes),
        "trail": rounds.trail(trail.rounds, trail.position, plant.zone),
        "saved": rounds.saved(workflow.saved_rounds(plant), plant.zone),
        "first_round": not trail.position or trail.rounds[trail.position].undone,
    }


def _controls(plant: Snapshot, query: Query, result: workflow.Triage | None) -> ui.Shown:
    fleet = result.fleet if result else None
    is_newest_day = (
        fleet and fleet.period.length == DAY and not first(query, "from") and not first(query, "to")
    )
    last = first(query, "last", "1d" if is_newest_day else "")
    return {
        **ui.show_period(fleet.period if fleet else None, last, plant.zone),
        **show_scope(plant, query, fleet.group if fleet else first(query, "group")),
        "features": {"value": every(query, "features")},
        "sensor": {"data": list(result.statuses) if result else []},
        "afresh": {"checked": bool(first(query, "afresh"))},
        "step": {
            "value": first(query, "step"),
            "placeholder": show_duration(fleet.grid.step) if fleet else "",
        },
        "window": {"value": first(query, "window"), "placeholder": str(fleet.window) if fleet else ""},
    }


@callback(Output("triage-figure", "data"), Input(*QUERY), Input("triage-look", "data"), Input(*FRESH))
def draw_plane(query: Query, look: Query, _: object) -> dict[str, Any]:
    try:
        result = current(snapshot(), query)
    except PreventUpdate:
        return {"failed": query}
    names, view = explaining.drawn(result), search(query)
    figure = plane_figure(result.plane, names, _colours(result, first(look, "colour")), view)
    if first(look, "arrows"):
        figure["layout"]["annotations"] = loading_arrows(result.plane, FEATURES)
    if "density" in look or "hull" in look:
        shapes = outlines(result.plane.scores.to_numpy())
        figure["data"] += outline_marks(shapes, contours="density" in look, hull="hull" in look)
    if "paths" in look:
        figure["data"] += path_marks(advising.asset_paths(plant := snapshot(), result), plant.zone)
    scope = search({name: query[name] for name in query if name != "features"})
    return {"figure": figure, "names": list(names), "scope": scope, "leader": result.plane.distances.idxmax()}


def _colours(result: workflow.Triage, by: str) -> pd.Series | None:
    if by == "asset":
        return pd.Series({sensor.name: sensor.asset for sensor in result.fleet.sensors})
    if by not in FEATURES:
        return None
    feature = FEATURES[by]
    if feature.scale is Scale.POSITION:
        return result.fleet.features[by].rename(f"{feature.title} (step)")
    return explaining.in_own_units(result.fleet)[by].rename(feature.title)


@callback(
    Output("triage-previews", "data"),
    Input(*DRAWN),
    State(*QUERY),
    prevent_initial_call=True,
)
def send_previews(_: int, query: Query) -> dict[str, Any]:
    plant = snapshot()
    return explaining.previews(current(plant, query), plant.zone)


@callback(
    Output("triage-table", "rowData"),
    Input("triage-previews", "modified_timestamp"),
    State(*QUERY),
    prevent_initial_call=True,
)
def fill_table(_: int, query: Query) -> list[dict[str, Any]]:
    plant = snapshot()
    return explaining.feature_table(current(plant, query), plant.zone).to_dict("records")


@callback(
    Output("triage-trace", "figure"),
    Input("triage-focus", "data"),
    Input("triage-zoom", "data"),
    Input(*DRAWN),
    State(*QUERY),
)
def draw_trace(name: str | None, zoom: list[float] | None, _: int, query: Query) -> Figure:
    plant = snapshot()
    result = current(plant, query)
    if name not in result.statuses:
        set_props("triage-trace-links", {"children": None})
        elsewhere = f"{name} is not among these sensors. " * bool(name)
        return blank(f"{elsewhere}Point at a sensor to see its trace.")
    sensor, period = plant.sensor(str(name)), zoomed(zoom, result.fleet.period)
    lane = lane_of(read_traces(plant, [sensor], period)[0], plant.zone)
    # Counters are compared by their rises, and a trace shows the total.
    if sensor.kind is not Kind.COUNTER and (
        band := workflow.peers(plant, result.request, standard_unit(sensor.unit))
    ):
        lane.marks[:0] = peers(band)
    set_props("triage-trace-links", {"children": links.about(sensor.name, result.fleet.period)})
    return lanes_figure([lane], period, plant.zone)


@on_look({"count": ALL}, State(*QUERY))
def list_sensors(query: Query) -> None:
    status = Status(ctx.triggered_id["count"])
    listed = explaining.status_list(current(snapshot(), query), status)
    title = f"{len(listed):,} {rounds.STATUS_WORDS[status]}. Click one to see its trace."
    set_props("triage-modal", {"opened": True, "title": title})
    set_props("triage-list", {"rowData": listed})


@on_click("triage-next", State("triage-picked", "value"), *ROUND)
def next_round(picked: list[str], note: str, lasting: str, query: Query) -> None:
    length = 0 if lasting == "none" else parse_duration(lasting)
    go(workflow.next_round(snapshot(), query, picked, note, who(), length))
    set_props("triage-note", {"value": ""})


@on_click("triage-undo", State(*QUERY))
def undo_round(query: Query) -> None:
    go(workflow.undo_round(snapshot(), query, who()))


@on_look("triage-csv", State(*QUERY))
def download_table(query: Query) -> None:
    plant = snapshot()
    send_csv("features.csv", explaining.feature_table(current(plant, query), plant.zone))


_FIGURE, _PICKED = ("triage-figure", "data"), ("triage-picked", "value")
in_browser(
    "triage.draw",
    Output("triage-plane", "figure"),
    Input(*_FIGURE),
    Input(*_PICKED),
    Input("triage-search", "data"),
)
in_browser("triage.start", Input(*_FIGURE), Input("triage-search", "data"))
in_browser(
    "triage.hover", Input("triage-plane", "hoverData"), State(*_FIGURE), State("triage-previews", "data")
)
in_browser(
    "triage.pick",
    Input("triage-plane", "clickData"),
    Input("triage-plane", "selectedData"),
    State(*_FIGURE),
    State(*_PICKED),
)
in_browser(
    "triage.listPicked",
    Output("triage-picked", "children"),
    Output("triage-picked-title", "children"),
    Output("triage-next", "disabled"),
    Input(*_PICKED),
    Input("triage-table", "rowData"),
)
in_browser(
    "triage.find",
    Input("triage-table", "cellClicked"),
    Input("triage-list", "cellClicked"),
    prevent_initial_call=True,
)
in_browser("address.copy", Input("triage-copy", "n_clicks"), prevent_initial_call=True)
in_browser("graphs.zoom", Output("triage-zoom", "data"), Input("triage-trace", "relayoutData"), Input(*QUERY))
