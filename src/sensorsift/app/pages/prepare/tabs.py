"""The tabs of /prepare, and where everything stands on the one that generates samples."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.analytics.generation.results import MOST_ROWS, TRAINING_STEPS, Method, Mix
from sensorsift.app.pages.wiring import watch
from sensorsift.components import controls as ui
from sensorsift.components.graph import graph
from sensorsift.plant.selection import Query, first
from sensorsift.store.files.limits import SAMPLE_BYTES

STORES = [
    *watch("generate-query", "view", "source"),
    *(dcc.Store(f"generate-{name}") for name in ("files", "started", "done")),
]
METHODS = {
    Method.GPNN: "GPNN: a trained network",
    Method.SMOTE: "SMOTE: between neighbours",
    Method.MTD: "MTD: spread about the middle",
    Method.TTD: "TTD: spread within groups",
    Method.CVT: "CVT: evenly over the range",
}
INVITATION = (
    "Faults are rare, so a classifier has few to learn from. Drop a table of samples or pick confirmed findings, "
    "and generate more like them. They are marked synthetic, and never enter the readings."
)
MIXES = {Mix.EVEN: "As many of each", Mix.RAREST: "The rarest first", Mix.ORIGINAL: "The original mix"}


def is_generating(query: Query) -> bool:
    return first(query, "view") == "generate"


def with_tabs(recipes: Component) -> list[Component]:
    return [
        *STORES,
        html.Div(
            ui.choice("view", "", {"recipes": "Recipes", "generate": "Generate samples"}),
            className="toolbar tabs",
        ),
        html.Div(recipes, id="prepare-recipes"),
        html.Div([_form(), _report()], id="prepare-generate", className="generate", hidden=True),
    ]


def _select(name: str, label: str, choices: dict[Any, str] | None = None, **settings: Any) -> dmc.Select:
    data = [{"value": value, "label": title} for value, title in (choices or {}).items()]
    return dmc.Select(
        id=f"generate-{name}", label=label, data=data, size="xs", allowDeselect=False, **settings
    )


def _several(name: str, label: str, placeholder: str) -> dmc.MultiSelect:
    return dmc.MultiSelect(
        id=f"generate-{name}",
        label=label,
        placeholder=placeholder,
        searchable=True,
        limit=ui.OPTIONS_SHOWN,
        size="xs",
    )


def _whole(name: str, label: str, value: int) -> dmc.NumberInput:
    return dmc.NumberInput(id=f"generate-{name}", label=label, value=value, allowDecimal=False, size="xs")


def _form() -> Component:
    limit: dict[str, Any] = {"data-limit": SAMPLE_BYTES, "data-remedy": "Use fewer samples."}
    asking = [html.B("Drop a table, or click"), html.Small(f"A row for each sample, up to {MOST_ROWS:,}")]
    table = [
        html.Button(
            [*asking, html.Small(id="generate-sending")], id="generate-drop", className="drop", **limit
        ),
        _select("label", "Class label", placeholder="None", clearable=True, searchable=True),
        _select("target", "Target", placeholder="None", clearable=True, searchable=True),
    ]
    episodes = [
        _several("findings", "Confirmed findings", "All"),
        _several("channels", "Further channels", "None"),
    ]
    return ui.card(
        ui.choice("source", "Learn from", {"table": "A table", "episodes": "Confirmed findings"}),
        html.Div(dmc.Stack(table, gap=6), id="generate-table"),
        html.Div(dmc.Stack(episodes, gap=6), id="generate-episodes", hidden=True),
        _whole("count", "How many", 100),
        _select("method", "Method", METHODS, value=Method.GPNN),
        html.Details(
            [
                html.Summary("More settings"),
                _select("mix", "Classes", MIXES, value=Mix.EVEN),
                _whole("seed", "Seed", 0),
                _whole("steps", "Training steps", TRAINING_STEPS),
                _select(
                    "decimal",
                    "Decimal mark (--decimal)",
                    {"point": "Point", "comma": "Comma"},
                    clearable=True,
                ),
            ]
        ),
        ui.button("Generate", "generate-go", main=True, flex="none"),
        ui.job_status("generate"),
        name="scrolls",
    )


def _report() -> Component:
    pickers = html.Div(
        [_select("up", "Show", w=170), _select("across", "Against", w=170)], className="actions"
    )
    pictures = [
        html.Div([pickers, graph("generate-samples")], className="view"),
        graph("generate-distances", tools=()),
        graph("generate-correlations", tools=()),
    ]
    report = [
        ui.card_head(
            html.P(id="generate-headline", className="headline"),
            ui.button("Download samples", "generate-download", main=True),
        ),
        html.Div(id="generate-figures"),
        html.Div(pictures, className="pictures"),
    ]
    return ui.card(
        html.Div(
            ui.notice(INVITATION),
            id="generate-message",
        ),
        html.Div(report, id="generate-report", className="view", hidden=True),
        name="scrolls",
    )
