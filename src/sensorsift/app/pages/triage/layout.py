"""Where everything stands on /triage."""

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.analytics.features.definitions import FEATURES
from sensorsift.analytics.features.results import Scale
from sensorsift.app.pages.wiring import SELECTION, watch
from sensorsift.components import controls as ui
from sensorsift.components.graph import graph
from sensorsift.components.table import number, sensors, table, words

PERIODS = {"shift": "Last shift", "1d": "24 hours", "7d": "7 days"}
LAYERS = {
    "arrows": "Arrows",
    "density": "Density contours",
    "hull": "Alpha-hull",
    "paths": "Assets' paths over the last shifts",
}
LASTING = {
    "none": "Only for this period",
    "1d": "Carry for a day",
    "7d": "Carry for a week",
    "30d": "Carry for 30 days",
}
STORES = [
    *watch("triage-query", *SELECTION, "features", "window", "round", "afresh"),
    *watch("triage-look", "colour", *LAYERS),
    *watch("triage-search", "sensor"),
    *(dcc.Store(f"triage-{name}") for name in ("figure", "previews", "focus", "zoom", "suggested")),
]


def layout() -> Component:
    trace = ui.card(
        html.Div(
            [
                html.Div(id="triage-trace-links", className="card-head"),
                dmc.Button("Find similar", id="triage-similar", size="compact-xs", variant="default"),
            ],
            className="corner",
        ),
        graph("triage-trace"),
        name="trace",
    )
    listing = table(
        "triage-list",
        [sensors(beside=True), words("asset", "Asset", width=120), words("why", "Why", flex=1)],
        getRowId="params.data.sensor",
    )
    return html.Div(
        [
            *STORES,
            _toolbar(),
            html.Div(id="triage-notice"),
            html.Div([_plane(), trace, _rounds(), _features()], id="triage-body", className="triage"),
            dmc.Modal(listing, id="triage-modal", size="xl", closeButtonProps={"aria-label": "Close"}),
        ]
    )


def _toolbar() -> Component:
    features = [{"value": name, "label": f.title, "meaning": f.meaning} for name, f in FEATURES.items()]
    return ui.toolbar(
        *ui.period_controls(PERIODS),
        ui.select("group", "Group", 220),
        ui.multi_select("asset", "Assets", 150, placeholder="All"),
        ui.multi_select(
            "features",
            "Features",
            215,
            data=features,
            placeholder=f"All {len(features)}",
            renderOption={"function": "optionWithMeaning"},
            comboboxProps={"width": 440, "position": "bottom-end"},
            maxDropdownHeight=520,
        ),
        ui.button("Recommend", "triage-recommend"),
        ui.folded(
            "More",
            ui.switch("afresh", "Ignore earlier shifts' exclusions"),
            ui.typed("step", "Step", 240, description="The grid's spacing, such as 5min"),
            ui.typed("window", "Window", 240, description="The features' period, in steps"),
        ),
    )


def _plane() -> Component:
    colours = [
        {"value": "asset", "label": "Asset"},
        *({"value": n, "label": f.title} for n, f in FEATURES.items()),
    ]
    return ui.card(
        ui.card_head(
            html.Div(id="triage-counts", className="counts"),
            ui.select(
                "sensor",
                "",
                150,
                placeholder="Find a sensor",
                clearable=True,
                **{"aria-label": "Find a sensor"},
            ),
            ui.select(
                "colour",
                "",
                130,
                placeholder="Colour by",
                data=colours,
                clearable=True,
                **{"aria-label": "Colour by"},
            ),
            ui.folded("Show", *(ui.switch(name, title) for name, title in LAYERS.items())),
        ),
        html.Div(id="triage-notes"),
        graph("triage-plane", tools=("lasso2d", "zoom2d", "pan2d", "resetScale2d")),
        html.Div(id="triage-preview", className="preview"),
        name="plane",
    )


def _rounds() -> Component:
    return ui.card(
        ui.card_head(
            html.H2("Rounds"),
            ui.menu(
                "Saved", dmc.MenuDropdown([], id="triage-saved", className="saved"), position="bottom-end"
            ),
            ui.button("Copy link", "triage-copy"),
        ),
        html.Div(id="triage-trail", className="trail-frame"),
        html.Div(
            [html.Small(id="triage-suggestion"), ui.button("Exclude these", "triage-accept")],
            id="triage-advice",
            className="advice",
            hidden=True,
        ),
        html.H2("To exclude", id="triage-picked-title"),
        html.Div(
            dmc.CheckboxGroup([], value=[], id="triage-picked"),
            className="checklist",
        ),
        dmc.TextInput(
            id="triage-note", placeholder="Why? (optional)", size="xs", value="", **{"aria-label": "Note"}
        ),
        dmc.Select(
            id="triage-lasting",
            size="xs",
            value="7d",
            allowDeselect=False,
            data=[{"value": value, "label": title} for value, title in LASTING.items()],
            **{"aria-label": "How long the exclusion lasts"},
        ),
        html.Div(
            [
                ui.button("Next round", "triage-next", main=True, disabled=True),
                ui.button("Undo round", "triage-undo"),
            ],
            className="actions",
        ),
        name="rounds",
    )


def _features() -> Component:
    columns = [
        sensors(beside=True, pinned="left", width=170),
        words("asset", "Asset", width=100),
        words("unit", "Unit", width=85),
        number(
            "distance", "Unusual", headerTooltip="The root of the mean squared z-score. About 1 is ordinary."
        ),
        number(
            "coverage", "Coverage", "showShare", headerTooltip="Steps with a value, of those its peers have."
        ),
        number("pc1", "PC1"),
        number("pc2", "PC2"),
    ]
    for name, feature in FEATURES.items():
        make = words if feature.scale is Scale.POSITION else number
        title = feature.title + (" (h)" if feature.scale is Scale.STEPS else "")
        columns.append(make(name, title, headerTooltip=f"{name}: {feature.meaning}"))
    return ui.card(
        ui.card_head(
            html.H2("Features"),
            html.Small("Click a row to find it on the plane."),
            ui.button("Download CSV", "triage-csv"),
        ),
        table(
            "triage-table",
            columns,
            getRowId="params.data.sensor",
            options={
                "rowSelection": {"mode": "multiRow", "headerCheckbox": False},
                "selectionColumnDef": {"pinned": "left"},
            },
            eventListeners={"selectionChanged": ["pickedInTable(params)"]},
        ),
        name="features",
    )
