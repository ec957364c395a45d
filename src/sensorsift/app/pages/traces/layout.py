"""Where everything stands on /traces."""

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.app.pages.wiring import SELECTION, watch
from sensorsift.components import controls as ui
from sensorsift.components.graph import graph
from sensorsift.components.table import number, sensors, table, words

PERIODS = {"shift": "Last shift", "1d": "24 hours", "7d": "7 days", "366d": "A year"}
VIEWS = {"time": "Over time", "pairs": "One against another", "heat": "Heat map"}
OVERLAYS = {"shift": "The shift before", "1d": "The day before", "7d": "The week before"}
STORES = [
    *watch("traces-query", *SELECTION, "view", "earlier", "earlier_from", "relative", "mark"),
    *watch("traces-period", "from", "to", "last"),
    *(dcc.Store(f"traces-{name}") for name in ("zoom", "shown")),
]


def layout() -> Component:
    toolbar = ui.toolbar(
        *ui.period_controls(PERIODS),
        ui.multi_select("sensors", "Sensors", 690, placeholder="Search by name or description"),
    )
    overlay = [
        ui.select(
            "earlier",
            "",
            150,
            placeholder="Overlay",
            clearable=True,
            data=[{"value": v, "label": t} for v, t in OVERLAYS.items()],
            **{"aria-label": "Overlay an earlier period"},
        ),
        ui.time_picker(
            ui.bound("earlier_from"),
            "",
            w=165,
            placeholder="or overlay from",
            clearable=True,
            debounce=True,
            **{"aria-label": "Overlay from"},
        ),
        ui.switch("mark", "Drag to add an event"),
    ]
    heat = [
        ui.select("group", "", 210, **{"aria-label": "Group"}),
        ui.multi_select("asset", "", 140, placeholder="All assets", **{"aria-label": "Assets"}),
        ui.switch("relative", "Less each one's median"),
    ]
    head = ui.card_head(
        ui.choice("view", "", VIEWS),
        html.Div(overlay, id="traces-time-controls", className="card-head"),
        html.Div(heat, id="traces-heat-controls", className="card-head", hidden=True),
        ui.button("Download", "traces-csv"),
    )
    columns = [
        sensors(flex=1),
        words("unit", "Unit", width=90),
        *(
            number(name, title)
            for name, title in {
                "readings": "Readings",
                "bad": "Bad",
                "min": "Lowest",
                "mean": "Mean",
                "max": "Highest",
                "sd": "Std dev",
                "last": "Last",
            }.items()
        ),
    ]
    plot = ui.card(
        head, graph("traces-graph"), html.Div(table("traces-statistics", columns), className="statistics")
    )
    side = ui.card(
        html.Div(id="traces-home"),
        ui.card_head(html.H2("Events in view"), ui.button("Add", "traces-event")),
        html.Div(id="traces-events"),
        ui.dialog(
            "traces-rename-dialog",
            "Rename or merge",
            html.Div(
                "It keeps its readings, trend and decisions, and imports still follow its present name."
            ),
            dmc.TextInput(id="traces-new-name", label="New name", size="xs", value=""),
            ui.button("Rename", "traces-rename", main=True),
            dmc.Select(
                id="traces-heir",
                label="Or make it a part of",
                size="xs",
                searchable=True,
                limit=ui.OPTIONS_SHOWN,
                description="This cannot be undone.",
            ),
            ui.button("Merge", "traces-merge"),
        ),
        name="scrolls",
    )
    return html.Div([*STORES, toolbar, html.Div([plot, side], className="traces")])
