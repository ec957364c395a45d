"""Change the recipe on /prepare, and download it or its result."""

from dash import ALL, Input, State, callback, ctx, set_props

from sensorsift.analytics.preparation.recipes import blamed_on, parse_recipe, recipe_text
from sensorsift.analytics.preparation.steps import METHODS
from sensorsift.app import jobs, transfers
from sensorsift.app.pages.prepare.layout import QUERY, recipe_in, step_in, with_steps
from sensorsift.app.pages.wiring import follow, go, in_browser, on_look, send_file, snapshot
from sensorsift.app.workflows import preparing
from sensorsift.components.recipe import as_written
from sensorsift.plant.selection import Query


@callback(Input({"field": ALL, "step": ALL}, "value"), State(*QUERY), prevent_initial_call=True)
def edit(_: object, query: Query) -> None:
    """Dash also calls back when a form appears, with values that the recipe already has."""
    recipe = recipe_in(query)
    steps, at = list(recipe.steps), step_in(query, recipe)
    given = {own["id"]["field"]: own.get("value") for own in ctx.inputs_list[0] if own["id"]["step"] == at}
    if len(ctx.triggered) != 1 or not ctx.triggered_id or not given:
        return
    written = steps[at - 1]
    for field in METHODS[written["name"]].fields:
        if field.name == ctx.triggered_id["field"]:
            value = as_written(field, given[field.name])
            if value != written.get(field.name, field.default):
                steps[at - 1] = {
                    name: own for name, own in (written | {field.name: value}).items() if own is not None
                }
                go(with_steps(query, steps, at))


@callback(Input("prepare-add", "value"), State(*QUERY), prevent_initial_call=True)
def add(name: str | None, query: Query) -> None:
    if name in METHODS:
        recipe = recipe_in(query)
        at = step_in(query, recipe)
        set_props("prepare-add", {"value": None, "searchValue": ""})
        go(with_steps(query, [*recipe.steps[:at], {"name": name}, *recipe.steps[at:]], at + 1))


@on_look({"move": ALL}, State(*QUERY))
def move(query: Query) -> None:
    """A move by nothing removes it."""
    recipe, by = recipe_in(query), ctx.triggered_id["move"]
    steps, at = list(recipe.steps), step_in(query, recipe)
    moved = steps.pop(at - 1)
    if by:
        steps.insert(at - 1 + by, moved)
    go(with_steps(query, steps, at + by if by else at - 1))


@callback(Input("prepare-opened", "data"), State(*QUERY), prevent_initial_call=True)
def open_recipe(file: dict[str, str] | None, query: Query) -> None:
    if file:
        set_props("prepare-opened", {"data": None})
        with blamed_on(file["name"]):
            recipe = parse_recipe(file["text"].encode())
        go(with_steps(recipe.data or query, recipe.steps, len(recipe.steps)))


@on_look("prepare-recipe", State(*QUERY))
def download_recipe(query: Query) -> None:
    text = recipe_text(preparing.plan(snapshot(), recipe_in(query)).recipe)
    set_props("download", {"data": {"filename": "recipe.toml", "content": text}})


@on_look("prepare-result", State(*QUERY))
def download_result(query: Query) -> None:
    plant, path = snapshot(), transfers.new_path("prepared.csv")
    plan = preparing.plan(plant, recipe_in(query))
    jobs.start(path.parent.name, plant, preparing.write_prepared, plan, path, True, small=plan.is_small)
    set_props("prepare-file", {"data": path.parent.name})


@callback(
    Input("prepare-file", "data"), Input("prepare-writing-tick", "n_intervals"), prevent_initial_call=True
)
def hand_over(token: str | None, _: object) -> None:
    if token and (job := jobs.find(token)) and follow("prepare-writing", job):
        set_props("prepare-file", {"data": None})
        if job.error:
            raise job.error
        send_file(transfers.path_of(token))


@on_look("prepare-writing-cancel", State("prepare-file", "data"))
def cancel(token: str) -> None:
    jobs.cancel(token)


in_browser("files.openRecipe", Input("prepare-open", "n_clicks"), prevent_initial_call=True)
