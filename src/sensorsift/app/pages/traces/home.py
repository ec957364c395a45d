"""Beside the plot on /traces: the events in view, and one sensor's entry and history."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, set_props
from dash.development.base_component import Component

from sensorsift.app.pages.traces.plots import QUERY, SHOWN, in_view
from sensorsift.app.pages.wiring import changed, go, on_click, snapshot, tell, who
from sensorsift.app.workflows import renaming
from sensorsift.app.workflows.coverage import coverage
from sensorsift.app.workflows.excluding import exclude, in_force
from sensorsift.app.workflows.history import history_of
from sensorsift.app.workflows.logbook import is_out_of_service, remove_event
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.components import links, rounds
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query
from sensorsift.plant.time import show_time
from sensorsift.store.files.catalog_file import to_row

MOST_EVENTS = 100


@callback(Output("traces-home", "children"), Input(*SHOWN))
def show_home(shown: dict[str, Any] | None) -> list[Component | None] | None:
    if not shown or len(shown["names"]) > 1:
        return None
    plant, [sensor], period = in_view(shown)
    share, newest = coverage(plant, [sensor], period)[0]
    entry = {
        name.replace("_", " "): f"{value:g}" if isinstance(value, float) else value
        for name, value in (
            to_row(sensor) | {"group": sensor.peer_group, "attached table": sensor.source}
        ).items()
        if value not in ("", None) and name != "sensor"
    }
    entry |= {
        "coverage in view": f"{int(100 * share)}%",
        "last reading": "never" if newest is None else show_time(newest, plant.zone),
    }
    standing = in_force(plant, _present(plant) + 1).get(sensor.name)
    deeds = [
        html.Li(
            [
                dcc.Link(deed.what, href=rounds.link(deed.round)) if deed.round else deed.what,
                html.Q(deed.note) if deed.note else None,
                html.Small(f"{deed.who}, {show_time(deed.at, plant.zone)}"),
            ]
        )
        for deed in history_of(plant, sensor)
    ]
    actions = [
        dcc.Link("Its trend", href=links.to_trend(sensor.name)),
        dcc.Link("Edit", href="/data?view=catalog"),
        ui.button("Rename or merge", {"rename": "open"}),
    ]
    return [
        html.H2(sensor.name),
        *ui.notes(["Out of service."] * is_out_of_service(plant, sensor, period)),
        *(
            [
                html.Div(
                    [
                        f"Excluded until {show_time(standing.until, plant.zone)} ",
                        ui.button("Take back in", {"readmit": sensor.name}),
                    ]
                )
            ]
            if standing
            else []
        ),
        ui.facts(entry),
        html.Div(actions, className="card-head"),
        html.H2("Decisions"),
        html.Ol(deeds, className="trail") if deeds else html.Small("None yet."),
    ]


@callback(Output("traces-events", "children"), Input(*SHOWN))
def show_events(shown: dict[str, Any] | None) -> Component:
    if not shown:
        return html.Small("None.")
    plant, sensors, period = in_view(shown)
    events = plant.events_of(sensors, period)[::-1]
    items = [
        html.Li(
            [
                event.describe(plant.zone),
                " ",
                ui.asking("Remove", f"Added by {event.who}.", {"remove": event.id}),
            ]
        )
        for event in events[:MOST_EVENTS]
    ]
    items += [html.Li(f"Zoom in to see {len(events) - MOST_EVENTS:,} more.")] * (len(events) > MOST_EVENTS)
    return html.Ol(items, className="trail") if items else html.Small("None.")


def _present(plant: Snapshot) -> int:
    """Exclusions count in the data's time."""
    return max(plant.newest(plant.sensors).values(), default=0)


@on_click({"readmit": ALL})
def readmit() -> None:
    plant = snapshot()
    exclude(plant, [ctx.triggered_id["readmit"]], _present(plant), 0, "", who())
    changed()


@on_click({"remove": ALL})
def remove() -> None:
    remove_event(snapshot(), ctx.triggered_id["remove"], who())
    changed()


@on_click({"rename": ALL}, State(*SHOWN))
def open_rename_form(shown: dict[str, Any]) -> None:
    set_props("traces-rename-dialog", {"opened": True})
    set_props("traces-new-name", {"value": shown["names"][0]})
    set_props("traces-heir", {"data": list(snapshot().by_name), "value": None})


@on_click("traces-rename", State("traces-new-name", "value"), State(*SHOWN), State(*QUERY))
def rename(name: str, shown: dict[str, Any], query: Query) -> None:
    renaming.rename(snapshot(), shown["names"][0], name)
    _go_on_as(name.strip(), query, "Renamed.")


@on_click("traces-merge", State("traces-heir", "value"), State(*SHOWN), State(*QUERY))
def merge(name: str | None, shown: dict[str, Any], query: Query) -> None:
    if not name:
        raise BadInput("Choose the sensor that it is to become a part of.")
    hidden = renaming.merge(snapshot(), shown["names"][0], name)
    _go_on_as(
        name, query, "Merged." + f" At {hidden:,} times the two differ; there {name} shows." * bool(hidden)
    )


def _go_on_as(name: str, query: Query, message: str) -> None:
    set_props("traces-rename-dialog", {"opened": False})
    tell(message)
    go({**query, "sensors": [name]})
