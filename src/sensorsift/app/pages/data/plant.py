"""The choice of view on /data, and the plant's settings."""

from dash import Input, Output, State, callback

from sensorsift.app.pages.wiring import on_click, show_controls, tell, workspace
from sensorsift.plant.accounts import Access
from sensorsift.plant.selection import Query, first
from sensorsift.plant.shifts import Shifts, parse_starts
from sensorsift.plant.time import parse_zone
from sensorsift.store import settings

VIEWS = ("import", "catalog", "plant")


@callback([Output(f"data-{name}", "hidden") for name in VIEWS], Input("data-view", "data"))
def choose_view(query: Query | None) -> list[bool]:
    view = first(query or {}, "view")
    view = view if view in VIEWS else VIEWS[0]
    show_controls({"view": {"value": view}})
    return [name != view for name in VIEWS]


@on_click("data-plant-save", State("data-zone", "value"), State("data-shifts", "value"), role=Access.ADMIN)
def save_settings(zone: str, starts: str) -> None:
    shifts = Shifts(parse_zone(zone), parse_starts(starts))
    settings.change(workspace().db, zone=shifts.zone.key, shifts=str(shifts))
    overruled = f" This server was started with the zone {workspace().zone.key}, which it keeps." * (
        workspace().zone != shifts.zone
    )
    tell(f"Saved.{overruled}")
