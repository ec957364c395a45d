"""Where everything stands on /."""

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.app.pages.wiring import watch
from sensorsift.app.workflows.reviewing import VERDICTS
from sensorsift.components import controls as ui
from sensorsift.components.table import sensors, table, words

STORES = [
    *watch("overview-query", "at", "all"),
    *(dcc.Store(f"overview-{name}") for name in ("view", "subject")),
]


def layout() -> Component:
    top = html.Div(
        [
            html.Div(id="overview-fresh", className="fresh", role="status"),
            ui.time_picker(
                ui.bound("at"),
                "",
                w=190,
                placeholder="View as of a past time",
                clearable=True,
                debounce=True,
                **{"aria-label": "View as of"},
            ),
        ],
        className="card-head",
    )
    findings = ui.card(
        ui.card_head(html.H2("Looking for findings", id="overview-counts"), ui.job_status("overview")),
        html.Div(id="overview-lines", className="scrolls"),
    )
    side = [
        html.Div(id="overview-handovers"),
        html.Div(id="overview-asks"),
        ui.card(html.H2("Assets"), html.Div(id="overview-map", className="view"), name="map"),
        ui.card(html.H2("Live feed"), html.Div(id="overview-watcher", className="wraps")),
        ui.card(html.H2("Not being watched"), html.Div(id="overview-unwatched", className="counts")),
    ]
    review = ui.dialog(
        "overview-review",
        "",
        html.Div(id="overview-reason"),
        dmc.SegmentedControl(
            id="overview-verdict", data=list(VERDICTS), size="xs", **{"aria-label": "Verdict"}
        ),
        dmc.TextInput(id="overview-note", label="Note", size="xs", value=""),
        dmc.Checkbox(id="overview-exclude", label="Exclude for a week. Limits are still checked.", size="xs"),
        ui.button("Save verdict", "overview-save", main=True),
        size="lg",
    )
    listing = ui.dialog(
        "overview-dialog",
        "",
        html.Div(
            table(
                "overview-list",
                [sensors(flex=1), words("asset", "Asset", width=110), words("why", "", flex=2)],
            )
        ),
        size="xl",
    )
    body = html.Div([findings, html.Div(side, className="view")], className="overview")
    return html.Div(
        [
            *STORES,
            dcc.Interval("overview-clock", 30_000),
            dcc.Interval("overview-pulse", 10_000),
            top,
            body,
            review,
            listing,
        ]
    )
