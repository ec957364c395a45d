"""Where everything stands on /handover."""

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.app.pages.wiring import watch
from sensorsift.components import controls as ui

STORES = [
    *watch("handover-query", "at"),
    *(dcc.Store(f"handover-{name}") for name in ("moment", "refers", "talk-stamp")),
]
KINDS = {"note": "Note", "action": "Action", "question": "Question"}


def layout() -> Component:
    toolbar = ui.toolbar(
        ui.time_picker(
            ui.bound("at"),
            "",
            w=180,
            placeholder="Go to a shift",
            debounce=True,
            clearable=True,
            **{"aria-label": "Go to a shift"},
        ),
        html.Div(id="handover-nearby", className="card-head grows"),
        ui.button("Search past handovers", "handover-search-open"),
        ui.button("Download to print", "handover-download"),
        dcc.Link("Shifts and time zone", href="/data?view=plant"),
    )
    # The frame runs no script and has no origin, whatever a stored report may hold.
    report = ui.card(
        ui.job_status("handover"),
        html.Div(id="handover-notice"),
        html.Iframe(id="handover-report", title="The report", sandbox="", className="report"),
    )
    talk = ui.card(
        html.H2(id="handover-state"),
        html.Div(id="handover-step", className="actions"),
        html.Div(id="handover-remarks", className="scrolls grows"),
        dmc.SegmentedControl(
            id="handover-kind",
            data=[{"value": v, "label": t} for v, t in KINDS.items()],
            value="note",
            size="xs",
            **{"aria-label": "What to add"},
        ),
        dmc.Autocomplete(
            id="handover-subject", size="xs", value="", limit=ui.OPTIONS_SHOWN, label="Owner", display="none"
        ),
        dmc.Textarea(
            id="handover-text", size="xs", value="", label="Note", autosize=True, minRows=3, maxRows=8
        ),
        ui.button("Add", "handover-add"),
    )
    search = ui.dialog(
        "handover-search",
        "Past handovers",
        dmc.TextInput(
            id="handover-words",
            placeholder="A sensor, an asset or any words",
            size="xs",
            value="",
            debounce=300,
            **{"aria-label": "Search"},
        ),
        html.Div(id="handover-found"),
        size="lg",
    )
    return html.Div(
        [
            *STORES,
            dcc.Interval("handover-poll", 5000),
            toolbar,
            html.Div([report, talk], className="handover"),
            search,
        ]
    )
