"""The catalog as an editable grid on /data."""

from typing import Any

import pandas as pd
from dash import Input, Output, State, callback, set_props
from dash.exceptions import PreventUpdate

from sensorsift.analytics.naming import odd_units, suggest_places
from sensorsift.app import access
from sensorsift.app.pages.wiring import (
    CHANGED,
    changed,
    in_browser,
    on_click,
    on_look,
    send_csv,
    snapshot,
    tell,
)
from sensorsift.app.workflows.cataloguing import edit_catalog
from sensorsift.app.workflows.coverage import Coverage, coverage
from sensorsift.app.workflows.workspace import Snapshot, remembered
from sensorsift.components import controls as ui
from sensorsift.errors import BadInput
from sensorsift.plant.accounts import Access
from sensorsift.plant.selection import Query, first
from sensorsift.plant.sensors import checked_name
from sensorsift.plant.time import to_datetime
from sensorsift.store.files.catalog_file import COLUMNS, parse_typed, to_row


@callback(
    Output("data-grid", "rowData"),
    Output("data-notes", "children"),
    Output("data-accept", "disabled"),
    Input("data-view", "data"),
    Input(*CHANGED),
)
def show_catalog(query: Query | None, _: object) -> tuple[list[dict[str, Any]], Any, bool]:
    if first(query or {}, "view") != "catalog":
        raise PreventUpdate
    plant = snapshot()
    suggested, odd = suggest_places(plant.sensors), odd_units(plant.sensors)
    rows = [
        {
            **to_row(sensor),
            "coverage": share,
            "newest": "never"
            if newest is None
            else f"{to_datetime(newest).astimezone(plant.zone):%Y-%m-%d %H:%M %Z}",
            "suggested": ", ".join(
                f"{field} {value}" for field, value in suggested.get(sensor.name, {}).items()
            ),
            "odd": sensor.name in odd,
        }
        for sensor, (share, newest) in zip(plant.sensors, _coverage(plant), strict=True)
    ]
    notes = [
        f"{name} is in {plant.by_name[name].unit or 'no unit'}, "
        f"and most of {plant.by_name[name].group} in {usual or 'no unit'}."
        for name, usual in odd.items()
    ]
    return (
        rows,
        ui.notes(notes[:3] + [f"So it is with {len(notes) - 3} more."] * (len(notes) > 3)),
        not suggested,
    )


@remembered
def _coverage(plant: Snapshot) -> list[Coverage]:
    return coverage(plant, plant.sensors)


@callback(Input("data-grid", "cellValueChanged"), prevent_initial_call=True)
def edit(cells: list[dict[str, Any]] | None) -> None:
    """The grid is drawn again either way, which takes a refused edit back."""
    if not cells:
        raise PreventUpdate
    changed()
    access.require(Access.ENGINEER)
    plant = snapshot()
    changes: dict[str, dict[str, Any]] = {}
    for cell in cells:
        text = "" if cell.get("value") is None else str(cell["value"])
        changes.setdefault(plant.sensor(cell["rowId"]).name, {})[cell["colId"]] = parse_typed(
            cell["colId"], text
        )
    edit_catalog(plant, changes)


@on_click("data-accept", State("data-grid", "virtualRowData"))
def accept_suggestions(shown: list[dict[str, Any]]) -> None:
    """Those of the rows that the filters let through."""
    plant, names = snapshot(), {row["sensor"] for row in shown}
    edits = edit_catalog(
        plant, {name: fields for name, fields in suggest_places(plant.sensors).items() if name in names}
    )
    tell(f"{len(edits.changed):,} sensors changed.")
    changed()


@on_click("data-formula-open")
def open_formula_form() -> None:
    set_props("data-formula-dialog", {"opened": True})


@on_click("data-formula-add", *(State(f"data-new-{name}", "value") for name in ("name", "unit", "formula")))
def add_calculated_sensor(name: str, unit: str, formula: str) -> None:
    plant, name = snapshot(), checked_name(name)
    if name in plant.known_as or not formula.strip():
        raise BadInput("A calculated sensor needs a formula, and a name that no other sensor has.")
    edit_catalog(
        plant, {name: {"unit": parse_typed("unit", unit), "formula": parse_typed("formula", formula)}}
    )
    set_props("data-formula-dialog", {"opened": False})
    tell(f"Added {name}.")
    changed()


@on_look("data-csv")
def download() -> None:
    send_csv("catalog.csv", pd.DataFrame([to_row(sensor) for sensor in snapshot().sensors], columns=COLUMNS))


in_browser("table.filter", Input("data-filter", "value"), State("data-grid", "id"), prevent_initial_call=True)
