"""/health: an asset against its own healthy past."""

from contextlib import suppress
from typing import Any

import numpy as np
from dash import Input, Output, State, callback, dcc, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sensorsift.analytics.traces.thinning import thin
from sensorsift.app.pages.wiring import (
    CHANGED,
    FRESH,
    changed,
    go,
    in_browser,
    on_click,
    on_look,
    show_controls,
    snapshot,
    tell,
    watch,
    who,
    zoomed,
)
from sensorsift.app.workflows import baselining
from sensorsift.app.workflows import health as workflow
from sensorsift.app.workflows.health import Health
from sensorsift.app.workflows.selecting import select_period, with_readings
from sensorsift.app.workflows.traces import read_traces
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.components import links
from sensorsift.components.comparisons import stacked_figure
from sensorsift.components.graph import GREY, Figure, blank, graph
from sensorsift.components.health import density_figure, index_figure
from sensorsift.components.spans import bands
from sensorsift.errors import BadInput
from sensorsift.plant.readings import Readings
from sensorsift.plant.selection import Query, Selection, first
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import DAY, Period, iso, parse_time, show_time
from sensorsift.store import baselines

QUERY = ("health-query", "data")
STORES = [
    *watch("health-query", "asset", "sensor", "from", "to", "last", "method", "healthy_from", "healthy_to"),
    dcc.Store("health-zoom"),
    dcc.Store("health-drawn"),
]
SHOWN_SENSORS = 3
WORDS = ("unknown: it was stopped, or readings are missing", "normal", "in a fault", "past a limit")


def layout() -> Component:
    toolbar = ui.toolbar(
        *ui.period_controls({"7d": "7 days", "30d": "30 days", "366d": "A year"}),
        ui.select("asset", "Asset", 160, placeholder="All sensors"),
        ui.choice("method", "Method", {"density": "Density", "pca": "PCA (T² and Q)"}),
        ui.button("Proposed baseline", "health-propose"),
        ui.button("Save baseline", "health-save", main=True),
        ui.button("Stop watching", "health-withdraw"),
    )
    top = ui.card(
        html.P(id="health-headline", className="headline"),
        html.Div(id="health-about"),
        graph("health-index", tools=("select2d", "zoom2d", "resetScale2d")),
        name="wide",
    )
    moment = ui.card(html.Div(id="health-moment"), graph("health-traces", tools=()))
    return html.Div(
        [
            *STORES,
            toolbar,
            html.Div([top, moment, ui.card(graph("health-density", tools=()))], className="health"),
        ]
    )


def _selection(plant: Snapshot, query: Query) -> tuple[str, Selection]:
    """The chosen asset, else that of the sensor in view, else one that is being watched, else the first."""
    sensor = plant.known_as.get(first(query, "sensor"))
    choices = (
        first(query, "asset"),
        sensor.asset if sensor else "",
        *workflow.saved_baselines(plant),
        *plant.assets,
    )
    asset = next(filter(None, choices), "")
    return asset, Selection.parse({**query, "asset": [asset]}, plant.zone)


def _health(plant: Snapshot, query: Query) -> tuple[Health, str]:
    """With where its baseline comes from."""
    asset, selection = _selection(plant, query)
    edges = [
        parse_time(edge, plant.zone)
        for name in ("healthy_from", "healthy_to")
        if (edge := first(query, name))
    ]
    healthy = Period(*edges) if len(edges) == 2 else None
    baseline, origin = workflow.choose_baseline(plant, asset, selection, healthy, first(query, "method"))
    return workflow.assess_selection(plant, selection, baseline), origin


