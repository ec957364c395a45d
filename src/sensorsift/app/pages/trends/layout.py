"""Where everything stands on /trends."""

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.app.pages.wiring import SELECTION, watch
from sensorsift.app.workflows.tuning import PARAMETERS
from sensorsift.components import controls as ui
from sensorsift.components.graph import graph
from sensorsift.components.table import sensors, table, words
from sensorsift.plant.rules import EXAMPLES, MEASURES

PERIODS = {"30d": "30 days", "91d": "3 months", "366d": "A year"}
STORES = [
    *watch("trends-scope", *SELECTION, "method"),
    *watch("trends-query", *SELECTION, *PARAMETERS, "sensor", "view"),
    *(dcc.Store(f"trends-{name}") for name in ("leader", "panel", "zoom", "bands-zoom")),
]


def layout() -> Component:
    methods = [
        {
            "value": "robust",
            "label": "Robust",
            "meaning": "Removes load and season, and allows for slow noise.",
        },
        {"value": "published", "label": "Published", "meaning": "The textbook test on the steady windows."},
        {"value": "plain", "label": "Plain", "meaning": "The textbook test on every reading."},
    ]
    method = ui.select(
        "method",
        "Method",
        130,
        data=methods,
        searchable=False,
        renderOption={"function": "optionWithMeaning"},
        comboboxProps={"width": 420},
    )
    return html.Div(
        [
            *STORES,
            ui.toolbar(*ui.period_controls(PERIODS), *ui.scope_controls(), method),
            html.Div([_ranking(), _panel()], className="trends"),
        ]
    )


def _ranking() -> Component:
    attention = {"attention": "params.data.trending"}
    columns = [
        sensors(beside=True, flex=1, tooltipField="reason", filter=False),
        words("short", "Trend", width=195, tooltipField="reason", cellClassRules=attention, filter=False),
    ]
    return ui.card(
        ui.card_head(html.H2("Most urgent first"), ui.button("Download CSV", "trends-csv")),
        html.Small(id="trends-counts"),
        ui.job_status("trends"),
        table(
            "trends-table",
            columns,
            getRowId="params.data.sensor",
            options={
                "suppressNoRowsOverlay": True,
                "rowSelection": {"mode": "singleRow", "checkboxes": False},
            },
        ),
        name="ranking",
    )


def _panel() -> Component:
    head = ui.card_head(
        dmc.Group(
            [
                ui.select("sensor", "", 250, placeholder="Find a sensor", **{"aria-label": "Sensor"}),
                ui.choice("view", "", {"trend": "Trend", "conditions": "Conditions", "forecast": "Forecast"}),
            ],
            gap="xs",
        ),
        dcc.Link("Open this sensor", href="/traces", id="trends-home"),
        ui.button("Add maintenance", "trends-maintenance"),
    )
    trend = [
        html.P(id="trends-headline", className="headline"),
        html.Small(id="trends-removed"),
        graph("trends-graph"),
        html.Details([html.Summary("Statistics"), html.Div(id="trends-statistics")]),
    ]
    return ui.card(
        head,
        _settings(),
        html.Div(id="trends-notice"),
        html.Div(trend, id="trends-trend", className="view", hidden=True),
        html.Div(_conditions(), id="trends-conditions", className="view", hidden=True),
        html.Div(_forecast(), id="trends-forecast", className="view", hidden=True),
    )


def _settings() -> Component:
    choices = {
        "sensor": "Save for this sensor",
        "group": "Save for its group",
        "forget": "Forget this sensor's settings",
    }
    menu = dmc.MenuDropdown([dmc.MenuItem(title, id={"save": name}) for name, title in choices.items()])
    return html.Div(
        [
            ui.select("driver", "Driver (load)", 190, clearable=True),
            ui.multi_select("covariate", "Covariates (surroundings)", 200),
            ui.typed("window", "Window", 84),
            ui.folded(
                "More",
                ui.typed("eta3", "eta3", 260, description="From 0 to 1. Higher makes fewer windows steady."),
                ui.typed("rated", "Rated", 260, description="The driver's. Under 3% of it is stopped."),
            ),
            dmc.Button("Why these?", id="trends-why", size="xs", variant="default"),
            ui.menu("Save", menu),
            ui.dialog(
                "trends-why-dialog",
                "Possible drivers and covariates",
                html.Div(id="trends-candidates"),
                size="xl",
            ),
        ],
        className="actions",
    )


def _conditions() -> list[Component]:
    rule_form = ui.dialog(
        "trends-rule-dialog",
        "Add a rule to the tree",
        html.Div(
            "Write a name, the condition that it splits (all, C1 to C4 or one of yours), and its tests. "
            "The windows that it claims leave the trend."
        ),
        dmc.Group(
            [ui.button(example.partition(":")[0], {"example": example}) for example in EXAMPLES], gap="xs"
        ),
        dmc.TextInput(id="trends-rule", label="Rule", size="xs", value="", placeholder=EXAMPLES[-1]),
        ui.plain_table(("Measure", "Meaning"), MEASURES.items()),
        ui.button("Add rule", "trends-rule-add", main=True),
        size="lg",
    )
    actions = [
        ui.button("Add a rule", "trends-rule-open"),
        ui.button("Tune eta3", "trends-feedback-open"),
        ui.button("Steady windows CSV", "trends-steady"),
    ]
    parts = [
        html.Div([html.Div(id="trends-tree"), html.Div(actions, className="actions")]),
        html.Div(graph("trends-histogram", tools=())),
        html.Div([html.Div(id="trends-window"), graph("trends-window-graph", tools=())]),
    ]
    return [graph("trends-bands"), html.Div(parts, className="details"), rule_form, _feedback()]


def _forecast() -> list[Component]:
    return [
        html.P(id="trends-forecast-headline", className="headline"),
        html.Small(id="trends-forecast-about"),
        ui.job_status("trends-forecast"),
        html.Div(ui.button("Try again", "trends-forecast-again", display="none")),
        graph("trends-forecast-graph"),
    ]


def _feedback() -> Component:
    return ui.dialog(
        "trends-feedback-dialog",
        "Tune eta3 by feedback (LSTM-VAE)",
        html.B(id="trends-feedback-headline"),
        html.Small(
            "A network learns the early steady windows. While under 95% of later ones look alike, eta3 rises."
        ),
        ui.job_status("trends-feedback"),
        html.Div(
            [graph("trends-feedback-path", tools=()), graph("trends-feedback-moved")], className="view tall"
        ),
        ui.button("Accept, and save for this sensor", "trends-feedback-accept", main=True, disabled=True),
        size="xl",
    )
