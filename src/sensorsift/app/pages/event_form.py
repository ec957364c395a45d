"""The dialog for adding an event, which any page can open."""

import dash_mantine_components as dmc
from dash import State, dcc, html, set_props
from dash.development.base_component import Component

from sensorsift.app.pages.wiring import changed, on_click, snapshot, tell, who
from sensorsift.app.workflows.logbook import add_events
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.errors import BadInput
from sensorsift.plant.events import USUAL_KINDS, Event
from sensorsift.plant.sensors import Sensor
from sensorsift.plant.time import SECOND, parse_time

FIELDS = ("kind", "asset", "time", "end", "note")


def layout() -> Component:
    form = ui.dialog(
        "event-form",
        "Add an event",
        dmc.Select(id="event-kind", label="Kind", size="xs", data=list(USUAL_KINDS), allowDeselect=False),
        dmc.Select(
            id="event-asset",
            label="Asset",
            size="xs",
            placeholder="The whole plant",
            clearable=True,
            searchable=True,
            limit=ui.OPTIONS_SHOWN,
        ),
        dmc.Group(
            [
                ui.time_picker("event-time", "From"),
                ui.time_picker("event-end", "To (optional)", clearable=True),
            ],
            grow=True,
        ),
        dmc.TextInput(id="event-note", label="Note", size="xs"),
        html.Small("Maintenance restarts a trend. An asset that is out of service is not analysed."),
        ui.button("Add event", "event-add", main=True),
    )
    return html.Div([form, dcc.Store("event-offered")])


def offer(plant: Snapshot, sensors: list[Sensor], kind: str, time: int, end: int | None = None) -> None:
    """Open the dialog, on the asset of these sensors if they share one."""
    owners = {sensor.asset or sensor.name for sensor in sensors}
    assets = [*plant.assets, *sorted(owners.difference(plant.assets))]
    set_props("event-form", {"opened": True})
    set_props("event-kind", {"value": kind})
    set_props("event-asset", {"data": assets, "value": owners.pop() if len(owners) == 1 else None})
    set_props("event-time", {"value": ui.picker_value(time, plant.zone), "label": f"From ({plant.zone.key})"})
    set_props("event-end", {"value": end and ui.picker_value(end, plant.zone)})
    set_props("event-note", {"value": ""})
    set_props(
        "event-offered", {"data": {ui.picker_value(t, plant.zone): t - t % SECOND for t in (end, time) if t}}
    )


@on_click("event-add", State("event-offered", "data"), *(State(f"event-{name}", "value") for name in FIELDS))
def add_event(
    offered: dict[str, int], kind: str, asset: str | None, time: str | None, end: str | None, note: str
) -> None:
    """A wall time that was offered keeps its moment, also in the hour that the clocks repeat."""
    plant = snapshot()
    if not time:
        raise BadInput("Choose when the event began.")
    start, stop = (offered.get(text) or parse_time(text, plant.zone) for text in (time, end or time))
    add_events(plant, [Event(start, stop if end else None, asset or "", kind, note)], who())
    set_props("event-form", {"opened": False})
    tell("Event added.")
    changed()
