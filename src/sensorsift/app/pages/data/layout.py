"""Where everything stands on /data."""

from typing import Any
from zoneinfo import available_timezones

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.app.pages.wiring import snapshot, watch
from sensorsift.components import controls as ui
from sensorsift.components.table import number, sensors, table, words
from sensorsift.plant.sensors import Kind
from sensorsift.store import settings
from sensorsift.store.files.catalog_file import COLUMNS, NUMBERS
from sensorsift.store.files.limits import UPLOAD_BYTES

STORES = [*watch("data-view", "view"), dcc.Store("data-files"), dcc.Store("data-started")]
CHOICES = {
    "order": (
        "Dates (--dayfirst, --monthfirst)",
        {
            "dayfirst": "Day first (--dayfirst)",
            "monthfirst": "Month first (--monthfirst)",
            "yearfirst": "Year first (--yearfirst)",
        },
    ),
    "decimal": ("Decimal mark (--decimal)", {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}),
    "quality": (
        "Quality codes (--quality)",
        {
            "opc-da": "OPC DA: 192 is good",
            "opc-ua": "OPC UA: 0 is good",
            "one-good": "1 is good",
            "zero-good": "0 is good",
        },
    ),
    "repeats": ("Two readings at one time", {"keep-last": "Keep the later (--keep-last)"}),
}
TYPED = {
    "unit": "Unit, where the file has none",
    "group": "Group",
    "keys": "Asset or sensor columns (--key)",
    "sheet": "Sheet (--sheet)",
    "encoding": "Encoding (--encoding)",
}
HINTS = {
    "group": "Sensors that are comparable. Without one, sensors of one unit are.",
    "driver": "The sensor that gives its load, or none.",
    "covariates": "Ambient or cooling-water sensors, separated by semicolons.",
    "min_change": "The least change that counts as a trend.",
    "hold": "How long its last value stands, such as 2h.",
    "aliases": "Other names that imports follow, separated by semicolons.",
    "formula": "Such as [Pad 1] - [Cooling water].",
}


def layout() -> Component:
    return html.Div(
        [
            *STORES,
            ui.toolbar(ui.choice("view", "", {"import": "Import", "catalog": "Catalog", "plant": "Plant"})),
            html.Div([_options(), _preview(), _history()], id="data-import", className="importing"),
            html.Div(_catalog(), id="data-catalog", className="full", hidden=True),
            html.Div(_plant(), id="data-plant", hidden=True),
        ]
    )


def _options() -> Component:
    def select(name: str, label: str, data: Any, **settings: Any) -> Component:
        return dmc.Select(id={"reading": name}, label=label, data=data, size="xs", **settings)

    zones = sorted(available_timezones() | {zone := snapshot().zone.key})
    return ui.card(
        html.H2("How to read the files"),
        select(
            "zone",
            "Zone of times without one (--tz)",
            zones,
            value=zone,
            searchable=True,
            limit=ui.OPTIONS_SHOWN,
            allowDeselect=False,
        ),
        *(
            select(
                name,
                label,
                [{"value": value, "label": title} for value, title in choices.items()],
                placeholder="Refuse" if name == "repeats" else "As the file shows",
                clearable=True,
            )
            for name, (label, choices) in CHOICES.items()
        ),
        *(
            dmc.TextInput(id={"reading": name}, label=label, size="xs", debounce=True, value="")
            for name, label in TYPED.items()
        ),
        name="options",
    )


def _preview() -> Component:
    columns = [
        words("sensor", "Sensor", flex=2),
        words("unit", "Unit", width=90),
        words("kind", "Kind", width=100),
        words("known", "In the catalog", width=125),
        *(number(name, name.title()) for name in ("readings", "replaced", "bad")),
        words("sample", "First values", flex=2),
    ]
    limit: dict[str, Any] = {"data-limit": UPLOAD_BYTES}
    words_on_zone = [
        html.B("Drop files here, or click to choose them"),
        html.Small(
            "CSV, text, xlsx or Parquet, also gzipped. Nothing is stored until you have seen the preview."
        ),
    ]
    return ui.card(
        html.Button(
            [*words_on_zone, html.Span(id="data-sending")],
            id="data-drop",
            className="drop",
            **limit,
        ),
        ui.job_status("data"),
        html.Div(id="data-message"),
        html.Div(
            [
                ui.card_head(
                    html.Div(id="data-summary", style={"flex": 1}), ui.button("Import", "data-go", main=True)
                ),
                table("data-sensors", columns),
            ],
            id="data-preview",
            className="view",
            hidden=True,
        ),
        name="dropping",
    )


def _history() -> Component:
    return ui.card(
        html.H2("Earlier imports"), html.Div(id="data-history", className="scrolls"), name="history"
    )


def _catalog() -> Component:
    columns = [
        sensors(pinned="left", width=190),
        number(
            "coverage",
            "Coverage",
            "showShare",
            headerTooltip="Of the 24 hours up to the store's newest reading.",
            cellClassRules={"attention": "params.value < 0.5"},
        ),
        words("newest", "Last reading", width=165),
    ]
    for name in (
        "unit",
        "asset",
        "group",
        "suggested",
        *(name for name in COLUMNS[1:] if name not in ("unit", "asset", "group")),
    ):
        wide = name in ("description", "group", "formula", "suggested")
        column = words(
            name,
            name.replace("_", " ").capitalize(),
            width=200 if wide else 100 if name in NUMBERS else 115,
            editable=name != "suggested",
            headerTooltip=HINTS.get(name),
        )
        if name == "kind":
            column |= {"cellEditor": "agSelectCellEditor", "cellEditorParams": {"values": list(Kind)}}
        if name == "unit":
            column |= {"cellClassRules": {"odd": "params.data.odd"}}
        columns.append(column)
    formula = ui.dialog(
        "data-formula-dialog",
        "Add a calculated sensor",
        *(
            dmc.TextInput(id=f"data-new-{name.lower()}", label=name, size="xs", value="")
            for name in ("Name", "Unit", "Formula")
        ),
        html.Small(
            "Such as [Pad 1] - [Cooling water]. With + - * / ** and "
            "abs, sqrt, exp, log, log10, min, max, mean, median, sum, spread."
        ),
        ui.button("Add sensor", "data-formula-add", main=True),
    )
    return ui.card(
        ui.card_head(
            html.Small("Double-click a cell to edit it. An edit takes effect at once."),
            dmc.TextInput(id="data-filter", placeholder="Filter", size="xs", **{"aria-label": "Filter"}),
            ui.button("Accept suggestions", "data-accept"),
            ui.button("Add a calculated sensor", "data-formula-open"),
            ui.button("Download CSV", "data-csv"),
        ),
        html.Div(id="data-notes"),
        table(
            "data-grid",
            columns,
            getRowId="params.data.sensor",
            options={"stopEditingWhenCellsLoseFocus": True},
        ),
        formula,
    )


def _plant() -> Component:
    plant = snapshot()
    zone = settings.zone_name(plant.db)
    return ui.card(
        html.H2("Plant time and shifts"),
        dmc.Select(
            id="data-zone",
            label="Time zone",
            description="Stored readings keep their moments.",
            data=sorted(available_timezones() | {zone}),
            value=zone,
            searchable=True,
            limit=ui.OPTIONS_SHOWN,
            allowDeselect=False,
            size="xs",
        ),
        dmc.TextInput(
            id="data-shifts",
            label="Shifts start at",
            description="Such as 07:00, 19:00. Signed handovers keep their times.",
            value=str(plant.shifts),
            size="xs",
        ),
        ui.button("Save", "data-plant-save", main=True),
        name="narrow",
    )
