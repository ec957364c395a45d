"""What /prepare is made of, and the recipe that its address holds."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from sensorsift.analytics.preparation.declaring import Stage
from sensorsift.analytics.preparation.recipes import DATA_KEYS, Recipe
from sensorsift.analytics.preparation.steps import METHODS
from sensorsift.app.pages.prepare.tabs import with_tabs
from sensorsift.app.pages.wiring import watch
from sensorsift.app.workflows.preparing import ready_recipes
from sensorsift.components import controls as ui
from sensorsift.components.graph import graph
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query, first

QUERY = ("prepare-query", "data")
STORES = [
    *watch("prepare-query", *DATA_KEYS, "ready", "steps", "at", "column", "view"),
    dcc.Store("prepare-file"),
    dcc.Store("prepare-opened"),
]
READY = ready_recipes()
FIRST_RECIPE = "clean"


def recipe_in(query: Query) -> Recipe:
    data = {key: query[key] for key in DATA_KEYS if any(query.get(key, ()))}
    if not first(query, "steps"):
        ready = READY.get(first(query, "ready"), READY[FIRST_RECIPE])
        return Recipe(ready.steps, data, ready.title)
    try:
        steps = [dict(step) for step in json.loads(first(query, "steps"))]
        if all(step["name"] in METHODS for step in steps):
            return Recipe(steps, data)
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise BadInput("The recipe in this address is damaged. Choose a ready one, or open its file.")


def step_in(query: Query, recipe: Recipe) -> int:
    """The number of the step in view: 0 for the readings, and by default the last."""
    at = first(query, "at")
    return min(int(at), len(recipe.steps)) if at.isdecimal() else len(recipe.steps)


def with_steps(query: Query, steps: list[dict[str, Any]], at: int) -> Query:
    return {
        **query,
        "ready": [],
        "steps": [json.dumps(steps, separators=(",", ":"), default=str)],
        "at": [str(at)],
    }


def layout() -> Component:
    return html.Div([*STORES, *with_tabs(_workbench())])


def _workbench() -> Component:
    toolbar = ui.toolbar(
        *ui.period_controls({"24h": "24 hours", "7d": "7 days", "30d": "30 days"}),
        *ui.scope_controls(),
        dmc.TagsInput(
            id=ui.bound("sensors"),
            label="Sensors",
            placeholder="Name or U1.*",
            value=[],
            w=200,
            size="xs",
            limit=ui.OPTIONS_SHOWN,
            splitChars=[],
            className="one-line",
        ),
        ui.typed("step", "Step", 70),
        ui.folded(
            "Training",
            ui.time_picker(
                ui.bound("train_from"), "Fit from", w=180, debounce=True, popoverProps={"withinPortal": False}
            ),
            ui.time_picker(
                ui.bound("train_to"), "Fit to", w=180, debounce=True, popoverProps={"withinPortal": False}
            ),
        ),
    )
    stages = [
        {
            "group": stage.title(),
            "items": [
                {"value": m.name, "label": m.name, "meaning": m.meaning}
                for m in METHODS.values()
                if m.stage is stage
            ],
        }
        for stage in Stage
    ]
    steps = ui.card(
        ui.select(
            "ready",
            "Ready recipe",
            278,
            placeholder="Your own",
            searchable=False,
            data=[{"value": name, "label": own.title} for name, own in READY.items()],
        ),
        html.Div(html.Ol(id="prepare-steps", className="trail"), className="grows scrolls"),
        dmc.Select(
            id="prepare-add",
            placeholder="Add a step after this one",
            data=stages,
            searchable=True,
            size="xs",
            maxDropdownHeight=420,
            comboboxProps={"width": 460, "position": "top-start"},
            renderOption={"function": "optionWithMeaning"},
            **{"aria-label": "Add a step"},
        ),
        html.Div(
            [
                ui.button("Download result", "prepare-result", main=True, fullWidth=True),
                ui.button("Save recipe", "prepare-recipe"),
                ui.button("Open recipe", "prepare-open"),
            ],
            className="actions",
        ),
        ui.job_status("prepare-writing"),
    )
    plot = ui.card(
        ui.card_head(html.P(id="prepare-headline", className="headline"), ui.select("column", "Column", 220)),
        html.Small(id="prepare-about"),
        ui.job_status("prepare"),
        graph("prepare-plot"),
    )
    return html.Div(
        [toolbar, html.Div([steps, ui.card(id="prepare-form", name="scrolls"), plot], className="prepare")]
    )
