"""The steps of /prepare with their counts, the chosen one's form, and its before and after."""

from typing import Any

from dash import Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from sensorsift.analytics.preparation.recipes import Recipe
from sensorsift.analytics.preparation.steps import METHODS
from sensorsift.app import jobs
from sensorsift.app.pages.prepare.layout import FIRST_RECIPE, QUERY, recipe_in, step_in
from sensorsift.app.pages.prepare.tabs import is_generating
from sensorsift.app.pages.wiring import follow, job_key, on_look, search, show_controls, show_scope, snapshot
from sensorsift.app.workflows import preparing
from sensorsift.app.workflows.preparing import Glance, Plan, Preview
from sensorsift.app.workflows.workspace import Snapshot
from sensorsift.components import controls as ui
from sensorsift.components import links
from sensorsift.components.graph import blank
from sensorsift.components.recipe import field_input, step_figure
from sensorsift.errors import BadInput
from sensorsift.plant.selection import Query, every, first
from sensorsift.plant.time import show_duration


def _key(query: Query) -> str:
    return job_key("preview", query, without="at")


@callback(
    Output("prepare-headline", "children"),
    Output("prepare-about", "children"),
    Output("prepare-plot", "figure"),
    Input(*QUERY),
    Input("prepare-tick", "n_intervals"),
)
def show(query: Query | None, _: object) -> tuple[Any, ...]:
    if query is None or is_generating(query):
        raise PreventUpdate
    plant, is_tick = snapshot(), ctx.triggered_id == "prepare-tick"
    shown: ui.Shown = show_scope(plant, query, first(query, "group")) | {
        "sensors": {"value": every(query, "sensors"), "data": list(plant.by_name)},
        "ready": {"value": None if first(query, "steps") else first(query, "ready", FIRST_RECIPE)},
        "last": {"value": first(query, "last")},
        "step": {"value": first(query, "step")},
    }
    try:
        recipe = recipe_in(query)
        plan = preparing.plan(plant, recipe)
    except BadInput as error:
        show_controls(shown)
        return "This cannot be prepared.", None, blank(str(error))
    job = jobs.start(
        _key(query),
        plant,
        preparing.preview,
        plan,
        first(query, "column"),
        small=plan.is_small,
        again=not is_tick,
    )
    is_done, at = follow("prepare", job), step_in(query, recipe)
    preview = job.result or Preview([], str(job.error or ""))
    glance = preview.glances[at] if at < len(preview.glances) else None
    if is_done or not is_tick:
        names = preview.glances[min(at, len(preview.glances)) - 1].names if preview.glances else []
        set_props("prepare-steps", {"children": _trail(query, recipe, plan, preview, at)})
        set_props("prepare-form", {"children": _form(recipe, at, names)})
        show_controls(shown | _settled(plant, query, plan, glance))
    if not is_done:
        return "Working", None, no_update
    if glance is None:
        return f"Step {len(preview.glances)} did not run.", None, blank(preview.error)
    about: list[Any] = [
        f"Fitted on {plan.training.describe(plant.zone)}, in green. Stored readings are never altered. "
    ]
    if (name := glance.before.values.sensor.name) in plant.by_name:
        about.append(dcc.Link(f"Open {name}", href=links.to_traces([name], plan.period)))
    figure = step_figure(
        glance.before if at else None, glance.after, glance.synthetic, plan.period, plan.training, plant.zone
    )
    return str(glance.changes).capitalize() if at else "The readings, aligned", about, figure


def _settled(plant: Snapshot, query: Query, plan: Plan, glance: Glance | None) -> ui.Shown:
    return ui.show_period(plan.period, first(query, "last"), plant.zone) | {
        "step": {"value": first(query, "step"), "placeholder": show_duration(plan.step)},
        "train_from": {"value": ui.picker_value(plan.training.start, plant.zone)},
        "train_to": {"value": ui.picker_value(plan.training.end, plant.zone)},
        "column": {
            "value": glance and glance.after.values.sensor.name,
            "data": glance.names if glance else [],
        },
    }


def _trail(query: Query, recipe: Recipe, plan: Plan, preview: Preview, at: int) -> list[Component]:
    titles = ["Readings", *(f"{number}. {step['name']}" for number, step in enumerate(recipe.steps, 1))]
    notes: list[Any] = [
        html.Small(f"{plan.rows:,} rows of {len(plan.sensors):,} sensor{'s' * (len(plan.sensors) > 1)}")
    ]
    notes += [html.Small(str(glance.changes)) for glance in preview.glances[1:]]
    notes += [*ui.notes([preview.error] if preview.error else []), *[None] * len(titles)]
    return [
        html.Li(
            [dcc.Link(title, href=search({**query, "at": [str(number)]})), note],
            className="current" * (number == at),
        )
        for number, (title, note) in enumerate(zip(titles, notes, strict=False))
    ]


def _form(recipe: Recipe, at: int, columns: list[str]) -> list[Component]:
    if not at:
        return [
            html.H2("Readings"),
            html.Small("A row for each step of time. Bad readings, and times out of service, are gaps."),
        ]
    written = recipe.steps[at - 1]
    method = METHODS[written["name"]]
    causal = method.is_causal(written)
    moves = [
        ui.button(label, {"move": by}, disabled=bool(by) and not 1 <= at + by <= len(recipe.steps))
        for label, by in (("Earlier", -1), ("Later", 1), ("Remove", 0))
    ]
    return [
        html.H2(f"{at}. {method.name}"),
        html.Div(method.meaning),
        html.Small(
            "Causal: no row depends on a later one."
            if causal
            else "Not causal: it looks ahead, so it cannot run live."
        ),
        *(field_input(field, written, columns, at) for field in method.fields),
        html.Div(moves, className="actions"),
    ]


@on_look("prepare-cancel", State(*QUERY))
def cancel(query: Query) -> None:
    jobs.cancel(_key(query))