@callback(
    Output("health-headline", "children"),
    Output("health-about", "children"),
    Output("health-index", "figure"),
    Output("health-drawn", "data"),
    Input(*QUERY),
    Input("health-zoom", "data"),
    Input(*CHANGED),
    Input(*FRESH),
)
def show_health(query: Query | None, zoom: list[float] | None, *_: object) -> tuple[Any, ...]:
    if query is None:
        raise PreventUpdate
    plant = snapshot()
    asset, selection = _selection(plant, query)
    shown: ui.Shown = {
        "asset": {"value": asset or None, "data": plant.assets},
        "last": {"value": first(query, "last")},
    }
    set_props("health-withdraw", {"disabled": asset not in workflow.saved_baselines(plant)})
    try:
        health, origin = _health(plant, query)
    except BadInput as error:
        show_controls(shown | {"method": {"value": first(query, "method", "density")}})
        set_props("health-save", {"disabled": True})
        return str(error), None, _without_index(plant, selection, zoom), None
    baseline, period = health.baseline, zoomed(zoom, health.period)
    shown |= {"method": {"value": "density" if baseline.model.density else "pca"}}
    show_controls(shown | ui.show_period(health.period, first(query, "last"), plant.zone))
    scored = Readings.good(health.times, health.index)[np.isfinite(health.ratios)].within(period)
    index = thin(Sensor("Health index"), scored, period, baseline.step)
    failures = health.times[
        (health.codes == workflow.STATES.index("failure"))
        & (health.times >= period.start)
        & (health.times < period.end)
    ]
    failures = failures[np.unique((failures - period.start) * 400.0 // period.length, return_index=True)[1]]
    figure = index_figure(
        index,
        read_traces(plant, health.sensors[:1], period)[0],
        failures,
        baseline.period,
        period,
        plant.zone,
    )
    loads = (
        f"Load is removed from {len(baseline.loads)} of {len(health.sensors)} sensors: "
        "those whose catalog entry names a driver."
    )
    about = html.Small(
        f"Baseline, in green: {baseline.period.describe(plant.zone)}. {origin}. Drag to choose another. {loads}"
    )
    state = f"On {show_time(int(health.times[-1]), plant.zone)}, {asset or 'the machine'} was {WORDS[health.codes[-1]]}"
    set_props("health-save", {"disabled": False})
    headline = f"{state}. {workflow.outlook(health)}"
    return headline, [about, *ui.notes(list(baseline.warnings))], figure, [period.start, period.end]


def _without_index(plant: Snapshot, selection: Selection, zoom: list[float] | None) -> Figure:
    """A trace to drag a baseline over."""
    with suppress(BadInput):
        guide = baselining.watched_sensors(plant, selection)[:1]
        period = zoomed(zoom, with_readings(plant, guide, select_period(plant, guide, selection, 366 * DAY)))
        return index_figure(
            None, read_traces(plant, guide, period)[0], np.empty(0, np.int64), None, period, plant.zone
        )
    return blank()


@callback(
    Output("health-moment", "children"),
    Output("health-traces", "figure"),
    Output("health-density", "figure"),
    Input("health-drawn", "data"),
    Input("health-index", "clickData"),
    State(*QUERY),
)
def show_moment(
    drawn: list[int] | None, click: dict[str, Any] | None, query: Query
) -> tuple[Any, Figure, Figure]:
    """The clicked moment, else the last with an index."""
    if not drawn:
        return None, blank(), blank()
    health, period = _health(plant := snapshot(), query)[0], Period(*drawn)
    known = np.flatnonzero(np.isfinite(health.ratios))
    row = (
        int(np.abs(health.times - click["points"][0]["x"] * 1000).argmin())
        if click
        else int(known[-1] if len(known) else 0)
    )
    shares, time = dict(list(health.contributions(row).items())[:SHOWN_SENSORS]), int(health.times[row])
    words: list[Any] = [html.B(f"At {show_time(time, plant.zone)}: {workflow.STATES[health.codes[row]]}. ")]
    for sensor, share in shares.items():
        words += [dcc.Link(sensor.name, href=links.to_traces([sensor.name], period)), f" {share:.0%}  "]
    traces = blank("Nothing was scored then.")
    if shares:
        traces = stacked_figure(read_traces(plant, list(shares), period), [], "", period, plant.zone)
        traces["layout"]["shapes"].append(bands([(time, time)], GREY, 1, outline=1.5))
    return [*words, html.Small("Click the index for another moment.")], traces, _density(health, row)


def _density(health: Health, row: int) -> Figure:
    model = health.baseline.model
    if (density := model.density) is None:
        return blank("PCA monitoring has no density.")
    reach = 3 * density.width
    mesh = np.linspace(density.centres.min(axis=0) - reach, density.centres.max(axis=0) + reach, 50).T.copy()
    places = np.stack(np.meshgrid(*mesh), axis=-1)
    heights = np.exp(density.log_at(places.reshape(-1, len(mesh)))).reshape(places.shape[:-1])
    place = None if np.isnan(health.ratios[row]) else model.reduced(health.values[row])[: len(mesh)]
    return density_figure(mesh, heights, density.centres, density.weights, place)


def _with_baseline(query: Query, healthy: Period | None) -> Query:
    kept = {name: values for name, values in query.items() if not name.startswith("healthy_")}
    return kept | (
        {"healthy_from": [iso(healthy.start)], "healthy_to": [iso(healthy.end)]} if healthy else {}
    )


@callback(Input("health-index", "selectedData"), State(*QUERY), prevent_initial_call=True)
def choose_baseline(dragged: dict[str, Any] | None, query: Query) -> None:
    if dragged and "range" in dragged:
        go(_with_baseline(query, zoomed(dragged["range"]["x"], Period(0, 0))))


@on_look("health-propose", State(*QUERY))
def propose(query: Query) -> None:
    plant = snapshot()
    go(_with_baseline(query, baselining.propose_baseline(plant, _selection(plant, query)[1])))


@on_click("health-save", State(*QUERY))
def save(query: Query) -> None:
    plant = snapshot()
    asset = _selection(plant, query)[0]
    baselines.save(plant.db, asset, _health(plant, query)[0].baseline.as_data(), who())
    tell("Saved. Its faults will show on the overview and in handovers.")
    go({**_with_baseline(query, None), "asset": [asset], "method": []})
    changed()


@on_click("health-withdraw", State(*QUERY))
def withdraw(query: Query) -> None:
    plant = snapshot()
    baselines.save(plant.db, _selection(plant, query)[0], None, who())
    changed()


in_browser("graphs.zoom", Output("health-zoom", "data"), Input("health-index", "relayoutData"), Input(*QUERY))
